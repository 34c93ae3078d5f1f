"""A rabbit on the table, and what the rabbits tell of the view and the light."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from referee.games.splash.detection.palette import resaturated
from referee.games.splash.outlines.contrast import BURNT_OUT
from referee.games.splash.outlines.edges import clearness, snap
from referee.games.splash.outlines.footprint import BESIDE, Footprint, uncovered
from referee.games.splash.registration.alignment import Move
from referee.games.splash.registration.plane import Plane
from referee.games.splash.registration.portraits import COARSE, FINE, Portrait
from referee.imaging.arrays import Floats, Image
from referee.imaging.light import ColorMatch

# The correlation with its picture from which a rabbit is recognised where it lay before.
RECOGNISED = 0.7
# The correlation from which it is recognised anywhere.
UNMISTAKABLE = 0.85
# A rabbit's edge is at least this share as clear as it was, or as those of the others.
SAME_EDGE = 0.8
# Two rabbits do not overlap, so their centres are more than this many radii apart.
LEAST_APART = 1.3
# A fine fit that moves a rabbit's rim by more pixels than this may have stopped short, and a coarse one is tried.
FINE_REACH = 2.0
# The edge of a rabbit whose picture is hidden is sought this many times as far as usual.
TRACING_REACH = 2.5


@dataclass(frozen=True, eq=False)
class Rabbit:
    portrait: Portrait
    pictured: Footprint
    """Where its picture puts it."""
    footprint: Footprint
    """Where its edge puts it, which is what a balloon touches."""
    likeness: float
    """The correlation with its picture when it was last measured."""

    def carried(self, move: Move) -> "Rabbit":
        return replace(self, pictured=self.pictured.carried(move.points), footprint=self.footprint.carried(move.points))

    def is_replaced_by(self, found: "Rabbit") -> bool:
        return found.portrait is self.portrait or overlap(found.footprint, self.footprint)

    def followed(self, image: Image, balloons: Sequence[Footprint]) -> "Rabbit | None":
        """The same rabbit, if it is still at or near this place."""
        over = [balloon for balloon in balloons if balloon.is_near(self.footprint)]
        footprint, likeness = self.portrait.fit(image, self.pictured, FINE, over)
        if likeness < UNMISTAKABLE or footprint.furthest_from(self.pictured) > FINE_REACH:
            rough, _ = self.portrait.fit(image, self.pictured, COARSE, over)
            again = self.portrait.fit(image, rough, FINE, over)
            footprint, likeness = max((footprint, likeness), again, key=lambda fit: fit[1])
        if likeness < RECOGNISED:
            return None
        return Rabbit(self.portrait, footprint, snapped(footprint, image, over), likeness)

    def traced(self, now: Image, before: Image, balloons: Sequence[Footprint]) -> "Rabbit | None":
        """The same rabbit by its edge alone, for when its picture is hidden."""
        over = [balloon for balloon in balloons if balloon.is_near(self.footprint)]
        place = snapped(snap(self.footprint, now, over=over, reach=TRACING_REACH).footprint, now, over)
        rim = uncovered(place.points, over, BESIDE)
        if clearness(place, now)[rim].sum() <= SAME_EDGE * clearness(self.footprint, before)[rim].sum():
            return None
        return Rabbit(self.portrait, self.pictured.shifted(place.centre - self.footprint.centre), place, 0.0)


def snapped(footprint: Footprint, image: Image, balloons: Sequence[Footprint]) -> Footprint:
    return snap(footprint, image, over=balloons, rounds=2).footprint


def overlap(one: Footprint, other: Footprint) -> bool:
    return one.distance(other) < LEAST_APART * one.radius


def plane_under(rabbits: Sequence[Rabbit], guess: Plane) -> Plane:
    axes = [rabbit.pictured.axes / rabbit.portrait.size for rabbit in rabbits]
    return guess.fitted([rabbit.pictured.centre for rabbit in rabbits], axes)


def light_on(rabbits: Sequence[Rabbit], image: Image) -> tuple[Floats, Floats]:
    """How much brighter each channel is than in the calibration, and the matrix that restores its saturation."""
    then, now = map(np.concatenate, zip(*(one.portrait.levels(image, one.pictured) for one in rabbits), strict=True))
    # Print that was burnt out in the calibration looks paler there than it is.
    is_unburnt = then.max(axis=1) <= max(BURNT_OUT, then.max(axis=1).min())
    matrix = ColorMatch().fit(now[is_unburnt], then[is_unburnt])
    saturation = matrix / matrix.sum(axis=1, keepdims=True)
    then, now = (np.sort(levels, axis=0) + 1 for levels in (then, resaturated(now, saturation)))
    light = []
    for old, new in zip(then.T, now.T, strict=True):
        # The brightest levels that are burnt out in neither picture: sheen hardly changes them.
        usable = max(8, int(((old < BURNT_OUT) & (new < BURNT_OUT)).sum()))
        light.append(np.median(new[usable // 2 : usable] / old[usable // 2 : usable]))
    return np.array(light), saturation
