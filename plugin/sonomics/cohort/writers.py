"""Tables out, in the format that the extension names, and replaced whole or not at all."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from uuid import uuid4
from zlib import crc32

from sonomics.cohort.cells import Cell
from sonomics.cohort.grid import RECORD_KEY, Columns, Record, cells_of, rows_of
from sonomics.cohort.workbook import write_excel
from sonomics.errors import CohortError

_FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")
# Every usual separator is quoted: Excel splits at its locale's, whichever the file uses.
_NEEDS_QUOTES = re.compile(r'[,;\t"\r\n]|^ ')


def write_columns(
    columns: Columns, path: Path | None, record: Record | None = None, suffix: str | None = None
) -> None:
    """Without a path, CSV goes to standard output. `suffix` overrules the path's own."""
    if path is None:
        write_lines(_delimited(columns, ","), None)
        return
    suffix = suffix or format_of(path)
    if record is not None:
        text = [name for name, cells in columns.items() if any(_texts(cells))]
        record = {**record, "text_columns": text}
    if suffix not in (".csv", ".tsv"):
        with _replacing(path) as draft:
            WRITERS[suffix](columns, draft, record)
    elif record is None:
        with _replacing(path) as draft:
            WRITERS[suffix](columns, draft, record)
        sidecar(path).unlink(missing_ok=True)  # it described the table that was just replaced
    else:
        # Both are written before either is replaced, so that a full disk cannot part them.
        with _replacing(sidecar(path)) as beside, _replacing(path) as draft:
            beside.write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
            WRITERS[suffix](columns, draft, record)


def write_lines(lines: Iterable[str], path: Path | None) -> None:
    """Text in UTF-8, to a file or to standard output."""
    if path is not None:
        with _replacing(path) as draft:
            _save(lines, draft, "utf-8")
    elif hasattr(sys.stdout, "buffer"):
        sys.stdout.flush()
        sys.stdout.buffer.writelines(line.encode("utf-8") for line in lines)
        sys.stdout.buffer.flush()
    else:  # a notebook
        sys.stdout.writelines(lines)


def format_of(path: Path) -> str:
    if path.suffix.lower() not in WRITERS:
        raise CohortError(f"{path.name}: a table's name ends in one of {', '.join(WRITERS)}.")
    return path.suffix.lower()


def check_output(path: Path) -> None:
    """Refuse, before any work, a path that a table cannot be written to."""
    format_of(path)
    check_writable(path)


def refuse_replacing(output: Path, inputs: Iterable[str | os.PathLike[str] | None]) -> None:
    """`inputs` are looked at only if there is something to replace."""
    if output.exists():
        files = (path for path in inputs if path and os.path.isfile(path))  # noqa: PTH113
        if any(map(output.samefile, files)):
            raise CohortError(f"{output} is an input, and would be replaced. Choose another name.")


def check_writable(path: Path) -> None:
    with _drafting(path) as probe:
        if path.exists():
            path.open("ab").close()
        probe.write_bytes(b"\n")


def sidecar(path: Path) -> Path:
    """Where a CSV or TSV table keeps its record."""
    return path.with_name(f"{path.name}.settings.json")


def defuse(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet program would run as a formula."""
    return "'" + text if _FORMULA.match(text) else text


def restore(text: str) -> str:
    """Undo `defuse`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def _draft_of(path: Path, tag: str) -> Path:
    return path.with_name(f".{crc32(os.fsencode(path.name)):x}-{tag}.part")


@contextmanager
def _drafting(path: Path) -> Iterator[Path]:
    """A hidden file beside the path, which is gone afterwards."""
    draft = _draft_of(path, uuid4().hex)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        is_locked = isinstance(error, PermissionError)
        raise CohortError(
            f"{path} cannot be written: {error.strerror or error}. "
            + ("Close it in other programs" if is_locked else "Put that right")
            + ", or choose another path."
        ) from error


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    with _drafting(path) as draft:
        yield draft
        with draft.open("ab") as file:
            os.fsync(file.fileno())
        draft.replace(path)
    for stale in path.parent.glob(_draft_of(path, "*").name):  # left by a run that was killed
        with suppress(OSError):
            stale.unlink()


def _texts(cells: Iterable[object]) -> Iterator[str]:
    return (cell for cell in (() if hasattr(cells, "dtype") else cells) if isinstance(cell, str))


def _save(lines: Iterable[str], path: Path, encoding: str) -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        file.writelines(lines)


def _field(cell: Cell) -> str:
    if not isinstance(cell, str):
        return "" if cell is None else repr(cell)
    text = defuse(cell)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _delimited(columns: Columns, delimiter: str) -> Iterator[str]:
    for row in chain([list(columns)], rows_of(columns)):
        yield delimiter.join([repr(c) if type(c) is float else _field(c) for c in row]) + "\n"


def _delimited_writer(delimiter: str) -> Callable[[Columns, Path, Record | None], None]:
    def write(columns: Columns, path: Path, record: Record | None) -> None:
        is_ascii = all(map(str.isascii, chain(columns, *map(_texts, columns.values()))))
        # Excel reads anything but ASCII as UTF-8 only after a byte-order mark.
        _save(_delimited(columns, delimiter), path, "ascii" if is_ascii else "utf-8-sig")

    return write


def json_array(items: Iterable[object]) -> Iterator[str]:
    """An item a line, made as it is written."""
    yield "["
    for at, item in enumerate(items):
        yield (",\n" if at else "\n") + json.dumps(item, ensure_ascii=False)
    yield "\n]"


def _write_json(columns: Columns, path: Path, record: Record | None) -> None:
    head = json.dumps({RECORD_KEY: record, "columns": list(columns)}, ensure_ascii=False)
    rows = json_array(dict(zip(columns, row, strict=True)) for row in rows_of(columns))
    _save(chain([head.removesuffix("}"), ', "rows": '], rows, ["}\n"]), path, "utf-8")


def _write_parquet(columns: Columns, path: Path, record: Record | None) -> None:
    import pyarrow
    from pyarrow import parquet

    arrays = {name: pyarrow.array(cells_of(column)) for name, column in columns.items()}
    table = pyarrow.table(arrays, metadata={RECORD_KEY: json.dumps(record)})
    with path.open("wb") as file:
        parquet.write_table(table, file)


WRITERS = {
    ".csv": _delimited_writer(","),
    ".tsv": _delimited_writer("\t"),
    ".xlsx": write_excel,
    ".parquet": _write_parquet,
    ".json": _write_json,
}
