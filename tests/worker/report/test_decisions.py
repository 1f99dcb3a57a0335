"""Deciding in the page, and what the export then holds."""

import csv
import json

from playwright.sync_api import expect

from earmuff_training.data.labelled_file import read_labelled
from tests.worker.report.browsers import launch_options
from tests.worker.report.scripted import write_scripted_report

# Their scores put them in this order.
POSTS = [
    {"id": "swears", "text": "darn it"},
    {"id": "misread", "text": "darn the socks"},
    {"id": "missed", "text": "I know where you live"},
    {"id": "kind", "text": "good morning"},
    {"id": "blank", "text": ""},
]
NO_HARM = dict.fromkeys(["profanity", "insult", "violence", "discrimination", "sexual", "self_harm"], 0)
AWKWARD = [
    '</script><img src="x.png" onerror="alert(1)">',
    "=1+1",
    '@ann said "hi", twice',
    "'=quoted",
    "\t-a;+b\r\n=c\n' =d",
    "Sinéad 😀 فيروز",
]


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def states(page):
    return page.locator("article").evaluate_all("cards => cards.map(card => card.dataset.state)")


def rows(path, **dialect):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file, **dialect))


def examples(path, kind=None):
    return [(example.text, example.label, example.harms) for _, example in read_labelled(path, kind)]


def test_the_keyboard_works_through_the_queue_and_a_reload_loses_nothing(report, export):
    page = report(POSTS)
    press(page, "j y n 3 c")
    page.keyboard.type("no joke, 1 of many")
    press(page, "Enter y")
    page.reload()
    assert states(page) == ["confirmed", "corrected", "corrected", "open", "open"]
    expect(page.locator("#states button")).to_have_text(["2to decide", "1confirmed", "2corrected"])
    expect(page.locator(".note").nth(2)).to_have_value("no joke, 1 of many")
    press(page, "j")
    expect(page.locator("article", has_text="good morning")).to_be_focused()
    press(page, "6")
    assert examples(export(page)) == [
        ("darn it", 1, NO_HARM | {"profanity": 1}),
        ("darn the socks", 0, NO_HARM),
        ("I know where you live", 1, NO_HARM | {"violence": 1}),
        ("good morning", 0, NO_HARM | {"self_harm": 1}),
    ]


def test_decisions_outlast_the_browser_and_a_new_report_but_not_an_edit(browser, tmp_path):
    name, path = browser.browser_type.name, tmp_path / "report.html"

    def visit(posts, keys):
        write_scripted_report(posts, path)
        profile = tmp_path / "profile"
        with browser.browser_type.launch_persistent_context(profile, **launch_options(name)) as opened:
            page = opened.new_page()
            page.goto(path.as_uri())
            press(page, keys)
            found = states(page)
            page.close()
        return found

    assert visit(POSTS[:2], "j y n") == ["confirmed", "corrected"]
    assert visit([POSTS[0] | {"text": "darn you"}, *POSTS[1:3]], "") == ["open", "corrected", "open"]


def test_the_mouse_decides_too_and_a_decision_can_be_undone_or_filtered_by(report):
    page = report(POSTS)
    card = page.locator("article", has_text="good morning")
    card.get_by_role("button", name="insult").click()
    expect(card.locator("[aria-pressed=true]")).to_have_text(["foffensive", "2insult"])
    page.locator("#states .corrected").click()
    expect(page.locator("h3")).to_have_text(["kind"])
    card.get_by_role("button", name="undo").click()
    expect(card).to_be_focused()
    expect(page.locator("#export")).to_be_disabled()
    page.reload()
    expect(page.locator("#count")).to_have_text("0 of 5")


def test_what_the_reviewer_did_not_say_is_not_exported_as_said(report, export):
    """A note is no label, an unjudged post has none to confirm, and an offence need not be named."""
    page = report(POSTS[2:])
    press(page, "j f j c a Escape j y")
    assert states(page) == ["corrected", "open", "open"]
    path = export(page)
    assert [(row[0], row[-4]) for row in rows(path)[1:]] == [("missed", ""), ("kind", "a")]
    assert examples(path) == [("I know where you live", 1, {"self_harm": 0})]


def test_a_held_key_a_shortcut_and_a_search_decide_nothing(report):
    page = report(POSTS)
    press(page, "j")
    for _ in range(3):
        page.keyboard.down("y")
    page.keyboard.up("y")
    press(page, "Alt+n / n Enter")
    expect(page.locator("#search")).to_have_value("n")
    expect(page.locator("article").first).to_be_focused()
    expect(page.locator("#states .open")).to_have_text("4to decide")


def test_the_queue_goes_on_past_the_page_and_resumes_there(report):
    page = report([{"id": f"no. {n}", "text": "hello"} for n in range(60)])
    press(page, "j" + " y" * 52)
    page.evaluate("history.replaceState(null, '', '#')")
    page.reload()
    press(page, "j")
    expect(page.locator("article:focus h3")).to_have_text("no. 52")


def test_users_text_stays_text_in_the_export_and_is_read_back_as_it_was(report, export):
    page = report([{"id": text, "text": text} for text in AWKWARD])
    page.locator(".note").first.fill(AWKWARD[0])
    page.locator(".note").last.fill("=HYPERLINK(1)")
    page.reload()
    press(page, "j" + " y" * len(AWKWARD))
    path = export(page)
    assert [text for text, *_ in examples(path)] == AWKWARD
    assert page.locator("img").count() == 0
    for separator in ",;\t":
        cells = [cell for row in rows(path, delimiter=separator) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_songs_and_posts_in_one_export_are_read_as_their_own_kinds(report, export):
    page = report([{"title": "Loud", "lyrics": "darn\nit"}, POSTS[3]])
    press(page, "j y y")
    path = export(page)
    assert [(kind, each.title, each.label) for kind, each in read_labelled(path, None)] == [
        ("song", "Loud", 1),
        ("tweet", "", 0),
    ]
    assert examples(path, "tweet") == [("good morning", 0, NO_HARM)]


def test_a_post_is_exported_with_all_that_it_shows(report, export):
    embed = {"$type": "app.bsky.embed.images", "images": [{"alt": "a darn heron"}]}
    commit = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "1"}
    commit["record"] = {"text": "a lovely view", "embed": embed}
    page = report([json.dumps({"did": "did:plc:a", "kind": "commit", "commit": commit})], preset="bluesky")
    press(page, "j y")
    assert examples(export(page))[0][:2] == ("a lovely view\na darn heron", 1)


def test_two_tabs_keep_each_others_decisions(browser, tmp_path):
    write_scripted_report(POSTS[:2], tmp_path / "report.html")
    with browser.new_context() as tabs:
        first, second = tabs.new_page(), tabs.new_page()
        for page in (first, second):
            page.goto((tmp_path / "report.html").as_uri())
        first.locator("article").first.press("y")
        second.locator("article").last.press("n")
        for page in (first, second):
            expect(page.locator("#states .open")).to_have_text("0to decide")


def test_a_browser_whose_storage_is_full_says_so_and_still_exports(report, export):
    page = report(POSTS)
    page.evaluate("""() => {
        for (let size = 1 << 22, n = 0; size; n++) {
            try { localStorage.setItem(n, "x".repeat(size)); } catch { size >>= 1; }
        }
    }""")
    press(page, "j y")
    expect(page.locator("#unkept")).to_be_visible()
    assert len(examples(export(page))) == 1
    expect(page.locator("#unkept")).to_be_hidden()
