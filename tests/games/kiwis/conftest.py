from dataclasses import dataclass, replace
from functools import cache

import cv2
import pytest

from referee.match import play
from referee.records.game_json import game_json
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from referee.sources.recording import open_recording

# The disturbances cost more than the refereeing, so the videos are held at two thirds of their size.
SHRINK = 2 / 3


@dataclass
class Game:
    """A rendered game with its truth."""

    table: object
    frames: list
    truth: dict

    @property
    def setup(self):
        return Setup("kiwis", tuple(self.truth["players"]), self.truth["mode"])

    def landings(self, until=None):
        events = self.truth["events"]
        return [(tuple(each["cell"]), each["color"]) for each in events if until is None or each["frame"] <= until]

    def until(self, last):
        """The game as far as this frame or photo."""
        events = [event for event in self.truth["events"] if event["frame"] <= last]
        return replace(self, frames=self.frames[: last + 1], truth=self.truth | {"events": events})

    def stacks(self):
        stacks = [[[] for _ in row] for row in self.truth["stacks"]]
        for (row, column), color in self.landings():
            stacks[row][column].append(color)
        return stacks

    def rounds(self, frames):
        """Each round of some frames, as `replay --json` gives it."""
        matches = {step.match: None for step in play(frames, self.setup, self.table.watcher())}
        return [game_json(match.ruling) for match in matches]

    def judged(self, frames):
        (only,) = self.rounds(frames)
        return only

    def filmed(self, *shots):
        """A video at 15 frames a second from (seconds, picture) pairs. A picture may be a function of 0 to 1."""
        index = 0
        for seconds, picture in shots:
            count = round(15 * seconds)
            for step in range(count):
                yield Frame(picture(step / count) if callable(picture) else picture, index, index / 15)
                index += 1


@pytest.fixture(scope="session")
def game(images, table_of, truth_of):
    """`game("kiwis-3", "stills")` is that recording, decoded once."""

    @cache
    def recorded(name, recording):
        frames = open_recording([images / name / recording]).frames()
        small = [
            frame if frame.still else replace(frame, image=cv2.resize(frame.image, None, fx=SHRINK, fy=SHRINK))
            for frame in frames
            if frame.still or frame.index <= 240
        ]
        return Game(table_of(name), small, truth_of(name)["recordings"][recording])

    return recorded


@pytest.fixture
def landings():
    """The crates and colours called in a round."""
    return lambda judged: [
        (tuple(each["cell"]), each["color"]) for each in judged["events"] if each["type"] == "landed"
    ]
