"""What folders are called when they hold a kind of file, not a class or a patient."""

import re
from pathlib import PurePosixPath

_IMAGE_FOLDER = re.compile(r"(jpeg)?(image|img|scan)s?(tr|ts)?", re.IGNORECASE)
_MASK_FOLDER = re.compile(
    r"(mask|label|seg|segmentation|annotation|outline|roi|gt|ground[ _-]?truth)s?(tr|ts)?",
    re.IGNORECASE,
)


def groups_of(path: PurePosixPath) -> tuple[str, ...]:
    """The folders above a file, without those such as images/ and masks/."""
    return tuple(
        part
        for part in path.parts[:-1]
        if not (_IMAGE_FOLDER.fullmatch(part) or _MASK_FOLDER.fullmatch(part))
    )


def in_mask_folder(path: PurePosixPath) -> bool:
    return any(map(_MASK_FOLDER.fullmatch, path.parts[:-1]))
