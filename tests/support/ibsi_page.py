"""Writes the tables of docs/ibsi.md, which gives the command."""

import sys
from pathlib import Path

from sonomics.features import families
from support import ibsi1, ibsi2
from support.ibsi_tags import FEATURES, split_tag

PAGE = Path(__file__).parents[2] / "docs" / "ibsi.md"
_MARKER = "<!-- tests/support/ibsi_page.py writes the rest of this page. -->\n"
# IBSI defines these twice, and one column serves both names.
_SECOND_IDS = {"cm_dissimilarity": "8S9J", "cm_sum_var": "OEEB"}


def current_page(reference):
    by_hand = PAGE.read_text(encoding="utf-8").partition(_MARKER)[0]
    sections = ["### Results", _compliance(reference), "## IBSI's names", _names(reference)]
    return by_hand + _MARKER + "".join(f"\n{section}\n" for section in sections)


def _compliance(reference):
    outcomes = {}
    for data_set in ibsi1.DATA_SETS:
        title = data_set.replace("_", " ").replace("config", "configuration")
        for row in ibsi1.compare(reference, data_set):
            kind = "diagnostics" if row.is_diagnostic else "features"
            outcomes.setdefault(f"IBSI 1, {title}: {kind}", {})[row.tag] = row.passes
    for title, rows in (
        ("IBSI 2, phase 1: response maps", ibsi2.response_map_rows(reference)),
        ("IBSI 2, phase 2: features", ibsi2.feature_value_rows(reference)),
    ):
        outcomes[title] = {row.name: row.passed for row in rows}
    lines = [
        (
            title,
            len(passed),
            sum(passed.values()),
            ", ".join(name for name in passed if not passed[name]) or "none",
        )
        for title, passed in outcomes.items()
    ]
    return _table(("Test", "Reference values", "Within tolerance", "Misses"), lines)


def _names(reference):
    lines = {}
    for row in ibsi1.compare(reference, "digital_phantom"):
        tag = split_tag(row.tag)[0]
        family, name = FEATURES[tag]
        identifier = _SECOND_IDS.get(tag) or families()[family].pick(name)[0].ibsi
        lines[tag] = (row.name.strip(), f"`{tag}`", identifier, f"`{family}_{name}`")
    return _table(("IBSI's name", "Tag", "Identifier", "Family and feature"), lines.values())


def _table(header, lines):
    lines = (header, ["---"] * len(header), *lines)
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


if __name__ == "__main__":
    PAGE.write_text(current_page(Path(sys.argv[1])), encoding="utf-8", newline="\n")
