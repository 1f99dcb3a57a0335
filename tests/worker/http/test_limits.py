"""`earmuff serve` with more than it can take, on a scorer without models."""

import gzip
import json
import socket
import zlib
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from urllib.parse import urlsplit

import pytest

from earmuff_worker.http.lists import FULL_REPLY_BYTES, MAX_RECORDS, TRIGGERS_IN_A_FULL_REPLY
from earmuff_worker.http.uploads import MAX_BODY_BYTES
from earmuff_worker.settings.serving import Serving
from tests.kafka.processes import SCRIPTED, ServiceProcess

HELLO = {"text": "hello"}
HELLO_BYTES = json.dumps(HELLO).encode()
# This profile's batches are of 32 records, so a list need not be long to be scored in parts.
SMALL_PARTS = ("--processes=1", "--profile=accurate")


@pytest.fixture(scope="module")
def server():
    with ServiceProcess("serve", "--processes=1", "--tweet-copy=note", module=SCRIPTED) as server:
        yield server.wait_ready()


def post(server, body, headers=None):
    status, text = server.request("/v1/score?kind=tweet", body, headers)
    return status, json.loads(text)


def begin_upload(server, sent, length):
    address = urlsplit(server.url)
    connection = socket.create_connection((address.hostname, address.port), timeout=60)
    connection.sendall(b"POST /v1/score HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n%b" % (length, sent))
    return connection


def test_a_list_in_parts_is_answered_in_order_and_counted_once(server):
    before = server.metric("earmuff_records_total")
    status, answers = post(server, [{"text": 5} if n == 700 else HELLO for n in range(1, MAX_RECORDS + 1)])

    assert (status, answers[699]["error"]["cause"]) == (200, "wrong_type")
    assert [each.get("id", "700") for each in answers] == [str(n) for n in range(1, MAX_RECORDS + 1)]
    assert server.metric("earmuff_records_total") == before + MAX_RECORDS - 1


def test_too_many_long_lists_get_429_while_short_requests_are_served_and_health_holds():
    """The lists that it takes are ten seconds' work, and it exits after waiting six for anything."""
    laborious = [{"text": "laboured"}] * 256
    with (
        ServiceProcess("serve", *SMALL_PARTS, "--stall-timeout=6", module=SCRIPTED) as server,
        ThreadPoolExecutor(64) as clients,
    ):
        server.wait_ready()
        lists = [clients.submit(post, server, laborious) for _ in range(64)]
        assert next(as_completed(lists)).result()[0] == 429
        assert post(server, HELLO)[0] == 200
        assert not all(each.done() for each in lists)
        answers = [each.result() for each in lists]

        assert {status for status, _ in answers} == {200, 429}
        assert {len(answer) for status, answer in answers if status == 200} == {len(laborious)}
        assert post(server, [HELLO] * MAX_RECORDS)[0] == 200
        assert server.stop() == 0


def test_the_rest_of_a_list_is_dropped_when_its_client_leaves(tmp_path):
    body = json.dumps([{"text": "slow"}] * 64).encode()
    with ServiceProcess("serve", *SMALL_PARTS, module=SCRIPTED, env={"SWITCHES": tmp_path}) as server:
        with begin_upload(server.wait_ready(), body, len(body)):
            server.wait_for((tmp_path / "scoring").exists, "the first part")
        server.request("/healthz")
        (tmp_path / "released").touch()

        assert post(server, [HELLO] * 64)[0] == 200
        assert server.metric("earmuff_records_total") == 32 + 64


def test_stalled_uploads_take_nobodys_place_and_may_still_finish(server):
    with ExitStack() as stack:
        stalled = [
            stack.enter_context(begin_upload(server, HELLO_BYTES[:5], len(HELLO_BYTES)))
            for _ in range(Serving().http_max_requests + 1)
        ]
        assert post(server, HELLO)[0] == 200
        stalled[0].sendall(HELLO_BYTES[5:])
        assert stalled[0].recv(12) == b"HTTP/1.1 200"


def test_the_oldest_upload_makes_room_when_stalled_ones_hold_too_much(server):
    nearly_all = b" " * (MAX_BODY_BYTES - 1)
    with ExitStack() as stack:
        stalled = [stack.enter_context(begin_upload(server, nearly_all, MAX_BODY_BYTES)) for _ in range(34)]

        assert stalled[0].recv(12) == b"HTTP/1.1 429"
        assert post(server, HELLO)[0] == 200


@pytest.mark.parametrize(
    ("encoding", "body", "status"),
    [
        pytest.param("gzip", gzip.compress(HELLO_BYTES), 200, id="gzip"),
        pytest.param("deflate", zlib.compress(HELLO_BYTES), 200, id="deflate"),
        pytest.param("UTF-8", HELLO_BYTES, 200, id="a character set"),
        pytest.param("gzip", HELLO_BYTES, 400, id="not gzip"),
        pytest.param("gzip", gzip.compress(HELLO_BYTES)[:16], 400, id="gzip cut short"),
        pytest.param("deflate", zlib.compress(HELLO_BYTES)[:9], 400, id="deflate cut short"),
        pytest.param("gzip", gzip.compress(b" " * (3 * MAX_BODY_BYTES)), 413, id="too large once unpacked"),
        pytest.param("br", HELLO_BYTES, 415, id="another encoding"),
    ],
)
def test_a_compressed_body_gets_a_counted_answer_in_json(server, encoding, body, status):
    before = server.metric("earmuff_http_requests_total", code=str(status))
    answered, answer = post(server, body, {"Content-Encoding": encoding})

    assert (answered, "error" in answer) == (status, status != 200)
    assert server.metric("earmuff_http_requests_total", code=str(status)) == before + 1


def test_a_full_reply_keeps_every_label_but_fewer_triggers(server):
    status, text = server.request("/v1/score", [{"text": "darn " * 800}] * MAX_RECORDS)
    first, *_, last = answers = json.loads(text)

    assert (status, [each["label"] for each in answers]) == (200, ["offensive"] * MAX_RECORDS)
    assert len(text) < FULL_REPLY_BYTES + MAX_BODY_BYTES
    assert (len(first["triggers"]), "triggers_truncated" in first) == (800, False)
    assert (len(last["triggers"]), last["triggers_truncated"]) == (TRIGGERS_IN_A_FULL_REPLY, True)


@pytest.mark.parametrize("field", ["lang", "note"])
@pytest.mark.parametrize("neighbours", [1, MAX_RECORDS - 1])
def test_a_deeply_nested_field_is_that_records_error(server, field, neighbours):
    deep = b'{"text": "hello", "%b": %b}' % (field.encode(), b"[" * 1010 + b"]" * 1010)
    status, (refused, *others) = post(server, b"[%b]" % b",".join([deep, *[HELLO_BYTES] * neighbours]))

    assert (status, refused["error"]["cause"]) == (200, "too_deep")
    assert [each["label"] for each in others] == ["not_offensive"] * neighbours


def test_a_body_too_deep_to_parse_is_refused(server):
    status, answer = post(server, b"[" * 100_000 + b"]" * 100_000)

    assert (status, answer["error"]["cause"]) == (400, "too_deep")
