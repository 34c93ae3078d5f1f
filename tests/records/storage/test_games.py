import errno
import os
import shutil
import sqlite3
import time
import zlib
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from referee.errors import RefereeError
from referee.records.storage.checkpoint import Checkpoint
from referee.records.storage.database import BALLAST, FILE, RESERVE_BYTES, VERSION
from referee.records.storage.games import CalibrationFile, DamagedGameError, Games, StoredGame, reading
from referee.records.storage.party import Guest, PartyRound, StoredParty
from referee.records.storage.pictures import GameFolder, PictureStore
from referee.records.storage.private_file import write_private
from referee.records.storage.wall_clock import Instant
from referee.rules import log
from referee.rules.reasons import Reason
from referee.rules.setup import Setup

FORMATS = Path(__file__).parents[2] / "formats"

EVERY_KIND = [
    log.BoxSeen(4, 5),
    log.Landed((0, 1), "pink", fell=True),
    log.Askew((2, 3), "grün"),
    log.Missed("pink"),
    log.Thrown("red", True, -0.25),
    log.Skipped(),
    log.Reached(),
    log.Remark(Reason.WORDED, {"text": "A red balloon is still there."}),
    log.Doubt(Reason.WORDED, values={"text": "Pink?"}, cell=(0, 1), about=2, instead=log.Landed((0, 1), "grün")),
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
NEW_IN_VERSION_3 = [log.Insert(log.Seated(3), 0), log.Insert(log.TurnOf("Bo")), log.Insert(log.Missed("pink"), 2, True)]
GAME_3 = replace(
    GAME,
    setup=replace(GAME.setup, relaunch=True, others_may_join=True),
    log=[*GAME_2.log, *(log.Entry(id, id * 7, id / 4, what) for id, what in enumerate(NEW_IN_VERSION_3, 18))],
)
PARTY_3 = StoredParty(
    id=4,
    link="0123456789abcdef",
    active=Instant(wall=1_700_000_000.5, steady=90.0, boot="a boot"),
    guests=(Guest(id=1, name="Zoë"), Guest(id=2, name="Bo", status="left", excused=1)),
    at_once=2,
    rounds={1: PartyRound(seats={"pink": 1, "grün": 2}, final=1)},
    finals=1,
    finalists=(1, 2),
    ended=True,
)


def test_a_stored_party_keeps_its_meaning(tmp_path):
    shutil.copy(FORMATS / "games-3.sqlite", tmp_path / FILE)
    with closing(Games(tmp_path)) as games:
        assert games.parties() == [PARTY_3]


@pytest.mark.parametrize(("version", "game"), [(1, GAME), (2, GAME_2), (3, GAME_3)])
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


def fill_disk(games, monkeypatch):
    """The database cannot grow."""
    games._db.execute("PRAGMA max_page_count = 1")
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=0))


def test_results_need_no_new_room_on_the_disk_and_a_calibration_waits_for_some(tmp_path, monkeypatch):
    def sizes():
        return {path.name: path.stat().st_size for path in tmp_path.iterdir()}

    photos = CalibrationFile(b"photo" * 150_000)
    Games(tmp_path).close()
    before = sizes()
    with closing(Games(tmp_path)) as games, monkeypatch.context() as full:
        fill_disk(games, full)
        for id in range(1, 31):
            games.save(replace(GAME, id=id), photos)
        games.save_parties(party := StoredParty(ended=True))
        games.delete(*range(1, 25))
        assert (games.problem, games.calibration(30), sizes()) == (None, photos, before)
        with reading(tmp_path) as stored:
            assert (stored.ids(), stored.latest().log, stored.parties()) == ([*range(30, 24, -1)], GAME.log, [party])
            assert stored.calibration(30) is None
        full.undo()
        games._db.execute("PRAGMA max_page_count = 100000")
        games.catch_up()
        with reading(tmp_path) as stored:
            assert stored.calibration(30) == photos


def test_a_disk_that_writes_every_change_to_a_new_place_is_given_room_for_it(tmp_path, monkeypatch):
    def only_with_room(games, game, write=Games._write):
        if ballast.exists():
            raise RefereeError("The disk is full.")
        write(games, game)

    ballast = tmp_path / BALLAST
    with closing(Games(tmp_path)) as games:
        assert len(zlib.compress(ballast.read_bytes())) > RESERVE_BYTES
        monkeypatch.setattr(Games, "_write", only_with_room)
        games.save(GAME)
        assert (games.ids(), games.problem) == ([1], None)
        games.catch_up()
        assert ballast.exists()


def test_games_that_outgrow_the_reserve_are_written_once_a_deletion_makes_room(tmp_path, monkeypatch):
    long = [log.Entry(1, 0, 0.0, log.Remark(Reason.WORDED, {"text": "x" * 600_000}))]
    with closing(Games(tmp_path)) as games:
        fill_disk(games, monkeypatch)
        for id in (1, 2):
            games.save(replace(GAME, id=id, log=long))
        assert games.ids() == [1] and "free some space" in games.problem and str(tmp_path) not in games.problem
        games.delete(1)
        assert (games.ids(), games.problem) == ([2], None)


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
        assert ([game.id for game in games.readable(games.ids())], games.latest()) == ([1], None)
        with pytest.raises(DamagedGameError, match="Game 2 is damaged"):
            games.load(2)


def test_a_new_history_sets_the_old_pictures_aside(tmp_path):
    with closing(Games(tmp_path)) as games:
        games.save(GAME)
    PictureStore(tmp_path, 10**6).keep(1, "1-after.jpg", b"a kiwi")
    Games(tmp_path).close()
    assert GameFolder(PictureStore(tmp_path, 10**6), 1).names() == ["1-after.jpg"]
    (tmp_path / FILE).rename(tmp_path / "damaged.sqlite")
    Games(tmp_path).close()
    assert GameFolder(PictureStore(tmp_path, 10**6), 1).names() == []
    assert [path.read_bytes() for path in tmp_path.glob("set-aside-*/pictures-1/1/*")] == [b"a kiwi"]


def test_a_file_that_does_not_fit_leaves_no_draft(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    monkeypatch.setattr(Path, "replace", full)
    with pytest.raises(RefereeError, match="free some space"):
        write_private(tmp_path / "keys.json", b"{}")
    Checkpoint(tmp_path).keep_paused(1, True)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
