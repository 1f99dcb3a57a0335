"""`earmuff report` with the real scorer. What is checked rests on the lexicon, not on the weights."""

import json

import pytest
from playwright.sync_api import expect

from tests.kafka.processes import earmuff

SONGS = [
    {"id": "1", "title": "Loud", "album": "Hits", "artist": "A", "lyrics": "fuck the water mill"},
    {"id": "2", "title": "Hill", "album": "Hits", "artist": "B", "lyrics": "fuck"},
    {"id": "3", "title": "😀 Fuck", "explicit": "N", "lyrics": "[00:01.00]😀😀 la\n[01:05.00]😀 oh f**k off"},
    {"id": "4", "title": "Broken", "album": "Hits", "artist": "A", "lyrics": 7},
]


@pytest.fixture
def run_report(page, tmp_path):
    def run(*options):
        earmuff("report", "-o", tmp_path / "report.html", *options, stdin="\n".join(map(json.dumps, SONGS)))
        page.goto((tmp_path / "report.html").as_uri())
        return page

    return run


def test_a_disagreement_comes_first_with_its_words_marked_and_placed(run_report):
    page = run_report()
    first = page.locator("article").first
    expect(first).to_contain_text("declared not explicit")
    expect(first.locator("h3 mark")).to_have_text(["Fuck"])
    expect(first.locator(".lines mark")).to_contain_text(["f**k"])
    expect(first.locator(".place")).to_contain_text(["line 2, 1:05"])
    expect(page.locator("#album-heading")).to_have_text("Albums: 2 of 2 explicit")
    expect(page.locator("#problems")).to_contain_text("record 4 (line 4)")
    assert page.title() == "earmuff report: standard input"


def test_a_named_album_field_alone_tells_albums_apart(run_report):
    page = run_report("--album-field", "album")
    expect(page.locator("#album-heading")).to_have_text("Albums: 1 of 1 explicit")


def test_a_policy_without_text_keeps_it_out_of_the_page(run_report, tmp_path):
    (tmp_path / "policy.toml").write_text("include_text = false")
    page = run_report("--policy", tmp_path / "policy.toml")
    expect(page.locator("article").first).to_contain_text("line 2, 1:05")
    written = (tmp_path / "report.html").read_text()
    assert not [text for text in ("water mill", "f**k", "Loud", "Broken") if text in written]
    expect(page.locator("#review")).to_be_hidden()


def test_a_file_that_breaks_off_leaves_the_earlier_report(tmp_path):
    (tmp_path / "report.html").write_text("earlier")
    done = earmuff("report", "--output", tmp_path / "report.html", stdin=json.dumps(SONGS)[:-9])
    assert done.returncode == 2
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
