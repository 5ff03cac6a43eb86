"""The base of the JSON formats' typed records."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

# Far beyond any picture or patient, and far below where arithmetic overflows.
Coordinate = Annotated[float, Field(allow_inf_nan=False, ge=-1e9, le=1e9)]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)
