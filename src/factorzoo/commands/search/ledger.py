"""A search's folder: a SQLite ledger that anyone may read, and the sealed files beside it.

Nothing in the ledger depends on the holdout's returns. Each change is one transaction, so several
processes can share it, and a killed one leaves it as it was.
"""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields, replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.audit.inputs import MOST_RETURNS, MOST_TRIALS
from factorzoo.commands.search.score import Score
from factorzoo.data.files.results import LEDGER
from factorzoo.errors import OutputError, require
from factorzoo.methods.audit.deflation import expected_best
from factorzoo.methods.audit.likeness import EarlierTrials
from factorzoo.numerics.arrays import Floats
from factorzoo.runs.disk import writing

FORMAT_VERSION = 1
SEALED = "sealed"
_FACTS, _RETURNS = "facts.bin", "returns.bin"
# `finish` holds the ledger while it runs.
_SECONDS_TO_WAIT = 600
_KINDS: dict[object, type[pl.DataType]] = {float: pl.Float64, int: pl.Int64, bool: pl.Boolean}
_COLUMNS = {x.name: _KINDS.get(x.type, pl.String) for x in fields(Score) if x.name != "repeat"}
_SCHEMA = f"""
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE search (settings TEXT, finalists TEXT);
    CREATE TABLE trials (
        {", ".join(_COLUMNS)}, source, fingerprint UNIQUE, returns BLOB, PRIMARY KEY (trials)
    );
    CREATE TABLE names (name PRIMARY KEY, trial);
"""


