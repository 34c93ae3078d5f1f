"""games.sqlite itself: its schema and versions, its lock, and what a full disk or a deletion asks of it."""

import os
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from referee.errors import RefereeError
from referee.records.storage import party_migration, pictures
from referee.records.storage.party import StoredParty
from referee.records.storage.private_file import replace_file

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
    # Version 3 has more kinds of entry too. `party_migration` fills its parties.
    """
    DROP TABLE parties;
    CREATE TABLE parties (id INTEGER PRIMARY KEY, party TEXT NOT NULL);
    CREATE TABLE filler (bytes BLOB NOT NULL);
    """,
)
VERSION = len(MIGRATIONS)

# Bytes of free pages that are kept inside the file, where no other program can take them: over a hundred games.
RESERVE_BYTES = 2**20
# Bytes that the journal keeps between changes: several times what a call takes, or deleting ten games.
JOURNAL_BYTES = 2**18
# APFS and Btrfs write every change to a new place, so free pages are no use there. Deleting this file makes room.
BALLAST = "games.ballast"
# Seconds that a change waits for another thread's query, which takes milliseconds.
BUSY_SECONDS = 0.5
SETTINGS = (
    # This journal is written over and never given back, so a change needs no new room on the disk.
    "journal_mode = PERSIST",
    f"journal_size_limit = {JOURNAL_BYTES}",
    # Each commit is on the disk before it returns, so what was announced survives a power cut.
    "synchronous = FULL",
    "foreign_keys = ON",
    "secure_delete = ON",
)


class Database:
    """The one connection that writes. There is one referee to a state directory."""

    def __init__(self, state_dir: Path) -> None:
        self._state_dir, path = state_dir, state_dir / FILE
        self._lock, self._ballast = _lock(state_dir), state_dir / BALLAST
        try:
            if not path.exists():
                pictures.set_aside(state_dir)
            with explained(str(path)):
                self.connection = sqlite3.connect(path, timeout=BUSY_SECONDS, check_same_thread=False)
                self._migrate(path)
        except RefereeError:
            self._lock.close()
            raise

    def _migrate(self, path: Path) -> None:
        db = self.connection
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise RefereeError(f"{path} was written by a newer referee", "upgrade, or choose another --state-dir.")
        party_migration.delete(self._state_dir, *party_migration.LEFTOVERS)
        for setting in SETTINGS:
            db.execute(f"PRAGMA {setting}")
        if version < VERSION:
            with db:
                db.execute("BEGIN")
                self._run(MIGRATIONS[version:2])
                parties = party_migration.earlier_parties(db, self._state_dir)
                self._run(MIGRATIONS[2:])
                self.replace_parties(parties)
                db.execute(f"PRAGMA user_version = {VERSION}")
        party_migration.delete(self._state_dir, party_migration.FILE)

    def _run(self, scripts: Sequence[str]) -> None:
        """`executescript` would commit, and a migration is all or nothing."""
        for statement in "".join(scripts).split(";"):
            self.connection.execute(statement)

    def close(self) -> None:
        self.connection.close()
        self._lock.close()

    def replace_parties(self, parties: Sequence[StoredParty]) -> None:
        """Within the caller's transaction."""
        self.connection.execute("DELETE FROM parties")
        self.connection.executemany("INSERT INTO parties VALUES (?, ?)", [(p.id, p.model_dump_json()) for p in parties])

    def has_room_for(self, size: int) -> bool:
        """Whether this many bytes fit on the disk with the whole reserve."""
        return shutil.disk_usage(self._state_dir).free > size + 2 * RESERVE_BYTES

    def top_up_reserve(self) -> None:
        """A row that is made and deleted leaves its pages in the file, free."""
        query = "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"
        with self.connection as db:
            if db.execute(query).fetchone()[0] < RESERVE_BYTES / 2 and self.has_room_for(0):
                row = db.execute("INSERT INTO filler VALUES (zeroblob(?))", (RESERVE_BYTES,)).lastrowid
                db.execute("DELETE FROM filler WHERE rowid = ?", (row,))
        if not self._ballast.exists() and self.has_room_for(RESERVE_BYTES):
            replace_file(self._ballast, os.urandom(RESERVE_BYTES))  # Zeros would be compressed away.

    def drop_ballast(self) -> bool:
        """Whether there was any."""
        with suppress(OSError):
            self._ballast.unlink()
            return True
        return False

    def wipe_journal(self) -> None:
        """It holds copies of what was deleted. Changing a row of its size writes over them, and takes its room."""
        with self.connection as db:
            if not db.execute("SELECT 1 FROM filler").fetchall():
                db.execute("INSERT INTO filler VALUES (randomblob(?))", (JOURNAL_BYTES,))
        with self.connection as db:
            db.execute("UPDATE filler SET bytes = randomblob(?)", (JOURNAL_BYTES,))


def read_only(state_dir: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{(state_dir / FILE).absolute().as_uri()}?mode=ro", uri=True)


@contextmanager
def explained(name: str = FILE) -> Iterator[None]:
    """Once the referee is running these messages reach the pages, so they name no folder."""
    try:
        yield
    except sqlite3.OperationalError as error:
        raise RefereeError(f"Cannot use {name} ({error})", "free some space, and check the disk.") from error
    except sqlite3.DatabaseError as error:
        raise RefereeError(f"{name} is damaged", "move it away to start a new history.") from error


def _lock(state_dir: Path) -> sqlite3.Connection:
    """Holds a lock that the system lets go of however the process ends. SQLite's locks work on every system."""
    try:
        state_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = sqlite3.connect(state_dir / "serve.lock", timeout=0, check_same_thread=False)
    except (OSError, sqlite3.Error) as error:
        raise RefereeError(f"Cannot keep games in {state_dir} ({error})", "choose another --state-dir.") from error
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        lock.close()
        raise RefereeError(
            f"Another referee is using {state_dir}", "stop it, or choose another --state-dir."
        ) from error
    return lock
