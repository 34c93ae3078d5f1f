from dataclasses import replace

import numpy as np
import PIL.Image
import pytest

from calibration.file import Calibration
from referee.errors import RefereeError
from referee.games import GAMES
from referee.records.storage.calibrations import Calibrations


def test_what_was_checked_is_what_is_saved(calibrate, table, photos, tmp_path):
    ran = calibrate("--game", "Splash", "--rabbits", photos / "2.jpg", "--out", tmp_path / "mine")
    saved = Calibration.load(tmp_path / "mine")
    assert ran.code == 0 and "pink and blue" in ran.out and table.learned == [saved]
    assert (saved.game, saved.rabbits.name) == ("splash", "2.jpg")
    assert not (tmp_path / "state").exists()


def test_without_a_file_it_becomes_the_saved_calibration(calibrate, table, tmp_path):
    assert calibrate("--name", "Café", colors=["Rose\u0301", " 青 "]).code == 0
    assert list(Calibrations(tmp_path / "state").load("kiwis", "Café").samples) == ["Rosé", "青"]


def test_corners_are_in_the_original_photos_pixels(calibrate, table, photos):
    PIL.Image.new("RGB", (4000, 1000)).save(photos / "0.jpg")
    assert calibrate("--grid", "3×5", "--corners", "500,100, 3500,100, 3500,900, 500,900").code == 0
    assert table.learned[0].grid == (3, 5)
    assert np.allclose(table.learned[0].corners, [(200, 40), (1400, 40), (1400, 360), (200, 360)])


def test_a_refusal_by_the_vision_leaves_the_old_file(calibrate, refused, tmp_path, monkeypatch):
    def refuse(calibration):
        raise RefereeError(f"There is no grid in {calibration.empty.name}; move the camera.")

    monkeypatch.setitem(GAMES, "kiwis", replace(GAMES["kiwis"], learn=refuse))
    (tmp_path / "mine").write_bytes(b"old")
    refused(calibrate("--out", tmp_path / "mine"), "no grid in 0.jpg")
    assert (tmp_path / "mine").read_bytes() == b"old"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--game", "chess"], "kiwis or splash"),
        (["--sample", "green"], "pink=pink.jpg"),
        (["--sample", "PINK=a.jpg"], "two samples of PINK"),
        (["--sample", "a,b=a.jpg"], "no comma"),
        (["--sample", "=a.jpg"], "cannot name a colour"),
        (["--sample", "green=gone.jpg"], "Cannot read gone.jpg"),
        (["--sample", "green=~nobody-of-this-name/a.jpg"], "Cannot read"),
        (["--grid", "four"], "like 4x4"),
        (["--grid", "0x4"], "2 to 12"),
        (["--grid", "13x4"], "2 to 12"),
        (["--corners", "1,2,3"], "eight numbers"),
        (["--corners", "0,0,900,0,900,90,0,90"], "160×120"),
        (["--corners", "0,0,nan,0,90,90,0,90"], "160×120"),
        (["--corners", "0,0,90,90,90,0,0,90"], "out of order"),
        (["--corners", "0,0,0,90,90,90,90,0"], "out of order"),
        (["--out", "no/such/folder/mine"], "There is no folder"),
    ],
)
def test_a_mistake_is_one_sentence(calibrate, table, refused, options, words):
    refused(calibrate(*options), words)


def test_a_photo_is_never_written_over(calibrate, table, refused, photos):
    refused(calibrate("--out", photos / "1.jpg"), "would replace")
    assert PIL.Image.open(photos / "1.jpg").format == "JPEG"


def test_missing_photos_are_asked_for(run, calibrate, refused):
    refused(run("calibrate", "--sample", "pink=pink.jpg"), "--empty")
    refused(calibrate(colors=()), "--sample")
