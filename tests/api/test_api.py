"""The public API, on the real vision."""

import re
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import referee

ROOT = Path(__file__).parents[2]
ORIENTATION = 0x0112


def test_the_public_names():
    assert sorted(referee.__all__) == ["RefereeError", "__version__", "calibrate", "inspect", "replay"]
    assert all(hasattr(referee, name) for name in referee.__all__) and not hasattr(referee, "serve")


def test_the_example_in_the_manual_prints_what_its_comments_say(tmp_path, monkeypatch, capsys):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/commands.md").read_text("utf-8"), re.DOTALL)[1]
    monkeypatch.chdir(tmp_path)
    exec(code.replace("fixtures/", f"{ROOT.as_posix()}/fixtures/"), {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"# (.*)", code) != []


def test_photos_as_a_phone_saves_them_give_the_true_game(images, truth_of, calibration_file_of, tmp_path):
    exif = PIL.Image.Exif()
    exif[ORIENTATION] = 6
    for number, path in enumerate(sorted((images / "kiwis-6/stills").iterdir())):
        sideways = PIL.Image.open(path).transpose(PIL.Image.Transpose.ROTATE_90)
        if number % 4 == 1:
            sideways = sideways.resize((3024, 4032))
        sideways.save(tmp_path / f"Jeu d'été {number}.{'JPG' if number % 8 else 'webp'}", exif=exif, quality=92)
    (tmp_path / "._Jeu d'été 1.JPG").write_bytes(b"\0\5\26\7")
    true = truth_of("kiwis-6")["recordings"]["stills"]
    players = [color.upper() for color in true["players"]]
    (game,) = referee.replay(tmp_path, calibration_file_of("kiwis-6"), players=players)
    assert game["stacks"] == true["stacks"]
    assert {key: game["result"][key] for key in true["result"]} == true["result"]


def test_the_grid_is_given_in_the_original_photos_pixels(images, tmp_path):
    path = images / "kiwis-3/calibration/empty.jpg"
    PIL.Image.open(path).resize((4096, 3072)).save(tmp_path / "large.jpg")
    small, large = referee.inspect(str(path))["grid"], referee.inspect(tmp_path / "large.jpg")["grid"]
    assert (large["rows"], large["cols"]) == (4, 4)
    assert np.allclose(np.array(large["corners"]) / 4, small["corners"], atol=4)


def test_a_mistake_is_a_referee_error_before_anything_is_iterated(images, calibration_file_of):
    with pytest.raises(referee.RefereeError, match="calibration for Flying Kiwis"):
        referee.replay(images / "splash-1/video.mp4", calibration_file_of("kiwis-3"), game="splash")


@pytest.mark.parametrize(
    ("filmed", "calibrated", "mode", "cause"),
    [
        ("kiwis-6", "kiwis-3", "RGB", "not the calibrated box"),
        ("kiwis-3", "kiwis-3", "L", "no colour"),
        ("splash-1", "splash-1", "L", "no colour"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(
    images, calibration_file_of, tmp_path, filmed, calibrated, mode, cause
):
    PIL.Image.open(images / filmed / "stills/001.jpg").convert(mode).save(tmp_path / "1.jpg")
    with pytest.raises(referee.RefereeError, match=cause):
        next(referee.replay(tmp_path, calibration_file_of(calibrated)))
