"""Real Prometheus scrapes the real worker under load, and answers the dashboard's queries."""

import json
import math
import re
import shutil
import subprocess
import urllib.request
from collections import Counter
from contextlib import suppress
from urllib.parse import urlencode

import pytest

from earmuff_worker import samples
from earmuff_worker.broker.embedded import embedded_broker
from tests.deploy.tools import DEPLOY, ROOT, output_of, tool
from tests.kafka.pipeline import Pipeline
from tests.kafka.processes import REAL
from tests.kafka.waiting import free_ports, wait_until

pytestmark = pytest.mark.broker

ROUNDS = 3
COPIES = 10
PANELS = json.loads((DEPLOY / "grafana/dashboard.json").read_text())["panels"]
QUERIES = {
    f"{panel['title']} {target['refId']}": target["expr"]
    for panel in PANELS
    for target in panel.get("targets", [])
}


class Prometheus:
    """The shipped configuration and rules, pointed at `target` and scraping more often."""

    def __init__(self, folder, target):
        shutil.copytree(DEPLOY / "prometheus", folder, dirs_exist_ok=True)
        config = folder / "prometheus.yml"
        config.write_text(config.read_text().replace("worker:8000", target).replace("15s", "1s"))
        self.address = f"127.0.0.1:{free_ports(1)[0]}"
        options = [f"--config.file={config}", f"--web.listen-address={self.address}"]
        self.process = subprocess.Popen([tool("prometheus"), *options, f"--storage.tsdb.path={folder}/data"])

    def close(self):
        self.process.kill()
        self.process.wait()

    def series(self, query):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{self.address}/api/v1/query?{urlencode({'query': query})}") as response:
            return [
                (each["metric"], float(each["value"][1])) for each in json.load(response)["data"]["result"]
            ]

    def total(self, selector):
        with suppress(OSError):
            return sum(value for _, value in self.series(selector))


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    tool("prometheus")
    records = {
        kind: [json.loads(line) for line in file.read_bytes().splitlines()] * COPIES
        for kind, file in [("song", samples.SONGS), ("tweet", samples.TWEETS)]
    }
    with embedded_broker() as address, Pipeline(address, {"EARMUFF_PROCESSES": 1}) as pipeline:
        worker = pipeline.create().worker(module=REAL).wait_ready()
        prometheus = Prometheus(tmp_path_factory.mktemp("prometheus"), worker.url.removeprefix("http://"))
        pipeline.callback(prometheus.close)
        wait_until(lambda: prometheus.total("earmuff_model_info"), "the first scrape")
        for done in range(1, ROUNDS + 1):
            pipeline.send(pipeline.songs, records["song"])
            pipeline.send(pipeline.tweets, [*records["tweet"], b"not JSON"])
            pipeline.wait_committed(worker)
            sent = done * (sum(map(len, records.values())) + 1)
            dealt_with = '{__name__=~"earmuff_(records|dead_letters)_total"}'
            wait_until(lambda: prometheus.total(dealt_with) >= sent, "a scrape of this round")  # noqa: B023
        yield prometheus, pipeline, {kind: ROUNDS * len(each) for kind, each in records.items()}


@pytest.mark.parametrize("name", QUERIES)
def test_a_dashboard_query_returns_data(watched, name):
    prometheus, _, _ = watched
    series = prometheus.series(QUERIES[name].replace("$__rate_interval", "10m"))
    assert any(math.isfinite(value) for _, value in series)


def test_the_counts_match_the_records_sent_and_the_results_published(watched):
    prometheus, pipeline, sent = watched
    results = pipeline.results()
    counted = prometheus.series("earmuff_records_total > 0")
    assert {(each["kind"], each["label"], each["stage"]): count for each, count in counted} == Counter(
        (result["kind"], result["label"], result["decided_by"] or "none") for result in results
    )
    assert {kind: prometheus.total(f'earmuff_records_total{{kind="{kind}"}}') for kind in sent} == sent
    actions = prometheus.series("earmuff_actions_total > 0")
    assert {(each["kind"], each["action"]): count for each, count in actions} == Counter(
        (result["kind"], result["action"]) for result in results
    )
    assert prometheus.total("earmuff_triggers_total") == sum(len(result["triggers"]) for result in results)
    assert prometheus.total("earmuff_reviews_total") == sum(result["review"] for result in results)
    assert prometheus.total('earmuff_dead_letters_total{cause="invalid_json"}') == ROUNDS


def test_only_the_dead_letters_raise_an_alert(watched):
    prometheus, _, _ = watched
    firing = wait_until(lambda: prometheus.series('ALERTS{alertstate="firing"}'), "an alert")
    assert {labels["alertname"] for labels, _ in firing} == {"EarmuffDeadLetters"}


def test_the_metrics_pass_promtool_and_match_the_rules_and_the_manual(watched):
    _, pipeline, _ = watched
    _, exposed = pipeline.workers[0].request("/metrics")
    output_of(tool("promtool"), "check", "metrics", input=exposed)
    names = set(re.findall(r"# TYPE (earmuff_\w+)", exposed))
    assert set(re.findall(r"(?<!:)earmuff_\w+", (DEPLOY / "prometheus/alerts.yml").read_text())) <= names
    assert set(re.findall(r"`(earmuff_\w+)`", (ROOT / "docs/operations.md").read_text())) == names
