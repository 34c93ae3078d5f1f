"""games.sqlite itself: its schema and versions, its lock, and what a full disk or a deletion asks of it."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from referee.errors import RefereeError

FILE = "games.sqlite"
# Each takes the file from the version that is its position to the next.
MIGRATIONS = (
    """
    CREATE TABLE calibrations (digest TEXT PRIMARY KEY, file BLOB NOT NULL);
    CREATE TABLE games (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        started REAL NOT NULL,
        game TEXT NOT NULL,
        setup TEXT NOT NULL,
        swatches TEXT NOT NULL DEFAULT '{}',
        calibration TEXT REFERENCES calibrations
    );
    CREATE TABLE parties (first_game INTEGER PRIMARY KEY);
    CREATE TABLE entries (
        game INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
        id INTEGER NOT NULL,
        entry TEXT NOT NULL,
        PRIMARY KEY (game, id)
    ) WITHOUT ROWID;
    """,
    # Version 2 has kinds of entry that version 1 would take for damage. The old entries are read as they are.
    "",
)
VERSION = len(MIGRATIONS)
# Even deleting a row takes room. This file holds enough for a calibration’s photos, and gives it up when it is needed.
SPARE_FILE, SPARE_BYTES = "games.spare", 4 * 10**6


class Database:
    """The one connection that writes. There is one referee to a state directory."""

    def __init__(self, state_dir: Path) -> None:
        path, self._spare = state_dir / FILE, state_dir / SPARE_FILE
        self._lock = _lock(state_dir)
        self.give_up_spare_room()
        try:
            with explained(str(path)):
                self.connection = sqlite3.connect(path, timeout=0.1, check_same_thread=False)
                self._migrate(path)
        except RefereeError:
            self._lock.close()
            raise
        self.keep_spare_room()

    def _migrate(self, path: Path) -> None:
        (version,) = self.connection.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise RefereeError(f"{path} was written by a newer referee; upgrade, or choose another --state-dir.")
        # FULL puts each commit on the disk before it returns, so what was announced survives a power cut.
        for setting in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
            self.connection.execute(f"PRAGMA {setting}")
        if steps := MIGRATIONS[version:]:
            self.connection.executescript(f"BEGIN; {''.join(steps)} PRAGMA user_version = {VERSION}; COMMIT")

    def close(self) -> None:
        self.connection.close()
        self._lock.close()

    def empty_journal(self) -> bool:
        """The write-ahead log takes room, and holds copies of whatever was deleted. Returns whether it could go."""
        try:
            busy, *_ = self.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        except sqlite3.Error:
            return False
        return not busy

    def give_up_spare_room(self) -> None:
        with suppress(OSError):
            if self._free_bytes() < SPARE_BYTES:
                self._spare.unlink()

    def keep_spare_room(self) -> None:
        """It takes a quarter of what is free at most, and grows back as room returns."""
        with suppress(OSError):
            held = self._spare.stat().st_size if self._spare.exists() else 0
            if (wanted := min(SPARE_BYTES, (self._free_bytes() + held) // 4)) > 2 * held:
                self._spare.write_bytes(bytes(wanted))

    def _free_bytes(self) -> int:
        return shutil.disk_usage(self._spare.parent).free


def read_only(state_dir: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{(state_dir / FILE).absolute().as_uri()}?mode=ro", uri=True)


@contextmanager
def explained(name: str = FILE) -> Iterator[None]:
    """Once the referee is running these messages reach the pages, so they name no folder."""
    try:
        yield
    except sqlite3.OperationalError as error:
        raise RefereeError(f"Cannot use {name} ({error}); free some space, and check the disk.") from error
    except sqlite3.DatabaseError as error:
        raise RefereeError(f"{name} is damaged; move it away to start a new history.") from error


def _lock(state_dir: Path) -> sqlite3.Connection:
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
