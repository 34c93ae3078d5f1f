"""A table whose watcher reports what a test tells it to, and a camera that shows one picture."""

import time
from collections import deque

import numpy as np

from referee.records.storage.games import CalibrationFile
from referee.rules.log import Landed
from referee.sources.frame import Frame
from referee.table.game_tables import GameTable, Tables
from referee.vision.watcher import Sighting, View

PICTURE = np.full((72, 128, 3), 120, np.uint8)
SWATCHES = {
    "kiwis": {"pink": (205, 95, 140), "yellow": (215, 190, 60), "green": (80, 160, 70), "blue": (55, 120, 195)},
    "splash": {"red": (200, 50, 50), "blue": (55, 120, 195), "yellow": (215, 190, 60), "purple": (130, 75, 170)},
}
BARE, IN_USE, HAND = View("watching", clear=True), View("watching"), View("hand")
PINK_SQUARE = [Landed(cell, "pink") for cell in ((0, 0), (0, 1), (1, 0), (1, 1))]


class ScriptedTable:
    """It is its own watcher. Each thing that it is `show`n is reported with a video frame of its own."""

    def __init__(self, game):
        self.swatches, self.view, self.set_up = SWATCHES[game], BARE, False
        self.script = deque()

    def show(self, *things):
        self.view = IN_USE
        self.script.extend(things)

    def see(self, frame, believed):
        if frame.still or not self.script:
            return []
        thing = self.script.popleft()
        if isinstance(thing, Exception):
            raise thing
        return [thing if isinstance(thing, Sighting) else Sighting(thing)]

    def watcher(self):
        return self

    def new_round(self):
        pass

    def rivals(self):
        return ()

    def marks(self, believed):
        return []

    def is_set_up(self, image):
        return self.set_up


def scripted_tables():
    return Tables({game: GameTable(game, ScriptedTable(game), CalibrationFile(game.encode())) for game in SWATCHES})


class StillCamera:
    def __init__(self, image=PICTURE):
        self.image = image

    def frames(self):
        for index in range(10**9):
            yield Frame(self.image, index, index / 50)
            time.sleep(1 / 50)
