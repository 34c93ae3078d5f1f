"""tests/formats/archive-1.zip: three kiwis land in a rendered box, and the players say that the last was yellow."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

import referee
from referee.evaluation.reported import ReportedGame
from referee.evidence.archive import LOG, MANIFEST, pack
from referee.rules.log import Entry, Insert, Landed, Retract, Thrown
from referee.rules.setup import Setup

VERSION_1 = Path(__file__).parents[1] / "formats" / "archive-1.zip"


def rewritten(path, changes):
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(path, "w") as new:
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
        ({MANIFEST: b'{"version": 2}'}, (), "newer referee"),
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
    path.write_bytes(b"".join(pack(Setup("splash"), log, None, [0, 100, 150, 200], lambda frame: b"jpeg")))
    game = ReportedGame.load(path).truth.recordings["game.zip"]
    assert [(call.color, call.earliest, call.frame) for call in game.events] == [("red", 1, 1), ("green", 0, 3)]
    assert game.result.winners == ["Player 2"]


def test_an_archive_with_no_calibration_is_learned_from_its_pictures(tmp_path, images):
    stills = images / "kiwis-6" / "stills"
    pieces = pack(Setup("kiwis"), [], None, [0, 1], lambda frame: (stills / f"{frame:03}.jpg").read_bytes())
    (tmp_path / "game.zip").write_bytes(b"".join(pieces))
    (game,) = referee.replay(tmp_path / "game.zip")
    assert [(event["type"], event["cell"]) for event in game["events"]] == [(Landed.type, [1, 2])]
