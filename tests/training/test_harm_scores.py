import pytest
from msgspec.structs import replace

from earmuff_training.data.example import Example
from earmuff_training.evaluation.harms import score_harms


def test_a_harm_is_measured_where_it_is_labelled_and_the_gates_loss_is_its_missing_recall(scorer):
    (plain,) = scorer.score(["hello"])
    gold = [{"violence": 1, "insult": 0}, {"violence": 1, "insult": 0}, {"violence": 0}, {}]
    examples = [Example("", harms=harms) for harms in gold]

    def results(*violence):
        return [
            replace(plain, harms={"violence": v, "insult": 0.1}, action="remove" if v >= 0.5 else "allow")
            for v in violence
        ]

    scores = score_harms(examples, results(0.9, 0.1, 0.6, 0.9), with_every_stage=results(0.9, 0.8, 0.6, 0.9))
    (violence,) = scores.harms
    assert (violence.harm, violence.records, violence.positives) == ("violence", 3, 2)
    assert (violence.precision, violence.recall, violence.gate_loss, violence.auc) == (0.5, 0.5, 0.5, 0.5)
    assert violence.average_precision == pytest.approx((1 + 2 / 3) / 2)
    assert scores.actions == {"remove": 0.75, "allow": 0.25}
