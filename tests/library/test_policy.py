import pytest

from earmuff import Scorer
from earmuff.errors import PolicyError


@pytest.fixture
def under(tmp_path):
    def load(toml, encoding="utf-8"):
        (tmp_path / "policy.toml").write_text(toml, encoding)
        return Scorer.load(policy=tmp_path / "policy.toml", device="cpu")

    return load


@pytest.mark.parametrize("kind", ["song", "tweet"])
def test_an_allowed_term_counts_for_nothing_in_all_its_forms(under, kind):
    allowed, other = under('allow = ["fuck"]').score(["what a f***ing lovely day", "what a shit day"], kind)
    assert (allowed.flagged, allowed.triggers, other.flagged) == (False, [], True)


def test_an_allowed_term_is_hidden_from_the_models_of_songs(under, scorer):
    (allowed,) = under('allow = ["fuck"]').score(["what a f***ing lovely day"], "song")
    assert allowed.scores == scorer.score(["what a lovely day"], "song")[0].scores


def test_an_allowed_phrase_leaves_its_words_alone_elsewhere(under):
    inside, outside = under('allow = ["Bitch Creek"]').score(["fishing at Bitch Creek today", "you bitch"])
    assert (inside.flagged, outside.flagged) == (False, True)


def test_an_ignored_category_settles_nothing(under):
    swearing, slur = under('ignore_categories = ["profanity"]').score(["shit, lovely song", "faggot"], "song")
    assert (swearing.flagged, swearing.categories, slur.flagged) == (False, [], True)


@pytest.mark.parametrize(
    "text", ["buy Zorblax now", "buy z0rblax now", "free  money", "ты сука", "oh damned"]
)
def test_a_blocked_term_flags_whatever_the_threshold(under, text):
    policy = under('block = ["zorblax", "free money", "сука", "damn"]\n[tweet]\nflag = 0.99')
    (result,) = policy.score([text.replace("  ", " ")])
    assert (result.flagged, result.decided_by, len(result.triggers)) == (True, "lexicon", 1)


def test_bands_widen_to_hold_the_users_thresholds(under, scorer):
    text = ["the choir sings on Sunday morning"]
    assert scorer.score(text)[0].decided_by == "tds"
    (result,) = under("[tweet]\nflag = 0.001\nreview = [0, 0.9]").score(text)
    assert (result.decided_by, result.flagged, result.review) == ("bert", True, True)


def test_mask_stars_out_the_triggers(under):
    (result,) = under("mask = true").score([{"title": "Sh!t", "lyrics": "oh f u c k it"}])
    assert result.masked == {"lyrics": "oh * * * * it", "title": "****"}


def test_results_can_hold_none_of_the_text(under):
    for result in under("include_text = false").score(["shut up b1tch", "refugees should be wiped out"]):
        assert result.triggers
        assert not any(word in result.to_json() for word in (b"b1tch", b"bitch", b"wiped", b"should"))


def test_the_model_name_changes_with_the_policy_and_not_with_how_it_is_saved(under, scorer):
    assert under('allow = ["hell"]\r\n', "utf-8-sig").model == under('allow=["hell"]').model != scorer.model


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("alow = []", "unknown field `alow`"),
        ("[tweet]\nflag = 50", r"<= 1.0 - at `\$.tweet.flag`"),
        ("[song]\nreview = [0.7, 0.2]", "lower score first"),
        ('ignore_categories = ["swearing"]', "the categories are profanity"),
        ('allow = ["damn"]\nblock = ["Damn"]', "both allowed and blocked"),
        ('block = ["@spammer"]', "not a word or phrase"),
        ('block = ["(((they)))"]', "brackets are not read"),
        ("allow = " + "[" * 2000, "nested too deeply"),
        ('block = [""]', "not a word or phrase"),
        ("mask = true\ninclude_text = false", "include_text"),
        ("allow = [", "policy.toml"),
    ],
)
def test_a_bad_policy_names_its_fault(under, toml, cause):
    with pytest.raises(PolicyError, match=cause):
        under(toml)
