"""`earmuff serve`, as a process."""

import json
import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import joblib
import psutil
import pytest

import earmuff
from earmuff_worker.http.lists import MAX_RECORDS
from earmuff_worker.http.uploads import MAX_BODY_BYTES
from tests.kafka.processes import SCRIPTED, ServiceProcess

SWEARING = {"id": "1", "text": "what the fuck is a flibbertigibbet"}


@pytest.fixture(scope="module")
def server():
    with ServiceProcess("serve", "--device=cpu") as server:
        yield server.wait_ready()


def post(server, body, query="", headers=None):
    status, text = server.request(f"/v1/score{query}", body, headers)
    return status, json.loads(text)


def test_one_record_gets_the_result_that_the_library_gives(server, scorer):
    assert post(server, SWEARING) == (200, scorer.score([SWEARING])[0].to_dict())
    assert post(server, SWEARING, "?kind=song")[1]["label"] == "explicit"


def test_list_is_answered_in_order_with_an_error_in_the_place_of_a_bad_record(server):
    status, (tweet, bad, song) = post(server, [SWEARING, {"text": 5}, {"lyrics": "the morning sun"}])

    assert (status, tweet["label"], bad["error"]["cause"]) == (200, "offensive", "wrong_type")
    assert (song["id"], song["kind"]) == ("3", "song")
    assert post(server, []) == (200, [])


@pytest.mark.parametrize(
    ("body", "query", "status", "cause"),
    [
        (b"{", "", 400, "invalid_json"),
        (SWEARING, "?kind=poem", 400, "unknown_kind"),
        (None, "", 405, "wrong_method"),
        (b" " * (MAX_BODY_BYTES + 1), "", 413, "body_too_large"),
        ([SWEARING] * (MAX_RECORDS + 1), "", 413, "too_many_records"),
        ({"body": "hello"}, "", 422, "no_text"),
        ({"text": "a" * 100_001}, "", 422, "too_long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusal_is_json_that_names_the_cause(server, body, query, status, cause):
    before = server.metric("earmuff_http_requests_total", code=str(status))
    answered, answer = post(server, body, query)

    assert (answered, answer["error"]["cause"]) == (status, cause)
    assert server.metric("earmuff_http_requests_total", code=str(status)) == before + 1


def test_malformed_or_abandoned_request_leaves_no_text_in_the_log(server):
    address = urlsplit(server.url)
    head = b"POST /v1/score HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\r\n"
    for request in (b"confidential\r\n\r\n", head + b"confidential"):
        with socket.create_connection((address.hostname, address.port)) as connection:
            connection.sendall(request)

    assert post(server, SWEARING)[0] == 200
    assert "confidential" not in server.log


def test_there_is_a_scoring_process_for_each_core_and_none_loads_torch(server):
    family = psutil.Process(server.process.pid)
    scoring = [child for child in family.children() if "spawn_main" in str(child.cmdline())]

    assert len(scoring) == joblib.cpu_count()
    assert not any("libtorch" in region.path for each in (family, *scoring) for region in each.memory_maps())


def test_port_in_use_is_named(server):
    with ServiceProcess("serve", "--http", urlsplit(server.url).netloc) as second:
        assert second.wait_exit() == 1
        assert f"cannot listen on {urlsplit(server.url).netloc}" in second.log


def test_token_guards_scoring_but_not_the_probes():
    with ServiceProcess(
        "serve", "--processes=1", module=SCRIPTED, env={"EARMUFF_HTTP_TOKEN": "s3cret"}
    ) as server:
        server.wait_ready()
        offers = [{}, {"Authorization": "Bearer s3creté"}, {"Authorization": "Bearer s3cret"}]

        assert [post(server, SWEARING, headers=offer)[0] for offer in offers] == [401, 401, 200]
        assert "s3cret" not in server.log


def test_full_server_answers_429_and_sigterm_finishes_the_request_under_way(tmp_path):
    options = ("--processes=1", "--http-max-requests=1")
    with ServiceProcess("serve", *options, module=SCRIPTED, env={"SWITCHES": tmp_path}) as server:
        slow = ThreadPoolExecutor().submit(post, server.wait_ready(), {"text": "slow"})
        server.wait_for((tmp_path / "scoring").exists, "the slow request")
        assert post(server, SWEARING)[0] == 429
        server.process.terminate()
        server.wait_for(lambda: "finishing" in server.log, "it to begin stopping")
        (tmp_path / "released").touch()

        assert (slow.result()[0], server.wait_exit()) == (200, 0)


def test_sighup_applies_a_changed_policy_and_refuses_an_invalid_one(tmp_path):
    policy, record = tmp_path / "policy.toml", {"text": "a lovely flibbertigibbet"}
    policy.write_text("")

    def terms():
        return [each["term"] for each in post(server, record)[1]["triggers"] if each["source"] == "lexicon"]

    with ServiceProcess("serve", "--processes=1", "--policy", policy) as server:
        server.wait_ready()
        assert terms() == []
        for content, outcome in [('block = ["flibbertigibbet"]', "applied"), ("block = 5", "refused")]:
            policy.write_text(content)
            server.process.send_signal(signal.SIGHUP)
            server.wait_for(
                lambda o=outcome: server.metric("earmuff_policy_reloads_total", outcome=o), outcome
            )
            assert (terms(), post(server, record)[1]["flagged"]) == (["flibbertigibbet"], True)


def test_damaged_bundle_is_refused_at_start_with_the_cause(tmp_path):
    bundle = shutil.copytree(Path(earmuff.__file__).parent / "bundle" / "default", tmp_path / "bundle")
    (bundle / "vocabulary.txt").write_text("cut short")
    with ServiceProcess("serve", "--bundle", bundle) as server:
        assert server.wait_exit() == 1
        assert "vocabulary.txt" in server.log.splitlines()[-1]
        assert "Traceback" not in server.log
