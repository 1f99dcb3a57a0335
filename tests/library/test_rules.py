import pytest

from earmuff import Scorer
from earmuff.errors import PolicyError

RULES = """
block = ["zorblax"]

[[tweet.rules]]
action = "remove"
any = { violence = 0.5 }
topic = "posts.threats"

[[tweet.rules]]
action = "remove"
any = { insult = 0.5, blocked = 1 }

[[tweet.rules]]
action = "blur"
any = { profanity = 0.5 }
topic = "posts.swearing"

[[song.rules]]
action = "not_for_radio"
any = { label = 0.5 }
"""


@pytest.fixture
def load(tmp_path, harm_bundle):
    def under(toml):
        (tmp_path / "policy.toml").write_text(toml)
        return Scorer.load(bundle=harm_bundle, policy=tmp_path / "policy.toml", device="cpu")

    return under


@pytest.mark.parametrize(
    ("record", "action", "topic"),
    [
        ("I will fucking kill you, you idiot", "remove", "posts.threats"),
        ("you are a fucking idiot", "remove", None),
        ("buy zorblax now", "remove", None),
        ("this pizza is fucking amazing", "blur", "posts.swearing"),
        ("good morning everyone", "allow", None),
        ("", "unjudged", None),
        ({"lyrics": "oh shit"}, "not_for_radio", None),
        ({"lyrics": "the morning train rolls by the river", "explicit": True}, "allow", None),
    ],
)
def test_the_first_rule_that_matches_gives_the_action_and_the_topic(load, record, action, topic):
    scorer = load(RULES)
    (result,) = scorer.score([record])
    assert (result.action, scorer.policy.topic_for(result)) == (action, topic)
    assert scorer.policy.topics == ["posts.threats", "posts.swearing"]


def test_without_rules_a_blocked_term_is_removed_and_a_disputed_song_is_reviewed(load):
    verse = "the morning train rolls by the river"
    results = load('block = ["zorblax"]').score(
        ["buy zorblax now", {"lyrics": verse, "explicit": True}, {"lyrics": verse}, {"lyrics": "oh shit"}]
    )
    assert [result.action for result in results] == ["remove", "review", "allow", "allow"]


def test_a_rules_threshold_is_never_settled_by_the_first_stage(load):
    text = ["the choir sings on Sunday morning"]
    assert "second" not in load("").score(text)[0].scores
    (result,) = load('[[tweet.rules]]\naction = "log"\nany = { violence = 0 }').score(text)
    assert ("second" in result.scores, result.action) == (True, "log")


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ('action = "x"\nany = { threat = 0.5 }', "'threat'.*the categories are .*violence"),
        ('action = "x"\nany = { substances = 0.5 }', "names substances, but this bundle's tweet scores are"),
        ('action = "x"\nany = { violence = 50 }', "<= 1.0"),
        ('action = "x"\nany = {}', "length >= 1"),
        ("any = { violence = 0.5 }", "missing required field `action`"),
        ('action = "a\\nb"\nany = { violence = 0.5 }', "on one line"),
        ('action = "x"\nany = { violence = 0.5 }\ntopic = "no spaces"', r"topic"),
    ],
)
def test_a_bad_rule_names_its_fault(load, rule, cause):
    with pytest.raises(PolicyError, match=cause):
        load(f"[[tweet.rules]]\n{rule}")
