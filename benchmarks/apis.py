"""The same lists through earmuff's own API and the two compatible ones."""

import http.client
import json
import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import urlsplit

import numpy as np
import psutil

from benchmarks.timing import timed
from benchmarks.workloads import Workload
from earmuff_training.evaluation.table import Cell, Table
from tests.kafka.processes import ServiceProcess

LIST_LENGTH = 500
RECORDS = 8000
ROUNDS = 5
# Those that most of Perspective's clients ask for.
ATTRIBUTES = ("TOXICITY", "SEVERE_TOXICITY", "INSULT", "PROFANITY", "THREAT", "IDENTITY_ATTACK")


def google_batch(texts: list[str], attributes: tuple[str, ...]) -> str:
    wanted = {"requestedAttributes": {name: {} for name in attributes}, "dropUnsupportedAttributes": True}
    calls = [
        f"--b\nContent-Type: application/http\nContent-ID: <{number}>\n\n"
        "POST /v1alpha1/comments:analyze HTTP/1.1\nContent-Type: application/json\n\n"
        f"{json.dumps({'comment': {'text': text}, **wanted})}\n"
        for number, text in enumerate(texts)
    ]
    return f"{''.join(calls)}--b--"


def post(address: str, path: str, body: str) -> None:
    content_type = "multipart/mixed; boundary=b" if path == "/batch" else "application/json"
    connection = http.client.HTTPConnection(address)
    connection.request("POST", path, body, {"Content-Type": content_type})
    response = connection.getresponse()
    assert response.read() and response.status == 200


def processor_seconds(server: ServiceProcess) -> float:
    main = psutil.Process(server.process.pid)
    return sum(sum(each.cpu_times()[:2]) for each in (main, *main.children(recursive=True)))


def lists_through_each(workload: Workload) -> Table:
    """Bodies are made beforehand and replies are not parsed, so that the server is timed and not a client."""
    texts = [record["text"] for record in workload.reshuffled(RECORDS)]
    lists = [texts[first : first + LIST_LENGTH] for first in range(0, len(texts), LIST_LENGTH)]
    apis = {
        "/v1/score": ("/v1/score", [json.dumps([{"text": text} for text in each]) for each in lists]),
        "OpenAI's": ("/v1/moderations", [json.dumps({"input": each}) for each in lists]),
        "Perspective's, one attribute": ("/batch", [google_batch(each, ATTRIBUTES[:1]) for each in lists]),
        "Perspective's, six attributes": ("/batch", [google_batch(each, ATTRIBUTES) for each in lists]),
    }
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in apis}
    with (
        ServiceProcess("serve").wait_ready() as server,
        ThreadPoolExecutor(2 * len(os.sched_getaffinity(0))) as clients,
    ):
        # They take turns, so that a busy spell of the machine falls on all alike.
        for _ in range(ROUNDS):
            for name, (path, bodies) in apis.items():
                send, used = partial(post, urlsplit(server.url).netloc, path), processor_seconds(server)
                seconds, _ = timed(lambda send=send, bodies=bodies: list(clients.map(send, bodies)))
                runs[name].append(
                    (len(texts) / seconds, 1e6 * (processor_seconds(server) - used) / len(texts))
                )
    medians = {name: np.median(each, axis=0).tolist() for name, each in runs.items()}
    rows: list[tuple[Cell, ...]] = [
        (name, rate, rate / medians["/v1/score"][0], cost) for name, (rate, cost) in medians.items()
    ]
    header = ("API", "records a second", "share of /v1/score", "processor µs a record")
    return Table(f"Lists of {LIST_LENGTH} tweets", header, rows)
