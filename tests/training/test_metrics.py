import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from earmuff_training.evaluation.metrics import confusion, f1_gain, macro_estimates
from earmuff_training.evaluation.spans import character_f1
from earmuff_training.evaluation.targets import level_confusion, level_f1
from earmuff_training.fitting.ensembles import search, servable_blend

CHANCE = np.random.default_rng(0)
GOLD = CHANCE.random(400) < 0.3
GOOD, POOR = (GOLD ^ (CHANCE.random(400) < errors) for errors in (0.1, 0.4))


def test_macro_scores_are_scikit_learns_and_lie_within_their_intervals():
    expected = precision_recall_fscore_support(GOLD, GOOD, average="macro")[:3]
    estimates = macro_estimates(confusion(GOLD, GOOD))
    assert [estimate.value for estimate in estimates] == pytest.approx(expected)
    assert all(e.value - 0.06 < e.low < e.value < e.high < e.value + 0.06 for e in estimates)


def test_a_gain_is_resampled_in_pairs():
    assert f1_gain(GOLD, POOR, GOOD).low > 0.2
    assert f1_gain(GOLD, GOOD, GOOD).high == 0


def test_character_f1():
    assert character_f1([(0, 4)], [(2, 6)]) == 0.5
    assert (character_f1([], []), character_f1([], [(0, 1)])) == (1, 0)


def test_untargeted_is_a_miss_at_level_c():
    matrix = level_confusion("C", np.array([0, 1, 2, 3]), np.array([1, 1, 2, 0]))
    assert level_f1("C", matrix) == pytest.approx(2 / 3)


@pytest.mark.parametrize("name", ["grid", "logistic", "linear-svm"])
def test_a_served_ensemble_labels_as_the_fitted_one_does(name):
    members = {"good": 0.22 + 0.57 * GOOD, "poor": 0.03 + 0.95 * POOR}
    stage, matrix = (
        servable_blend(name, list(members), members, GOLD * 1.0),
        np.column_stack(list(members.values())),
    )
    served = stage.score(members, np.zeros(len(GOLD))) >= 0.5
    assert served.tolist() == search(name, matrix, GOLD * 1.0)[0].predict(matrix).astype(bool).tolist()
    assert stage.weights["good"] > stage.weights["poor"]
