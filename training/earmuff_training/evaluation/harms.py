"""How good each harm's score is, what the early stages lose of it, and which actions a set gets."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from earmuff.arrays import Floats
from earmuff.result import Result
from earmuff_training.data.example import Example
from earmuff_training.evaluation.metrics import calibration_bins, calibration_error
from earmuff_training.evaluation.table import Cell, Table


@dataclass(frozen=True)
class HarmScore:
    """Precision and recall are at 0.5. `gate_loss` is the recall gained if every record met every stage."""

    harm: str
    records: int
    positives: int
    average_precision: float
    auc: float
    precision: float
    recall: float
    gate_loss: float | None
    calibration_error: float


@dataclass(frozen=True)
class HarmScores:
    harms: list[HarmScore]
    # The share of the records that gets each action.
    actions: dict[str, float]

    def tables(self) -> list[Table]:
        header = ("harm", "records", "with it", "average precision", "AUC", "precision", "recall")
        header_of_harms = (*header, "recall lost to the gate", "calibration error")
        harms = Table("Harms", header_of_harms, [tuple(vars(harm).values()) for harm in self.harms])
        actions: list[tuple[Cell, ...]] = list(self.actions.items())
        return [*([harms] if self.harms else []), Table("Actions", ("action", "share"), actions)]


def harm_column(results: list[Result], harm: str) -> Floats:
    """A text that was not judged counts as 0."""
    return np.array([(result.harms or {}).get(harm, 0.0) for result in results])


def score_harms(
    examples: list[Example], results: list[Result], with_every_stage: list[Result] | None
) -> HarmScores:
    """Each harm that the bundle scores, on the examples labelled for it, if they hold both classes."""
    harms = []
    for harm in sorted({name for result in results for name in result.harms or ()}):
        shares = np.array([example.harms.get(harm) for example in examples], float)
        known = ~np.isnan(shares)
        gold, scores = shares[known] >= 0.5, harm_column(results, harm)[known]
        if gold.all() or not gold.any():
            continue
        recall = float((scores[gold] >= 0.5).mean())
        thorough = harm_column(with_every_stage, harm)[known] if with_every_stage else None
        harms.append(
            HarmScore(
                harm=harm,
                records=len(gold),
                positives=int(gold.sum()),
                average_precision=float(average_precision_score(gold, scores)),
                auc=float(roc_auc_score(gold, scores)),
                precision=float(gold[scores >= 0.5].sum() / max(1, (scores >= 0.5).sum())),
                recall=recall,
                gate_loss=None if thorough is None else float((thorough[gold] >= 0.5).mean()) - recall,
                calibration_error=calibration_error(calibration_bins(gold, scores)),
            )
        )
    actions = Counter(str(result.action) for result in results)
    return HarmScores(harms, {action: count / len(results) for action, count in actions.most_common()})
