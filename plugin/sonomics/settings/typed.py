"""From YAML that a person typed to a checked object, with errors in their words."""

from collections.abc import Mapping
from json import detect_encoding
from pathlib import Path
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from sonomics.errors import SettingsError, suggest


class Section(BaseModel):
    """A frozen group of settings. An unknown key is an error that suggests the nearest."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys_only(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            known = {field.alias or name: field for name, field in cls.model_fields.items()}
            for key, value in given.items():
                if key not in known:
                    raise ValueError(f"unknown key {key!r}. {suggest(str(key), known)}")
                if isinstance(value, bool) and _is_numeric(known[key].annotation):
                    raise ValueError(f"{key} takes a number, not {str(value).lower()}.")
        return given

    @classmethod
    def checked(cls, given: Mapping[str, Any], source: str) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise SettingsError(f"{source}: {_explain(error, given)}") from None


def read_yaml(path: Path) -> dict[str, Any]:
    """The mapping in a YAML or JSON file. A key given twice is an error."""
    try:
        content = YAML(typ="safe", pure=True).load(_text_of(path))
    except OSError as error:
        raise SettingsError(f"{path}: cannot be read ({error.strerror}).") from None
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1
        raise SettingsError(f"{path}, line {line}: not valid YAML: {error.problem}.") from None
    except (YAMLError, ValueError, RecursionError) as error:
        raise SettingsError(f"{path}: not valid YAML: {error}") from None
    if not isinstance(content, dict):
        raise SettingsError(f"{path}: expected lines of the form 'key: value', and found none.")
    return content


def _is_numeric(annotation: Any) -> bool:
    """pydantic would take `true` for 1."""
    kinds = get_args(annotation)
    return annotation in (int, float) or (bool not in kinds and any(map(_is_numeric, kinds)))


def _text_of(path: Path) -> str:
    """Keys and values are ASCII, so a comment in some other encoding can do no harm."""
    data = path.read_bytes()
    text = data.decode(detect_encoding(data), errors="replace")
    return text.replace("\N{NO-BREAK SPACE}", " ")  # as in lines pasted from a web page


def _explain(error: ValidationError, given: Any) -> str:
    problem = error.errors(include_url=False)[0]
    keys = []
    for step in problem["loc"]:  # pydantic's location also names the members of unions
        if isinstance(given, Mapping) and step in given:
            keys.append(str(step))
            given = given[step]
        elif isinstance(given, list | tuple) and isinstance(step, int) and step < len(given):
            keys.append(f"item {step + 1}")
            given = given[step]
    if problem["type"] == "value_error":
        message = str(problem["ctx"]["error"])
    elif problem["type"] == "missing":
        message = f"{problem['loc'][-1]!r} is missing."
    else:
        expected = problem["msg"].replace("Input should", "should").replace("tuple", "list")
        message = f"{expected}; found {problem['input']!r:.60}."
    return f"{', '.join(keys)}: {message}" if keys else message
