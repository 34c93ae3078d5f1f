"""Every game's set-up, calibration and log, in SQLite."""

import hashlib
import logging
import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from pydantic import TypeAdapter

from referee.errors import RefereeError
from referee.games import check_setup
from referee.language import tr
from referee.rules.log import Entry
from referee.rules.setup import Setup
from referee.storage.database import Database, explained, read_only
from referee.storage.wall_clock import WallClock

log = logging.getLogger(__name__)

SETUP, ENTRY, SWATCHES = TypeAdapter(Setup), TypeAdapter(Entry), TypeAdapter(dict[str, tuple[int, int, int]])
# A party ends with a break this long, or with a shorter one over midnight. Midnight alone will not do: on a Pi with no
# time zone it may be teatime.
NIGHT_SECONDS, MIDNIGHT_BREAK_SECONDS = 12 * 3600, 3 * 3600


class DamagedGameError(RefereeError):
    """One game cannot be read. The others can."""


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

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        # Text that is not UTF-8 is then the fault of its row, not of the query.
        db.text_factory = bytes

    def ids(self, game: str | None = None, most: int = -1, before: int | None = None) -> list[int]:
        """Newest first: of one game, or of both."""
        with explained():
            query = (
                "SELECT id FROM games WHERE game = coalesce(?, game) AND coalesce(id < ?, 1) ORDER BY id DESC LIMIT ?"
            )
            return [id for (id,) in self._db.execute(query, (game, before, most))]

    def latest(self, game: str | None = None) -> StoredGame | None:
        return next(self.readable(self.ids(game, most=1)), None)

    def readable(self, ids: Sequence[int]) -> Iterator[StoredGame]:
        for id in ids:
            with suppress(DamagedGameError):
                yield from filter(None, [self.load(id)])

    def load(self, id: int) -> StoredGame | None:
        with explained():
            query = "SELECT started, setup, swatches FROM games WHERE id = ?"
            if not (row := self._db.execute(query, (id,)).fetchone()):
                return None
            entries = self._db.execute("SELECT entry FROM entries WHERE game = ? ORDER BY id", (id,)).fetchall()
        try:
            setup, log = SETUP.validate_json(row[1]), [ENTRY.validate_json(entry) for (entry,) in entries]
            check_setup(setup)
            if [entry.id for entry in log] != list(range(1, len(log) + 1)):
                raise ValueError("an entry is missing")
            return StoredGame(id, float(row[0]), setup, log, SWATCHES.validate_json(row[2]))
        except ValueError as error:
            raise DamagedGameError(tr("Game {id} is damaged and cannot be shown; it can be deleted.", id=id)) from error

    def calibration(self, id: int) -> CalibrationFile | None:
        """The calibration that this game was refereed with."""
        with explained():
            query = "SELECT file FROM games JOIN calibrations ON calibration = digest WHERE id = ?"
            row = self._db.execute(query, (id,)).fetchone()
        return CalibrationFile(row[0]) if row else None

    def party(self) -> list[int]:
        """Today's games since "New party", oldest first.

        Each is held against the one after it and not against the clock, which may have been set back.
        """
        ids, later = list[int](), time.time()
        with explained():
            query = """SELECT id, started + 0 FROM games WHERE id >= (SELECT total(first_game) FROM parties)
                AND started BETWEEN 0 AND 1e10 ORDER BY id DESC"""
            for id, started in self._db.execute(query):
                same_day = time.localtime(started)[:3] == time.localtime(later)[:3]
                if later - started > (NIGHT_SECONDS if same_day else MIDNIGHT_BREAK_SECONDS):
                    break
                ids, later = [id, *ids], started
        return ids


