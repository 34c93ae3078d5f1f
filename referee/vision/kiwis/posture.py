"""Whether a reading is a kiwi at all, and whether it lies flat."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from calibration.arrays import Floats
from calibration.kiwis.faces import Print, Rings, difference
from calibration.kiwis.picture import CHANGED, HALF_WALL, Picture
from calibration.kiwis.plan import Cell
from calibration.kiwis.viewpoint import SIDES, Viewpoint
from referee.vision.core.decision import chance
from referee.vision.kiwis.fitting import Disc

# A kiwi is its face beyond question under the first misfit, and up to the second if its outline is clear too.
GOOD_FIT, FAIR_FIT, CLEAR_EDGE = 0.2, 0.55, 0.55
# The outline of a white kiwi on a white one.
FAINT_EDGE = 0.33
# In crates: thicker than any card.
THICKEST = 0.055
# How often the grid is on the shadows of dark walls and not their tops, and by how many crates it is then out.
MISPLACED = (0.04, 0.07)
# In crates, how far a kiwi's blur makes it reach beyond its edge, and as a share of its radius, how oval a flat one
# measures at best.
HALO, ROUND = 0.005, 0.002
# In degrees, and how often a kiwi that is not flat in a crate has each tilt. A few are at a tilt that people would
# argue over.
TILTS = np.array([8, 13, 17, 20, 23, 26, 30, 35, 41, 48, 56, 66, 78])
TILT_SHARES = np.array([1, 3, 7, 9, 9, 10, 10, 11, 11, 9, 7, 6, 5]) / 100
# The logarithm of the odds that a kiwi in a crate lies flat, before it is looked at, and if it hangs off a stack.
USUALLY_FLAT, SELDOM_FLAT = 2.25, 0.7
# Taken from those if a kiwi leant in the crate already, and the more the less of this one is in sight.
IN_A_HEAP, HIDDEN_IN_A_HEAP = 0.7, 3.0
# Added to those for a face that was learned in play: it may be off centre, which makes flat kiwis seem oval.
LEARNED_IN_PLAY = 1.3
# For each kiwi in a crate, the share of the leaners there that rest on those, and not on the top of a wall.
SHORT_OF_THE_WALL = 0.04
# Nearly all of those have their middle off the top kiwi, and few flat ones do.
OFF_THE_TOP = 12
# The degrees of freedom of Student's distribution, by which errors are weighed.
TAILS = 12

_RAISED = np.column_stack([wave(np.arange(24) * np.pi / 12) for wave in (np.cos, np.sin)])
_RIM = Rings([0.7, 0.82, 0.92], 64)


def odds_of_a_kiwi(disc: Disc, floor: Print) -> float:
    """The logarithm of the odds that a reading is a kiwi: like its face, unlike the bare floor, and with an outline."""
    unlike = difference(disc.print, floor) / max(1.4 * disc.cost, GOOD_FIT * disc.face.contrast)
    return float(min(8 * np.log(unlike + 1e-6), 50 * _edge_to_spare(disc), 25 * _fit_to_spare(disc)))


def odds_of_a_leaner(disc: Disc, was_there: Print) -> float:
    """Tilted away from the lamp a face is a rough likeness, which will do if it is far better than what was there.

    Unless its outline is beyond question, it must also be better than a blank.
    """
    blank = Print(np.broadcast_to(disc.print.filled.mean(axis=(0, 1)), disc.print.tones.shape), disc.print.seen)
    gain, detail = (difference(disc.print, other) / (disc.cost + 1e-9) + 1e-9 for other in (was_there, blank))
    needed = 2 if _fit_to_spare(disc) > 0 and disc.edge > CLEAR_EDGE else 5
    has_print = max(5 * np.log(detail / 1.5), 50 * (disc.edge - CLEAR_EDGE - 0.15))
    return float(min(5 * np.log(gain / needed), has_print, 50 * (disc.edge - FAINT_EDGE - 0.1)))


def is_plain(disc: Disc) -> bool:
    return disc.misfit < GOOD_FIT and _edge_to_spare(disc) > 0


def _fit_to_spare(disc: Disc) -> float:
    """A face that was burnt out in its samples is a poor likeness in the shade, but its outline is as clear."""
    return FAIR_FIT + 2 * max(0, disc.edge - CLEAR_EDGE - 0.17) - disc.misfit


def _edge_to_spare(disc: Disc) -> float:
    """The better the likeness, the fainter the outline may be."""
    return disc.edge - float(np.interp(disc.misfit, (GOOD_FIT / 3, 1.5 * GOOD_FIT), (FAINT_EDGE, CLEAR_EDGE)))


class Company(NamedTuple):
    """What else is in a kiwi's crate."""

    beneath: int
    """At most this many lie under it."""
    is_off_top: bool
    """Its middle is off the top one."""
    has_a_leaner: bool


@dataclass(frozen=True)
class Posture:
    oval: float
    """How far the outline is from a circle, as a share of its radius."""
    beyond: float
    """How much further towards a wall it shows than a flat kiwi can, in crates."""
    overhang: float
    """How much of it shows over a wall, from -1 where the wall is in front to 1."""
    chance_flat: float


