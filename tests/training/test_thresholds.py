"""Thresholds from evidence, on scripted scores."""

import json
import re

import pytest
from msgspec.structs import replace

from earmuff.errors import InputError
from earmuff.policy import Policy, Rule, Thresholds
from earmuff.records.record import Record
from earmuff_training.data.example import Example
from earmuff_training.evaluation.proposal import chosen_thresholds, policy_lines, proposed
from earmuff_training.evaluation.thresholds import curves
from tests.kafka.fake_scorer import FakeScorer
from tests.kafka.processes import earmuff

HARMS = ["profanity", "insult", "violence", "self_harm"]
(BLANK,) = FakeScorer().score([Record("", "tweet", "")])
# How many posts; whether they are offensive; whether they insult; the score of both.
POSTS = [
    (30, 1, 1, 0.9),
    (10, 1, 0, 0.7),
    (10, 1, 1, None),
    (5, 0, 0, 0.6),
    (40, 0, 0, 0.1),
    (5, 0, None, 0.1),
]


def measured(prevalence=None, posts=POSTS):
    examples, results = [], []
    for count, label, insult, score in posts:
        examples += [Example("", label, {} if insult is None else {"insult": insult})] * count
        harms = None if score is None else dict.fromkeys(HARMS, score)
        results += [replace(BLANK, score=score, harms=harms)] * count
    return curves(examples, results, prevalence)


def figures(point):
    return point.precision.value, point.recall, point.flagged


def test_each_score_is_measured_on_the_posts_labelled_for_it_and_an_unjudged_post_is_missed():
    label, insult = measured()
    assert (label.records, label.positives, insult.records, insult.positives) == (100, 50, 95, 40)
    assert figures(label.at(0.6)) == (40 / 45, 0.8, 45)
    assert figures(label.at(0.61)) == (1, 0.8, 40)
    assert figures(insult.at(0.7)) == (0.75, 0.75, 40)
    assert (label.at(0.91).precision, label.at(0.91).flagged) == (None, 0)


def test_a_prevalence_gives_the_figures_of_a_set_that_has_it():
    """With 49 times the harmless posts, 2% are offensive."""
    feed = [(count * (1 if label else 49), label, *rest) for count, label, *rest in POSTS]
    restated, real = measured(0.02), measured(posts=feed)
    for ours, theirs in zip(restated, real, strict=True):
        assert figures(ours.at(0.5))[:2] == pytest.approx(figures(theirs.at(0.5))[:2])
    assert restated[0].at(0.5).flagged_in_feed == pytest.approx(4 * real[0].at(0.5).flagged)


def test_no_false_flag_among_fifty_posts_promises_little_of_a_feed():
    here, in_feed = (measured(prevalence)[0].at(0.8).precision for prevalence in (None, 0.02))
    assert here.value == in_feed.value == 1
    assert in_feed.low < 0.3 < 0.9 < here.low


def test_a_prevalence_needs_both_classes():
    with pytest.raises(InputError, match="both classes"):
        measured(0.02, POSTS[:3])


def lines_for(policy, precision, tmp_path, posts=POSTS):
    found = measured(posts=posts)
    chosen = chosen_thresholds(found, precision)
    lines = policy_lines("tweet", proposed(policy, "tweet", HARMS, chosen), chosen, found)
    (tmp_path / "policy.toml").write_text(lines)
    return lines, Policy.load(tmp_path / "policy.toml").tweet


def test_the_lines_are_a_policy_that_keeps_the_usual_rules_and_moves_what_was_measured(tmp_path):
    lines, tweet = lines_for(Policy(), 0.95, tmp_path)
    assert tweet.flag == 0.66
    assert [(rule.action, rule.any) for rule in tweet.rules] == [
        ("support", {"self_harm": 0.5}),
        ("remove", {"insult": 0.81, "violence": 0.5, "blocked": 1}),
        # These models lack two of the attacks, so a person also sees whatever may be offensive.
        ("review", {"insult": 0.4, "violence": 0.4, "self_harm": 0.4, "label": 0.4}),
    ]
    assert "# self_harm, violence: unchanged" in lines


def test_a_review_rule_stays_below_a_threshold_that_falls(tmp_path):
    _, tweet = lines_for(Policy(), 0.9, tmp_path, [(20, 1, 1, 0.35), (20, 0, 0, 0.24)])
    assert [(rule.action, rule.any["insult"]) for rule in tweet.rules[1:]] == [
        ("remove", 0.3),
        ("review", 0.2),
    ]


def test_a_users_own_rules_are_kept(tmp_path):
    rules = (Rule('tell "légal"', {"insult": 0.99}, "posts.legal"), Rule("hide", {"insult": 0.3}))
    _, tweet = lines_for(Policy(tweet=Thresholds(review=(0.2, 0.7), rules=rules)), 0.95, tmp_path)
    assert tweet == Thresholds(0.66, (0.2, 0.7), (replace(rules[0], any={"insult": 0.81}), rules[1]))


def test_a_precision_out_of_reach_or_of_too_few_posts_changes_nothing(tmp_path):
    lines, tweet = lines_for(Policy(), 0.9, tmp_path, [(9, 1, 1, 0.9), (9, 0, 0, 0.2)])
    assert tweet.flag == 0.5
    assert re.search(r"# label: unchanged, since the best is at \S+, precision 0.500", lines)


@pytest.fixture
def garden(tmp_path):
    """Only a policy can know that turnips offend."""
    rows = [
        f"thanks for the lovely {food} soup {n},{y}"
        for y, food in enumerate(["leek", "turnip"])
        for n in range(12)
    ]
    (tmp_path / "garden.csv").write_text("\n".join(["text,label", *rows]))
    (tmp_path / "policy.toml").write_text('block = ["turnip"]')
    return tmp_path / "garden.csv", "--policy", tmp_path / "policy.toml"


def test_each_side_of_a_comparison_has_its_own_policy(garden):
    def changed(*options):
        done = earmuff("evaluate", *garden, "--against", "default", "--no-stage-costs", "--json", *options)
        return json.loads(done.stdout)[0]["scores"]["against"]["labels_changed"]

    assert (changed(), changed("--against-policy", garden[-1])) == (12, 0)


def test_evaluate_prints_lines_that_load_and_puts_them_on_its_page(garden, tmp_path):
    options = ("--precision", "0.9", "--prevalence", "2%", "--html", tmp_path / "page.html")
    printed = earmuff("evaluate", *garden, *options).stdout
    assert re.search(r"\| 0.95 +\| 1.000 .*\| 1.000 +\| 12 +\| 200 ", printed)
    lines = re.search(r"```toml\n(.*)```", printed, re.DOTALL)[1]
    (tmp_path / "new.toml").write_text(lines)
    flag = Policy.load(tmp_path / "new.toml").tweet.flag
    assert f"# label: at {flag}, precision 1.000" in lines
    assert f"flag = {flag}" in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize("share", ["2", "0", "nan", "few"])
def test_a_share_that_is_none_is_refused(garden, share):
    done = earmuff("evaluate", *garden, "--prevalence", share)
    assert (done.returncode, "such as 0.02 or 2%" in done.stderr) == (2, True)
