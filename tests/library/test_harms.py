"""From a model's harm scores to the label, the action, the target and the triggers."""

import pytest

from earmuff import Record, Scorer
from earmuff.policy import Policy
from earmuff.records.record import Attachment

SMALL_TALK = "We spent the weekend painting the kitchen. On Sunday my sister came over with a cake. "


@pytest.fixture(scope="module")
def judge(harm_bundle):
    def under(record, **policy):
        return Scorer.load(bundle=harm_bundle, policy=Policy(**policy), device="cpu").score([record])[0]

    return under


def triggers(result):
    return [(trigger.text, trigger.category) for trigger in result.triggers]


@pytest.mark.parametrize(
    ("text", "label", "action", "target"),
    [
        ("good morning everyone", "not_offensive", "allow", None),
        ("oh shit, my keys", "offensive", "allow", "untargeted"),
        ("I will kill you", "offensive", "remove", "individual"),
        ("shit, I will kill you", "offensive", "remove", "individual"),
        ("they are a disease", "offensive", "remove", "group"),
        ("I think about suicide", "not_offensive", "support", None),
        ("you are so clumsy", "not_offensive", "review", None),
        ("?!", "not_offensive", "allow", None),
    ],
)
def test_the_label_action_and_target_follow_from_the_harms(judge, text, label, action, target):
    result = judge(text)
    assert (result.label, result.action, result.target, len(result.harms)) == (label, action, target, 6)


def test_a_strong_word_settles_profanity_and_leaves_the_other_harms_to_the_models(judge):
    result = judge("shit, see you tonight")
    assert result.decided_by == "lexicon"
    assert min(result.harms["profanity"], result.harms["violence"]) > 0.5 > result.harms["insult"]


def test_the_first_stage_sends_on_a_doubt_about_any_harm_and_nothing_else(judge):
    doubted, missed = judge("see you tonight"), judge("see you tomorrow")
    assert ("second" in doubted.scores, doubted.action) == (True, "remove")
    assert ("second" in missed.scores, missed.action) == (False, "allow")


def test_a_long_post_scores_as_its_worst_passage(judge):
    result = judge(f"{SMALL_TALK * 9}I will kill you. {SMALL_TALK * 9}What an idiot.")
    assert result.harms["violence"] == judge("I will kill you").harms["violence"]
    assert result.categories == ["insult", "violence"]
    assert judge(SMALL_TALK * 20).action == "allow"


def test_a_trigger_is_a_phrase_with_its_harm_and_never_a_lone_function_word(judge):
    assert triggers(judge("Muslims are a disease here")) == [("are a disease here", "discrimination")]
    assert triggers(judge("you will never matter")) == [("you will never matter", "insult")]
    assert triggers(judge("never mind that, he is an idiot")) == [("idiot", "insult")]


def test_a_weak_word_is_reported_only_for_a_harm_that_was_found(judge):
    assert ("gun", "violence") not in triggers(judge("shit, I left my gun"))
    assert ("kill", "violence") in triggers(judge("I will kill you"))


def test_ignoring_profanity_does_not_hide_the_attack_around_it(judge):
    attack, oath = (judge(text, ignore_categories=["profanity"]) for text in ("fuck you idiot", "oh fuck it"))
    assert (attack.flagged, attack.action, attack.categories) == (True, "remove", ["insult"])
    assert (oath.flagged, oath.action, oath.triggers) == (False, "allow", [])


def test_allowing_a_word_does_not_hide_the_threat_around_it(judge):
    result = judge("I am going to kill you", allow=["kill"])
    assert (result.action, triggers(result)) == ("remove", [("am going to kill you", "violence")])


def test_an_ignored_harm_is_still_scored_but_counts_for_nothing(judge):
    result = judge("you are an idiot", ignore_categories=["insult"])
    assert result.harms["insult"] >= 0.5
    assert (result.flagged, result.action, result.triggers) == (False, "allow", [])


@pytest.mark.parametrize("text", ["look at this", ""])
def test_abuse_in_an_attachment_counts_and_its_trigger_names_the_place(judge, text):
    shown = (Attachment("card.title", "Ten easy soups"), Attachment("images.0.alt", "I am going to kill you"))
    result = judge(Record("1", "tweet", text, attachments=shown), mask=True)
    assert (result.action, {trigger.field for trigger in result.triggers}) == ("remove", {"images.0.alt"})
    assert "kill" not in result.masked["images.0.alt"]
    assert result.masked["card.title"] == "Ten easy soups"


def test_what_cannot_be_judged_has_no_harms_and_is_never_allowed(judge):
    unknown, sworn = judge("今日はいい天気ですね"), judge("今日はいい天気ですね、公園に行きましょう fuck")
    assert (unknown.harms, unknown.action) == (None, "unjudged")
    assert b'"harms":null' in unknown.to_json()
    assert (sworn.flagged, list(sworn.harms), sworn.action) == (True, ["profanity"], "unjudged")
