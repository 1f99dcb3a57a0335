"""`earmuff compare`. With the real scorer, what is checked rests on blocked terms, not on the weights."""

import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from earmuff.records.labels import LABEL_FIELDS
from earmuff.records.shape import Shape
from earmuff_worker.files.job import FileJob
from earmuff_worker.report.comparison import Comparison
from earmuff_worker.report.page import write_comparison
from tests.kafka.processes import earmuff
from tests.worker.report.scripted import ScriptedScorer

GARDEN = "id,text\nturnip,good morning and a lovely turnip to you\nleek,thanks for the lovely leek soup\n"


def table(printed):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in printed.splitlines()[4:]]


def test_only_changed_records_are_on_the_page_and_each_change_is_a_filter(page, tmp_path):
    labels = {"a": "yes", "b": 0, "c": "Some Records Ltd", "d": 1, "same": 1}
    source = tmp_path / "posts.jsonl"
    source.write_text("\n".join(json.dumps({"id": n, "text": "hi", "label": y}) for n, y in labels.items()))
    comparison = Comparison(
        new=ScriptedScorer({name: {"action": "remove"} for name in "abc"}),
        old=ScriptedScorer({"d": {"action": "review", "score": 0.45}}),
    )
    job = FileJob(source, replace(Shape(), copy=LABEL_FIELDS), None, progress=False)
    write_comparison(job, comparison, tmp_path / "changes.html", include_text=True)

    assert table(comparison.summary(job.scored)) == [
        ["allow", "remove", "3", "1", "1"],
        ["review", "allow", "1", "1", "0"],
    ]
    page.goto((tmp_path / "changes.html").as_uri())
    expect(page.locator("header")).to_contain_text("5 scored, of which 4 change action")
    expect(page.locator("#changes button")).to_have_text(["3allow → remove", "1review → allow"])
    page.locator("#changes button").last.click()
    expect(page.locator(".heading .badge")).to_have_text(
        ["labelled offensive", "not offensive · 0.10", "was review · 0.45", "allow"]
    )


@pytest.fixture
def compare(tmp_path):
    for name in ("turnip", "leek"):
        (tmp_path / f"{name}.toml").write_text(f'block = ["{name}"]')
    return lambda *options: earmuff("compare", "-o", tmp_path / "changes.html", *options, stdin=GARDEN)


def test_a_policy_is_compared_with_none_or_with_another(compare, tmp_path):
    alone = compare("--policy", tmp_path / "turnip.toml")
    assert alone.stdout.startswith("1 of 2 records change action")
    assert table(alone.stdout) == [["allow", "remove", "1"]]
    assert "leek soup" not in (tmp_path / "changes.html").read_text()
    both = compare("--policy", tmp_path / "turnip.toml", "--against-policy", tmp_path / "leek.toml")
    assert table(both.stdout) == [["allow", "remove", "1"], ["remove", "allow", "1"]]


def test_the_new_policy_can_keep_the_text_out_of_the_page(compare, tmp_path):
    (tmp_path / "new.toml").write_text('include_text = false\nblock = ["leek"]')
    done = compare("--policy", tmp_path / "new.toml")
    assert table(done.stdout) == [["allow", "remove", "1"]]
    assert "soup" not in (tmp_path / "changes.html").read_text()


def test_two_sides_that_are_the_same_are_refused(compare, tmp_path):
    done = compare()
    assert (done.returncode, "both sides are the same" in done.stderr) == (2, True)
    assert not (tmp_path / "changes.html").exists()
