"""Measures a throw, and puts it as a call with its evidence and any doubt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from scipy.special import ndtr

from referee.games.splash.calibration.lessons import TaughtReading
from referee.games.splash.detection.balloons import Balloon
from referee.games.splash.outlines.footprint import Footprint, Gap, gap_between
from referee.games.splash.overlay import gap_marks
from referee.rules.log import Doubt, Thrown
from referee.rules.reasons import Reason
from referee.vision.decision import decided
from referee.vision.lessons import TRIAL_CHANCE
from referee.vision.odds import chance
from referee.vision.watcher import Grounds, Mark, Region, Sighting

# Outlines nearer than this share of a balloon's width touch: the cut edge of the card fills such a gap...
TOUCHING = 0.036
# ...and so does the blur of any lens, up to this many pixels.
TOUCHING_PIXELS = 1.0
# The usual error of a measured gap: this many pixels, and this many times the outline's distance from its edge.
GAP_ERROR, MISFIT_ERROR = 0.3, 0.8
# A balloon's edge that is less clear than this adds that many pixels of error for each unit that it falls short.
CRISP_EDGE, FAINTNESS_ERROR = 0.82, 6.0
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
    return min(((_gap(balloon, rabbit), rabbit) for rabbit in near), key=lambda pair: pair[0].pixels, default=None)


def _gap(balloon: Footprint, rabbit: Footprint) -> Gap:
    """As wide as it would look from above."""
    gap = gap_between(balloon, rabbit)
    outwards = rabbit.normals[np.hypot(*(rabbit.points - gap.ends[1]).T).argmin()]
    return replace(gap, pixels=gap.pixels * rabbit.radius / float(np.hypot(*outwards @ rabbit.axes)))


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


@dataclass(frozen=True, eq=False)
class Throw:
    call: Thrown
    checks: tuple[tuple[float, Doubt], ...]
    focus: Region
    marks: tuple[Mark, ...]
    is_close: bool
    """The gap is so near the limit that the players, who can look from the side, know better."""
    grounds: Grounds

    def sighting(self, was_thrown: tuple[float, Doubt]) -> Sighting:
        sighting = decided(self.call, (*self.checks, was_thrown), self.focus, self.marks)
        return replace(sighting, grounds=replace(self.grounds, new_chance=was_thrown[0]))


def measure_throw(balloon: Balloon, rabbits: Sequence[Footprint]) -> Throw:
    footprint, color, rival = balloon.card, balloon.color, balloon.verdict.runner_up
    nearest = nearest_gap(footprint, rabbits)
    assert nearest, "a scene has rabbits"
    gap, rabbit = nearest
    margin = gap.pixels - widest_touch(footprint)
    call = Thrown(color, margin < 0, round(gap.pixels / (2 * footprint.radius), 3))
    error = GAP_ERROR + MISFIT_ERROR * balloon.misfit + FAINTNESS_ERROR * max(0.0, CRISP_EDGE - balloon.edge)
    sure_of_gap, values = float(ndtr(abs(margin) / error)), {"color": color, "rival": str(rival)}
    touch = Doubt(Reason.TOUCHING if call.hit else Reason.CLEAR, values=values, instead=replace(call, hit=not call.hit))
    other_color = Doubt(Reason.BALLOON_COLOR, values=values, instead=replace(call, color=rival))
    outlines = Mark(rabbit.points), Mark(footprint.points, color, "hit" if call.hit else "miss")
    grounds = _grounds(balloon, sure_of_gap if call.hit else 1 - sure_of_gap)
    return Throw(
        call,
        ((sure_of_gap, touch), (grounds.color_chance, other_color)),
        Region.around(np.vstack([footprint.points, gap.ends]), footprint.radius),
        (*outlines, *gap_marks(gap, footprint, call.hit)),
        sure_of_gap < BEYOND_ARGUMENT or 0 <= margin < UNSEEN_BORDER * 2 * footprint.radius,
        grounds,
    )


def _grounds(balloon: Balloon, touch_chance: float) -> Grounds:
    reading, (x, y) = balloon.verdict, balloon.footprint.centre.tolist()
    most = TRIAL_CHANCE if isinstance(reading, TaughtReading) and reading.on_trial else 1.0
    return Grounds(
        reading.color,
        reading.runner_up,
        min(chance(balloon.color_log_odds), most),
        "lesson" if isinstance(reading, TaughtReading) else "samples",
        touch_chance,
        centre=(x, y),
    )
