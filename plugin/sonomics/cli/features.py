"""`sonomics features`"""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from rich.table import Table

    from sonomics.features import Family


def features(
    family: Annotated[
        list[str] | None, typer.Argument(help="Families to show in full, such as glcm.")
    ] = None,
    markdown: Annotated[
        bool, typer.Option("--markdown", help="Write the reference page instead.")
    ] = False,
) -> None:
    """List the feature families, or the features of some.

    Off a terminal, this writes CSV with a row per feature.
    """
    from sonomics.api.catalogue import chosen_families, list_features, reference_page

    names = family or []
    if markdown or not sys.stdout.isatty():
        text = (
            reference_page(*names)
            if markdown
            else list_features(*names).to_csv(index=False, lineterminator="\n")
        )
        typer.echo(text.encode(), nl=False)
        return

    from rich.console import Console

    console = Console(markup=False, highlight=False)
    if not names:
        console.print(_overview(chosen_families()))
        console.print("\n`sonomics features FAMILY` shows a family's formulas.")
    for chosen in chosen_families(*names) if names else ():
        console.print(chosen.name, style="bold")
        console.print(chosen.description)
        if chosen.source:
            console.print(f"Source: {chosen.source}.")
        for kind, variants in chosen.variants.items():
            console.print(f"Variants by {kind}: {', '.join(variants)}.")
        console.print(_formulas(chosen))


def _overview(families: list["Family"]) -> "Table":
    table = _table("Family", "Features", "Images", "Source")
    for family in families:
        dimensions = ", ".join(f"{ndim}D" for ndim in family.dimensions)
        table.add_row(family.name, str(len(family.features)), dimensions, family.source)
    return table


def _formulas(family: "Family") -> "Table":
    table = _table("Feature", "Formula", "Unit", "IBSI")
    for feature in family.features:
        name = feature.name if feature.default else f"{feature.name} (off)"
        table.add_row(name, feature.formula, feature.unit, feature.ibsi)
    return table


def _table(first: str, *others: str) -> "Table":
    from rich.box import SIMPLE_HEAD
    from rich.table import Column, Table

    return Table(Column(first, no_wrap=True), *others, box=SIMPLE_HEAD, pad_edge=False)
