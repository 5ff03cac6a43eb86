"""Tells LabelMe, COCO and Slicer's markups apart."""

import json
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sonomics.cases import limits
from sonomics.cases.outlines.annotation import Annotation
from sonomics.cases.outlines.coco import Coco
from sonomics.cases.outlines.labelme import LabelMe
from sonomics.cases.outlines.markups import Markups
from sonomics.errors import InputError

Document = Coco | LabelMe | Markups

_BY_KEY: dict[str, type[Document]] = {"markups": Markups, "shapes": LabelMe, "annotations": Coco}


def read_json(path: Path, image: Path) -> Annotation:
    return _document(path).drawn_on(image, path.name)


def outlined_pictures(path: Path) -> list[str]:
    """The file names that a COCO file has outlines for. The other kinds serve one picture."""
    document = _document(path)
    if not isinstance(document, Coco):
        return []
    outlined = {each.image_id for each in document.annotations}
    return [each.file_name for each in document.images if each.id in outlined]


def _document(path: Path) -> Document:
    status = path.stat()
    limits.FILE_BYTES.check(status.st_size, path)
    if status.st_size < 2**16:
        return _parse(path)
    return _kept(path.resolve(), status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=2)
def _kept(path: Path, size: int, modified: int) -> Document:
    """One large COCO file serves a whole cohort, so it is parsed once."""
    return _parse(path)


def _parse(path: Path) -> Document:
    try:
        content = json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is truncated or damaged JSON: {error}.") from error
    model = next((_BY_KEY[k] for k in _BY_KEY if isinstance(content, dict) and k in content), None)
    if model is None:
        raise InputError(f"{path} is JSON, but not LabelMe, COCO or 3D Slicer markups.")
    try:
        return model.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(str(step) for step in fault["loc"] if "[" not in str(step))
        raise InputError(
            f"{path} is a damaged {model.__name__} file: {place}: {fault['msg']}."
        ) from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            if members[key] != value:
                raise ValueError(f"{key!r} is given twice")
    return members
