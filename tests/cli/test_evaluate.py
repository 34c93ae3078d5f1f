import json
import shutil
from dataclasses import replace

import pytest

from referee.errors import RefereeError
from referee.games import GAMES
from referee.rules.log import Answer, Doubt, Landed, Retract
from referee.rules.reasons import Reason

TRUTH = {
    "game": "kiwis",
    "colors": ["Pink", "blue"],
    "recordings": {
        "photos": {
            "conditions": "steady",
            "players": ["pink", "blue"],
            "events": [{"frame": 1, "cell": [0, 0], "color": "pink"}, {"frame": 2, "cell": [2, 1], "color": "blue"}],
            "result": {"winners": ["pink", "blue"], "reason": "points", "scores": {"pink": 1, "blue": 1}},
        }
    },
}


@pytest.fixture
def folder(tmp_path, photos, table):
    (tmp_path / "calibration").mkdir()
    for name in ("empty.jpg", "pink.JPG", "blue.jpeg"):
        shutil.copy(photos / "0.jpg", tmp_path / "calibration" / name)
    (tmp_path / "truth.json").write_text(json.dumps(TRUTH), "utf-8-sig")
    table.script = {1: [Landed((0, 0), "Pink")], 2: [Landed((2, 1), "blue")]}
    return tmp_path


def test_a_game_called_right_scores_in_full(run, folder):
    total = run("evaluate", folder).out.splitlines()[-1]
    assert total.startswith("all: 100.00% of 2 calls right (0 wrong), verdicts 1/1, 1 right winner (1 outright),")
    assert total.endswith("0 doubts, 0 questions asked aloud")


def test_a_table_that_cannot_be_calibrated_misses_every_call(run, folder, monkeypatch):
    def refuse(calibration):
        raise RefereeError("There is no box.")

    monkeypatch.setitem(GAMES, "kiwis", replace(GAMES["kiwis"], learn=refuse))
    assert "not calibrated: There is no box." in run("evaluate", folder).out
    ran = run("evaluate", folder, "--json")
    (row,) = json.loads(ran.out)["recordings"]
    assert (ran.code, row["refusal"], row["wrong_calls"], row["right_verdicts"]) == (0, "There is no box.", 2, 0)
    assert (row["wrong_winners"], row["silently_wrong"]) == (0, 0)


def test_each_wrong_call_is_told(run, folder, table):
    table.script[2] = [Landed((2, 1), "Pink")]
    out = run("evaluate", folder).out
    assert "it was blue in B3 at frame 2; the referee said Pink in B3 at frame 2" in out
    assert "wrong verdict: Pink wins with 2 points." in out and "1 wrong winner outright" in out
    assert "confidence 99% to 100% (mean 100.0%): 50.0% of 2 calls right" in out
    report = json.loads(run("evaluate", folder, "--json").out)
    assert report["total"] == report["groups"]["kiwis steady"] == report["groups"]["kiwis"]
    assert report["total"]["accuracy"] == 0.5
    assert report["recordings"][0]["wrong"][0]["true"] == TRUTH["recordings"]["photos"]["events"][1]


def test_a_question_that_was_spoken_counts_although_the_camera_settles_it(run, folder, table):
    square = [Landed(cell, "Pink") for cell in [(0, 0), (0, 1), (1, 0)]]
    table.script = {
        1: [*square, Doubt(Reason.LEANING, (1, 1), values={"color": "Pink"}, instead=Landed((1, 1), "Pink"))],
        2: [Answer(4, False)],
    }
    (row,) = json.loads(run("evaluate", folder, "--json").out)["recordings"]
    assert (row["doubts"], row["questions"], row["spoken"][0]["frame"]) == (0, 1, 1)
    assert "kiwi lies flat" in row["spoken"][0]["text"]


def test_a_wrong_winner_counts_although_the_camera_takes_it_back(run, folder, table):
    table.script = {1: [Landed(cell, "blue") for cell in [(0, 0), (0, 1), (1, 0), (1, 1)]], 2: [Retract(4)]}
    truth = json.dumps(TRUTH).replace('"winners": ["pink", "blue"]', '"winners": ["pink"]')
    (folder / "truth.json").write_text(truth)
    table.script[2] += [Landed((1, 1), "Pink"), Landed((0, 0), "Pink")]
    total = json.loads(run("evaluate", folder, "--json").out)["total"]
    assert (total["right_winners"], total["wrong_winners"], total["withdrawn_winners"]) == (1, 0, 1)


def test_learning_needs_no_calibration_photos(run, folder, table):
    shutil.rmtree(folder / "calibration")
    assert json.loads(run("evaluate", folder, "--learn", "--json").out)["total"]["accuracy"] == 1
    assert table.learned == [("pink", "blue")]


def test_only_keeps_the_recordings_with_every_word(run, folder, refused):
    assert run("evaluate", folder, "--only", "photos", "--only", "steady").code == 0
    refused(run("evaluate", folder, "--only", "photos", "--only", "rough"), "--only")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"game": "kiwis",}', "line 1"),
        ("[]", "the top level"),
        (json.dumps(TRUTH).replace('"frame": 2', '"frame": "two"'), "recordings.photos.events.1.frame"),
        (json.dumps(TRUTH).replace('"cell"', '"crate"'), "recordings.photos.events.0"),
        (json.dumps(TRUTH | {"version": 2}), "version"),
        (json.dumps(TRUTH | {"colors": ["pink", "green"]}), "no photo called green"),
    ],
)
def test_a_mistake_in_the_truth_is_named(run, folder, refused, text, words):
    (folder / "truth.json").write_text(text)
    refused(run("evaluate", folder), words)


def test_a_folder_without_truth_or_video_is_named(run, folder, photos, refused):
    refused(run("evaluate", photos), "truth.json")
    refused(run("benchmark", folder), "no video")
