"""Figures as SVG, to place in a page."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
from markupsafe import Markup
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sonomics.study.evidence.measures import Calibration, net_benefit, precision_recall
from sonomics.study.folds import Codes
from sonomics.study.forms import Matrix
from sonomics.study.statistics import HeldOut, mean_roc, roc_curve, with_both_classes

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_INK, _RULE = "#1c2530", "#9aa5b1"
_SIZE_INCHES = (4.2, 4.0)
_DASHES = ("solid", (0, (4, 1)), (0, (1, 0.8)), (0, (5, 1, 1, 1)), (0, (2.5, 2)))
_REFERENCE: dict[str, Any] = {"color": _RULE, "linestyle": (0, (3, 3)), "linewidth": 1}

Curves = Mapping[str, tuple[Codes, Matrix]]
"""By name, whether each row is positive, and its probability of that."""


def roc_figure(
    curves: Mapping[str, Sequence[HeldOut]], operating_point: tuple[float, float] | None = None
) -> Markup:
    """Each named validation's mean ROC curve; for a single one, its folds too.

    `operating_point` is a specificity and a sensitivity.
    """
    with house_style():
        figure, axes = _square("1 − specificity", "Sensitivity")
        axes.plot([0, 1], [0, 1], **_REFERENCE)
        false_rates, key = np.linspace(0, 1, 401), {}
        for number, (name, folds) in enumerate(curves.items()):
            pen = _pen(number)
            for fold in with_both_classes(folds) if len(curves) == 1 else ():
                false, true, _ = roc_curve(fold.y, fold.scores)
                axes.plot(false, true, color=pen["color"], alpha=0.1, linewidth=0.8)
            (key[name],) = axes.plot([0, *false_rates], [0, *mean_roc(folds, false_rates)], **pen)
        if operating_point:
            specificity, sensitivity = operating_point
            (key["At the threshold"],) = axes.plot(1 - specificity, sensitivity, "o", color=_INK)
        _legend(axes, key, "lower right")
        return as_svg(figure)


def precision_recall_figure(curves: Curves) -> Markup:
    """Each curve, with the share of positive rows as its level of chance."""
    with house_style():
        figure, axes = _square("Sensitivity (recall)", "Positive predictive value (precision)")
        key = {}
        for number, (name, (y, scores)) in enumerate(curves.items()):
            precision, recall = precision_recall(y, scores)
            steps = [0, *recall], [precision[0], *precision]
            (key[name],) = axes.plot(*steps, drawstyle="steps-pre", **_pen(number))
            axes.axhline(y.mean(), **_REFERENCE | {"color": _pen(number)["color"]})
        if len(key) > 1:
            _legend(axes, key, "best")
        return as_svg(figure)


def calibration_figure(curves: Mapping[str, Calibration]) -> Markup:
    with house_style():
        figure, axes = _square("Predicted probability", "Observed share")
        axes.plot([0, 1], [0, 1], **_REFERENCE)
        key = {}
        for number, (name, (predicted, observed, low, high)) in enumerate(curves.items()):
            pen: dict[str, Any] = _pen(number) | {"linewidth": 1.2}
            axes.vlines(predicted, low, high, color=pen["color"], alpha=0.45, linewidth=1.2)
            (key[name],) = axes.plot(predicted, observed, marker="o", markersize=5, **pen)
        if len(key) > 1:
            _legend(axes, key, "upper left")
        return as_svg(figure)


def decision_figure(curves: Curves) -> Markup:
    """Each curve's net benefit, beside those of acting on every lesion and on none."""
    thresholds = np.linspace(0.01, 0.95, 95)
    with house_style():
        figure, axes = _square("Threshold probability", "Net benefit")
        key = {}
        for number, (name, (y, scores)) in enumerate(curves.items()):
            (key[name],) = axes.plot(thresholds, net_benefit(y, scores, thresholds), **_pen(number))
        outcomes = {y.mean(): y for y, _ in curves.values()}
        for y in outcomes.values():
            benefit = net_benefit(y, np.ones(len(y)), thresholds)
            (key["Act on all"],) = axes.plot(thresholds, benefit, **_REFERENCE)
        key["Act on none"] = axes.axhline(0, color=_INK, linewidth=0.8)
        axes.set_ylim(-0.12 * max(outcomes), (1.1 + 0.08 * len(curves)) * max(outcomes))
        _legend(axes, key, "upper right")
        return as_svg(figure)


def scores_figure(scores: Mapping[str, Matrix], label: str, threshold: float | None) -> Markup:
    """How each class's held-out probabilities are spread."""
    with house_style():
        figure, axes = _square(label, "Share of the class (%)")
        key: dict[str, Artist] = {}
        for number, (name, values) in enumerate(scores.items()):
            counts, edges = np.histogram(values, bins=20, range=(0, 1))
            shares, colour = 100 * counts / counts.sum(), _pen(number)["color"]
            key[name] = axes.stairs(shares, edges, fill=True, color=colour, alpha=0.35)
            axes.stairs(shares, edges, color=colour, linewidth=1.2)
        if threshold is not None:
            key["Saved model’s threshold"] = axes.axvline(
                threshold, 0, 0.8, **_REFERENCE | {"color": _INK}
            )
        axes.margins(y=0.3)
        axes.autoscale(axis="y")
        _legend(axes, key, "upper right")
        return as_svg(figure)


def _square(xlabel: str, ylabel: str) -> tuple[Figure, Axes]:
    # Fixed margins spare a second drawing, and line up figures that stand side by side.
    figure = Figure(figsize=_SIZE_INCHES)
    axes = figure.add_axes((0.16, 0.125, 0.81, 0.85), xlabel=xlabel, ylabel=ylabel)
    axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    return figure, axes


def _pen(number: int) -> dict[str, Any]:
    """Dashes tell the curves apart on a black-and-white page."""
    dashes = _DASHES[number % len(_DASHES)]
    return {"color": COLOURS[number % len(COLOURS)], "linestyle": dashes, "linewidth": 2}


def _legend(axes: Axes, key: Mapping[str, Artist], place: Any) -> None:
    labels = [name if len(name) <= 40 else f"{name[:27]}…{name[-12:]}" for name in key]
    axes.legend(key.values(), labels, loc=place, fontsize=9)


@contextmanager
def house_style() -> Iterator[None]:
    """Matplotlib's defaults and ours, whatever the caller has set."""
    with mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        # Text stays text, so the browser supplies the glyphs that Matplotlib's font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        mpl.rcParams.update(
            {
                "svg.fonttype": "none",
                "svg.hashsalt": "sonomics",
                "text.parse_math": False,
                "font.size": 10,
                "legend.edgecolor": "none",
                "axes.edgecolor": _RULE,
                "axes.spines.top": False,
                "axes.spines.right": False,
                "xtick.color": _RULE,
                "ytick.color": _RULE,
                "xtick.labelcolor": _INK,
                "ytick.labelcolor": _INK,
            }
        )
        yield


def as_svg(figure: Figure) -> Markup:
    buffer = io.StringIO()
    figure.savefig(
        buffer, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )
    document = buffer.getvalue()
    return Markup(document[document.index("<svg") :])
