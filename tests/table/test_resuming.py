"""Restarts, and the match loop's own recovery."""

import shutil
from itertools import islice
from pathlib import Path

import pytest

from referee.games.sentences import announcement
from referee.records.storage.checkpoint import FOLDER, Checkpoint
from referee.records.storage.games import CalibrationFile
from referee.rules.log import Landed, Replace, Thrown
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.sources.realtime import Playback
from referee.sources.recording import open_recording
from referee.table import game_tables
from referee.table.game_tables import GameTable, Tables, load_tables
from referee.table.resuming import matching_picture
from referee.vision.watcher import View
from tests.table.room import Room
from tests.table.scripted import PINK_SQUARE, ScriptedTable, scripted_tables

KIWIS = Setup("kiwis", ("pink", "blue"))
FORMATS = Path(__file__).parents[1] / "formats"


def reasons(room):
    return [asked.doubt.reason for asked in room.ruling.doubts]


def called(room, *keys):
    calls = (event.call.what for event in room.ruling.state.events)
    return [tuple(getattr(call, key) for key in keys) for call in calls if isinstance(call, Landed | Thrown)]


@pytest.mark.parametrize(("name", "photos", "detail"), [("kiwis-6", 9, "cell"), ("splash-1", 12, "hit")])
def test_a_game_that_is_killed_after_every_call_is_called_the_same(
    name, photos, detail, images, truth_of, table_of, tmp_path
):
    game, truth = truth_of(name)["game"], truth_of(name)["recordings"]["stills"]
    recording = open_recording([images / name / "stills"])

    def tables():
        return Tables({game: GameTable(game, table_of(name), CalibrationFile(b"home"))})

    room = Room(tmp_path, tables(), Playback(recording))
    room.flow.start(Setup(game, tuple(truth["players"])))
    for frame in islice(recording.frames(), photos):
        before = room.ruling
        room.see(frame)
        if room.ruling is not before:
            room.restart(tables())
    room.flow.games.close()
    expected = [(call["color"], call[detail]) for call in truth["events"] if call["frame"] < photos]
    seen = [(color, list(fact) if detail == "cell" else fact) for color, fact in called(room, "color", detail)]
    assert (sorted(seen), Reason.RESTARTED in reasons(room)) == (sorted(expected), False)
    assert game == "kiwis" or seen == expected


@pytest.mark.parametrize("mishap", ["restart", "recover"])
def test_colours_learned_in_play_outlast(mishap, images, tmp_path):
    recording = open_recording([images / "kiwis-3" / "stills"])
    room = Room(tmp_path, load_tables(tmp_path, learning=True), Playback(recording))
    room.flow.start(Setup("kiwis"))
    for frame in islice(recording.frames(), 5):
        room.see(frame)
        if frame.index == 2:
            learned = list(room.flow.table.table.swatches)
            room.restart(load_tables(tmp_path, learning=True)) if mishap == "restart" else room.flow.recover()
            assert learned == list(room.flow.table.table.swatches) != []
    room.flow.games.close()
    assert room.flow.tables["kiwis"] is room.flow.table
    assert sum(map(len, room.ruling.state.stacks.values())) == 3


@pytest.mark.parametrize("mishap", ["restart", "recover"])
@pytest.mark.parametrize("meanwhile", [[], [PINK_SQUARE[1]]], ids=["as it was", "changed"])
def test_what_a_camera_may_have_missed_is_asked_once_if_the_box_has_changed(room, mishap, meanwhile):
    room.flow.start(KIWIS)
    room.box.show(PINK_SQUARE[0])
    for _ in range(2):
        room.wait(1)
        room.restart() if mishap == "restart" else room.flow.recover()
        room.box.show(*meanwhile)
    room.wait(1)
    room.flow.finish()
    assert (reasons(room), room.ruling.provisional) == ([Reason.RESTARTED] * len(meanwhile), bool(meanwhile))


def test_a_picture_from_before_the_last_launch_is_not_used(room):
    checkpoint = Checkpoint(room.state_dir)
    room.flow.start(KIWIS)
    room.wait(1)
    room.box.show(PINK_SQUARE[0])
    room.box.view = View("watching", moving=True)
    room.wait(1)
    assert matching_picture(checkpoint, room.flow.current) is None
    room.box.view = View("watching")
    room.wait(1.5)
    assert matching_picture(checkpoint, room.flow.current).entries == 1


def test_a_corrected_result_is_still_shown_and_can_be_undone_after_a_restart(room):
    room.flow.start(KIWIS)
    room.box.show(*PINK_SQUARE[:3], Landed((1, 1), "blue"))
    room.wait(1)
    room.flow.correct(Replace(4, PINK_SQUARE[3]))
    room.restart()
    room.wait(5)
    assert (room.flow.phase, announcement(room.ruling)) == ("over", "Flying kiwis! Pink wins.")
    room.flow.undo()
    room.box.show(Landed((2, 2), "blue"))
    room.wait(1)
    assert room.ruling.state.scores() == {"pink": 3, "blue": 2}


@pytest.mark.parametrize("game", ["kiwis", "splash"], ids=["changed", "deleted"])
def test_a_round_is_resumed_with_the_calibration_that_it_began_with(room, game, calibration_of, monkeypatch):
    monkeypatch.setattr(game_tables, "learn", lambda calibration: ScriptedTable(calibration.game))
    room.flow.use(Tables({"kiwis": (own := GameTable.calibrated(calibration_of("kiwis-3")))}))
    room.flow.start(KIWIS)
    room.restart(Tables({game: scripted_tables()[game]}))
    assert (room.flow.phase, room.flow.table.calibration) == ("playing", own.calibration)


def test_the_picture_goes_with_its_game_and_is_not_kept_where_none_are_wanted(room):
    room.flow.start(KIWIS)
    room.wait(1)
    kept = Checkpoint(room.state_dir).table(1)
    room.flow.finish()
    room.flow.delete(1)
    Checkpoint(room.state_dir, keeps_pictures=False).keep_table(1, kept)
    assert kept and not list(room.state_dir.rglob("*.jpg"))


def test_a_checkpoint_of_version_1_is_read_and_a_damaged_one_is_passed_over(tmp_path):
    shutil.copytree(FORMATS / "checkpoint-1", tmp_path / FOLDER)
    checkpoint = Checkpoint(tmp_path)
    table, learned = checkpoint.table(7), checkpoint.learned(7)
    assert (table.frame, table.entries, list(learned.samples), checkpoint.is_paused(7)) == (40, 3, ["pink"], True)
    for path in (tmp_path / FOLDER / "7").iterdir():
        path.write_bytes(b"")
    assert (checkpoint.table(7), checkpoint.learned(7)) == (None, None)
