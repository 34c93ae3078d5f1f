"""Every game's set-up, calibration and log, and the latest parties, in SQLite."""

import hashlib
import logging
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from referee.errors import RefereeError, tr_error
from referee.games import GAMES, check_setup
from referee.records.storage.database import Database, explained, read_only
from referee.records.storage.party import StoredParty
from referee.records.stored_log import ENTRY, read_entry
from referee.rules.log import Entry
from referee.rules.ruling import Ruling, judge
from referee.rules.setup import Setup

log = logging.getLogger(__name__)

SETUP = TypeAdapter(Setup)
SWATCHES = TypeAdapter(dict[str, tuple[int, int, int]])
# Games. Deleting this many at once fits in the room that the journal keeps.
DELETED_AT_ONCE = 10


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

    def ruling(self, entries: int | None = None) -> Ruling:
        """As it stands, or as it stood when its log had this many entries."""
        return judge(GAMES[self.setup.game].rules, self.setup, self.log[:entries])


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
            setup, log = SETUP.validate_json(row[1]), [read_entry(from_json(entry)) for (entry,) in entries]
            check_setup(setup)
            if [entry.id for entry in log] != list(range(1, len(log) + 1)):
                raise ValueError("an entry is missing")
            return StoredGame(id, float(row[0]), setup, log, SWATCHES.validate_json(row[2]))
        except ValueError as error:
            raise tr_error(
                "Game {id} is damaged and cannot be shown", "it can be deleted.", DamagedGameError, id=id
            ) from error

    def calibration(self, id: int) -> CalibrationFile | None:
        """The calibration that this game was refereed with."""
        with explained():
            query = "SELECT file FROM games JOIN calibrations ON calibration = digest WHERE id = ?"
            row = self._db.execute(query, (id,)).fetchone()
        return CalibrationFile(row[0]) if row else None

    def parties(self) -> list[StoredParty]:
        """Oldest first. One that cannot be read only means entering the names again."""
        with explained():
            rows = self._db.execute("SELECT party FROM parties ORDER BY id").fetchall()
        try:
            return [StoredParty.model_validate_json(party) for (party,) in rows]
        except ValidationError:
            log.warning("The guest list is damaged; enter the guests again.")
            return []


