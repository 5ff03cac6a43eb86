"""Fills a template. Whatever goes in is escaped, unless it is a figure."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def render(template: str, **content: Any) -> str:
    return _environment().get_template(template).render(content)


def _decimal(value: float, places: int = 2) -> str:
    return f"{value:z.{places}f}".replace("-", "−")


def significant(value: float) -> str:
    """Three significant digits, with an exponent only for the very large and the very small."""
    text = f"{value:z.3g}"
    return (f"{float(text):,.0f}" if 999.5 <= abs(value) < 1e7 else text).replace("-", "−")


def _p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.{3 if p < 0.1 else 2}f}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("sonomics.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": lambda share: f"{share:.0%}",
        "decimal": _decimal,
        "significant": significant,
        "p_value": _p_value,
        "zip": zip,
        "tally": lambda count: f"{count:,.1f}".removesuffix(".0"),
    }
    return environment
