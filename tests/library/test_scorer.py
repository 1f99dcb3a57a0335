import json
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmuff import Scorer
from earmuff.errors import RecordError
from earmuff.explain.results import MAX_TRIGGERS
from earmuff.policy import Policy, Thresholds
from earmuff.records.record import MAX_TEXT_CHARACTERS
from earmuff_training.data.counterfactuals import counterfactuals

HARD_CASES = [json.loads(line) for line in (Path(__file__).parents[1] / "data/hard-cases.jsonl").open("rb")]
SENTENCES = [example.text for example in counterfactuals("dev")]
VERSE = "The morning train rolls by the river and I wave to you\n"
TRICKY = st.sampled_from(
    [
        "fuck",
        "sh!t",
        "f u c k",
        "idiot",
        "&amp;",
        "&#102;",
        "\u200b",
        "é",
        "ﬁ",
        "😂",
        "İ",
        "\n",
        "\r\n",
        " ",
        "*",
    ]
) | st.sampled_from(["[00:01.00]", "[Chorus]", "@you", "https://a.b", "you are vermin", "\ud83d", "的", "'s"])


@pytest.fixture(scope="module")
def thorough():
    """Sends every record through every stage, and reports triggers for all."""
    unsure = Thresholds(review=(0, 1))
    return Scorer.load(device="cpu", policy=Policy(song=unsure, tweet=unsure))


@pytest.mark.parametrize("case", HARD_CASES, ids=lambda case: case["fault"])
def test_hard_case(scorer, case):
    (result,) = scorer.score([case["text"]], kind=case["kind"])
    assert result.flagged is case["flagged"]
    if case["trigger"]:
        written = case["trigger"]
        # Where marks break up a word, a case names the last part of it.
        assert any(t.text == written or t.text.endswith("~" + written) for t in result.triggers)


@given(
    texts=st.lists(st.lists(TRICKY | st.text(max_size=6), max_size=12).map("".join), min_size=1, max_size=4),
    kind=st.sampled_from(["song", "tweet"]),
)
def test_triggers_point_at_their_text(thorough, texts, kind):
    records = [{"text": text, "title": text[::-1] + text} for text in texts]
    for record, result in zip(records, thorough.score(records, kind=kind), strict=True):
        assert result.triggers or not result.flagged
        for trigger in result.triggers:
            assert trigger.text
            assert record[trigger.field][trigger.start : trigger.end] == trigger.text


@pytest.mark.parametrize("kind", ["song", "tweet"])
def test_a_result_does_not_depend_on_its_batch(thorough, kind):
    chance = random.Random(0)
    texts = ["\n".join(chance.sample(SENTENCES, chance.choice([1, 1, 2, 40]))) for _ in range(80)]
    records = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    alone = {record["id"]: thorough.score([record], kind=kind)[0] for record in records}
    assert {result.decided_by for result in alone.values()} == {"bert"}
    for size in (80, 13):
        for result in thorough.score(chance.sample(records, size), kind=kind):
            assert result == alone[result.id]


def test_one_strong_word_at_the_end_of_a_long_song(scorer):
    lyrics = VERSE * 200
    assert len(lyrics.split()) > 2000
    harmless, explicit = scorer.score([lyrics, lyrics + "oh shit"], kind="song")
    assert (harmless.label, explicit.label, explicit.decided_by) == ("not_explicit", "explicit", "lexicon")
    assert [(t.text, t.line) for t in explicit.triggers] == [("shit", 201)]


def test_abuse_deep_in_a_long_post_is_found_and_length_alone_is_not_abuse(scorer):
    harmless, abusive = scorer.score([VERSE * 60, f"{VERSE * 50}you are a worthless moron\n{VERSE * 10}"])
    assert (harmless.flagged, abusive.flagged) == (False, True)
    assert {trigger.line for trigger in abusive.triggers} == {51}


def test_mixed_kinds_come_back_in_order(scorer):
    results = scorer.score([{"id": 7, "lyrics": "la la"}, "hello there", {"lyrics": "fuck"}])
    assert [(r.id, r.kind, r.label) for r in results] == [
        ("7", "song", "not_explicit"),
        ("2", "tweet", "not_offensive"),
        ("3", "song", "explicit"),
    ]


def test_lrc_triggers_carry_line_and_time(scorer):
    lyrics = "[offset:500]\r\n[00:12.50]quiet now\r\n[01:02.00]fuck it <01:04.25>shit"
    (result,) = scorer.score([lyrics], kind="song")
    assert [(t.text, t.line, t.time) for t in result.triggers] == [("fuck", 3, 61.5), ("shit", 3, 63.75)]


