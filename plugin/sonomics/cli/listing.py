"""One image's features, listed on a terminal."""

from math import isnan

from rich import box
from rich.console import Console
from rich.table import Table

from sonomics.cohort.assembly import FeatureTable
from sonomics.features import parse_column


def show(table: FeatureTable) -> None:
    """A line per feature, in sections by family, with a column per region."""
    columns = table.cells
    rows = [row for row, cause in enumerate(columns["cause"]) if not cause]
    view = Table("Feature", box=box.SIMPLE_HEAD, pad_edge=False)
    for row in rows:
        view.add_column(
            f"Region {columns['region'][row]}" if rows[1:] else "Value", justify="right"
        )
    view.add_column("Unit", style="dim")

    section = None
    for name, values in table.features.items():
        if (column := parse_column(name)) is None:
            continue
        if (prefix := name.removesuffix(f"_{column.feature}")) != section:
            view.add_row(prefix if section is None else f"\n{prefix}", style="bold cyan")
            section = prefix
        shown = ("undefined" if isnan(values[row]) else f"{values[row]:.6g}" for row in rows)
        unit = column.unit.replace("length", table.record["unit"])
        view.add_row(f"  {column.feature}", *shown, unit)

    console = Console(markup=False, highlight=False, emoji=False)
    console.print(view)
    for note in dict.fromkeys(filter(None, (columns["notes"][row] for row in rows))):
        console.print(f"Note: {note}", style="dim")
