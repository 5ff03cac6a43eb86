"""What recipes and model files share: strict fields and a format number."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from sonomics.errors import SonomicsError


class Stored(BaseModel):
    """A part of a file that users keep."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


Kind = TypeVar("Kind", bound=Stored)


def read_stored(
    kind: type[Kind],
    content: Mapping[str, Any],
    subject: str,
    newest: int,
    failure: type[SonomicsError],
) -> Kind:
    written = content.get("format")
    if isinstance(written, int) and written > newest:
        raise failure(
            f"{subject} is in format {written}, and this release reads up to format {newest}. "
            "Upgrade Sonomics."
        )
    try:
        return kind.model_validate(content)
    except ValidationError as error:
        faults = [
            f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()[:3]
        ]
        listed = "; ".join(fault.removeprefix(": ") for fault in faults)
        raise failure(f"{subject} is not valid: {listed}") from error
