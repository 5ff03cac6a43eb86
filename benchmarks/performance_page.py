"""Turns the comparison's results into the tables and the chart of docs/performance.md."""

import re

from matplotlib import rc_context
from matplotlib.figure import Figure

_PEERS = {"pyradiomics": "PyRadiomics", "flash": "flash-radiomics"}
_BLUE, _ORANGE, _GREY = "#1f6fb4", "#d9730d", "#555555"


def identity(line):
    peer = line.get("peer", "")
    return line["workload"], line.get("features", ""), _PEERS.get(peer, peer)


def ratio(line):
    return line["theirs"]["seconds"] / line["ours"]["seconds"]


def summary(line):
    name = ", ".join(filter(None, identity(line)))
    return f"{name}, {line['threads']} threads: {' '.join(_time_cells(line))}"


def tables(lines):
    threads = sorted({line["threads"] for line in lines})
    counts = [f"{count} thread{'s' * (count > 1)}" for count in threads]
    ratios = [heading for count in counts for heading in (f"{count}: ours / peer's", "Ratio")]
    with_goal = ["Workload", "Features", "Peer", *ratios, "Goal", "MB: ours / peer's", "Agree"]
    beside_peers, beside_pyradiomics, alone = [], [], []
    for (workload, features, peer), runs in _by_identity(lines).items():
        first = runs[min(runs)]
        memory = " / ".join(
            f"{first[s]['bytes'] / 1e6:.0f}" for s in ("ours", "theirs") if s in first
        )
        blank = ["", ""] if peer else [""]
        cells = [c for n in threads for c in (_time_cells(runs[n]) if n in runs else blank)]
        if not peer:
            alone.append([workload, *cells, _time(first["limit"]), memory])
        elif first["goal"]:
            goal = f"{first['goal']:g}×"
            beside_peers.append([workload, features, peer, *cells, goal, memory, _agreeing(runs)])
        else:
            beside_pyradiomics.append([workload, features, *cells[:2], memory, _agreeing(runs)])
    without_goal = ["Workload", "Features", *ratios[:2], *with_goal[-2:]]
    return "\n\n".join(
        f"### {title}\n\n{_table(headings, rows, texts)}"
        for title, headings, rows, texts in (
            ("Beside the fastest peer", with_goal, beside_peers, 3),
            ("Beside PyRadiomics", without_goal, beside_pyradiomics, 2),
            ("Commands", ["Command", *counts, "Goal", "MB"], alone, 1),
        )
        if rows
    )


def write(results, docs):
    page = docs / "performance.md"
    measured = f"Measured on {results['date']}: {results['hardware']}."
    body = f"\n{measured}\n\n{tables(results['lines'])}\n"
    between = r"(?s)(?<=<!-- results -->).*(?=<!-- end of results -->)"
    page.write_text(re.sub(between, lambda _: body, page.read_text("utf-8")), "utf-8")
    if with_goal := [line for line in results["lines"] if line.get("goal")]:
        with rc_context({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9}):
            chart(with_goal).savefig(docs / "performance.svg", metadata={"Date": None})


def chart(lines):
    rows = _by_identity(lines)
    figure = Figure(figsize=(9, 1.2 + 0.24 * len(rows)), layout="constrained")
    axes = figure.subplots()
    place = {name: row for row, name in enumerate(rows)}
    goals = [runs[min(runs)]["goal"] for runs in rows.values()]
    axes.plot(goals, place.values(), "|", color=_GREY, markersize=13, mew=1.5, label="goal")
    styles = (("o", _BLUE, _BLUE), ("D", _ORANGE, "none"))
    for count, (marker, edge, face) in zip(
        sorted({x["threads"] for x in lines}), styles, strict=False
    ):
        points = [(ratio(x), place[identity(x)]) for x in lines if x["threads"] == count]
        label = f"{count} thread{'s' * (count > 1)}"
        axes.plot(*zip(*points, strict=True), marker, mec=edge, mfc=face, mew=1.3, label=label)
    axes.axvspan(0.01, 1, color="#f1f1f1", zorder=0)
    axes.set_xscale("log")
    ticks = [0.25, 0.5, 1, 2, 5, 10, 20, 50, 100]
    axes.set_xticks(ticks, [f"{tick:g}×" for tick in ticks])
    axes.set_yticks(list(place.values()), ["{} · {} · {}".format(*name) for name in rows])
    ratios = [*map(ratio, lines), *goals]
    axes.set(xlim=(min(0.8, 0.8 * min(ratios)), 1.25 * max(ratios)), ylim=(len(rows) - 0.4, -0.6))
    axes.set_xlabel("The peer's time ÷ Sonomics' time")
    axes.tick_params(which="both", length=0)
    axes.xaxis.set_minor_formatter("")
    axes.grid(color="#e2e2e2")
    axes.spines[:].set_visible(False)
    figure.legend(loc="outside upper right", ncols=3, frameon=False)
    return figure


def _by_identity(lines):
    rows = {}
    for line in lines:
        rows.setdefault(identity(line), {})[line["threads"]] = line
    return rows


def _time_cells(line):
    ours = line["ours"]["seconds"]
    if "theirs" not in line:
        return [_marked(_time(ours), ours > line["limit"])]
    times = f"{_time(ours)} / {_time(line['theirs']['seconds'])}"
    return [
        times,
        _marked(
            f"{ratio(line):.{2 if ratio(line) < 10 else 0}f}×", ratio(line) < (line["goal"] or 0)
        ),
    ]


def _marked(text, misses_goal):
    return f"**{text}** †" if misses_goal else text


def _time(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def _agreeing(runs):
    worst = max(runs.values(), key=lambda line: len(line.get("differing", ())))
    if "compared" not in worst:
        return ""
    return f"{worst['compared'] - len(worst['differing'])} of {worst['compared']}"


def _table(headings, rows, text_columns):
    rule = ["---"] * text_columns + ["--:"] * (len(headings) - text_columns)
    return "\n".join(f"| {' | '.join(row)} |" for row in (headings, rule, *rows))
