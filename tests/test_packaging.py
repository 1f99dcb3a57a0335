"""Each way of installing, into a new environment outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
from importlib.metadata import version

import pytest

from tests.deploy.tools import DEPLOY, ROOT, output_of, tool
from tests.kafka.processes import ServiceProcess, environment

pytestmark = [
    pytest.mark.download,
    pytest.mark.skipif(
        os.environ.get("EARMUFF_TEST_INSTALLS") != "1",
        reason="installs take minutes; set EARMUFF_TEST_INSTALLS=1",
    ),
]
MOST_BYTES = 600_000_000
HEAVY = {"torch", "transformers", "peft"}
DOCKERFILE = (DEPLOY / "Dockerfile").read_text().replace("\\\n", "")
STAGES = {
    name: re.findall(r"^([A-Z]+) (.*)", body, re.MULTILINE)
    for name, body in re.findall(
        r"^FROM \S+ AS (\S+)$(.*?)(?=^FROM|\Z)", DOCKERFILE, re.MULTILINE | re.DOTALL
    )
}


@pytest.fixture
def scratch(tmp_path):
    """An environment with torch in it is gigabytes, too much for pytest to keep."""
    yield tmp_path
    shutil.rmtree(tmp_path)


def assert_it_works(venv):
    def run(program, *arguments, **options):
        return output_of(venv / "bin" / program, *arguments, cwd=venv, env=environment(), **options)

    assert run("earmuff", "--version") == f"earmuff {version('earmuff')}\n"
    typed = "import importlib.resources as r; print(r.files('earmuff').joinpath('py.typed').resolve(True))"
    assert run("python", "-c", typed).startswith(str(venv.resolve()))
    shown = run("earmuff", "demo")
    assert "song-1" in shown
    assert "tweet-1" in shown
    tweet = '{"text": "shut the fuck up"}'
    assert json.loads(run("earmuff", "score", "-", input=tweet))["label"] == "offensive"
    run("earmuff", "report", "-", input=tweet)
    assert "shut the fuck up" in (venv / "report.html").read_text()
    with ServiceProcess("serve", "--processes=1", python=venv / "bin" / "python", cwd=venv) as server:
        status, answer = server.wait_ready().request("/v1/score", tweet.encode())
        assert (status, json.loads(answer)["label"]) == (200, "offensive")


def heavy_packages(venv):
    return HEAVY & {package.name for package in venv.glob("lib/*/site-packages/*")}


def assert_it_is_light(venv):
    assert not heavy_packages(venv)
    files = (file for file in (venv / "lib").rglob("*") if file.is_file())
    assert sum(file.stat().st_size for file in files) < MOST_BYTES


def install(requirement, scratch):
    venv = scratch / "venv"
    output_of(tool("uv"), "venv", "--python", sys.executable, venv, cwd=scratch)
    # With bytecode, as pip leaves it, since that counts towards the size.
    output_of(tool("uv"), "pip", "install", "--compile-bytecode", "--python", venv, requirement, cwd=scratch)
    return venv


def test_the_wheel_is_light_and_runs(scratch):
    output_of(tool("uv"), "build", "--wheel", "--out-dir", scratch, ROOT)
    venv = install(next(scratch.glob("*.whl")), scratch)
    assert_it_is_light(venv)
    assert_it_works(venv)


def test_an_install_from_a_git_url_is_light_and_runs(scratch):
    venv = install(f"git+{ROOT.as_uri()}", scratch)
    assert_it_is_light(venv)
    assert_it_works(venv)


def test_make_demo_runs_in_a_new_clone_without_torch(scratch):
    output_of("git", "clone", ROOT, scratch)
    assert "tweet-1" in output_of("make", "demo", f"PYTHON={sys.executable}", cwd=scratch, env=environment())
    assert not heavy_packages(scratch / ".venv")


@pytest.mark.parametrize(
    ("platform", "python", "compiled"),
    [
        ("x86_64-manylinux_2_36", "3.13", []),
        ("aarch64-apple-darwin", "3.13", []),
        ("aarch64-manylinux_2_36", "3.11", ["faust-streaming"]),
        ("x86_64-manylinux_2_36", "3.14", ["fasttext-predict"]),
    ],
)
def test_only_the_packages_that_the_manual_names_need_a_compiler(platform, python, compiled):
    pure_python_without_a_wheel = ["wordninja"]
    from_source = [f"--no-binary={name}" for name in compiled + pure_python_without_a_wheel]
    target = [f"--python-platform={platform}", f"--python-version={python}"]
    resolve = [tool("uv"), "pip", "compile", ROOT / "pyproject.toml", "--extra=train", "--only-binary=:all:"]
    pins = output_of(*resolve, *target, *from_source, env=environment({"MACOSX_DEPLOYMENT_TARGET": "15.0"}))
    assert "\ntorch==" in pins


@pytest.mark.parametrize("target", ["cpu", "cuda"])
def test_the_dockerfiles_commands_give_a_working_install(scratch, target):
    """Its COPY and RUN lines as written, with /opt moved into a scratch folder."""
    source = scratch / "source"
    source.mkdir()
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])  # noqa: PTH120
    for instruction, arguments in STAGES["source"] + STAGES[f"install-{target}"]:
        if instruction == "COPY":
            *names, destination = arguments.split()
            output_of("cp", "-R", *(ROOT / name for name in names), destination, cwd=source)
        elif instruction == "RUN":
            command = arguments.replace("/opt/", f"{scratch}/")
            output_of("sh", "-c", command, cwd=source, env=environment({"PATH": path}))
    shutil.rmtree(source)
    assert heavy_packages(scratch / "earmuff") == (HEAVY if target == "cuda" else set())
    assert_it_works(scratch / "earmuff")


def test_the_dockerfiles_health_check_follows_the_service():
    command = dict(STAGES["service"])["HEALTHCHECK"].partition("CMD python")[2]
    with ServiceProcess("serve", "--processes", 1) as service:
        address = service.wait_ready().url.removeprefix("http://")
        check = {"args": sys.executable + command, "shell": True, "env": {"EARMUFF_HTTP": address}}
        assert subprocess.run(**check).returncode == 0
        service.stop()
        assert subprocess.run(**check).returncode == 1
