"""Measures a throw, and puts it as a call with its evidence and any doubt."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from calibration.splash.outline import Footprint, Gap, gap_between
from referee.rules.log import Doubt, Thrown
from referee.rules.reasons import Reason
from referee.vision.splash.balloons import LEAST_CREDIT, Balloon
from referee.vision.watcher import Mark, Region, Sighting

# Outlines nearer than this share of a balloon's width touch: the cut edge of the card fills such a gap...
TOUCHING = 0.03
# ...and so does the blur of any lens, up to this many pixels.
TOUCHING_PIXELS = 1.0
# The usual error of a measured gap: this many pixels, and this many times the outline's distance from its edge.
GAP_ERROR, MISFIT_ERROR = 0.3, 0.8
# A balloon's edge that is less clear than this adds that many pixels of error for each unit that it falls short.
CRISP_EDGE, FAINTNESS_ERROR = 0.82, 6.0
# The usual error in a balloon's credit.
CREDIT_ERROR = 0.08
# The usual error in how much nearer a balloon is to one colour than to the next, as a share of that distance.
COLOR_ERROR = 0.08
# A call less sure than this is put to the players.
SURE = 0.9
# A gap is changed if the players play on against it and it is less sure than this, or within that share of a
# balloon's width of the limit: a border in the table's colour cannot be seen, however sharp the picture.
BEYOND_ARGUMENT, UNSEEN_BORDER = 0.99, 0.06
# Balloons further than this many rabbit radii from every rabbit, and not seen to land, are a supply or a pile.
PLAY_REACH = 3.5
# So are this many that lie together.
HEAP = 4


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


def without_heaps(balloons: Sequence[Balloon], rabbits: Sequence[Footprint]) -> list[Balloon]:
    """Leaves out the balloons that lie heaped together away from the rabbits, as a supply does."""
    groups: list[list[Balloon]] = []
    for balloon in balloons:
        place = balloon.footprint
        joined = [group for group in groups if any(place.is_near(other.footprint, place.radius / 2) for other in group)]
        groups = [group for group in groups if group not in joined] + [[balloon, *chain(*joined)]]

    def is_heap(group: list[Balloon]) -> bool:
        return len(group) >= HEAP and not any(one.footprint.is_near(rabbit) for one in group for rabbit in rabbits)

    return [balloon for group in groups if not is_heap(group) for balloon in group]


def gap_marks(gap: Gap, balloon: Footprint) -> list[Mark]:
    """The gap, to be shown enlarged, if it is small enough to argue about."""
    if abs(gap.pixels) > balloon.radius / 2:
        return []
    return [
        Mark(gap.ends, label="touching" if gap.pixels < widest_touch(balloon) else "gap", closed=False, enlarge=True)
    ]


@dataclass(frozen=True, eq=False)
class Throw:
    call: Thrown
    sighting: Sighting
    is_close: bool
    """The gap is so near the limit that the players, who can look from the side, know better."""


def measure_throw(balloon: Balloon, rabbits: Sequence[Footprint]) -> Throw:
    footprint, color, verdict = balloon.card, balloon.color, balloon.verdict
    nearest = nearest_gap(footprint, rabbits)
    assert nearest, "a scene has rabbits"
    gap, rabbit = nearest
    margin = gap.pixels - widest_touch(footprint)
    call = Thrown(color, margin < 0, round(gap.pixels / (2 * footprint.radius), 3))
    error = GAP_ERROR + MISFIT_ERROR * balloon.misfit + FAINTNESS_ERROR * max(0.0, CRISP_EDGE - balloon.edge)
    sure_of_gap = _chance(abs(margin) / error)
    sure_of_color = _chance((verdict.runner_up_distance / max(verdict.distance, 1e-3) - 1) / COLOR_ERROR)
    sure_of_balloon = _chance((balloon.credit - LEAST_CREDIT) / CREDIT_ERROR)
    touch, values = Reason.TOUCHING if call.hit else Reason.CLEAR, {"color": color, "rival": str(verdict.runner_up)}
    doubts = (
        (sure_of_gap, Doubt(touch, values=values, instead=replace(call, hit=not call.hit))),
        (
            sure_of_color,
            Doubt(Reason.BALLOON_COLOR, values=values, instead=replace(call, color=verdict.runner_up)),
        ),
        (sure_of_balloon, Doubt(Reason.THROWN, values=values)),
    )
    least_sure, doubt = min(doubts, key=lambda pair: pair[0])
    outlines = Mark(rabbit.points), Mark(footprint.points, color, "hit" if call.hit else "miss")
    sighting = Sighting(
        call,
        sure_of_gap * sure_of_color * sure_of_balloon,
        doubt if least_sure < SURE else None,
        Region.around(np.vstack([footprint.points, gap.ends]), footprint.radius),
        (*outlines, *gap_marks(gap, footprint)),
    )
    return Throw(call, sighting, sure_of_gap < BEYOND_ARGUMENT or 0 <= margin < UNSEEN_BORDER * 2 * footprint.radius)


def _chance(errors: float) -> float:
    """The chance that a measurement this many usual errors from a limit is on the right side of it."""
    return 0.5 + math.erf(errors / math.sqrt(2)) / 2
