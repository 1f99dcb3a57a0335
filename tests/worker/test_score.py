import csv
import gzip
import json
import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import fastavro
import msgspec
import pytest

from earmuff import EarmuffError, Scorer
from earmuff.formats.avro_results import as_result
from earmuff.records.record import Record
from earmuff.records.shape import Shape
from earmuff_worker import samples
from earmuff_worker.files.batches import BATCH_CHARACTERS, BATCH_RECORDS, in_batches
from earmuff_worker.files.job import FileJob
from earmuff_worker.files.outputs import write_spreadsheet
from tests.kafka.fake_scorer import FakeScorer
from tests.kafka.processes import REAL, earmuff, environment
from tests.library.records import events

SCORE = [sys.executable, "-m", REAL, "score"]


def results_of(done):
    return [json.loads(line) for line in done.stdout.split("\n") if line]


def json_lines(records):
    return "".join(f"{json.dumps(record)}\n" for record in records)


def sheet(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream, **dialect))


def test_results_are_the_librarys_and_keep_their_order_across_batches(tmp_path):
    mixed = [
        json.loads(line) for line in (samples.SONGS.read_bytes() + samples.TWEETS.read_bytes()).splitlines()
    ]
    records = [*mixed, *({"id": n, "text": "shit"} for n in range(BATCH_RECORDS)), *mixed]
    (tmp_path / "mixed.jsonl").write_text(json_lines(records))
    done = earmuff("score", tmp_path / "mixed.jsonl")
    assert (done.returncode, done.stderr) == (0, "")
    assert [(each["id"], each["label"], each["score"]) for each in results_of(done)] == [
        (each.id, each.label, each.score and pytest.approx(each.score, abs=0.001))
        for each in Scorer.load().score(records)
    ]


def test_a_bad_row_is_named_the_rest_is_scored_and_the_status_says_so():
    done = earmuff("score", stdin='{"text": "one"}\n{"text": secret}\n{"text": "three"}\n')
    assert [each["id"] for each in results_of(done)] == ["1", "3"]
    assert done.returncode == 1
    assert "record 2 (line 2): invalid JSON" in done.stderr
    assert "secret" not in done.stderr


def test_a_record_that_breaks_the_scorer_is_named_and_its_neighbours_are_scored(tmp_path):
    (tmp_path / "in.csv").write_text("id,text\na,one\nb,poison\nc,three\n")
    job = FileJob(tmp_path / "in.csv", Shape.of(), None, progress=False)
    assert [result.id for batch in job.run(FakeScorer()) for _, result in batch] == ["a", "c"]
    assert job.unreadable == 1
    assert job.first_problems[0].startswith("id 'b': scoring raised ValueError")


def test_deletes_and_other_events_are_counted():
    stream = [events.POSTS["bluesky"][0][0], events.DELETES["bluesky"][0][0], *events.OTHERS["bluesky"][:3]]
    done = earmuff("score", env={"EARMUFF_SHAPE": "bluesky"}, stdin=json_lines(stream))
    assert (done.returncode, done.stderr) == (0, "earmuff: 1 scored; 4 deletes and other events skipped\n")
    assert results_of(done)[0]["triggers"][0]["field"] == "commit.record.text"


def test_a_file_that_breaks_off_keeps_the_results_before_the_break(tmp_path):
    (tmp_path / "cut.json.gz").write_bytes(gzip.compress(b'[{"text": "one"}, {"text": "tw'))
    done = earmuff("score", tmp_path / "cut.json.gz")
    assert (done.returncode, len(results_of(done))) == (2, 1)
    assert "cut short" in done.stderr


@pytest.mark.parametrize(
    ("source", "output", "cause"),
    [
        ("absent.csv", "kept.csv", "No such file"),
        ("kept.csv", "kept.csv", "overwrite the input"),
        ("kept.csv", "new.xlsx", "must end in"),
    ],
)
def test_a_mistaken_command_destroys_nothing(tmp_path, source, output, cause):
    (tmp_path / "kept.csv").write_text("id,text\n1,hello\n")
    done = earmuff("score", tmp_path / source, "--output", tmp_path / output)
    assert done.returncode == 2
    assert cause in done.stderr
    assert (tmp_path / "kept.csv").read_text() == "id,text\n1,hello\n"


def test_a_quiet_pipe_gets_each_result_before_its_next_line():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(SCORE, env=environment(), text=True, **pipes) as score:
        for number in "12":
            print('{"text": "hello"}', file=score.stdin, flush=True)
            assert json.loads(score.stdout.readline())["id"] == number
    assert score.returncode == 0


