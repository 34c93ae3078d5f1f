import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from referee.errors import RefereeError
from referee.rules import log
from referee.rules.setup import Setup
from referee.storage.games import FILE, CalibrationFile, Games, StoredGame

VERSION_1 = Path(__file__).parents[1] / "formats" / "games-1.sqlite"

EVERY_KIND = [
    log.BoxSeen(4, 5),
    log.Landed((0, 1), "pink", fell=True),
    log.Askew((2, 3), "grün"),
    log.Missed("pink"),
    log.Thrown("red", True, -0.25),
    log.Skipped(),
    log.Reached(),
    log.Remark("A red balloon is still there."),
    log.Doubt(message="Pink?", cell=(0, 1), about=2, instead=log.Landed((0, 1), "grün")),
    log.Answer(9, False),
    log.Replace(3, log.Missed("grün")),
    log.Insert(log.Thrown(None), 0),
    log.Retract(4),
    log.Undo(13),
    log.Finished("quiet"),
]
GAME = StoredGame(
    1,
    1_700_000_000.5,
    Setup("kiwis", ("pink", "grün"), "turns", ("line",), 1, {"pink": "Zoë'); --"}, {"grün": 9}),
    [log.Entry(id, id * 7, id / 4, what, 0.5, "players") for id, what in enumerate(EVERY_KIND, 1)],
    {"pink": (205, 95, 140)},
)


def test_a_version_1_database_is_read(tmp_path):
    shutil.copy(VERSION_1, tmp_path / FILE)
    with closing(Games(tmp_path)) as games:
        assert (games.latest(), games.calibration(1), games.new_id()) == (GAME, CalibrationFile(b"photos"), 2)


def test_a_growing_log_is_stored_once_and_games_are_found_by_kind(tmp_path):
    with closing(Games(tmp_path)) as games:
        for length in (0, 3, 3, len(GAME.log)):
            games.save(StoredGame(1, GAME.started, GAME.setup, GAME.log[:length], GAME.swatches))
        games.save(StoredGame(2, 0.0, Setup("splash"), []))
    with closing(Games(tmp_path)) as games:
        assert (games.ids(), games.latest("kiwis"), games.load(3)) == ([2, 1], GAME, None)


def test_two_referees_cannot_share_a_state_directory(tmp_path):
    with closing(Games(tmp_path)), pytest.raises(RefereeError, match="Another referee"):
        Games(tmp_path)


def test_a_newer_or_damaged_database_is_named_and_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE)) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(RefereeError, match="newer referee"):
        Games(tmp_path)
    (tmp_path / FILE).write_bytes(b"not a database" * 99)
    with pytest.raises(RefereeError, match="damaged"):
        Games(tmp_path)
    assert (tmp_path / FILE).read_bytes() == b"not a database" * 99