@dataclass(frozen=True, eq=False)
class Trial:
    """A trial that is ready for the ledger. One that failed has no returns.

    Attributes:
        source: What kind of signal it was, or its formula.
        fingerprint: The same for a repeat.
        earlier, sealed: Rows of gross returns, costs, and gross returns without extreme stock
            returns, in decimals: before the holdout, and on it.
    """

    score: Score
    source: str
    fingerprint: str
    earlier: Floats | None = None
    sealed: Floats | None = None


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        require(
            os.path.isfile(folder / LEDGER),  # noqa: PTH113 (Path.is_file fails on a very long name)
            f"{folder} holds no search. Give the folder of one, or start one there.",
        )
        with self.transaction(write=False) as db:
            require(
                db.execute("PRAGMA user_version").fetchone()[0] <= FORMAT_VERSION,
                f"The search in {folder} was started by a newer factorzoo. Upgrade factorzoo.",
            )
            self.settings = json.loads(db.execute("SELECT settings FROM search").fetchone()[0])
        self._earlier = EarlierTrials(len(self.settings["dates"]))
        self._seen = 0

    @staticmethod
    def create(folder: Path, settings: Mapping[str, Any], sealed_facts: Any) -> None:
        """The ledger comes last, and all at once: a folder that has one is complete."""
        (folder / SEALED / _FACTS).write_bytes(zlib.compress(json.dumps(sealed_facts).encode()))
        (folder / SEALED / _RETURNS).write_bytes(b"")
        draft = folder / SEALED / LEDGER
        draft.unlink(missing_ok=True)
        with closing(sqlite3.connect(draft)) as db, db:
            db.executescript(_SCHEMA)
            db.execute("INSERT INTO search VALUES (?, NULL)", [json.dumps(settings)])
        draft.replace(folder / LEDGER)

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        path = self.folder / LEDGER
        try:
            with writing(self.folder), closing(sqlite3.connect(path, _SECONDS_TO_WAIT)) as db, db:
                db.execute("PRAGMA synchronous = NORMAL")
                db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield db
        except sqlite3.Error as error:
            raise OutputError(
                f"{path} cannot be used: {error}. Check the disk and the folder's permissions, or "
                "restore the file."
            ) from error

    def sealed_facts(self) -> Any:
        with writing(self.folder):
            return json.loads(zlib.decompress((self.folder / SEALED / _FACTS).read_bytes()))

    def finalists(self, db: sqlite3.Connection) -> list[str] | None:
        """Those of a finished search, which are none if it took its best trial."""
        stored = db.execute("SELECT finalists FROM search").fetchone()[0]
        return None if stored is None else list(json.loads(stored))

    def close(self, db: sqlite3.Connection, finalists: list[str]) -> None:
        db.execute("UPDATE search SET finalists = ?", [json.dumps(finalists)])

    def require_open(self, db: sqlite3.Connection) -> None:
        require(
            self.finalists(db) is None,
            f"The search in {self.folder} is finished, and its holdout has been seen. Only later "
            "data can test a new trial: start another search, with a later --holdout.",
        )

    def add(self, trial: Trial) -> Score:
        """Keep a trial, unless it is a repeat, and give its score as the ledger now stands."""
        with self.transaction() as db:
            self.require_open(db)
            tried = db.execute("SELECT coalesce(max(trials), 0) FROM trials").fetchone()[0]
            query = f"SELECT {', '.join(_COLUMNS)} FROM trials WHERE fingerprint = ?"
            if row := db.execute(query, [trial.fingerprint]).fetchone():
                first = _score_of(row)
                alias = trial.score.name, first.trials
                db.execute("INSERT OR IGNORE INTO names VALUES (?, ?)", alias)
                return self._standing(replace(first, repeat=True), tried)
            most = min(MOST_TRIALS, MOST_RETURNS // len(self.settings["dates"]))
            require(tried < most, f"A search of this panel takes {most:,} trials. Finish it.")
            name = self._free_name(db, trial.score.name or f"trial {tried + 1}", tried + 1)
            score, returns = self._standing(replace(trial.score, name=name), tried + 1), None
            if trial.earlier is not None and trial.sealed is not None:
                score = self._with_most_similar(db, score, trial.earlier[0])
                returns = trial.earlier.astype("<f8").tobytes()
                self._seal(score.trials, trial.sealed)
            cells = [
                *(getattr(score, x) for x in _COLUMNS),
                trial.source,
                trial.fingerprint,
                returns,
            ]
            db.execute(f"INSERT INTO trials VALUES ({', '.join('?' for _ in cells)})", cells)
        return score

    def _standing(self, score: Score, tried: int) -> Score:
        signs = 1 if self.settings["options"]["direction"] else 2
        return replace(score, trials=tried, luck_t=expected_best(signs * tried))

    def _free_name(self, db: sqlite3.Connection, wanted: str, number: int) -> str:
        name, suffixes = wanted, count(number)
        while not db.execute("INSERT OR IGNORE INTO names VALUES (?, ?)", [name, number]).rowcount:
            name = f"{wanted}_{next(suffixes)}"
        return name

    def _with_most_similar(self, db: sqlite3.Connection, score: Score, gross: Floats) -> Score:
        query = "SELECT trials, name, returns FROM trials WHERE trials > ? AND NOT failed"
        for number, name, returns in db.execute(f"{query} ORDER BY trials", [self._seen]):
            self._earlier.add(name, np.frombuffer(returns, "<f8", len(gross)))
            self._seen = number
        similar, similarity = self._earlier.most_like(gross)
        return replace(score, similar=similar, similarity=similarity)

    def _seal(self, number: int, returns: Floats) -> None:
        """Each trial has its own place, so what a killed process left there is overwritten."""
        with (self.folder / SEALED / _RETURNS).open("r+b") as file:
            file.seek((number - 1) * returns.nbytes)
            file.write(returns.astype("<f8").tobytes())
            file.flush()
            os.fsync(file.fileno())

    def table(self, db: sqlite3.Connection) -> pl.DataFrame:
        rows = db.execute(f"SELECT {', '.join(_COLUMNS)}, source FROM trials ORDER BY trials")
        return pl.DataFrame(rows.fetchall(), {**_COLUMNS, "source": pl.String}, orient="row")

    def kept_names(self, db: sqlite3.Connection) -> dict[str, str]:
        """For each name under which a trial was scored, the one that it has in the ledger."""
        query = "SELECT names.name, trials.name FROM names JOIN trials ON trial = trials.trials"
        return dict(db.execute(f"{query} WHERE NOT failed AND names.name != ''").fetchall())

    def unsealed(self, db: sqlite3.Connection) -> Floats:
        """(3, all periods, the trials that did not fail): the rows that a `Trial` has."""
        rows = db.execute("SELECT trials, returns FROM trials WHERE NOT failed ORDER BY trials")
        numbers, blobs = zip(*rows, strict=True)
        earlier = np.frombuffer(b"".join(blobs), "<f8").reshape(len(numbers), 3, -1)
        later = len(self.settings["holdout_dates"])
        sealed = np.fromfile(self.folder / SEALED / _RETURNS, "<f8", numbers[-1] * 3 * later)
        require(len(sealed) == numbers[-1] * 3 * later, f"{self.folder / SEALED} is damaged.")
        sealed = sealed.reshape(-1, 3, later)[np.array(numbers) - 1]
        return np.concatenate([earlier, sealed], axis=2).transpose(1, 2, 0)


def _score_of(row: tuple[Any, ...]) -> Score:
    """SQLite keeps NaN as NULL, and flags as numbers."""
    cells = {name: cell for name, cell in zip(_COLUMNS, row, strict=True) if cell is not None}
    return replace(Score(**cells), suspect=bool(cells["suspect"]), failed=bool(cells["failed"]))
