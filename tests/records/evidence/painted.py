"""A round on a grey table where pieces are squares that are painted on, with its pictures kept as in live play."""

import cv2
import numpy as np

from referee.match import Match
from referee.records.evidence.call_pictures import CallPictures
from referee.records.evidence.footage import Footage
from referee.records.evidence.winning_shot import keep_winning_shot, winning_shot
from referee.records.moment import MatchSnapshot
from referee.records.storage.pictures import GameFolder, PictureStore
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from referee.vision.watcher import Region, Sighting, View
from tests.table.scripted import ScriptedTable

AREA, CRATE = Region(30, 10, 130, 110), Region(40, 20, 60, 40)
GREY, DARK, LIGHT, FPS = 120, 20, 230, 10


def shade(picture, place=None):
    """The grey level at a place in a picture, or in its middle."""
    image = cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR) if isinstance(picture, bytes) else picture
    x, y = (
        ((place.left + place.right) // 2, (place.top + place.bottom) // 2)
        if place
        else np.divide(image.shape[1::-1], 2)
    )
    return min((GREY, DARK, LIGHT), key=lambda level: abs(level - int(image[int(y), int(x), 1])))


class PaintedRound:
    def __init__(self, state_dir, game="kiwis", cap_bytes=10**8):
        self.table, self.folder = ScriptedTable(game), GameFolder(PictureStore(state_dir, cap_bytes), 1)
        self.image, self.index, self.seen = np.full((120, 160, 3), GREY, np.uint8), 0, []
        self._take_up(Match(Setup(game), self.table))
        self.wait(1)

    def _take_up(self, match):
        self.match, self.pictures, self.footage = match, CallPictures(self.folder), Footage(self.folder)

    def restart(self):
        """As after a power cut, which loses the clip that was being filmed."""
        self._take_up(Match(self.match.setup, self.table, self.match.log))
        self.index = 0

    def paint(self, place, level):
        self.image = self.image.copy()
        place.cut_from(self.image)[:] = level

    def frame(self, *sightings, status="watching", lost=0.0, still=False):
        self.table.view, self.table.see = View(status, area=AREA), lambda frame, believed: sightings
        frame, self.index = Frame(self.image, self.index, self.index / FPS, still, lost), self.index + 1
        snapshot = MatchSnapshot.of(self.match, frame, self.match.see(frame))
        self.seen.append(frame)
        self.pictures.see(snapshot)
        self.footage.see(snapshot)

    def wait(self, seconds, **how):
        for _ in range(round(seconds * FPS)):
            self.frame(**how)

    def land(self, what, level=DARK, **more):
        self.paint(CRATE, level)
        self.wait(0.2)
        self.frame(Sighting(what, focus=CRATE, **more))
        return self.match.frame

    def shot(self):
        self.footage.flush()
        keep_winning_shot(self.folder, self.match.ruling)
        return winning_shot(self.folder, self.match.ruling)