class Games(History):
    """For one thread at a time. A failing disk stops no game: `catch_up` writes what it refused."""

    def __init__(self, state_dir: Path) -> None:
        self._file = Database(state_dir)
        super().__init__(self._file.connection)
        with explained():
            (last,) = self._db.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = 'games'").fetchone()
        self.last_id: int = last or 0
        self.problem: str | None = None
        """Why not every result is on the disk."""
        self._unwritten: dict[int, StoredGame] = {}
        self._unwritten_parties: Sequence[StoredParty] = ()
        self._unwritten_calibrations: dict[int, CalibrationFile] = {}
        self._has_unused_calibrations = self._has_copies_in_journal = True
        self.catch_up()

    def close(self) -> None:
        self.catch_up()
        self._file.close()

    def load(self, id: int) -> StoredGame | None:
        return self._unwritten.get(id) or super().load(id)

    def calibration(self, id: int) -> CalibrationFile | None:
        """One that is waiting for room comes from memory, as such a game does."""
        return self._unwritten_calibrations.get(id) or super().calibration(id)

    def new_id(self) -> int:
        """Needs no disk, so that a game can start when the disk is full."""
        self.last_id += 1
        return self.last_id

    def save(self, game: StoredGame, calibration: CalibrationFile | None = None) -> None:
        """Writes whatever part of the game is not stored yet. A calibration replaces its last, once there is room."""
        self._unwritten[game.id] = game
        if calibration:
            self._unwritten_calibrations[game.id] = calibration
        self._write_all()

    def save_parties(self, *parties: StoredParty) -> None:
        """These replace all that are stored."""
        self._unwritten_parties = parties
        self._write_all()

    def catch_up(self) -> None:
        """To be called every few seconds. With nothing to do, it leaves the disk alone."""
        self._write_all()
        with suppress(sqlite3.Error, OSError):
            if self._has_unused_calibrations:
                self._erase_unused_calibrations()
            if self._has_copies_in_journal:
                self._file.wipe_journal()
                self._has_copies_in_journal = False
            if not self.problem:
                self._file.top_up_reserve()

    def delete(self, *ids: int) -> None:
        """A calibration goes with the last game that was refereed with it. No copy of anything deleted is left."""
        self._has_unused_calibrations = self._has_copies_in_journal = True
        for start in range(0, len(ids), DELETED_AT_ONCE):
            with explained(), self._db as db:
                db.executemany("DELETE FROM games WHERE id = ?", [(id,) for id in ids[start : start + DELETED_AT_ONCE]])
        for id in ids:
            self._unwritten.pop(id, None)
            self._unwritten_calibrations.pop(id, None)
        self.catch_up()

    @property
    def every_id(self) -> set[int]:
        """Including the games that are waiting for room."""
        return {*self.ids(), *self._unwritten}

    def _erase_unused_calibrations(self) -> None:
        """Erasing one takes its size in the journal, so they go one at a time, and only if there is room."""
        query = """SELECT rowid, length(file) FROM calibrations
            WHERE NOT EXISTS (SELECT 1 FROM games WHERE calibration = digest)"""
        for row, size in self._db.execute(query).fetchall():
            if not self._file.has_room_for(size):
                return
            with self._db as db:
                db.execute("DELETE FROM calibrations WHERE rowid = ?", (row,))
            self._has_copies_in_journal = True
        self._has_unused_calibrations = False

    def _write_all(self) -> None:
        try:
            for id in sorted(self._unwritten):
                self._write(self._unwritten[id])
                del self._unwritten[id]
            if self._unwritten_parties:
                with explained(), self._db:
                    self._file.replace_parties(self._unwritten_parties)
                self._unwritten_parties = ()
            for id, calibration in list(self._unwritten_calibrations.items()):
                if self._write_calibration(id, calibration):
                    del self._unwritten_calibrations[id]
            self.problem = None
        except RefereeError as error:
            if self._file.drop_ballast():
                self._write_all()
                return
            if not self.problem:
                log.warning("%s", error)
            self.problem = str(error)

    def _write(self, game: StoredGame) -> None:
        with explained(), self._db as db:
            row = (game.id, game.started, game.setup.game, SETUP.dump_json(game.setup).decode())
            db.execute("INSERT OR IGNORE INTO games (id, started, game, setup) VALUES (?, ?, ?, ?)", row)
            swatches = SWATCHES.dump_json(dict(game.swatches)).decode()
            db.execute("UPDATE games SET swatches = ? WHERE id = ? AND swatches != ?", (swatches, game.id, swatches))
            (stored,) = db.execute("SELECT count(*) FROM entries WHERE game = ?", (game.id,)).fetchone()
            rows = [(game.id, entry.id, ENTRY.dump_json(entry).decode()) for entry in game.log[stored:]]
            db.executemany("INSERT INTO entries VALUES (?, ?, ?)", rows)

    def _write_calibration(self, id: int, calibration: CalibrationFile) -> bool:
        """Its photos would use up the results' reserve, so it waits until that can be made good."""
        digest = calibration.digest
        with explained(), self._db as db:
            if not db.execute("SELECT 1 FROM calibrations WHERE digest = ?", (digest,)).fetchall():
                if not self._file.has_room_for(len(calibration.data)):
                    return False
                db.execute("INSERT INTO calibrations VALUES (?, ?)", (digest, calibration.data))
            change = "UPDATE games SET calibration = ? WHERE id = ? AND calibration IS NOT ?"
            self._has_unused_calibrations |= db.execute(change, (digest, id, digest)).rowcount > 0
        with suppress(sqlite3.Error, OSError):
            self._file.top_up_reserve()
        return True


@contextmanager
def reading(state_dir: Path) -> Iterator[History]:
    """The history for a thread other than the match's."""
    with explained(), closing(read_only(state_dir)) as db:
        yield History(db)


def party_link(state_dir: Path) -> str:
    """What the present party's guest links are made from, whether the referee is running or not."""
    with suppress(RefereeError), reading(state_dir) as history:
        if parties := history.parties():
            return parties[-1].link
    with closing(Games(state_dir)) as games:
        return (games.parties() or [StoredParty()])[-1].link
