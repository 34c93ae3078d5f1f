"""A whole evening, filmed through the live loop and the real vision, in which nobody touches a screen."""

import threading
from types import SimpleNamespace

import cv2

from referee.games.sentences import announcement
from referee.records.storage.games import CalibrationFile, reading
from referee.settings import Settings
from referee.sources.frame import Frame
from referee.sources.realtime import Capture
from referee.sources.recording import open_recording
from referee.table import loop
from referee.table.game_tables import GameTable, Tables
from tests.rules.games import lands
from tests.table.filmed_box import FilmedBox

FPS, SHRINK = 15, 2 / 3


class Film(Capture):
    """Hands the loop its next frame as soon as it asks, and sets the loop's clock by it."""

    can_wait = True

    def __init__(self, frames):
        super().__init__(None)
        self.frames, self.now, self.is_over = frames, 0.0, threading.Event()

    def start(self, wake):
        pass

    def take(self):
        if frame := next(self.frames, None):
            self.now = frame.time
        else:
            self.is_over.set()
        return frame


def filmed(shots):
    for seconds, picture in shots:
        count = round(FPS * seconds)
        yield from (picture(step / count) if callable(picture) else picture for step in range(count))


def stalling(pictures, every=4, seconds=0.5):
    lost = 0.0
    for index, picture in enumerate(pictures):
        if index / FPS % every >= every - seconds:
            lost += 1 / FPS
        else:
            yield Frame(picture, index, index / FPS, lost=lost)
            lost = 0.0


def taking_turns(*players):
    return [kiwi for kiwis in zip(*players, strict=False) for kiwi in kiwis]


def the_evening(box, splash_video):
    middle = [(1, 1), (1, 2), (2, 1), (2, 2)]
    yield from filmed(
        [
            (2, box.empty),
            # Two shots for practice.
            *box.launch(*lands("red", "B2"), *lands("blue", "C3")),
            *box.reach(middle),
            (2, box.empty),
            # The hand that gives the signal stays until the countdown has nearly run out.
            *box.reach(middle, stay=4.5),
            (1, box.empty),
            *box.launch(*taking_turns(lands("blue", "A4 D1 C3 A3"), lands("red", "A1 B1 A2 B2"))),
            (1, box.picture()),
            # Others start before the last handful is out.
            *box.clear(leaving=lands("orange", "A4")),
            *box.launch(*taking_turns(lands("purple", "A2 B2 C2 D2"), lands("orange", "C4 D1 B1 D4"))[:-1]),
            (1, box.picture()),
            *box.clear(),
            (0.3, box.empty),
            # Six kiwis fly out of sight, and the players tidy up slowly without waiting for the points.
            *box.launch(*taking_turns(lands("orange", "A1 C1 B2 D2 A3 C3"), lands("blue", "B1 D1 A2 C2 B3 D3"))),
            *box.launch(*lands("orange", "A4 C4")),
            *box.clear(pause=2.2),
            (2, box.empty),
        ]
    )
    frames = open_recording([splash_video]).frames()
    pictures = (cv2.resize(frame.image, None, fx=SHRINK, fy=SHRINK) for frame in frames)
    yield from filmed([(5, next(pictures))])
    for last in pictures:
        yield last
    yield from filmed([(1, last)])


def test_every_result_of_an_evening_with_no_screen_is_right_and_final(
    tmp_path, monkeypatch, images, calibration_of, table_of
):
    names = {"kiwis": "kiwis-6", "splash": "splash-1"}
    tables = Tables({game: GameTable(game, table_of(name), CalibrationFile(b"home")) for game, name in names.items()})
    box = FilmedBox(calibration_of("kiwis-6"), table_of("kiwis-6"), SHRINK)
    film = Film(stalling(the_evening(box, images / "splash-1" / "video.mp4")))
    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=lambda: film.now))
    settings = Settings(state_dir=tmp_path, voice={"mute": True}, storage={"picture_cap_mb": 0})
    live, said = loop.Live(settings, film, lambda: tables), []
    live.speaker.say = said.append
    live.start()
    film.is_over.wait()
    live.stop()

    print(*filter(None, (line.text for line in said)), sep="\n")
    with reading(tmp_path) as games:
        results = [announcement(game.ruling()) for game in games.readable(games.ids()[::-1])]
    assert results == [
        "Flying kiwis! Red wins.",
        "Flying kiwis! Purple wins.",
        "Orange wins with 8 points.",
        "Player 1 wins with 6 balloons.",
    ]
    phrases = [line.phrase for line in said]
    assert [phrases.count(one) for one in ("countdown", "group_win", "points_win")] == [1, 2, 2]
    assert not {"doubt", "maybe_win", "trouble", "camera_trouble", "clear_first", "play_on"} & set(phrases)
    assert live.problems() == []
