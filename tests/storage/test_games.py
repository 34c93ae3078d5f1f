import shutil
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from referee.errors import RefereeError
from referee.rules import log
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.storage.database import FILE, SPARE_FILE, VERSION
from referee.storage.games import CalibrationFile, DamagedGameError, Games, StoredGame
from referee.storage.wall_clock import WallClock

FORMATS = Path(__file__).parents[1] / "formats"
HOUR = 3600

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

NEW_IN_VERSION_2 = [
    log.Doubt(Reason.KIWI_COLOR, (0, 1), 2, values={"color": "pink", "rival": "grün"}),
    log.Finished("abandoned", provisional=True),
]
GAME_2 = replace(
    GAME, log=[log.Entry(id, id * 7, id / 4, what) for id, what in enumerate(EVERY_KIND + NEW_IN_VERSION_2, 1)]
)


@pytest.mark.parametrize(("version", "game"), [(1, GAME), (2, GAME_2)])
def test_a_database_of_each_version_is_read_and_brought_up_to_date(tmp_path, version, game):
    shutil.copy(FORMATS / f"games-{version}.sqlite", tmp_path / FILE)
    with closing(Games(tmp_path)) as games:
        assert (games.latest(), games.calibration(1), games.new_id()) == (game, CalibrationFile(b"photos"), 2)
    with closing(sqlite3.connect(tmp_path / FILE)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (VERSION,)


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
        db.execute(f"PRAGMA user_version = {VERSION + 1}")
    with pytest.raises(RefereeError, match="newer referee"):
        Games(tmp_path)
    (tmp_path / FILE).write_bytes(b"not a database" * 99)
    with pytest.raises(RefereeError, match="damaged"):
        Games(tmp_path)
    assert (tmp_path / FILE).read_bytes() == b"not a database" * 99


def fill_disk(games, is_full, monkeypatch):
    """Every change to a game fails while `is_full()`."""
    games._db.create_function("room", 0, lambda: 1 / (not is_full()))
    for change in ("INSERT", "DELETE"):
        games._db.execute(f"CREATE TEMP TRIGGER full_{change} BEFORE {change} ON games BEGIN SELECT room(); END")
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=0))


def test_games_that_a_full_disk_refused_are_written_once_there_is_room(tmp_path, monkeypatch):
    with closing(Games(tmp_path)) as games:
        full = True
        fill_disk(games, lambda: full, monkeypatch)
        games.save(GAME, CalibrationFile(b"photos"))
        games.save(replace(GAME, id=2))
        games.catch_up()
        assert games.ids() == [] and "free some space" in games.problem and str(tmp_path) not in games.problem
        full = False
        games.catch_up()
        assert (games.ids(), games.load(1), games.calibration(1).data, games.problem) == ([2, 1], GAME, b"photos", None)


def test_a_game_can_be_deleted_from_a_full_disk(tmp_path, monkeypatch):
    with closing(Games(tmp_path)) as games:
        games.save(GAME)
        fill_disk(games, (tmp_path / SPARE_FILE).exists, monkeypatch)
        games.save(replace(GAME, id=2))
        assert games.ids() == [1]
        games.delete(1)
        assert games.ids() == [2]


def test_no_copy_of_a_replaced_or_deleted_calibration_stays_in_any_file(tmp_path):
    def is_on_disk(photo):
        return any(photo in path.read_bytes() for path in tmp_path.glob(f"{FILE}*"))

    with closing(Games(tmp_path)) as games:
        for photo in (b"first photo", b"later photo"):
            games.save(GAME, CalibrationFile(photo * 5000))
        games.catch_up()
        assert (is_on_disk(b"first photo"), is_on_disk(b"later photo")) == (False, True)
        games.delete(1)
        assert not is_on_disk(b"later photo") and not is_on_disk("Zoë".encode())


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE entries SET entry = '{' WHERE game = 2 AND id = 3",
        "UPDATE entries SET entry = CAST(x'ff' AS TEXT) WHERE game = 2",
        "DELETE FROM entries WHERE game = 2 AND id = 3",
        "UPDATE games SET setup = replace(setup, 'kiwis\"', 'chess\"') WHERE id = 2",
        "UPDATE games SET started = 'noon' WHERE id = 2",
    ],
)
def test_a_damaged_row_costs_only_its_own_game(tmp_path, damage):
    with closing(Games(tmp_path)) as games:
        for id in (1, 2):
            games.save(replace(GAME, id=id, started=time.time()))
    with closing(sqlite3.connect(tmp_path / FILE)) as db, db:
        db.execute(damage)
    with closing(Games(tmp_path)) as games:
        assert ([game.id for game in games.readable(games.party())], games.latest()) == ([1], None)
        with pytest.raises(DamagedGameError, match="Game 2 is damaged"):
            games.load(2)


def boot(folder, monkeypatch, id):
    (folder / "boot_id").write_text(f"{id}\n")
    monkeypatch.setattr("referee.storage.wall_clock.BOOT_ID", folder / "boot_id")


@pytest.mark.parametrize(("booted", "first_game"), [("first boot", 7), ("another", 9)])
def test_a_version_1_clock_holds_until_the_computer_is_restarted(tmp_path, monkeypatch, booted, first_game):
    shutil.copy(FORMATS / "clock-1.json", tmp_path / "clock.json")
    boot(tmp_path, monkeypatch, booted)
    clock = WallClock(tmp_path, 9)
    assert (clock.first_game, bool(clock.jump()), clock.jump()) == (first_game, booted == "first boot", 0)


@pytest.mark.parametrize("jump", [30 * 24 * HOUR, -30 * 24 * HOUR])
@pytest.mark.parametrize("when", ["running", "before a restart", "stopped"])
def test_a_clock_that_jumps_neither_empties_the_party_nor_adds_last_weeks(tmp_path, monkeypatch, jump, when):
    def play(games, started):
        games.save(replace(GAME, id=games.new_id(), started=started))

    now = time.time()
    boot(tmp_path, monkeypatch, "last week")
    with closing(Games(tmp_path)) as games:
        play(games, now - 7 * 24 * HOUR)
    boot(tmp_path, monkeypatch, "today")
    games = Games(tmp_path)
    play(games, now)
    if when == "stopped":
        games.close()
    monkeypatch.setattr(time, "time", lambda: now + jump)
    if when == "before a restart":
        games.close()
    if when != "running":
        games = Games(tmp_path)
    with closing(games):
        play(games, now + jump)
        assert games.party() == [2, 3]


def test_a_party_goes_on_past_midnight_and_ends_with_the_night(tmp_path, monkeypatch):
    midnight = time.mktime((2030, 1, 10, 0, 0, 0, 0, 0, -1))
    parties = []
    for hours in (-9, -1, 0.5, 14):
        monkeypatch.setattr(time, "time", lambda hours=hours: midnight + hours * HOUR)
        boot(tmp_path, monkeypatch, f"at {hours}")
        with closing(Games(tmp_path)) as games:
            games.save(replace(GAME, id=games.new_id(), started=time.time()))
            parties.append(games.party())
    assert parties == [[1], [1, 2], [1, 2, 3], [4]]
