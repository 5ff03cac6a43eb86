"""Figures as SVG, to place in a page."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import matplotlib as mpl
import numpy as np
from markupsafe import Markup
from matplotlib.figure import Figure

from sonomics.study.statistics import HeldOut, mean_roc, roc_curve, with_both_classes

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_INK, _RULE = "#1c2530", "#9aa5b1"
_SIZE_INCHES = (4.2, 4.0)


def roc_figure(
    curves: Mapping[str, Sequence[HeldOut]], operating_point: tuple[float, float] | None = None
) -> Markup:
    """Each named validation's mean ROC curve; for a single one, its folds too.

    `operating_point` is a specificity and a sensitivity.
    """
    with _style():
        figure = Figure(figsize=_SIZE_INCHES, layout="constrained")
        axes = figure.add_subplot(xlabel="1 − specificity", ylabel="Sensitivity")
        axes.plot([0, 1], [0, 1], color=_RULE, linestyle=(0, (3, 3)), linewidth=0.8)
        false_rates = np.linspace(0, 1, 401)
        for number, (name, folds) in enumerate(curves.items()):
            colour = COLOURS[number % len(COLOURS)]
            for fold in with_both_classes(folds) if len(curves) == 1 else ():
                false, true, _ = roc_curve(fold.y, fold.scores)
                axes.plot(false, true, color=colour, alpha=0.1, linewidth=0.8)
            mean = mean_roc(folds, false_rates)
            axes.plot([0, *false_rates], [0, *mean], color=colour, linewidth=2.2, label=name)
        if operating_point:
            specificity, sensitivity = operating_point
            axes.plot(1 - specificity, sensitivity, "o", color=_INK, label="At the threshold")
        axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
        axes.legend(loc="lower right")
        return _svg(figure)


def scores_figure(folds: Sequence[HeldOut], names: Sequence[str], threshold: float) -> Markup:
    """How each class's held-out probabilities are spread."""
    y = np.concatenate([fold.y for fold in folds])
    scores = np.concatenate([fold.scores for fold in folds])
    with _style():
        figure = Figure(figsize=_SIZE_INCHES, layout="constrained")
        axes = figure.add_subplot(xlabel="Probability", ylabel="Share of the class (%)")
        bars = []
        for code, colour in enumerate(COLOURS[: len(names)]):
            counts, edges = np.histogram(scores[y == code], bins=20, range=(0, 1))
            shares = 100 * counts / counts.sum()
            bars.append(axes.stairs(shares, edges, fill=True, color=colour, alpha=0.35))
            axes.stairs(shares, edges, color=colour, linewidth=1.2)
        line = axes.axvline(threshold, color=_INK, linestyle=(0, (3, 3)), linewidth=1)
        axes.margins(x=0.01, y=0.3)
        labels = [name if len(name) <= 30 else name[:29] + "…" for name in names]
        axes.legend([*bars, line], [*labels, "Saved model’s threshold"], loc="upper right")
        return _svg(figure)


@contextmanager
def _style() -> Iterator[None]:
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


def _svg(figure: Figure) -> Markup:
    buffer = io.StringIO()
    figure.savefig(
        buffer, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
    )
    document = buffer.getvalue()
    return Markup(document[document.index("<svg") :])
