"""Fills a template. Whatever goes in is escaped, unless it is a figure."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def render(template: str, **content: Any) -> str:
    return _environment().get_template(template).render(content)


def _decimal(value: float, places: int = 2) -> str:
    return f"{value:z.{places}f}".replace("-", "−")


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
        "tally": lambda count: f"{count:,.1f}".removesuffix(".0"),
    }
    return environment