@pytest.mark.parametrize("name", ["[red] songs", "[red] songs/one.txt"])
def test_a_terminal_gets_a_progress_bar(tmp_path, name):
    (tmp_path / "[red] songs").mkdir()
    (tmp_path / "[red] songs/one.txt").write_text("la la")
    screen, terminal = pty.openpty()
    options = {"stdout": subprocess.PIPE, "stderr": terminal, "env": environment({"TERM": "xterm"})}
    with subprocess.Popen([*SCORE, tmp_path / name], **options) as score:
        os.close(terminal)
        shown = b""
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as stream:
            while more := stream.read(4096):
                shown += more
        assert len(score.stdout.readlines()) == 1
    assert re.search(re.escape((tmp_path / name).name) + ".*100%", shown.decode())


def test_the_spreadsheet_says_where_each_word_is(tmp_path):
    song = {"id": "7", "title": "Café", "explicit": "N", "lyrics": "[00:01.00]la\n[01:05.20]oh fuck"}
    earmuff("score", "--copy", "title", "-o", tmp_path / "out.csv", stdin=json.dumps(song))
    row = dict(zip(*sheet(tmp_path / "out.csv"), strict=True))
    assert (row["id"], row["title"], row["label"], row["disagrees"]) == ("7", "Café", "explicit", "true")
    assert row["triggers"] == "fuck (lyrics line 2 at 1:05)"


@pytest.mark.parametrize("separator", ",;\t")
def test_no_text_becomes_a_formula_whichever_separator_the_spreadsheet_expects(tmp_path, separator):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r=1", "a;=1", "a\n=1", 'a;"=1']
    records = [{"id": text, "text": "hello", "note": text, "notes": [text]} for text in texts]
    earmuff(
        "score", "--copy", "note", "--copy", "notes", "-o", tmp_path / "out.csv", stdin=json_lines(records)
    )
    cells = [cell for row in sheet(tmp_path / "out.csv", delimiter=separator) for cell in row]
    assert any("SUM(A1)" in cell for cell in cells)
    assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_long_texts_make_smaller_batches():
    records = [Record(str(n), "song", "a" * (BATCH_CHARACTERS // 10)) for n in range(25)]
    assert [len(batch) for batch in in_batches(iter(records), lambda: True)] == [10, 10, 5]


def test_a_model_that_raises_on_everything_is_blamed_and_not_the_rows(tmp_path):
    class Broken:
        def score(self, records, **_):
            return [1 / 0 for _ in records]

    (tmp_path / "in.csv").write_text("id,text\na,one\nb,two\n")
    job = FileJob(tmp_path / "in.csv", Shape.of(), None, progress=False)
    with pytest.raises(EarmuffError, match="known to be sound: ZeroDivisionError"):
        job.run(Broken())
    assert job.unreadable == 0


@pytest.mark.parametrize(
    "arguments", [("score", "--explicit-field", "Explict"), ("report", "--album-field", "Explict")]
)
def test_a_mistyped_field_is_refused_and_nothing_is_written(tmp_path, arguments):
    output = tmp_path / ("out.csv" if arguments[0] == "score" else "out.html")
    done = earmuff(*arguments, "-o", output, stdin='{"lyrics": "la", "Explicit": true}')
    assert (done.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "no row has 'Explict'; the columns are 'lyrics', 'Explicit'" in done.stderr


def test_an_avro_file_holds_the_same_results_as_json_lines(tmp_path):
    for name in ("out.avro", "out.jsonl"):
        assert earmuff("score", samples.SONGS, "--copy", "title", "-o", tmp_path / name).returncode == 0
    with (tmp_path / "out.avro").open("rb") as stream:
        from_avro = [as_result(datum).to_json() for datum in fastavro.reader(stream)]
    assert from_avro == (tmp_path / "out.jsonl").read_bytes().splitlines() != []


def test_the_spreadsheet_has_the_action_and_a_column_for_each_harm(tmp_path):
    record = Record("1", "tweet", "hello")
    (result,) = FakeScorer().score([record])
    harmful = msgspec.structs.replace(result, action="remove", harms={"insult": 0.25, "violence": 0.75})
    unknown = msgspec.structs.replace(result, action="unjudged", harms=None)
    with (tmp_path / "out.csv").open("wb") as stream:
        write_spreadsheet([[(record, harmful), (record, unknown)]], stream, ["album"])
    header, *rows = sheet(tmp_path / "out.csv")
    places = [header.index(name) for name in ("action", "harms.insult", "harms.violence", "harms.sexual")]
    assert [[row[place] for place in places] for row in rows] == [
        ["remove", "0.25", "0.75", ""],
        ["unjudged", "", "", ""],
    ]
