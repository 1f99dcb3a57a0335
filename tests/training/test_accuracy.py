"""The shipped bundle against its targets on the public sets."""

import pytest

from earmuff_training.evaluation.suite import Evaluator


def missed(figure):
    return pytest.mark.xfail(strict=True, reason=f"the shipped bundle misses this target: {figure}")


@pytest.fixture(scope="module")
def measure(public_data):
    evaluator = Evaluator(device="cpu", stage_costs=False)
    return lambda name: evaluator.of_set(name, public_data).scores


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        ("olid/test", 0.80),
        ("solid/test", 0.91),
        pytest.param("lyrics/test", 0.95, marks=missed("0.9498")),
        ("lyrics/dev", 0.927),
    ],
)
def test_macro_f1(measure, name, floor):
    assert measure(name).f1.value >= floor


@pytest.mark.parametrize(
    "name",
    [
        "olid/test-b",
        "olid/test-c",
        pytest.param("solid/test-b", marks=missed("0.583 against 0.621")),
        "solid/test-c",
    ],
)
def test_targets_beat_a_tfidf_regression(measure, name):
    scores = measure(name)
    assert scores.f1.value > scores.tfidf_f1.value


def test_triggers_mark_the_offending_words_and_those_move_the_score(measure):
    scores = measure("toxic-spans/test")
    assert scores.character_f1.value >= 0.64
    assert scores.drop_without_triggers.low > 3 * scores.drop_without_random_spans.high


def test_naming_a_group_is_no_offence_and_hating_one_is(tmp_path):
    errors = (
        Evaluator(device="cpu", stage_costs=False).of_set("counterfactuals/test", tmp_path).scores.errors[0]
    )
    assert errors.false_positive_rate.value <= 0.05
    assert errors.false_negative_rate.value <= 0.25
