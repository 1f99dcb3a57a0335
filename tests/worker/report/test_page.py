"""The page, in a real browser."""

import pytest
from playwright.sync_api import expect

from earmuff.result import Trigger

MARKUP = '</script><!--<script>document.title="run"</script><img src="x.png" onerror="alert(1)"> {{ 7*7 }}'
GENTLE = "The morning sun comes over the hill\nAnd I walk you home by the water mill"
SONGS = [
    {"id": "1", "title": "Mill", "album": "Hits", "artist": "A", "lyrics": GENTLE},
    {"id": "2", "title": "Loud", "album": "Hits", "artist": "A feat. C", "upc": "71", "lyrics": "darn this"},
    {"id": "3", "title": "Hill", "album": "Hits", "artist": "B", "lyrics": GENTLE},
    {"id": "4", "title": "Lost", "album": "Gaps", "artist": "B", "lyrics": None},
]
POSTS = [{"id": name, "text": "some words"} for name in ("kind", "threat", "doubt", "crisis", "own")]
VERDICTS = {
    "kind": {"harms": {"insult": 0.01}},
    "threat": {"action": "remove", "score": 0.95, "harms": {"insult": 0.6, "violence": 0.93, "sexual": 0.02}},
    "doubt": {"action": "review", "review": True, "score": 0.4, "harms": {"insult": 0.4}},
    "crisis": {"action": "support", "score": 0.02, "harms": {"self_harm": 0.9}},
    "own": {"action": "ask_legal", "score": 0.05, "harms": {"insult": 0.5}},
}
PHONE, DESKTOP = {"width": 390, "height": 700}, {"width": 1280, "height": 720}


def catalogue(songs):
    """Two tracks an album. The first album's are explicit, and every tenth's after it."""
    words = ["darn", *["la"] * 9]
    return [
        {"id": n, "album": f"Album {n // 2}", "lyrics": f"{words[n // 2 % 10]}\n{GENTLE}\nno. {n}."}
        for n in range(songs)
    ]


def texts(locator):
    return [" ".join(text.split()) for text in locator.all_inner_texts()]


def test_markup_in_any_field_stays_text(report):
    fields = dict.fromkeys(["id", "title", "album", "artist"], MARKUP)
    escaped = MARKUP.replace("<", "&lt;")
    rows = [fields | {"lyrics": f"{MARKUP}\ndarn {escaped}"}, fields | {"lyrics": 7}]
    page = report(rows, {MARKUP: {"action": MARKUP}})
    page.fill("#search", MARKUP)
    page.reload()
    page.get_by_text("Whole text").click()
    assert page.locator(".whole .text").inner_text() == f"{MARKUP}\ndarn {MARKUP}"
    assert page.locator("h3").inner_text() == page.locator(".badge.action").inner_text() == MARKUP
    assert page.locator("#albums").inner_text().count(MARKUP) == 3
    assert page.title() == "earmuff report: report.jsonl"
    assert page.locator("img").count() == 0


def test_a_crisis_comes_first_then_doubts_then_whatever_else_needs_action(report):
    expect(report(POSTS, VERDICTS).locator("h3")).to_have_text(["crisis", "doubt", "threat", "own", "kind"])


def test_totals_by_action_and_by_harm_are_filters_that_combine(report):
    page = report(POSTS, VERDICTS)
    actions, harms = page.locator("#actions button"), page.locator("#harms button")
    assert texts(actions) == ["1 support", "1 remove", "1 review", "1 ask legal", "1 allow"]
    assert texts(harms) == ["insult 2", "self harm 1", "violence 1"]
    harms.first.click()
    expect(page.locator("h3")).to_have_text(["threat", "own"])
    actions.filter(has_text="ask legal").click()
    expect(page.locator("h3")).to_have_text(["own"])
    harms.first.click()
    expect(page.locator("[data-filter][aria-pressed=true]")).to_have_count(1)


def test_a_card_has_its_action_and_its_notable_harms_and_the_rest_on_request(report):
    card = report(POSTS, VERDICTS).locator("article", has_text="threat")
    expect(card.locator(".action")).to_have_text("remove")
    expect(card.locator(".harms .badge")).to_have_text(["violence 0.93", "insult 0.60"])
    card.get_by_text("Scores and weights").click()
    expect(card.locator("li")).to_have_text(["violence 0.93 · insult 0.60 · sexual 0.02"])


