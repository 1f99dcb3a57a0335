"""Runs each walk-through's `sh` blocks as written, and looks for its `text` blocks in what they print."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.deploy.tools import ROOT, tool
from tests.kafka.conftest import apache_kafka, broker_address, delivery, java, pipeline  # noqa: F401
from tests.kafka.processes import environment
from tests.kafka.waiting import free_ports


@pytest.mark.parametrize("name", ["catalogue.md", "moderation.md"])
def test_a_walkthrough_prints_what_it_says(pipeline, tmp_path, name):  # noqa: F811
    tool("curl")
    address = f"127.0.0.1:{free_ports(1)[0]}"
    page = (ROOT / "docs" / name).read_text().replace("127.0.0.1:8000", address)
    script, promised = (
        "".join(re.findall(rf"```{kind}\n(.*?)```", page, re.DOTALL)) for kind in ("sh", "text")
    )
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with (tmp_path / "printed").open("w") as printed:
        shell = subprocess.Popen(
            ["bash", "-o", "pipefail", "-euc", script],
            cwd=tmp_path,
            env=environment(pipeline.env | {"PATH": path, "EARMUFF_HTTP": address}),
            stdout=printed,
            stderr=printed,
            start_new_session=True,
        )
        try:
            status = shell.wait(timeout=240)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    transcript = (tmp_path / "printed").read_text()
    assert status == 0, transcript
    assert promised
    for line in promised.splitlines():
        assert re.search(".*".join(map(re.escape, line.split("..."))), transcript), f"{line}\n{transcript}"
