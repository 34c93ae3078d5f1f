"""Measures a throw, and puts it as a call with its evidence and any doubt."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibration.splash.outline import Footprint, Gap, gap_between
from referee.rules.log import Doubt, Thrown
from referee.vision.splash.balloons import Balloon
from referee.vision.watcher import Mark, Region, Sighting

# Outlines nearer than this share of a balloon's width touch: the cut edge of the card fills such a gap...
TOUCHING = 0.03
# ...and so does the blur of any lens, up to this many pixels.
TOUCHING_PIXELS = 1.0
# The usual error of a measured gap: this many pixels, and this many times the outline's distance from its edge.
GAP_ERROR, MISFIT_ERROR = 0.15, 0.4
# The usual error in how much nearer a balloon is to one colour than to the next, as a share of that distance.
COLOR_ERROR = 0.08
# A call less sure than this is put to the players.
SURE = 0.9
# Balloons further than this many rabbit radii from every rabbit, and not seen to land, are a supply or a pile.
PLAY_REACH = 3.5


def nearest_gap(balloon: Footprint, rabbits: Sequence[Footprint]) -> tuple[Gap, Footprint] | None:
    near = [rabbit for rabbit in rabbits if rabbit.is_near(balloon, balloon.radius)]
    near = near or sorted(rabbits, key=balloon.distance)[:1]
    return min(
        ((gap_between(balloon, rabbit), rabbit) for rabbit in near), key=lambda pair: pair[0].pixels, default=None
    )


def widest_touch(balloon: Footprint) -> float:
    """The widest gap, in pixels, that counts as touching."""
    return max(TOUCHING_PIXELS, TOUCHING * 2 * balloon.radius)


def is_in_play(balloon: Footprint, rabbits: Sequence[Footprint]) -> bool:
    return any(rabbit.is_near(balloon, PLAY_REACH * rabbit.radius) for rabbit in rabbits)


def gap_marks(gap: Gap, balloon: Footprint) -> list[Mark]:
    """The gap, to be shown enlarged, if it is small enough to argue about."""
    if abs(gap.pixels) > balloon.radius / 2:
        return []
    return [
        Mark(gap.ends, label="touching" if gap.pixels < widest_touch(balloon) else "gap", closed=False, enlarge=True)
    ]


def call_throw(balloon: Balloon, rabbits: Sequence[Footprint]) -> tuple[Thrown, Sighting]:
    footprint, color, nearest = balloon.footprint, balloon.color, nearest_gap(balloon.footprint, rabbits)
    assert nearest, "a scene has rabbits"
    gap, rabbit = nearest
    margin = gap.pixels - widest_touch(footprint)
    thrown = Thrown(color, margin < 0, round(gap.pixels / (2 * footprint.radius), 3))
    verdict = balloon.verdict
    sure_of_gap = _chance(abs(margin) / (GAP_ERROR + MISFIT_ERROR * balloon.misfit))
    sure_of_color = _chance((verdict.runner_up_distance / max(verdict.distance, 1e-3) - 1) / COLOR_ERROR)
    doubt = None
    if sure_of_color < min(SURE, sure_of_gap):
        doubt = Doubt(
            f"Is that balloon {color}, and not {verdict.runner_up}?", instead=replace(thrown, color=verdict.runner_up)
        )
    elif sure_of_gap < SURE:
        question = f"Is the {color} balloon {'touching a' if thrown.hit else 'clear of every'} rabbit?"
        doubt = Doubt(question, instead=replace(thrown, hit=not thrown.hit))
    marks = (
        Mark(rabbit.points),
        Mark(footprint.points, color, "hit" if thrown.hit else "miss"),
        *gap_marks(gap, footprint),
    )
    focus = Region.around(np.vstack([footprint.points, gap.ends]), footprint.radius)
    return thrown, Sighting(thrown, sure_of_gap * sure_of_color, doubt, focus, marks)


def _chance(errors: float) -> float:
    """The chance that a measurement this many usual errors from a limit is on the right side of it."""
    return 0.5 + math.erf(errors / math.sqrt(2)) / 2