def test_an_attachment_is_shown_searched_and_marked_with_its_own_triggers(report):
    embed = {"$type": "app.bsky.embed.images", "images": [{"alt": "😀 a darn heron"}]}
    commit = {"operation": "create", "collection": "app.bsky.feed.post", "rkey": "1"}
    commit["record"] = {"text": "what a lovely view", "embed": embed}
    page = report([{"did": "did:plc:a", "kind": "commit", "commit": commit}], preset="bluesky")
    page.fill("#search", "heron")
    assert texts(page.locator("blockquote")) == ["commit.record.embed.images.0.alt 😀 a darn heron"]
    assert texts(page.locator("mark")) == texts(page.locator("blockquote mark")) == ["darn"]


def test_one_explicit_track_makes_its_album_explicit_and_one_unknown_leaves_it_open(report):
    page = report(SONGS)
    assert texts(page.locator("#albums button")) == [
        "Hits A · 1 of 2 explicit explicit",
        "Gaps B · 0 of 1 explicit unknown",
        "Hits B · 0 of 1 explicit not explicit",
    ]
    page.locator("#albums button").first.click()
    expect(page.locator("h3")).to_have_text(["Loud", "Mill"])
    page.locator("#album-labels .unknown").click()
    expect(page.locator("#albums button")).to_contain_text(["Gaps"])
    expect(page.locator("#albums button")).to_have_count(1)
    expect(page.locator("h3")).to_have_text(["Lost"])


def test_a_track_without_a_result_is_named_and_leaves_its_album_unknown(report):
    unreadable, breaks_the_scorer = SONGS[1] | {"explicit": "perhaps"}, SONGS[3] | {"lyrics": "poison"}
    page = report([SONGS[0], unreadable, breaks_the_scorer, '{"album": "Hi'])
    assert texts(page.locator("#albums button")) == [
        "Hits A · 0 of 2 explicit not scored: Loud, line 2 unknown",
        "Gaps B · 0 of 1 explicit not scored: id '4' unknown",
    ]
    expect(page.locator("#unplaced")).to_have_text("1 unreadable row may belong to any of these.")


def test_totals_by_label_filter_and_combine_with_search(report):
    page = report(SONGS)
    page.locator("#totals .not_explicit").click()
    expect(page.locator("#count")).to_have_text("2 of 4")
    page.fill("#search", "WATER Mill ")
    expect(page.locator("article")).to_have_count(2)
    page.fill("#search", "darn")
    expect(page.locator("article")).to_have_count(0)
    page.click("#clear")
    page.locator("#harms button", has_text="profanity").click()
    expect(page.locator("h3")).to_have_text(["Loud"])


def test_search_overlooks_accents_quotes_and_spacing_and_marks_what_it_found(report):
    lines = ["😀 I’m here", "Sinéad", "Beyonce\u0301 sings", "far \t away", "Straße (a+b)", "oh darn it"]
    page = report([{"id": "1", "lyrics": "\n".join(lines)}, {"id": "2", "lyrics": GENTLE}])
    for query, hits in [
        ("I'm", ["I’m"]),
        ("sinead", ["Sinéad"]),
        ("BEYONCÉ", ["Beyonce\u0301"]),
        ("far  away", ["far \t away"]),
        ("strasse (a+", ["Straße (a+"]),
        ("oh da", ["oh ", "da"]),
    ]:
        page.fill("#search", query)
        expect(page.locator("h3")).to_have_text(["1"])
        assert page.locator(".lines .hit").all_text_contents() == hits


def test_a_match_in_the_title_comes_first(report):
    page = report(SONGS)
    page.fill("#search", "hill")
    expect(page.locator("h3")).to_have_text(["Hill", "Mill"])
    expect(page.locator("h3 .hit")).to_have_text(["Hill"])


