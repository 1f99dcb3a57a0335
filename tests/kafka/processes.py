"""earmuff's commands as child processes, for tests and benchmarks."""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import urllib.error
import urllib.request
from contextlib import suppress
from pathlib import Path

import psutil
from prometheus_client.parser import text_string_to_metric_families

from tests.kafka.waiting import wait_until

ROOT = Path(__file__).parents[2]
REAL = "earmuff_worker"
SCRIPTED = "tests.kafka.scripted_worker"


def environment(extra=None):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("EARMUFF_")}
    return inherited | {name: str(value) for name, value in (extra or {}).items()}


def earmuff(*arguments, env=None, stdin=None):
    """Runs a command to its end."""
    command = [sys.executable, "-m", REAL, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(env), input=stdin, capture_output=True, text=True, timeout=300
    )


class ServiceProcess:
    """`with ServiceProcess("worker", "--broker", address) as worker:`, or "serve". It is killed at the end.

    `module` is what runs as the command line: the real one, or one that puts in another scorer first.
    """

    def __init__(self, *arguments, module=REAL, env=None, python=sys.executable, cwd=ROOT):
        self._output = tempfile.NamedTemporaryFile(prefix="earmuff-log-")  # noqa: SIM115
        self.process = subprocess.Popen(
            [python, "-m", module, *map(str, arguments)],
            env=environment({"EARMUFF_HTTP": "127.0.0.1:0", **(env or {})}),
            cwd=cwd,
            stdout=self._output,
            stderr=subprocess.STDOUT,
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self._output.close()

    @property
    def log(self):
        return Path(self._output.name).read_text()

    @property
    def running(self):
        return self.process.poll() is None

    @property
    def url(self):
        return self.wait_for(lambda: re.search(r"listening on (http://[\d.:]+)", self.log), "it to listen")[1]

    def wait_for(self, condition, what):
        def reached():
            assert self.running, f"it exited with {self.process.returncode}:\n{self.log}"
            return condition()

        return wait_until(reached, what)

    def wait_ready(self):
        self.wait_for(lambda: self.request("/readyz")[0] == 200, "/readyz")
        return self

    def wait_exit(self):
        return self.process.wait(timeout=180)

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        return self.wait_exit()

    def scoring_processes(self):
        return [each for each in self.family()[1:] if "spawn_main" in str(each.cmdline())]

    def family(self):
        main = psutil.Process(self.process.pid)
        return [main, *main.children()]

    def megabytes(self):
        total = 0
        for each in self.family():
            with suppress(psutil.NoSuchProcess):
                total += each.memory_info().rss
        return total >> 20

    def wait_frozen(self):
        self.wait_for(lambda: self.family()[0].status() == psutil.STATUS_STOPPED, "it to freeze")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def request(self, path, body=None, headers=None):
        """Returns the status and the text. A body that is not bytes is sent as JSON."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            with direct.open(
                urllib.request.Request(self.url + path, data, headers or {}), timeout=90
            ) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        families = text_string_to_metric_families(self.request("/metrics")[1])
        samples = (sample for family in families for sample in family.samples if sample.name == name)
        return sum(sample.value for sample in samples if labels.items() <= sample.labels.items())
