"""A game with no pictures: the report is told what flew, came and went. The rabbits are one disc in the middle."""

import cmath
from itertools import count

import numpy as np

from referee.games.splash.comparison.comparer import Change
from referee.games.splash.comparison.evidence import Candidate, Departure, Sight
from referee.games.splash.detection.gaps import Gap
from referee.games.splash.detection.reader import Findings
from referee.games.splash.lookout.lookout import TABLE, TableLook
from referee.games.splash.outlines.footprint import RAY_COUNT, Footprint
from referee.games.splash.overlay import Shown
from referee.games.splash.report.report import SplashReport
from referee.match import Match
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from referee.vision.life_cycle import Seen
from referee.vision.trace import Trace
from referee.vision.unread import Unread
from referee.vision.watcher import Grounds, Region, View

FPS = 15
TOUCH = 2.0
"""A balloon whose centre is this far from the middle just touches a rabbit."""
CORNERS = [(-14, -11), (14, -11), (14, 11), (-14, 11)]
AREA, RABBIT = Region(0, 0, 9, 9), Footprint(np.ones(RAY_COUNT), np.zeros(2), np.eye(2))
_numbers = count(1)


def balloon(color, place, look=9.0, **facts):
    gap, place = abs(place) - TOUCH, complex(place)
    return Candidate(
        next(_numbers), (place.real, place.imag), look, color, "white", 50, gap, (0.036 - gap) / 0.01, **facts
    )


class Script:
    view = View("watching")

    def __init__(self, players=("ada", "bo"), found=(), log=(), **options):
        self.report, self.index, self.shown, self.sides = SplashReport(), 0, {}, {}
        self.match = Match(Setup("splash", players, **options), self, log)
        self.read(*found, sight=Sight.FOUND)
        self.wait(1.2)

    def new_round(self):
        self.report.new_round()

    def rivals(self):
        return self.report.rivals()

    def see(self, frame, believed):
        return self.report.report(self._seen, Unread(), believed, Trace())

    def frame(self, findings=None, **look):
        self.index += 1
        self._seen = Seen(self.index / FPS, False, TableLook(AREA, TABLE, **look), findings)
        self.match.see(Frame(np.zeros((1, 1, 3), np.uint8), self.index, self.index / FPS))

    def wait(self, seconds=1.2, **look):
        for _ in range(round(seconds * FPS)):
            self.frame(**look)

    def fly(self, start, end, steps=6):
        for place in np.linspace(start, end, steps):
            self.frame(flyers=np.array([[place.real, place.imag]]), moving=TABLE)

    def read(self, *came, left=(), by_hand=False, sight=Sight.WATCHED, unread=()):
        for one in came:
            gap = Gap(one.gap, one.touch, RABBIT.points[:2], RABBIT)
            self.shown[one.number] = Shown(RABBIT.points, gap, AREA, Grounds(one.color, None, 1, "samples"))
        for one in left:
            del self.shown[one.number]
        gone = [Departure(one.number, 1.0, by_hand) for one in left]
        change = Change(sight, came, gone, [one.number for one in unread], CORNERS)
        self.frame(Findings(change, dict(self.shown), [RABBIT.points] * 7, []))

    def throw(self, color, place, side=np.pi / 2, also=(), left=(), **facts):
        """It flies in from that bearing, and is read with whatever it has moved."""
        self.fly(cmath.rect(10, side), complex(place))
        self.wait(0.15)
        self.read(*also, thrown := balloon(color, place, **facts), left=left)
        self.wait()
        return thrown

    def take(self, *balloons, side=np.pi / 2, put=()):
        self.wait(0.4, has_arm=True, arm=np.array([[0, 0], [np.cos(side), np.sin(side)]]))
        self.read(*put, left=balloons, by_hand=True)
        self.wait()

    @property
    def throws(self):
        events = (event for event in self.match.ruling.state.events if "collected" in event.facts)
        return [(event.facts["player"], event.call.what.color, event.facts["collected"]) for event in events]

    @property
    def throwers(self):
        return [player for player, _, _ in self.throws]

    @property
    def doubts(self):
        return [asked.doubt.reason for asked in self.match.ruling.doubts]

    @property
    def remarks(self):
        return [
            (entry.what.reason, entry.what.values["colors"]) for entry in self.match.log if entry.what.type == "remark"
        ]
