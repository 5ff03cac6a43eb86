"""Writes several files so that the old ones are replaced only once all the new ones are whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from sonomics.errors import StudyError


@contextmanager
def drafts_in(folder: Path) -> Iterator[Path]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".draft") as drafts:
            yield Path(drafts)
            for draft in list(Path(drafts).iterdir()):
                draft.replace(folder / draft.name)
    except OSError as error:
        raise StudyError(f"Cannot write the study to {folder}: {error.strerror}.") from error