def posture_of(disc: Disc, cell: Cell, picture: Picture, before: Picture, view: Viewpoint, company: Company) -> Posture:
    """A leaner is oval, or reaches further than the walls let a flat kiwi, or covers the top of the wall that it rests
    on. Which of these shows depends on the camera's side.
    """
    beneath, is_off_top, has_a_leaner = company
    (x, y, across, down, skew), centre = disc.pose, np.array(cell[::-1]) + 0.5
    reaches = SIDES @ ((x, y) - centre) + np.repeat([np.hypot(across, skew), np.hypot(down, skew)], 2) - HALO
    walls, depths = centre + SIDES * (0.5 - HALF_WALL / 2), (view.depth, max(0, view.depth - THICKEST * (beneath + 1)))
    limits = np.max([((view.seen_at(walls, depth) - centre) * SIDES).sum(axis=1) for depth in depths], axis=0)
    error = view.grid_error * (1 + 5 * disc.misfit) + disc.face.warp / 2 + 0.08 * np.abs(limits - 0.5)
    shows = _overhang(disc, centre, picture, before)
    beyond = np.maximum(reaches - limits, 0)
    if_misplaced = np.log(MISPLACED[0]) + _tails(beyond.max() / MISPLACED[1], 1)
    within_walls = np.exp(max(_tails(beyond / error, 1).sum(), if_misplaced) - 9 * max(0, shows.max()))
    on_walls = np.exp(_tails(np.maximum(0.5 - HALF_WALL - reaches, 0) / (error + HALO), 1) + 7 * np.minimum(shows, 0))
    # Few flat kiwis come as close to a wall's top as nearly every leaner does.
    supported = SHORT_OF_THE_WALL * (0.4 + min(beneath, 3) * (OFF_THE_TOP if is_off_top else 0.5)) + 7 * (
        on_walls * (_RAISED @ SIDES.T > 0.4)
    ).max(axis=1)

    # A shadow's edge across a kiwi pulls at its outline.
    shading = float(np.std(disc.print.shadow))
    slope, oval = view.slope(centre), np.array([across - down, 2 * skew]) / (across + down)
    spread = (
        ROUND * (1 + 2 * np.hypot(*slope) + 8 * disc.misfit + 30 * shading)
        + view.grid_error / 4
        + disc.face.warp
        + 0.08 * (1 - disc.share_seen) ** 2
    )
    spread = float(np.sqrt(spread**2 + np.trace(disc.shape_error) / 2 * (0.25 + 5 * disc.misfit)))
    ovals = _ovals(*slope.round(3).tolist())
    spreads = np.hypot(spread, 0.15 * np.linalg.norm(ovals, axis=-1))
    if_tilted = np.exp(_tails(np.linalg.norm(ovals - oval, axis=-1) / spreads, 2)) / spreads**2 * supported
    if_flat = np.exp(_tails(np.hypot(*oval) / spread, 2)) / spread**2 * within_walls
    by_tilt = if_tilted.mean(axis=1) * TILT_SHARES
    odds = (
        (SELDOM_FLAT if is_off_top and beneath > 1 else USUALLY_FLAT)
        - has_a_leaner * (IN_A_HEAP + HIDDEN_IN_A_HEAP * (1 - disc.share_seen))
        + LEARNED_IN_PLAY * (disc.face.warp > 0)
        + np.log(if_flat + 1e-30)
        - np.log(by_tilt.sum() + 1e-30)
    )
    overhang = float(shows[np.abs(shows).argmax()])
    return Posture(float(np.hypot(*oval)), float((reaches - limits).max()), overhang, chance(float(odds)))


@lru_cache(64)
def _ovals(*slope: float) -> Floats:
    """Tilts × directions × the two ways of being oval: how a leaner shows from this side."""
    tilts = np.radians(TILTS)[:, None, None]
    along, beside = np.cos(tilts) * _RAISED + np.sin(tilts) * slope, _RAISED[:, ::-1] * (-1, 1)
    (a, b), (c, d) = np.moveaxis(along, -1, 0), beside.T
    size = a**2 + b**2 + 1 + 2 * np.abs(a * d - b * c)
    ovals: Floats = np.stack([a**2 + c**2 - b**2 - d**2, 2 * (a * b + c * d)], axis=-1) / size[..., None]
    return ovals


def _overhang(disc: Disc, centre: Floats, picture: Picture, before: Picture) -> Floats:
    """For each wall, whether the part of the kiwi that is past it looks like the kiwi's rim, or as it did before."""
    pose = disc.pose[None]
    now, was = (each.reshape(-1, 3) for each in _RIM.read(picture.plan, pose, picture.tones, before.tones))
    rim = np.repeat(disc.face.print.ring_means[-3:, 0], _RIM.spokes, axis=0)
    to_rim, to_before = (np.linalg.norm(now - other, axis=1) for other in (rim, was))
    votes = np.clip((to_before - to_rim) / (np.linalg.norm(rim - was, axis=1) + CHANGED), -1, 1)
    past = (_RIM.points(pose)[0] - centre) @ SIDES.T > 0.5 - HALF_WALL / 3
    shows: Floats = votes @ past / (past.sum(axis=0) + 4)
    return shows


def _tails(errors: Floats | float, dimensions: int) -> Floats:
    """The logarithm of how much rarer a measurement this many standard errors out is, with Student's long tails."""
    logs: Floats = -(TAILS + dimensions) / 2 * np.log1p(np.square(errors) / TAILS)
    return logs
