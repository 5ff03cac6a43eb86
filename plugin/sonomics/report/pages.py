"""Fills a template. Whatever goes in is escaped, unless it is a figure."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined


def render(template: str, **content: Any) -> str:
    return _environment().get_template(template).render(content)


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
        "decimal": lambda value, places=2: f"{value:.{places}f}".replace("-", "−"),
        "tally": lambda count: f"{count:,.1f}".removesuffix(".0"),
    }
    return environment
