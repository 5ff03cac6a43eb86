"""Results as the rich text that a label shows. Whatever a user typed is escaped."""

from collections.abc import Sequence
from html import escape

from LesionRadiomicsLib.jobs import Data
from LesionRadiomicsLib.panel.wording import count, feature, message, number, preset, quiet

_NEGATIVE, _POSITIVE = "#0072b2", "#d55e00"
_RULE = "border-bottom: 1px solid rgba(128, 128, 128, 70)"
_MOST_REGIONS = 4
_BAR_SPACES = 28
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
    *others, last = map(escape, model["classes"])
    classes = f"For {last} against {others[0]}" if len(others) == 1 else "The mean over the classes"
    is_crossed = figures["folds"] > 1
    rows = [["<b>How well the model does</b>", "", quiet("95% interval")]]
    for name, title in _SCORES.items():
        if figures.get(name) is not None:
            shown = "{:.2f}" if name == "auc" else "{:.0%}"
            interval = " to ".join(map(shown.format, figures[f"{name}_interval"] or ()))
            rows.append([title, shown.format(figures[name]), quiet(interval)])
    basis = (
        f"{classes}, {'cross-validated' if is_crossed else 'tested'} on "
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
    subject, call = escape(scored["probability_of"]), escape(scored["prediction"])
    colour = _POSITIVE if call == subject else _NEGATIVE
    if scored["threshold"] is None:
        shares = (f"{escape(name)} {_percent(p)}" for name, p in scored["probabilities"].items())
        basis = f"All classes: {', '.join(shares)}. The call allows for how common each one is."
    else:
        basis = f"The model's threshold for {subject} is {scored['threshold']:.0%}."
    if scored["unusual"]:
        far = ", ".join(escape(feature(each["feature"])) for each in scored["unusual_features"])
        likeness = (
            _alarm("This lesion is unlike those that the model learnt from, so do not rely on it.")
            + f" Furthest out: {far}."
        )
    else:
        likeness = "Its features are like those of the lesions that the model learnt from."
    return (
        f'<p style="font-size: x-large; margin: 8px 0 2px 0">{escape(region)}: called '
        f'<b style="color: {colour}">{call}</b></p>'
        f'<p style="margin: 0">Probability of {subject}: <b>{_percent(scored["probability"])}</b>'
        f"<br>{quiet(basis)}</p><p>{likeness}</p>"
        + _drivers(scored["drivers"], subject, model["classes"])
    )


def _drivers(drivers: list[Data], subject: str, classes: list[str]) -> str:
    """A bar for each, as long as its push on the log-odds."""
    other = escape(classes[0]) if len(classes) == 2 else "another class"
    rows = [["<b>What drove it</b>", quiet("Value"), quiet("Typical"), quiet("Points to")]]
    for driver in drivers:
        colour, side = (_POSITIVE, subject) if driver["effect"] > 0 else (_NEGATIVE, other)
        length = max(round(_BAR_SPACES * abs(driver["effect"] / drivers[0]["effect"])), 1)
        bar = f'<span style="font-size: 7px; background-color: {colour}">{"&nbsp;" * length}</span>'
        title = escape(feature(driver["feature"]))
        rows.append(
            [
                f"{title}<br><small>{quiet(escape(driver['meaning']))}</small>",
                number(driver["value"]),
                quiet(number(driver["typical"])),
                f'<span style="color: {colour}">{side}</span><br>{bar}',
            ]
        )
    return _table(rows) if drivers else ""


def _percent(probability: float) -> str:
    """Rounding must not make a model look certain."""
    if 0.01 <= probability <= 0.99:
        return f"{probability:.0%}"
    return "over 99%" if probability > 0.5 else "under 1%"


def _alarm(words: str) -> str:
    return f'<b style="color: {_POSITIVE}">{words}</b>'


def _table(rows: Sequence[Sequence[str]]) -> str:
    lines = "".join(
        f'<tr><td style="{_RULE}">{first}</td>'
        + "".join(f'<td align="right" style="{_RULE}">{cell}</td>' for cell in others)
        + "</tr>"
        for first, *others in rows
    )
    style = "border-collapse: collapse; margin-top: 4px"
    return f'<table width="100%" cellpadding="3" style="{style}">{lines}</table>'
