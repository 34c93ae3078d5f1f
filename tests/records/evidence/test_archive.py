"""archive-1.zip: three kiwis land in a rendered box, and the players say that the last was yellow.

archive-2.zip: two painted squares, with a rest between them, and the players say that the second was green.

archive-3.zip: one grey picture of a game of Splash, in which the players change their number and the turn.
"""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

import referee
from referee.benchmark.evaluation.reported import ReportedGame
from referee.errors import RefereeError
from referee.records.evidence.archive import LOG, MANIFEST, Archive, pack
from referee.records.evidence.picture_names import table_name
from referee.records.storage.pictures import GameFolder, PictureStore
from referee.rules.log import Entry, Insert, Landed, Retract, Seated, Thrown, TurnOf
from referee.rules.setup import Setup
from tests.records.evidence.painted import CRATE, DARK, GREY, LIGHT, shade

VERSION_1 = Path(__file__).parents[2] / "formats" / "archive-1.zip"
VERSION_2 = VERSION_1.with_name("archive-2.zip")


def packed(state_dir, setup, log, photos):
    folder = GameFolder(PictureStore(state_dir, 10**7), 1)
    for frame, photo in photos.items():
        folder.keep(table_name(frame), photo)
    return b"".join(pack(setup, log, None, folder))


def rewritten(path, changes, original=VERSION_1):
    with zipfile.ZipFile(original) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            if (data := changes.get(name, old.read(name))) is not None:
                new.writestr(name, data)
    return path


def test_a_version_1_archive_is_evaluated_against_the_players_corrections(run):
    ran = run("evaluate", VERSION_1, "--json")
    (scored,) = json.loads(ran.out)["recordings"]
    assert (scored["calls"], scored["wrong_calls"], scored["right_verdicts"]) == (3, 1, 0)
    assert [scored["wrong"][0][side]["color"] for side in ("true", "said")] == ["yellow", "pink"]


@pytest.mark.parametrize("form", ["no log", "unpacked", "packed again"])
def test_replay_takes_the_calibration_and_the_set_up_from_it(form, tmp_path):
    path = rewritten(tmp_path / "Wrong call (1).ZIP", {LOG: None})
    if form != "no log":
        shutil.unpack_archive(path, path := tmp_path / "downloads" / "game", "zip")
    if form == "packed again":
        path = shutil.make_archive(tmp_path / "again", "zip", path.parent)
    (game,) = referee.replay(path)
    assert (game["mode"], game["events"][0]["text"], len(game["events"])) == ("turns", "Zoë lands in A1.", 3)


@pytest.mark.parametrize(
    ("changes", "options", "cause"),
    [
        ({MANIFEST: None}, (), "not from"),
        ({MANIFEST: b"[]"}, (), "not from"),
        ({MANIFEST: b'{"version": 4}'}, (), "newer referee"),
        ({"game.calibration": b"?"}, (), "The calibration in"),
        ({"pictures/001.jpg": b"?"}, (), "pictures/001.jpg in"),
        ({}, ("--game", "splash"), "is a game of Flying Kiwis"),
    ],
)
def test_a_bad_archive_is_refused_with_its_cause(run, tmp_path, changes, options, cause):
    ran = run("replay", rewritten(tmp_path / "game.zip", changes), *options)
    assert ran.code == 2 and cause in ran.err


def test_the_truth_is_what_stands_and_what_a_picture_can_show(tmp_path):
    calls = [Thrown("red"), Thrown("blue"), Retract(2), Insert(Thrown("green", True), 1), Insert(Thrown(None))]
    log = [
        Entry(id, 100 * id, 3.0 * id, what, by="players" if id > 2 else "camera") for id, what in enumerate(calls, 1)
    ]
    path = tmp_path / "game.zip"
    path.write_bytes(packed(tmp_path, Setup("splash"), log, dict.fromkeys([0, 100, 150, 200], b"jpeg")))
    game = ReportedGame.load(path).truth.recordings["game.zip"]
    assert [(call.color, call.earliest, call.frame) for call in game.events] == [("red", 1, 1), ("green", 0, 3)]
    assert game.result.winners == ["Player 2"]


def test_an_archive_with_no_calibration_is_learned_from_its_pictures(tmp_path, images):
    stills = images / "kiwis-6" / "stills"
    photos = {frame: (stills / f"{frame:03}.jpg").read_bytes() for frame in (0, 1)}
    (tmp_path / "game.zip").write_bytes(packed(tmp_path, Setup("kiwis"), [], photos))
    (game,) = referee.replay(tmp_path / "game.zip")
    assert [(event["type"], event["cell"]) for event in game["events"]] == [(Landed.type, [1, 2])]


def test_a_version_2_archive_plays_as_video_and_its_truth_is_in_the_logs_frames():
    frames = list(Archive.open(VERSION_2).frames())
    assert [shade(frame.image, CRATE) for frame in frames] == [GREY] * 10 + [DARK] * 33 + [LIGHT] * 3
    assert [frame.time for frame in frames] == pytest.approx([index / 10 for index in range(46)])
    calls = ReportedGame.load(VERSION_2).truth.recordings[VERSION_2.name].events
    assert [(call.color, call.earliest, call.frame) for call in calls] == [("pink", 3, 12), ("green", 36, 45)]


def test_a_version_3_archive_keeps_its_house_rules_and_changes_of_turn():
    archive = Archive.open(VERSION_1.with_name("archive-3.zip"))
    assert (archive.manifest.setup.relaunch, len(list(archive.frames()))) == (True, 1)
    assert [entry.what for entry in archive.log()] == [Thrown("red"), Insert(Seated(3), 0), Insert(TurnOf("Bo"))]


@pytest.mark.parametrize("kept", [None, 0, 0.2, 0.9])
def test_a_damaged_clip_is_named_after_the_clips_before_it(tmp_path, kept):
    with zipfile.ZipFile(VERSION_2) as whole:
        video = whole.read("clips/001.mkv")
    changes, frames = {"clips/001.mkv": None if kept is None else video[: int(kept * len(video))]}, []
    with pytest.raises(RefereeError, match=r"game\.zip is damaged"):
        frames.extend(Archive.open(rewritten(tmp_path / "game.zip", changes, VERSION_2)).frames())
    assert len(frames) > 20
