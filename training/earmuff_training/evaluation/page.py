"""Evaluations as one self-contained HTML page with plots."""

import base64
import io
import math
from dataclasses import astuple

import jinja2
import numpy as np
from matplotlib.figure import Figure

from earmuff_training.evaluation.labels import LabelScores
from earmuff_training.evaluation.suite import Evaluation
from earmuff_training.evaluation.thresholds import THRESHOLDS, Curve

_CURVES_IN_A_ROW = 4


def html_page(evaluations: list[Evaluation]) -> str:
    templates = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    plots = [_plots(e.scores) if isinstance(e.scores, LabelScores) else None for e in evaluations]
    curves = [_curve_plots(e.thresholds) if e.thresholds else None for e in evaluations]
    return templates.get_template("page.html").render(sections=zip(evaluations, plots, curves, strict=True))


def _plots(scores: LabelScores) -> str:
    figure = Figure((12, 3.6), layout="constrained")
    matrix, calibration, stages = figure.subplots(1, 3)

    matrix.imshow(scores.confusion, cmap="Blues", vmin=0, vmax=2 * np.max(scores.confusion))
    for (row, column), count in np.ndenumerate(np.array(scores.confusion)):
        matrix.text(column, row, f"{count:,}", ha="center", va="center")
    matrix.set_xticks((0, 1), ("passed", "flagged"))
    matrix.set_yticks((0, 1), ("harmless", "flagged"))
    matrix.set(title="Confusion", xlabel="earmuff", ylabel="gold")

    calibration.plot((0, 1), (0, 1), ":", color="grey")
    calibration.plot(
        [b.mean_score for b in scores.calibration], [b.share_flagged for b in scores.calibration], "o-"
    )
    calibration.set(title="Calibration", xlabel="score", ylabel="share flagged in gold")

    bars = stages.bar([share.stage for share in scores.stages], [share.share for share in scores.stages])
    stages.bar_label(bars, fmt="{:.0%}")
    stages.set(title="Share settled by each stage", ylim=(0, 1.08))
    return _as_svg(figure)


def _curve_plots(curves: list[Curve]) -> str:
    rows = math.ceil(len(curves) / _CURVES_IN_A_ROW)
    figure = Figure((12, 2.8 * rows), layout="constrained")
    for place, curve in enumerate(curves, start=1):
        axes = figure.add_subplot(rows, _CURVES_IN_A_ROW, place)
        precisions = [(p.threshold, *astuple(p.precision)) for p in curve.points if p.precision]
        thresholds, values, lows, highs = np.reshape(precisions, (-1, 4)).T
        axes.plot(thresholds, values, label="precision")
        axes.fill_between(thresholds, lows, highs, alpha=0.2)
        axes.plot(THRESHOLDS, [point.recall for point in curve.points], label="recall")
        axes.set(title=curve.score, xlabel="threshold", xlim=(0, 1), ylim=(0, 1.02))
    figure.axes[0].legend()
    return _as_svg(figure)


def _as_svg(figure: Figure) -> str:
    image = io.BytesIO()
    figure.savefig(image, format="svg", metadata={"Date": None})
    return base64.b64encode(image.getvalue()).decode()
