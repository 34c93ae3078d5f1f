import math
from contextlib import contextmanager

from referee.errors import RefereeError
from referee.sources import realtime
from referee.sources.frame import Frame
from referee.sources.realtime import Capture, Playback
from referee.sources.ring import CAPACITY
from tests.table.scripted import PICTURE, StillCamera
from tests.table.waiting import eventually


class Film:
    def __init__(self, length, still=False, fault=None):
        self.length, self.still, self.fault = length, still, fault

    def frames(self):
        yield from (Frame(PICTURE, index, index / 30, self.still) for index in range(self.length))
        if self.fault:
            raise RefereeError(self.fault)


@contextmanager
def running(capture):
    capture.start(lambda: None)
    try:
        yield capture
    finally:
        capture.stop()


def indexes(playback):
    seen = []

    def all_taken():
        seen.extend(frame.index for frame in iter(playback.take, None))
        return playback.ended

    eventually(all_taken)
    return seen


def test_a_recording_plays_again_from_where_it_is_rewound_to():
    with running(Playback(Film(20), math.inf)) as playback:
        assert indexes(playback) == list(range(20))
        assert playback.health().camera == "ended"
        for start, expected in ((0, range(20)), (17, [17, 18, 19]), (99, [19])):
            playback.rewind(start)
            assert indexes(playback) == list(expected)


def test_video_that_nobody_takes_is_dropped_but_photos_wait():
    length = CAPACITY + 10
    with running(Playback(Film(length), speed=1000)) as video:
        eventually(lambda: video.health().camera == "ended")
        assert (video.health().dropped, indexes(video)[-1]) == (10, length - 1)
    with running(Playback(Film(length, still=True), speed=1000)) as photos:
        assert indexes(photos) == list(range(length))


def test_a_damaged_recording_ends_where_it_breaks_and_says_why():
    with running(Playback(Film(3, fault="It is cut short."), math.inf)) as playback:
        assert (indexes(playback), str(playback.health().problem)) == ([0, 1, 2], "It is cut short.")


def test_a_recording_that_rests_has_no_problem(monkeypatch):
    monkeypatch.setattr(realtime, "STALL_SECONDS", 0)
    with running(Playback(Film(2, still=True), speed=1e-4)) as playback:
        eventually(playback.take)
        assert (playback.health().camera, playback.health().problem) == ("running", None)


def test_a_camera_that_fails_is_reported_and_opened_again(monkeypatch):
    monkeypatch.setattr(realtime, "RETRY_SECONDS", 0.01)

    class Camera:
        plugged_in = True

        def frames(self):
            plugged_in, self.plugged_in = self.plugged_in, False
            return Film(int(plugged_in), fault="Plug it in.").frames()

    with running(Capture(camera := Camera())) as capture:
        assert eventually(capture.take).lost == 0
        eventually(lambda: str(capture.health().problem) == "Plug it in.")
        assert capture.health().camera == "unavailable"
        camera.plugged_in = True
        again = eventually(capture.take)
        assert again.time == again.lost > 0


def test_a_failure_that_repeats_is_logged_once(monkeypatch, caplog):
    monkeypatch.setattr(realtime, "RETRY_SECONDS", 0.001)

    class Camera:
        tries = 0

        def frames(self):
            self.tries += 1
            raise OSError("The driver is broken.")

    with running(Capture(camera := Camera())):
        eventually(lambda: camera.tries > 3)
    assert caplog.text.count("OSError: The driver is broken.") == 1


def test_another_camera_follows_after_a_gap_with_times_that_go_on():
    with running(Capture(Film(3, fault="Plug it in."))) as capture:
        eventually(lambda: capture.health().problem)
        *_, last = iter(capture.take, None)
        capture.use(StillCamera(other := PICTURE + 1))
        first = eventually(lambda: (frame := capture.take()) and frame.image is other and frame)
        assert first.lost > 0 and first.time >= last.time + first.lost - 1e-9
        assert capture.health().problem is None