def test_the_title_is_checked_and_a_wrong_flag_is_reported(scorer):
    wrong, right, undeclared = scorer.score(
        [
            {"title": "Holy Shit", "lyrics": VERSE, "explicit": "N"},
            {"lyrics": VERSE, "explicit": False},
            {"lyrics": VERSE},
        ]
    )
    assert [(t.field, t.start, t.end) for t in wrong.triggers] == [("title", 5, 9)]
    assert (wrong.disagrees, right.disagrees, undeclared.disagrees) == (True, False, None)


@pytest.mark.parametrize(
    ("record", "label", "reason"),
    [
        ({"lyrics": "[Instrumental]"}, "not_explicit", None),
        ({"lyrics": "[ar:A Band]\n[ti:A Long Title]\n[00:00.00] ♪ Instrumental ♪"}, "not_explicit", None),
        ({"lyrics": None, "instrumental": True}, "not_explicit", None),
        ({"lyrics": None, "explicit": True}, "unknown", "empty"),
        ({"lyrics": "[Verse 1]\n\n[Chorus]"}, "unknown", "empty"),
        ({"lyrics": "", "title": "Fuck It"}, "explicit", None),
        ({"text": "\u200b \u200b"}, "unknown", "empty"),
        ({"text": "@ann @bob https://example.org/a"}, "unknown", "empty"),
        ({"text": "?!"}, "not_offensive", None),
        ({"text": "No sé qué voy a hacer mañana con mis amigos"}, "unknown", "unsupported_language"),
        ({"text": "Das ist doch nicht dein Ernst, oder?"}, "unknown", "unsupported_language"),
        ({"text": "привет как дела"}, "unknown", "unsupported_language"),
        ({"text": "今日はいい天気ですね"}, "unknown", "unsupported_language"),
        ({"text": "nu är det slut", "lang": "sv"}, "unknown", "unsupported_language"),
        ({"text": "no sé, fuck esto", "lang": "es"}, "offensive", None),
        ({"text": "see you soon", "lang": "en-GB"}, "not_offensive", None),
        ({"text": "see you soon", "lang": "und"}, "not_offensive", None),
        ({"text": "wagwan fam u gud"}, "not_offensive", None),
        ({"text": "ngl tbh imo fr fr"}, "not_offensive", None),
        ({"text": "¯\\_(ツ)_/¯"}, "not_offensive", None),
    ],
)
def test_what_the_models_cannot_judge_is_unknown(scorer, record, label, reason):
    (result,) = scorer.score([record])
    assert (result.label, result.reason) == (label, reason)
    assert (result.score is None) == (result.flagged is None) == (label == "unknown")


def test_drugs_and_violence_in_a_song_are_reported_but_do_not_settle_it(scorer):
    (result,) = scorer.score([VERSE * 8 + "he left the gun and the cocaine"], kind="song")
    assert result.categories == ["substances", "violence"]
    assert result.decided_by != "lexicon"


def test_every_offensive_tweet_has_a_target(scorer):
    results = scorer.score(
        ["fuck, I missed the bus", "@sam you are a moron", "Muslims are vermin", "nice day"]
    )
    assert [result.target for result in results] == ["untargeted", "individual", "group", None]


def test_no_trigger_names_a_group_or_a_genre(thorough):
    texts = ["all muslims and gay people are vermin", "glock and racks with my homie, we get them"]
    for kind in ("song", "tweet"):
        words = {
            w for result in thorough.score(texts, kind=kind) for t in result.triggers for w in t.text.split()
        }
        assert "vermin" in words
        assert words.isdisjoint({"muslims", "gay", "glock", "racks", "homie"})


@pytest.mark.parametrize(
    "unit", ["a ", "*", "f*", "a.", "[", "[verse: ", "&amp;", "@a ", "é", "😂", "shit", "- ", "x"]
)
@pytest.mark.parametrize("kind", ["song", "tweet"])
def test_strange_text_at_the_limit_is_scored(scorer, unit, kind):
    text = (unit * MAX_TEXT_CHARACTERS)[:MAX_TEXT_CHARACTERS]
    (result,) = scorer.score([text], kind=kind)
    assert result.score is not None or result.reason == "empty"


def test_text_past_the_limit_is_refused_by_name(scorer):
    with pytest.raises(RecordError, match=r"record 2: .* the limit is 100,000"):
        scorer.score(["fine", "a" * (MAX_TEXT_CHARACTERS + 1)])


def test_too_many_triggers_are_capped_and_the_result_says_so(scorer):
    (result,) = scorer.score(["shit " * (MAX_TRIGGERS + 5)])
    assert (len(result.triggers), result.triggers_truncated) == (MAX_TRIGGERS, True)


def test_a_lone_string_or_a_wrong_kind_is_refused(scorer):
    with pytest.raises(TypeError, match="list"):
        scorer.score("some text")
    with pytest.raises(ValueError, match="kind"):
        scorer.score(["some text"], kind="post")
