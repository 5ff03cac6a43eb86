"""The finished cases of a run, kept in SQLite until its table is safely written."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import fields
from pathlib import Path

import numpy as np

from sonomics.cohort.measuring import Result
from sonomics.errors import CohortError

FORMAT = 1

# One run at a time. Such a log needs no shared memory, so it also works on a network drive, and a
# commit need not wait for the disk: a power cut can cost the last cases, but not the file.
_PRAGMAS = """
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
"""
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE layouts (id INTEGER PRIMARY KEY, names TEXT UNIQUE);
    CREATE TABLE results (
        engine TEXT, task BLOB, position INTEGER, layout INTEGER, facts TEXT, features BLOB,
        PRIMARY KEY (engine, task, position)
    );
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""
_FACTS = [each.name for each in fields(Result) if each.name not in ("names", "values")]
_UNAVAILABLE = ("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_IOERR_LOCK")


def journal_path(source: Path, output: Path | None) -> Path:
    """Beside the table. A run that writes none keeps its journal in the user's cache."""
    if output is not None:
        return output.with_name(f"{output.name}.journal")
    from platformdirs import user_cache_path

    name = hashlib.sha256(os.fsencode(source.resolve())).hexdigest()[:16]
    return user_cache_path("sonomics", appauthor=False) / f"{name}.journal"


class Journal:
    """Results by the keys of their engine and task. Until it is open, it keeps nothing."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_resumed = False
        """An earlier run left it behind."""
        self.saved = 0
        """How many of this run's cases it holds."""
        self._database: sqlite3.Connection | None = None
        self._engine = ""
        self._layouts: dict[tuple[str, ...], int] = {}

    def open(self, engine: str) -> str | None:
        """Returns why nothing can be kept, where the run can do without."""
        self._engine = engine
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            self._connect()
        except (OSError, sqlite3.Error) as error:
            self.close()
            name = getattr(error, "sqlite_errorname", None)
            if name and not name.startswith(_UNAVAILABLE):
                raise self._failure(error) from error
            return f"{self.path} is in use or cannot be written, so this run cannot be resumed."
        return None

    def _connect(self) -> None:
        self._database = database = sqlite3.connect(self.path, timeout=0)
        database.execute("PRAGMA locking_mode = EXCLUSIVE")
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            self.close()
            raise CohortError(
                f"{self.path} is in journal format {version}, and this release reads up to "
                f"format {FORMAT}. Update Sonomics, or delete the file to start again."
            )
        self.is_resumed = version > 0
        database.executescript(_PRAGMAS if self.is_resumed else _PRAGMAS + _SCHEMA)
        stored = database.execute("SELECT id, names FROM layouts")
        self._layouts = {tuple(json.loads(names)): id_ for id_, names in stored}

    def find(self, key: bytes | None) -> list[Result]:
        if self._database is None:
            return []
        with self._explaining():
            rows = self._database.execute(
                "SELECT layout, facts, features FROM results WHERE engine = ? AND task = ? "
                "ORDER BY position",
                (self._engine, key),
            ).fetchall()
        names = {id_: each for each, id_ in self._layouts.items()}
        results = []
        for layout, text, features in rows:
            facts = json.loads(text)
            facts["notes"] = tuple(facts["notes"])
            values = np.frombuffer(features, dtype="<f8")
            results.append(Result(**facts, names=names[layout], values=values))
        self.saved += bool(results)
        return results

    def add(self, key: bytes | None, results: list[Result]) -> None:
        """A case with a failure is not kept, so that the next run tries it again."""
        if self._database is None or key is None or any(each.cause for each in results):
            return
        with self._explaining(), self._database as database:
            for position, result in enumerate(results):
                layout = self._layout(database, result.names)
                facts = json.dumps({name: getattr(result, name) for name in _FACTS})
                features = result.values.astype("<f8").tobytes()
                database.execute(
                    "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?)",
                    (self._engine, key, position, layout, facts, features),
                )
        self.saved += 1

    def _layout(self, database: sqlite3.Connection, names: tuple[str, ...]) -> int:
        if names not in self._layouts:
            id_ = len(self._layouts)
            database.execute("INSERT INTO layouts VALUES (?, ?)", (id_, json.dumps(names)))
            self._layouts[names] = id_
        return self._layouts[names]

    def advice(self) -> str:
        """What to tell someone whose run has stopped."""
        if not self.saved:
            return ""
        return f"{self.saved} finished cases are kept in {self.path}; the same command resumes."

    def close(self, *, delete: bool = False) -> None:
        if self._database is None:
            return
        self._database.close()
        self._database = None
        if delete or not (self.saved or self.is_resumed):
            with suppress(OSError):  # another run has opened it meanwhile
                self.path.unlink()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise self._failure(error) from error

    def _failure(self, error: Exception) -> CohortError:
        if isinstance(error, sqlite3.OperationalError):
            return CohortError(f"{self.path} cannot be written: {error}. Make room on its disk.")
        return CohortError(f"{self.path} is damaged, or no journal. Delete it to start again.")
