"""The papers' charts, with the paper's protocol first and the nested one beside it."""

from collections.abc import Callable, Sequence
from itertools import cycle

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sonomics.report.figures import COLOURS, as_svg, house_style, roc_figure
from sonomics.study.forms import Matrix
from sonomics.study.replication.descriptions import Profile
from sonomics.study.replication.experiment import Pair, Tested
from sonomics.study.replication.scores import pooled, scored_folds

SIDES = ("The paper’s protocol", "Nested, by patient")
SIDE_COLOURS = ("#e69f00", COLOURS[0])
_WIDTH_INCHES = 9.0
_METRICS = {
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "npv": "NPV",
}


def short_name(feature: str) -> str:
    return feature.rsplit("_mazda", 1)[-1].split("_", 1)[-1] if "_mazda" in feature else feature


def roc_charts(pairs: Sequence[Pair]) -> list[Markup]:
    pairs = sorted(pairs, key=lambda pair: pair.paper is None)  # one colour a model, in both
    return [
        roc_figure({f"{name} ({t.scores.auc:.2f})": scored_folds(t.trial) for name, t in side})
        for side in _by_side(pairs)
    ]


def accuracy_chart(pairs: Sequence[Pair], label: str) -> Markup:
    def draw(axes: Axes) -> None:
        heights = [[100 * tested.scores.accuracy for _, tested in s] for s in _by_side(pairs)]
        _bars(
            axes,
            [pair.name for pair in pairs],
            dict(zip(SIDES, heights, strict=True)),
            SIDE_COLOURS,
        )
        axes.set(xlabel=label, ylabel="Accuracy (%)", ylim=(0, 100))

    return _chart(draw, legend=True)


def metrics_chart(pairs: Sequence[Pair]) -> Markup:
    def draw(*panels: Axes) -> None:
        for axes, title, side in zip(panels, SIDES, _by_side(pairs), strict=True):
            heights = {n: [100.0 * (getattr(t.scores, m) or 0) for m in _METRICS] for n, t in side}
            _bars(axes, list(_METRICS.values()), heights, COLOURS)
            axes.set(title=title, ylabel="%", ylim=(0, 100))

    return _chart(draw, panels=2, legend=True)


def ranking_chart(pairs: Sequence[Pair]) -> Markup:
    """The scores of the features that were chosen on all the rows."""

    def draw(*panels: Axes) -> None:
        for axes, (name, tested) in zip(panels, _by_side(pairs)[0], strict=True):
            features, scores = tested.trial.selections[0]
            lengths = np.nan_to_num(scores, posinf=0)
            axes.barh([short_name(each) for each in features], lengths, color=SIDE_COLOURS[0])
            axes.invert_yaxis()
            axes.tick_params(labelsize=8)
            axes.set(title=name, xlabel="Score")

    return _chart(draw, panels=len(pairs))


def projection_charts(pairs: Sequence[Pair], classes: Sequence[str]) -> list[Markup]:
    """Of the nested folds, the first repeat, so that each lesion appears once."""

    def chart(side: list[tuple[str, Tested]]) -> Markup:
        def draw(*panels: Axes) -> None:
            for axes, (name, (trial, _)) in zip(panels, side, strict=True):
                rows = pooled(trial.folds[: len(trial.folds) // trial.protocol.repeats])
                _strips(axes, [rows.scores[rows.y == code] for code in (0, 1)], classes)
                axes.set(title=name, ylabel="Discriminant")

        return _chart(draw, panels=len(side))

    return [chart(side) for side in _by_side(pairs)]


def p_value_chart(profiles: Sequence[Profile], alpha: float) -> Markup:
    def draw(axes: Axes) -> None:
        p = np.array([np.nan if each.p is None else max(each.p, 1e-300) for each in profiles])
        colours = np.where(p < alpha, COLOURS[1], COLOURS[0]).tolist()
        axes.bar(np.arange(len(p)) + 1, -np.log10(p), color=colours)
        axes.axhline(-np.log10(alpha), color="black", linestyle=(0, (3, 3)), linewidth=0.8)
        axes.set(xlabel="Feature number", ylabel="−log₁₀ p", xlim=(0, len(p) + 1))

    return _chart(draw)


def spread_chart(profiles: Sequence[Profile], classes: Sequence[str]) -> Markup:
    def draw(*panels: Axes) -> None:
        for axes, profile in zip(panels, profiles, strict=True):
            _strips(axes, profile.scaled, classes)
            axes.set(title=profile.name.rpartition("_")[2], ylabel="Scaled from 0 to 1")

    return _chart(draw, panels=len(profiles))


def auc_chart(pairs: Sequence[Pair]) -> Markup:
    def draw(axes: Axes) -> None:
        places = [pair.name for pair in pairs]
        axes.axvline(0.5, color="grey", linestyle=(0, (3, 3)), linewidth=0.8)
        sides = zip(SIDES, SIDE_COLOURS, (-0.14, 0.14), _by_side(pairs), strict=True)
        for title, colour, shift, side in sides:
            at = [places.index(name) + shift for name, _ in side]
            low, high = (
                [getattr(t.scores, end) for _, t in side] for end in ("auc_low", "auc_high")
            )
            axes.hlines(at, low, high, color=colour)
            axes.plot([t.scores.auc for _, t in side], at, "o", color=colour, label=title)
        axes.set_yticks(range(len(places)), places)
        axes.invert_yaxis()
        axes.set(xlabel="ROC AUC, with its 95% interval")

    return _chart(draw, legend=True)


def _by_side(pairs: Sequence[Pair]) -> list[list[tuple[str, Tested]]]:
    return [[(p.name, p.paper) for p in pairs if p.paper], [(p.name, p.nested) for p in pairs]]


def _bars(
    axes: Axes, labels: list[str], heights: dict[str, list[float]], colours: Sequence[str]
) -> None:
    width, shades = 0.8 / len(heights), cycle(colours)
    for k, (name, values) in enumerate(heights.items()):
        places = np.arange(len(labels)) + (k + 0.5) * width - 0.4
        axes.bar(places, values, width, color=next(shades), label=name)
    axes.set_xticks(range(len(labels)), labels, fontsize=9)


def _strips(axes: Axes, by_class: Sequence[Matrix], classes: Sequence[str]) -> None:
    jitter = np.random.default_rng(0)
    for code, values in enumerate(by_class):
        places = code + jitter.uniform(-0.3, 0.3, len(values))
        axes.plot(places, values, "o", color=COLOURS[code], markersize=3, alpha=0.6)
    axes.set_xticks([0, 1], [name if len(name) <= 16 else name[:15] + "…" for name in classes])


def _chart(draw: Callable[..., None], *, panels: int = 1, legend: bool = False) -> Markup:
    with house_style():
        figure = Figure(figsize=(_WIDTH_INCHES, 3.2), layout="constrained")
        draw(*figure.subplots(1, panels, squeeze=False)[0])
        if legend:
            entries = figure.axes[0].get_legend_handles_labels()
            figure.legend(*entries, loc="outside upper center", ncols=len(entries[0]))
        return as_svg(figure)
