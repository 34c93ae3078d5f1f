"""The public API, on the real vision."""

from itertools import islice

import cv2
import numpy as np
import PIL.Image
import pytest

import referee
from calibration.file import Calibration
from referee.api.calibrating import load_calibration
from referee.records.storage.calibrations import Calibrations
from referee.sources.video import Video

ORIENTATION = 0x0112


def test_the_public_names():
    assert sorted(referee.__all__) == ["RefereeError", "__version__", "calibrate", "inspect", "replay"]
    assert all(hasattr(referee, name) for name in referee.__all__) and not hasattr(referee, "serve")


def test_photos_as_a_phone_saves_them_give_the_true_calls(images, truth_of, calibration_file_of, tmp_path):
    exif = PIL.Image.Exif()
    exif[ORIENTATION] = 6
    for number, path in enumerate(sorted((images / "kiwis-6/stills").iterdir())[:11]):
        sideways = PIL.Image.open(path).transpose(PIL.Image.Transpose.ROTATE_90)
        if number % 4 == 1:
            sideways = sideways.resize((3024, 4032))
        sideways.save(tmp_path / f"Jeu d'été {number}.{'JPG' if number % 8 else 'webp'}", exif=exif, quality=92)
    (tmp_path / "._Jeu d'été 1.JPG").write_bytes(b"\0\5\26\7")
    true = truth_of("kiwis-6")["recordings"]["stills"]
    players = [color.upper() for color in true["players"]]
    (game,) = referee.replay(tmp_path, calibration_file_of("kiwis-6"), players=players)
    landed = [(event["cell"], event["color"]) for event in game["events"] if event["type"] == "landed"]
    assert sorted(landed) == sorted((event["cell"], event["color"]) for event in true["events"] if event["frame"] < 11)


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


def test_an_array_and_an_image_are_read_and_drawn_on_like_their_file(images, calibration_file_of):
    path, calibration = images / "kiwis-3/stills/002.jpg", calibration_file_of("kiwis-3")
    array = cv2.imread(str(path))
    of_array, of_image = (referee.inspect(one, calibration, annotate=True) for one in (array, PIL.Image.open(path)))
    drawn = of_array.pop("annotated")
    assert np.array_equal(np.asarray(of_image.pop("annotated")), drawn[..., ::-1])
    assert of_array == of_image == referee.inspect(path, calibration) and of_array["tops"][0][0] == "yellow"
    assert 0 < (drawn != array).mean() < 0.2


def test_frames_from_one_reused_array_give_the_calls_of_their_video(images, truth_of, calibration_file_of):
    video, true = Video.open(images / "kiwis-3/video.mp4"), truth_of("kiwis-3")["recordings"]["video.mp4"]["events"]

    landings = next(count for count in range(2, 9) if true[count]["frame"] - true[count - 1]["frame"] > 20)

    def frames(buffer):
        for frame in islice(video.frames(), true[landings - 1]["frame"] + 15):
            buffer[:] = frame.image
            yield buffer

    buffer = next(video.frames()).image.copy()
    (game,) = referee.replay(frames(buffer), calibration_file_of("kiwis-3"), fps=video.fps)
    landed = [event for event in game["events"] if event["type"] == "landed"]
    made, expected = (sorted((one["cell"], one["color"]) for one in events) for events in (landed, true[:landings]))
    assert made == expected
    assert landed[1]["time"] == pytest.approx(landed[1]["frame"] / video.fps, abs=0.01)


def test_photos_in_memory_give_the_game_of_their_files(images, calibration_file_of):
    paths = [images / f"kiwis-3/stills/00{number}.jpg" for number in (0, 1, 1, 2)]
    mixed = [paths[0], cv2.imread(str(paths[1])), PIL.Image.open(paths[2]), str(paths[3])]
    (of_files,) = referee.replay(iter(paths), calibration_file_of("kiwis-3"))
    (of_memory,) = referee.replay(mixed, calibration_file_of("kiwis-3"))
    assert of_memory["stacks"] == of_files["stacks"] and sum(map(any, of_files["stacks"])) > 0
    assert [event["frame"] for event in of_memory["events"]] == [event["frame"] for event in of_files["events"]]


def test_a_calibration_is_found_by_its_name(calibration_of, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    saved = Calibrations(tmp_path)
    for name, table in (("My table", "kiwis-3"), ("My table", "splash-1"), ("Café", "kiwis-6")):
        saved.save(name, calibration_of(table))
    assert load_calibration("CAFÉ", None, tmp_path) == calibration_of("kiwis-6")
    assert load_calibration("my table", "splash", tmp_path) == calibration_of("splash-1")
    with pytest.raises(referee.RefereeError, match="give game='kiwis' or game='splash'"):
        load_calibration("My table", None, tmp_path)
    with pytest.raises(referee.RefereeError, match=r"no file or saved calibration .*; choose from Café, My table"):
        referee.inspect(np.zeros((99, 99, 3), np.uint8), "x" * 300, state_dir=tmp_path)
    calibration_of("kiwis-3").save(tmp_path / "Café")
    assert load_calibration("Café", None, tmp_path) == Calibration.load(tmp_path / "Café")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda photo: referee.inspect(None), "The photo is of type NoneType"),
        (lambda photo: referee.inspect(photo, annotate="out.png"), "True or False"),
        (lambda photo: referee.inspect(photo, {"game": "kiwis"}), "its path or its saved name"),
        (lambda photo: referee.replay([]), "nothing to referee"),
        (lambda photo: referee.replay([photo], fps=-30), "cannot have -30 frames"),
        (lambda photo: list(referee.replay([photo, photo / 255])), "Picture 1 holds float64"),
        (lambda photo: referee.calibrate("kiwis", photo, {"pink": photo}), "either the file `out` or a `name`"),
        (lambda photo: referee.calibrate("kiwis", photo, {"pink": photo.T}, name="a"), "The pink photo has the shape"),
        (lambda photo: referee.calibrate("kiwis", photo, {"pink": photo}, name="a"), "crates in the empty photo"),
    ],
)
def test_a_mistaken_argument_is_named(call, message):
    with pytest.raises(referee.RefereeError, match=message):
        call(np.full((90, 120, 3), 128, np.uint8))
