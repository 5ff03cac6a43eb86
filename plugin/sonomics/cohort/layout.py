"""What folders are called when they hold a kind of file, not a class or a patient."""

import re
from pathlib import PurePosixPath

_SPLIT = r"train(ing)?|train[ _-]?val|val(id|idation)?|test(ing)?"
_IMAGES = r"((jpeg)?(image|img|scan)|original)s?(tr|ts)?"
_MASKS = (
    r"(mask|label|seg|segmentation(class)?|annotation|outline|roi|gt|ground[ _-]?truth)s?(tr|ts)?"
)
# One word may say whose they are, as in train_masks. A folder with_masks holds images too.
_WHOSE = rf"(?!(with|without|no|{_IMAGES}|{_MASKS})[ _-])(?P<before>[^\W_]+)[ _-]"


def _folder(alone: str, qualified: str) -> re.Pattern[str]:
    pattern = rf"{alone}|{_WHOSE}({qualified})s?|({qualified})s?[ _-](?P<after>{_SPLIT})"
    return re.compile(pattern, re.IGNORECASE)


_IMAGE_FOLDER, _MASK_FOLDER = _folder(_IMAGES, "image|img"), _folder(_MASKS, "mask|label")


def groups_of(path: PurePosixPath) -> tuple[str, ...]:
    """The folders above a file. images/ and masks/ are none, and test_masks/ is test/."""
    kinds = ((p, _IMAGE_FOLDER.fullmatch(p) or _MASK_FOLDER.fullmatch(p)) for p in path.parts[:-1])
    names = (kind["before"] or kind["after"] if kind else part for part, kind in kinds)
    return tuple(filter(None, names))


def in_mask_folder(path: PurePosixPath) -> bool:
    return any(map(_MASK_FOLDER.fullmatch, path.parts[:-1]))


def is_split(folder: str) -> bool:
    return re.fullmatch(_SPLIT, folder, re.IGNORECASE) is not None
