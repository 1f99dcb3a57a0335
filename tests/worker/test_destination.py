import os
import signal
import subprocess
import sys
import threading

import pytest

from earmuff.errors import InputError
from earmuff_worker.files.destination import refuse_to_overwrite, written_aside
from tests.kafka.processes import REAL, earmuff, environment
from tests.kafka.waiting import wait_until

RECORDS = '{"text": "hello", "label": 0}\n'


@pytest.mark.parametrize(
    "command",
    [
        "earmuff score -o in.jsonl < in.jsonl",
        "cat in.jsonl | earmuff score -o in.jsonl",
        "earmuff score in.jsonl >> in.jsonl",
        "earmuff evaluate in.jsonl --html in.jsonl",
    ],
)
def test_an_input_is_never_written_over(tmp_path, command):
    (tmp_path / "in.jsonl").write_text(RECORDS)
    script = command.replace("earmuff", f"{sys.executable} -m {REAL}")
    done = subprocess.run(script, shell=True, cwd=tmp_path, env=environment(), capture_output=True, text=True)
    assert (done.returncode, (tmp_path / "in.jsonl").read_text()) == (2, RECORDS)
    assert "overwrite the input" in done.stderr


def test_old_results_are_replaced_from_a_pipe_even_if_they_hold_the_text(tmp_path):
    for text in ("first", "second"):
        done = earmuff("score", "--copy", "text", "-o", tmp_path / "out.csv", stdin=f'{{"text": "{text}"}}')
        assert done.returncode == 0
        assert text in (tmp_path / "out.csv").read_text()


def test_ctrl_c_leaves_the_old_output(tmp_path):
    (tmp_path / "out.jsonl").write_text("old")
    command = [sys.executable, "-m", REAL, "score", "-o", tmp_path / "out.jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment(), text=True) as score:
        print(RECORDS, file=score.stdin, flush=True)
        wait_until(lambda: any(file.stat().st_size for file in tmp_path.glob("*.partial")), "a first result")
        score.send_signal(signal.SIGINT)
        assert score.wait(60) == 130
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_failed_write_leaves_the_old_output(tmp_path):
    (tmp_path / "out").write_text("old")
    with pytest.raises(OSError, match="full"), written_aside(tmp_path / "out") as stream:
        stream.write(b"half")
        raise OSError("the disk is full")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_link_to_the_input_is_seen_through(tmp_path, link):
    (tmp_path / "in").touch()
    link(tmp_path / "in", tmp_path / "out")
    with pytest.raises(InputError, match="overwrite the input"):
        refuse_to_overwrite(tmp_path / "out", [tmp_path / "in"])


def test_a_replaced_file_keeps_its_permissions_and_the_links_to_it(tmp_path):
    (tmp_path / "private").touch(0o600)
    (tmp_path / "link").symlink_to("private")
    with written_aside(tmp_path / "link") as stream:
        stream.write(b"new")
    assert ((tmp_path / "private").read_text(), (tmp_path / "private").stat().st_mode & 0o777) == (
        "new",
        0o600,
    )


def test_a_named_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append((tmp_path / "pipe").read_bytes()), daemon=True)
    reader.start()
    with written_aside(tmp_path / "pipe") as stream:
        stream.write(b"new")
    reader.join(30)
    assert received == [b"new"]
