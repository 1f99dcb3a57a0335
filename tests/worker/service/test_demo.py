import json
import re

import psutil
import pytest

from earmuff_worker import samples
from tests.kafka.processes import ServiceProcess, earmuff

pytestmark = pytest.mark.broker


def test_demo_labels_every_sample_whatever_cluster_the_variables_name(scorer):
    records = map(json.loads, (samples.SONGS.read_bytes() + samples.TWEETS.read_bytes()).splitlines())
    done = earmuff("demo", env={"EARMUFF_LABELS_TOPIC": "elsewhere", "EARMUFF_TLS": "true"})
    labels = {name: label for label, name in re.findall(r"^(\w+) +((?:song|tweet):\S+)", done.stdout, re.M)}

    assert done.returncode == 0, done.stderr
    assert labels == {f"{result.kind}:{result.id}": result.label for result in scorer.score(records)}
    assert set(labels.values()) == {"explicit", "not_explicit", "offensive", "not_offensive", "unknown"}
    assert "disagrees with the declared flag" in done.stdout
    assert "lyrics line 5 at 0:21.4" in done.stdout


def test_demo_kept_running_labels_what_is_fed_to_it_and_takes_its_worker_with_it():
    with ServiceProcess("demo", "--keep-running") as demo:
        try:
            broker = demo.wait_for(lambda: re.search(r"--broker (\S+)", demo.log), "the invitation")[1]
            (worker,) = psutil.Process(demo.process.pid).children()
            assert (
                earmuff("feed", "--broker", broker, stdin='{"id": "mine", "text": "hello"}').returncode == 0
            )
            demo.wait_for(lambda: "tweet:mine" in demo.log, "the result")
            assert '"id":"mine"' in earmuff("tail", "--broker", broker, "--no-follow").stdout
        finally:
            assert demo.stop() == 0
    assert not worker.is_running()