class Games(History):
    """For one thread at a time. A failing disk stops no game: `catch_up` writes what it refused."""

    def __init__(self, state_dir: Path) -> None:
        self._file = Database(state_dir)
        super().__init__(self._file.connection)
        with explained():
            (last,) = self._db.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = 'games'").fetchone()
        self.last_id: int = last or 0
        self.problem: str | None = None
        """Why not everything is on the disk."""
        self._unwritten: dict[int, tuple[StoredGame, CalibrationFile | None]] = {}
        self._clock = WallClock(state_dir, self.last_id + 1)
        self._moved = self._undated = 0.0
        """The seconds by which the stored games are behind a clock that has jumped."""
        self._needs_tidying = True
        """Whether a calibration may be unused, or lie in the journal."""
        self._follow_clock()
        self._write_all()

    def close(self) -> None:
        self.catch_up()
        self._file.close()

    def new_id(self) -> int:
        """Needs no disk, so that a game can start when the disk is full."""
        self._follow_clock()
        self.last_id += 1
        return self.last_id

    def save(self, game: StoredGame, calibration: CalibrationFile | None = None) -> None:
        """Writes whatever part of the game is not stored yet, all or nothing. A calibration replaces its last."""
        self._unwritten[game.id] = game, calibration
        self._write_all()

    def catch_up(self) -> None:
        """To be called every few seconds. With nothing to do, it leaves the disk alone."""
        self._follow_clock()
        if self.problem:
            self._file.empty_journal()
        self._write_all()
        if self._needs_tidying:
            self._tidy()
        self._file.keep_spare_room()

    def delete(self, *ids: int) -> None:
        """A calibration goes with the last game that was refereed with it, and the journal's copy too."""
        self._file.give_up_spare_room()
        with explained(), self._db as db:
            db.executemany("DELETE FROM games WHERE id = ?", [(id,) for id in ids])
        self._unwritten = {id: unwritten for id, unwritten in self._unwritten.items() if id not in ids}
        self._needs_tidying = True
        self.catch_up()

    @property
    def every_id(self) -> set[int]:
        """Including the games that are waiting for room."""
        return {*self.ids(), *self._unwritten}

    @property
    def first_of_party(self) -> int:
        """If no game has been played yet, the one that will be first."""
        return min([*self.party(), *self._unwritten], default=self.last_id + 1)

    def seconds_moved(self) -> float:
        """How far the latest games have been moved, in all, to follow a clock that was put forward."""
        self._follow_clock()
        return self._moved

    def new_party(self, first_game: int) -> None:
        with explained(), self._db as db:
            db.execute("DELETE FROM parties")
            db.execute("INSERT INTO parties VALUES (?)", (first_game,))

    def _tidy(self) -> None:
        """Erasing a calibration takes its size in the journal, so they go one at a time."""
        unused = "SELECT rowid FROM calibrations WHERE NOT EXISTS (SELECT 1 FROM games WHERE calibration = digest)"
        try:
            for row in self._db.execute(unused).fetchall():
                self._file.empty_journal()
                with self._db as db:
                    db.execute("DELETE FROM calibrations WHERE rowid = ?", row)
            self._needs_tidying = not self._file.empty_journal()
        except sqlite3.Error:
            self._file.empty_journal()

    def _follow_clock(self) -> None:
        """The games since the computer started were dated by the clock before it was put forward."""
        if (jump := self._clock.jump()) > 0 and self.last_id >= self._clock.first_game:
            self._moved += jump
            self._undated += jump
            for id, (game, calibration) in self._unwritten.items():
                self._unwritten[id] = replace(game, started=game.started + jump), calibration

    def _write_all(self) -> None:
        try:
            if self._undated:
                query = "UPDATE games SET started = started + ? WHERE id >= ?"
                with explained(), self._db as db:
                    db.execute(query, (self._undated, self._clock.first_game))
                self._undated = 0.0
            for id in sorted(self._unwritten):
                self._write(*self._unwritten[id])
                del self._unwritten[id]
            self.problem = None
        except RefereeError as error:
            if not self.problem:
                log.warning("%s", error)
            self.problem = str(error)

    def _write(self, game: StoredGame, calibration: CalibrationFile | None) -> None:
        with explained(), self._db as db:
            row = (game.id, game.started, game.setup.game, SETUP.dump_json(game.setup).decode())
            db.execute("INSERT OR IGNORE INTO games (id, started, game, setup) VALUES (?, ?, ?, ?)", row)
            swatches = SWATCHES.dump_json(dict(game.swatches)).decode()
            db.execute("UPDATE games SET swatches = ? WHERE id = ? AND swatches != ?", (swatches, game.id, swatches))
            (digest,) = db.execute("SELECT calibration FROM games WHERE id = ?", (game.id,)).fetchone()
            if calibration and calibration.digest.encode() != digest:
                db.execute("INSERT OR IGNORE INTO calibrations VALUES (?, ?)", (calibration.digest, calibration.data))
                db.execute("UPDATE games SET calibration = ? WHERE id = ?", (calibration.digest, game.id))
                self._needs_tidying = True
            (stored,) = db.execute("SELECT count(*) FROM entries WHERE game = ?", (game.id,)).fetchone()
            rows = [(game.id, entry.id, ENTRY.dump_json(entry).decode()) for entry in game.log[stored:]]
            db.executemany("INSERT INTO entries VALUES (?, ?, ?)", rows)


@contextmanager
def reading(state_dir: Path) -> Iterator[History]:
    """The history for a thread other than the match's. It never makes the match wait."""
    with explained(), closing(read_only(state_dir)) as db:
        yield History(db)
