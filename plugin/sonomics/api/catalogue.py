"""The catalogue of features, as a table and as a reference page."""

from typing import TYPE_CHECKING

from sonomics.features import Family, families
from sonomics.features.catalogue import resolve_family

if TYPE_CHECKING:
    import pandas as pd


def chosen_families(*names: str) -> list[Family]:
    return [resolve_family(name)[0] for name in names] or list(families().values())


def list_features(*names: str) -> "pd.DataFrame":
    """One row per feature of the named families, or of all: formula, unit, IBSI id and source."""
    import pandas as pd

    return pd.DataFrame(
        {
            "family": family.name,
            "feature": feature.name,
            "formula": feature.formula,
            "unit": feature.unit,
            "ibsi": feature.ibsi or "",
            "default": feature.default,
            "source": family.source,
        }
        for family in chosen_families(*names)
        for feature in family.features
    )


def reference_page(*names: str) -> str:
    """The same in Markdown, with each family's definitions."""
    lines = [
        "# Feature reference",
        "",
        "`sonomics features --markdown` writes this page. [Features](features.md) explains column",
        "names, units and variants. A feature marked * is computed only when the settings name it.",
    ]
    for family in chosen_families(*names):
        lines += ["", f"## {family.name}", "", family.description, "", f"Source: {family.source}."]
        for kind, variants in family.variants.items():
            lines += ["", f"Variants by {kind}: {', '.join(f'`{each}`' for each in variants)}."]
        lines += ["", "| Feature | Formula | Unit | IBSI |", "|---|---|---|---|"]
        for feature in family.features:
            name = f"`{feature.name}`" + ("" if feature.default else " *")
            formula = feature.formula.replace("|", r"\|")
            lines.append(f"| {name} | {formula} | {feature.unit} | {feature.ibsi or ''} |")
    return "\n".join(lines) + "\n"
