"""Which predictors belong together, for the steps that treat them so."""

from typing import NamedTuple

from sonomics.features import parse_column
from sonomics.features.catalogue import resolve_family

SONOGRAPHIC, CLINICAL, SITE = "sonographic", "clinical", "site"


class Block(NamedTuple):
    kind: str
    """Sonographic, clinical or site; for other features, original or filtered."""
    family: str


def block_of(feature: str) -> Block:
    """A family on another image, or in another variant such as a ring, is a block of its own."""
    column = parse_column(feature)
    assert column is not None
    plain = "original" if column.image == "original" else "filtered"
    is_sonographic = resolve_family(column.family)[0].group == SONOGRAPHIC
    name = "-".join([column.image, column.family, *column.variants])
    return Block(SONOGRAPHIC if is_sonographic else plain, name)
