"""The rendered fixture, as it is and disturbed."""

from collections import deque
from itertools import count, islice

import cv2
import numpy as np
import pytest

from referee.match import play
from referee.records.game_json import game_json
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from referee.sources.recording import open_recording
from tests.games.splash import disturbances

NAME, FPS = "splash-1", 15
OPENING_PHOTOS, OPENING_FRAMES = 6, 100


@pytest.fixture(scope="module")
def photos(images):
    return [cv2.imread(str(path)) for path in sorted((images / NAME / "stills").iterdir())]


@pytest.fixture(scope="module")
def film(images):
    return open_recording([images / NAME / "video.mp4"])


@pytest.fixture(scope="module")
def opening(film):
    return [frame.image for frame in islice(film.frames(), OPENING_FRAMES)]


@pytest.fixture(scope="module")
def check(table_of, truth_of):
    """Plays frames, and expects the recording's true throws up to the last of them, on time and with few doubts."""

    def check(recording, frames):
        truth = truth_of(NAME)["recordings"][recording]
        (last,) = deque(play(frames, Setup("splash", tuple(truth["players"])), table_of(NAME).watcher()), maxlen=1)
        told, end = game_json(last.match.ruling), last.frame.time
        rate, latest = truth["fps"] or 1, 0.6 if truth["fps"] else 0
        true = [event for event in truth["events"] if event["frame"] / rate <= end - latest]
        calls = [event for event in told["events"] if event["type"] != "finished"]
        keys = "player", "color", "hit", "collected"
        assert len(true) >= 3
        assert [[call.get(key) for key in keys] for call in calls] == [[event[key] for key in keys] for event in true]
        if truth["fps"]:
            assert all(
                0 <= call["time"] - event["frame"] / rate + 0.01 <= latest
                for call, event in zip(calls, true, strict=True)
            )
        else:
            assert [call["frame"] for call in calls] == [event["frame"] for event in true]
        assert len(told["doubts"]) <= 1
        return told, truth

    return check


def as_photos(pictures):
    return (Frame(image, number, number, still=True) for number, image in enumerate(pictures))


def as_video(pictures, fps=FPS):
    return (Frame(image, number, number / fps) for number, image in enumerate(pictures))


def test_a_whole_game_in_photos(check, photos):
    told, truth = check("stills", as_photos(photos))
    assert told["result"]["scores"] == truth["result"]["scores"]


def test_a_whole_game_on_video(check, film):
    told, truth = check("video.mp4", film.frames())
    assert told["result"]["scores"] == truth["result"]["scores"]


@pytest.mark.parametrize("name", disturbances.PHOTOS)
def test_disturbed_photos(check, photos, name):
    check("stills", as_photos(map(disturbances.PHOTOS[name], photos, range(OPENING_PHOTOS))))


@pytest.mark.parametrize("name", disturbances.VIDEO)
def test_disturbed_video(check, opening, name):
    check("video.mp4", as_video(map(disturbances.VIDEO[name], opening, count())))


@pytest.mark.parametrize("fps", [10, 60])
def test_other_frame_rates(check, opening, fps):
    def resampled():
        for number, image in enumerate(opening):
            yield from [image] * (-(-(number + 1) * fps // FPS) + (-number * fps // FPS))

    check("video.mp4", as_video(resampled(), fps))


def test_dropped_frames(check, opening):
    check("video.mp4", (frame for frame in as_video(opening) if frame.index % 11 < 7))


def test_a_camera_that_sways_is_followed(check, opening):
    swaying = (disturbances.moved(image, (12 * np.sin(n / 7), 9 * np.sin(n / 5))) for n, image in enumerate(opening))
    check("video.mp4", as_video(swaying))
