"""Every game's set-up, calibration and log, in SQLite."""

import hashlib
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from referee.errors import RefereeError
from referee.rules.log import Entry
from referee.rules.setup import Setup

VERSION = 1
FILE = "games.sqlite"
SCHEMA = f"""
BEGIN;
CREATE TABLE calibrations (digest TEXT PRIMARY KEY, file BLOB NOT NULL);
CREATE TABLE games (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    started REAL NOT NULL,
    game TEXT NOT NULL,
    setup TEXT NOT NULL,
    swatches TEXT NOT NULL DEFAULT '{{}}',
    calibration TEXT REFERENCES calibrations
);
CREATE TABLE parties (first_game INTEGER PRIMARY KEY);
CREATE TABLE entries (
    game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    id INTEGER NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (game, id)
) WITHOUT ROWID;
PRAGMA user_version = {VERSION};
COMMIT;
"""
SETUP, ENTRY, SWATCHES = TypeAdapter(Setup), TypeAdapter(Entry), TypeAdapter(dict[str, tuple[int, int, int]])


@dataclass(frozen=True)
class CalibrationFile:
    """The bytes of a saved calibration. Games that were refereed with the same one share a copy."""

    data: bytes

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


@dataclass(frozen=True)
class StoredGame:
    id: int
    started: float
    """Seconds since 1970."""
    setup: Setup
    log: Sequence[Entry]
    swatches: Mapping[str, tuple[int, int, int]] = field(default_factory=dict)
    """How its colours looked, so that it can be drawn after its calibration has gone out of use."""


class History:
    """Reads the stored games."""

    def __init__(self, path: Path, db: sqlite3.Connection) -> None:
        self.path, self._db = path, db

    def ids(self, game: str | None = None, most: int = -1, before: int | None = None) -> list[int]:
        """Newest first: of one game, or of both."""
        with _explained(self.path):
            query = (
                "SELECT id FROM games WHERE game = coalesce(?, game) AND coalesce(id < ?, 1) ORDER BY id DESC LIMIT ?"
            )
            return [id for (id,) in self._db.execute(query, (game, before, most))]

    def latest(self, game: str | None = None) -> StoredGame | None:
        return next(map(self.load, self.ids(game, most=1)), None)

    def load(self, id: int) -> StoredGame | None:
        with _explained(self.path):
            query = "SELECT started, setup, swatches FROM games WHERE id = ?"
            if not (row := self._db.execute(query, (id,)).fetchone()):
                return None
            entries = self._db.execute("SELECT entry FROM entries WHERE game = ? ORDER BY id", (id,))
            log = [ENTRY.validate_json(entry) for (entry,) in entries]
            return StoredGame(id, row[0], SETUP.validate_json(row[1]), log, SWATCHES.validate_json(row[2]))

    def calibration(self, id: int) -> CalibrationFile | None:
        """The calibration that this game was refereed with."""
        with _explained(self.path):
            query = "SELECT file FROM games JOIN calibrations ON calibration = digest WHERE id = ?"
            row = self._db.execute(query, (id,)).fetchone()
        return CalibrationFile(row[0]) if row else None

    def party(self, since: float) -> list[int]:
        """The games of the latest party that were started at or after this time."""
        with _explained(self.path):
            query = "SELECT id FROM games WHERE started >= ? AND id >= (SELECT total(first_game) FROM parties)"
            return [id for (id,) in self._db.execute(query, (since,))]


class Games(History):
    """For one thread at a time, and one referee to a state directory."""

    def __init__(self, state_dir: Path) -> None:
        self.path = state_dir / FILE
        self._claim = _claim(state_dir)
        try:
            with _explained(self.path):
                self._db = sqlite3.connect(self.path, timeout=0.1, check_same_thread=False)
                self._prepare()
                (last,) = self._db.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = 'games'").fetchone()
        except RefereeError:
            self._claim.close()
            raise
        self.last_id: int = last or 0

    def _prepare(self) -> None:
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise RefereeError(f"{self.path} was written by a newer referee; upgrade, or choose another --state-dir.")
        # FULL puts each commit on the disk before it returns, so what was announced survives a power cut.
        self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON")
        if version == 0:
            self._db.executescript(SCHEMA)

    def close(self) -> None:
        self._db.close()
        self._claim.close()

    def new_id(self) -> int:
        """Needs no disk, so that a game can start when the disk is full."""
        self.last_id += 1
        return self.last_id

    def save(self, game: StoredGame, calibration: CalibrationFile | None = None) -> None:
        """Writes whatever part of the game is not stored yet, all or nothing."""
        with _explained(self.path), self._db as db:
            row = (game.id, game.started, game.setup.game, SETUP.dump_json(game.setup).decode())
            db.execute("INSERT OR IGNORE INTO games (id, started, game, setup) VALUES (?, ?, ?, ?)", row)
            swatches = SWATCHES.dump_json(dict(game.swatches)).decode()
            db.execute("UPDATE games SET swatches = ? WHERE id = ? AND swatches != ?", (swatches, game.id, swatches))
            (digest,) = db.execute("SELECT calibration FROM games WHERE id = ?", (game.id,)).fetchone()
            if calibration and not digest:
                db.execute("INSERT OR IGNORE INTO calibrations VALUES (?, ?)", (calibration.digest, calibration.data))
                db.execute("UPDATE games SET calibration = ? WHERE id = ?", (calibration.digest, game.id))
            (stored,) = db.execute("SELECT count(*) FROM entries WHERE game = ?", (game.id,)).fetchone()
            rows = [(game.id, entry.id, ENTRY.dump_json(entry).decode()) for entry in game.log[stored:]]
            db.executemany("INSERT INTO entries VALUES (?, ?, ?)", rows)

    def delete(self, id: int) -> None:
        """Its calibration goes too, unless another game was refereed with it."""
        with _explained(self.path), self._db as db:
            db.execute("DELETE FROM games WHERE id = ?", (id,))
            db.execute("DELETE FROM calibrations WHERE NOT EXISTS (SELECT 1 FROM games WHERE calibration = digest)")

    def new_party(self, first_game: int) -> None:
        with _explained(self.path), self._db as db:
            db.execute("DELETE FROM parties")
            db.execute("INSERT INTO parties VALUES (?)", (first_game,))


@contextmanager
def reading(state_dir: Path) -> Iterator[History]:
    """The history for a thread other than the match's. It never makes the match wait."""
    path = state_dir / FILE
    with _explained(path), closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as db:
        yield History(path, db)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise RefereeError(f"Cannot use {path} ({error}); check the free space and permissions.") from error
    except (sqlite3.DatabaseError, ValidationError) as error:
        raise RefereeError(f"{path} is damaged; move it away to start a new history.") from error


def _claim(state_dir: Path) -> sqlite3.Connection:
    """Holds a lock that the system lets go of however the process ends. SQLite's locks work on every system."""
    try:
        state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = sqlite3.connect(state_dir / "serve.lock", timeout=0, check_same_thread=False)
    except (OSError, sqlite3.Error) as error:
        raise RefereeError(f"Cannot keep games in {state_dir} ({error}); choose another --state-dir.") from error
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        lock.close()
        raise RefereeError(f"Another referee is using {state_dir}; stop it, or choose another --state-dir.") from error
    return lock
