import subprocess
import sys
from pathlib import Path

import pytest
import typer

from earmuff_worker.cli import app
from earmuff_worker.scoring import plan
from earmuff_worker.settings.serving import Serving
from tests.kafka.processes import earmuff

WORKER_OPTIONS = typer.main.get_command(app).commands["worker"].params


def test_every_worker_option_is_a_variable_and_is_documented():
    manual = (Path(__file__).parents[3] / "docs" / "configuration.md").read_text()

    assert len(WORKER_OPTIONS) > 30
    for option in WORKER_OPTIONS:
        assert option.envvar == "EARMUFF_" + option.opts[0][2:].upper().replace("-", "_")
        assert f"`{option.opts[0]}`" in manual


def test_http_stays_on_loopback_by_default():
    assert Serving().http.startswith("127.0.0.1:")


def test_help_imports_nothing_heavy():
    show_help = "from earmuff_worker.cli import app; app(['--help'], standalone_mode=False)"
    code = f"{show_help}; import sys; print(*sys.modules)"
    imported = set(subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1].split())

    assert "typer" in imported
    assert not imported & {"earmuff", "faust", "kafka", "aiohttp", "numpy", "torch", "rich", "asyncio"}


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--broker=kafka://127.0.0.1:1"], "is not HOST:PORT"),
        (["--http=8000"], "'8000' is not HOST:PORT"),
        (["--labels-topic=earmuff.songs"], "a topic of their own"),
        (["--songs-topic=earmuff.tweets"], "a topic of their own"),
        (["--sasl-username=me"], "SASL needs --sasl-mechanism"),
        (["--tls-ca=absent.pem"], "cannot use absent.pem for TLS"),
        (["--http-token-file=/dev/null"], "the HTTP token is empty"),
        (["--processes=0"], "--processes"),
    ],
)
def test_unusable_option_is_named(options, complaint):
    done = earmuff("worker", "--broker=127.0.0.1:1", "--http=127.0.0.1:0", "--profile=fast", *options)

    assert done.returncode in (1, 2)
    assert complaint in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("profile", "device", "asked", "processes", "threads"),
    [
        ("default", "cpu", None, 8, 1),
        ("default", "cpu", 2, 2, 4),
        ("default", "cuda", None, 1, 8),
        ("accurate", "cpu", None, 1, 8),
    ],
)
def test_plan_uses_the_cores_that_it_is_given(monkeypatch, profile, device, asked, processes, threads):
    monkeypatch.setattr(plan, "choose_device", lambda asked: asked)
    monkeypatch.setattr(plan.joblib, "cpu_count", lambda: 8)
    made = plan.ScoringPlan.of(profile, None, None, device, asked)

    assert (made.processes, made.threads) == (processes, threads)