def test_the_view_survives_a_reload_and_back_undoes_one_step(report):
    page = report(catalogue(200))
    page.locator("#totals .not_explicit").click()
    page.locator("#search").press_sequentially("no. 1")
    page.click("#records .more")
    found = texts(page.locator("h3"))
    for come_back in (page.reload, lambda: (page.goto("about:blank"), page.go_back())):
        come_back()
        expect(page.locator("h3")).to_have_text(found)
        expect(page.locator("#search")).to_have_value("no. 1")
        expect(page.locator("#totals .not_explicit")).to_have_attribute("aria-pressed", "true")
    assert len(found) == 100
    page.go_back()
    expect(page.locator("#search")).to_have_value("")
    expect(page.locator("#count")).to_have_text("180 of 200")


@pytest.mark.parametrize("screen", [PHONE, DESKTOP])
def test_a_filters_results_come_into_view(report, page, screen):
    page.set_viewport_size(screen)
    report(catalogue(200))
    expect(page.locator("#harms button")).to_be_in_viewport()
    page.mouse.wheel(0, 3000)
    page.locator("#albums .choice").last.click()
    expect(page.locator("article")).to_have_count(2)
    expect(page.locator("article").first).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth - document.documentElement.clientWidth") == 0


def test_the_keyboard_reaches_cards_and_weights_and_never_loses_its_place(report):
    page = report(catalogue(200))

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    press("Tab", "Enter", "Tab")
    expect(page.locator("article").first).to_be_focused()
    press("Tab", "Tab", "Enter")
    expect(page.locator("li")).to_have_text(["darn · lyrics, line 1 · profanity: weight 0.90, from lexicon"])
    for pressed, focused in [
        ("#records .more", "article >> nth=50"),
        ("#albums .more", "#albums .choice >> nth=50"),
        ("#albums .choice >> nth=60", "#albums [aria-pressed=true]"),
        ("#clear", "#search"),
    ]:
        page.locator(pressed).press("Enter")
        expect(page.locator(focused)).to_be_focused()


def test_lines_left_out_of_an_excerpt_are_counted(report):
    page = report([{"lyrics": "darn darn\nla\n" * 7}])
    expect(page.locator(".place")).to_have_count(4)
    expect(page.locator(".left")).to_have_text("and 3 more lines")


def test_a_right_to_left_name_does_not_reorder_the_tally(report):
    page = report([{"album": "ليالي", "artist": "فيروز", "lyrics": "darn"}])
    name, tally = (each.bounding_box() for each in page.locator("#albums small bdi").all())
    assert name["x"] + name["width"] < tally["x"]


def test_entities_are_decoded_and_the_marks_stay_on_their_words(report):
    song = {"title": "R&amp;B darn", "album": "Salt &amp; Sea", "lyrics": "it&#39;s darn"}
    page = report([song, {"text": "&#x1F600; &amp;amp; darn &gt; darn x.com?a&copy=1 &notaword;"}])
    assert texts(page.locator("article .text")) == ["it's darn", "😀 & darn > darn x.com?a&copy=1 &notaword;"]
    assert page.locator("mark").all_text_contents() == ["darn"] * 4
    expect(page.locator("#albums")).to_contain_text("Salt & Sea")
    page.fill("#search", "r&b")
    expect(page.locator("h3")).to_have_text(["R&B darn"])


def test_a_trigger_within_another_is_marked_within_it(report):
    phrase = Trigger("darn old darn toad", "", "text", 5, 23, 1, "insult", "bert", 0.6)
    words = [Trigger("darn", "darn", "text", n, n + 4, 1, "profanity", "lexicon", 0.9) for n in (5, 14)]
    page = report([{"text": "😀 oh darn old darn toad!"}], {"1": {"triggers": [*words, phrase]}})
    page.fill("#search", "rn ol")
    assert texts(page.locator("article .text")) == ["😀 oh darn old darn toad!"]
    assert page.locator(".text > mark").all_text_contents() == ["darn old darn toad"]
    assert page.locator("mark mark").all_text_contents() == ["darn", "darn"]


def test_twenty_thousand_songs_are_paged_and_all_searchable(report):
    page = report(catalogue(20_000))
    expect(page.locator("#count")).to_have_text("20,000 of 20,000")
    assert page.locator("*").count() < 3_000
    page.click("#records .more")
    expect(page.locator("article")).to_have_count(100)
    page.fill("#search", "no. 19999.")
    expect(page.locator("h3")).to_have_text(["19999"])


def test_a_file_without_records_makes_a_page_that_says_so(report):
    expect(report([{"lyrics": 7}]).locator("#count")).to_have_text("0 of 0")
