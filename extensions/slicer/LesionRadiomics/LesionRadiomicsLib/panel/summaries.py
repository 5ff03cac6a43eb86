"""Results as the rich text that a label shows. Whatever a user typed is escaped."""

from collections.abc import Sequence
from html import escape

from LesionRadiomicsLib.jobs import Data
from LesionRadiomicsLib.panel.wording import count, feature, message, number, preset, quiet

_NEGATIVE, _POSITIVE = "#0072b2", "#d55e00"
_STRIPE = ' style="background-color: rgba(128, 128, 128, 28)"'
_MOST_REGIONS = 4
_FEWEST_LINES, _LINES_OTHERWISE = 3, 8
_HEADLINES = {
    "shape_VoxelVolume": ("Volume", "{}³"),
    "shape_Maximum3DDiameter": ("Longest diameter", "{}"),
    "shape_Sphericity": ("Roundness", "(1 is a ball)"),
    "shape2D_PixelSurface": ("Area", "{}²"),
    "shape2D_MaximumDiameter": ("Longest diameter", "{}"),
    "outline_HeightToWidth": ("Height to width", "(over 1 is taller)"),
    "shape2D_Sphericity": ("Roundness", "(1 is a circle)"),
    "firstorder_Mean": ("Mean intensity", ""),
    "firstorder_InterquartileRange": ("Spread of intensity", "(IQR)"),
    "echogenicity_AgainstNeighbours": ("Echogenicity", "(under 0 is darker)"),
    "firstorder_Entropy": ("Entropy", "bits"),
    "glcm_Contrast": ("Texture contrast", ""),
}
_SCORES = {
    "auc": "Area under the ROC curve",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
}


def measurement(result: Data) -> str:
    """A few features that a reader can picture, with a column per region."""
    cells, features = result["cells"], result["features"]
    unit, names = result["record"]["unit"], cells["id"]
    lines = {
        f"{title} {quiet(after.format(unit))}": features[f"original_{name}"]
        for name, (title, after) in _HEADLINES.items()
        if f"original_{name}" in features
    }
    if len(lines) < _FEWEST_LINES:
        lines = {
            escape(feature(name)): features[name] for name in list(features)[:_LINES_OTHERWISE]
        }
    settings = escape(preset(result["record"]["settings"]["name"]))
    head = [f"<b>{count(len(features), 'feature')}</b> {quiet(f'({settings})')}"]
    head += [f"<b>{escape(name)}</b>" for name in names[:_MOST_REGIONS]]
    rows = [[title, *map(number, values[:_MOST_REGIONS])] for title, values in lines.items()]

    remarks = [f"{escape(name)} is empty, and was left out." for name in result["empty"]]
    if len(names) > _MOST_REGIONS:
        remarks.append(f"The table has all {len(names)} regions.")
    for name, cause, notes in zip(names, cells["cause"], cells["notes"], strict=True):
        if cause:
            remarks.append(_alarm(f"{escape(name)} was not measured. ") + escape(message(cause)))
        elif notes:
            remarks.append(quiet(f"{escape(name)}: {escape(notes)}."))
    return _table([head, *rows]) + "".join(f"<p>{each}</p>" for each in remarks)


def prediction(result: Data) -> str:
    model, regions = result["model"], result["regions"]
    return "".join(_verdict(name, scored, model) for name, scored in regions.items())


def performance(model: Data) -> str:
    figures = model["performance"]
    negative, positive = map(escape, model["classes"])
    rows = [["<b>How well the model does</b>", "", quiet("95% interval")]]
    for name, title in _SCORES.items():
        if figures.get(name) is not None:
            shown = "{:.2f}" if name == "auc" else "{:.0%}"
            low, high = map(shown.format, figures[f"{name}_interval"])
            rows.append([title, shown.format(figures[name]), quiet(f"{low} to {high}")])
    basis = (
        f"For {positive} against {negative}, cross-validated by patient on "
        f"{count(figures['lesions'], 'lesion')} of {count(figures['patients'], 'patient')}."
    )
    simulated = _alarm(" Trained on simulated scans: it says nothing about patients.")
    return f"{_table(rows)}<p>{quiet(basis)}{simulated * model['simulated']}</p>"


def study(result: Data) -> str:
    if "model" in result:
        return performance(result["model"])
    return (
        f"<b>The best model's area under the ROC curve is {result['auc']:.2f}</b>, in nested "
        "cross-validation by patient. The report has every comparison."
    )


def _verdict(region: str, scored: Data, model: Data) -> str:
    positive, probability = escape(model["classes"][1]), scored["probability"]
    is_positive = scored["prediction"] == model["classes"][1]
    colour = _POSITIVE if is_positive else _NEGATIVE
    # Rounding must not make a model look certain.
    percent = (
        "over 99%"
        if probability > 0.99
        else "under 1%"
        if probability < 0.01
        else f"{probability:.0%}"
    )
    call = f'<b style="color: {colour}">{escape(scored["prediction"])}</b>'
    return (
        f'<p><span style="font-size: x-large">{escape(region)}: called {call}</span><br>'
        f"Probability of {positive}: <b>{percent}</b>. "
        + quiet(f"The model's threshold is {model['threshold']:.0%}.")
        + "</p>"
    )


def _alarm(words: str) -> str:
    return f'<b style="color: {_POSITIVE}">{words}</b>'


def _table(rows: Sequence[Sequence[str]]) -> str:
    lines = (
        f"<tr{_STRIPE * (at % 2)}><td>{first}</td>"
        + "".join(f'<td align="right">{cell}</td>' for cell in others)
        + "</tr>"
        for at, (first, *others) in enumerate(rows)
    )
    return f'<table width="100%" cellspacing="0" cellpadding="3">{"".join(lines)}</table>'
