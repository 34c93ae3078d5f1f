"""Whether a kiwi lies flat. Three cues are measured, and weighed against how flat kiwis look on this table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from referee.games.kiwis.detection.faces import Rings, agreement
from referee.games.kiwis.detection.fitting import Disc
from referee.games.kiwis.registration.picture import CHANGED, HALF_WALL, Picture
from referee.games.kiwis.registration.plan import Cell
from referee.games.kiwis.registration.viewpoint import BENDS, SIDES, Flatness, Viewpoint
from referee.imaging.arrays import Floats, Points
from referee.vision.odds import chance

# In crates: thicker than any card.
THICKEST = 0.055
# In crates: how far its blur makes a kiwi reach beyond its edge.
HALO = 0.005
# As a share of the radius: how oval a flat kiwi measures at best.
ROUND = 0.002
# The same for one that shows no print to go by, since its edge and its shadow are part of its outline.
OUTLINE_ALONE = 0.025
# The correlations with its face's detail between which a kiwi's print comes to show its shape.
PRINT_SHOWS = (0.4, 0.65)
# The degrees of freedom of Student's distribution, by which errors are weighed.
TAILS = 12
# As a share of the radius: the error in the ovalness of a kiwi that is all but hidden.
HIDDEN_ERROR = 0.08
# The share by which the parallax at a wall may be wrong, since the crates' depth is only roughly known.
PARALLAX_ERROR = 0.08
# The share of the fit's own variance that counts at a perfect likeness. It is pessimistic there.
FIT_VARIANCE = 0.25
# The cosine of the widest angle between a leaner's raised side and a wall on which it can rest.
FACING = 0.4

# The share of flat kiwis that show past a wall, because it is bent or the grid is misplaced there.
PAST_THE_WALL = 0.04
# In crates: how far past.
OVERREACH = 0.07
# The share of flat kiwis with each of the `BENDS`, before the samples are looked at.
USUAL_BENDS = np.array([0.8, 0.11, 0.06, 0.03])
# Those shares weigh as much as this many samples.
USUAL_WEIGHT = 1.5
# Where the walls yield, the share of the kiwis laid by hand that are within them all the same.
WITHIN_BY_CHANCE = 0.7

# In degrees: the tilts of a kiwi that is not flat in a crate. People would argue over the first two.
TILTS = np.array([8, 13, 17, 20, 23, 26, 30, 35, 41, 48, 56, 66, 78])
# The share by which a leaner's ovalness may differ from that of the nearest of those tilts.
TILT_STEP = 0.15
# How often it has each tilt.
TILT_SHARES = np.array([1, 3, 7, 9, 9, 10, 10, 11, 11, 9, 7, 6, 5]) / 100
# The log odds that a kiwi in a crate lies flat, before it is looked at.
USUALLY_FLAT = 2.25
# How many times more often a leaner than a flat kiwi reaches a wall's top with its raised side.
AT_THE_WALL = 7
# The share of leaners that rest against a wall's side, or on a wall that is not where it was measured.
BELOW_THE_TOP = 0.05
# For each kiwi in the crate, how much likelier a leaner that rests on those is to have its middle on the top one.
ON_THE_TOP = 0.02
# The same, for a middle that is off the top one.
OFF_THE_TOP = 0.48
# In radii: a kiwi that is this far over a wall can lie level on the walls, and is then as round as a flat one.
STRADDLING = 0.55
# In radii: how well that is known.
STRADDLING_ERROR = 0.05
# The share of the usual leaners that there are where the walls cannot be trusted: a board has nothing to lean on.
WITHOUT_WALLS = 0.3
# Against a flat kiwi: the log odds of its rim plainly covering a wall's top.
OVER_A_WALL = 9
# Against a leaner: the log odds of the wall that it rests on showing in front of it.
BEHIND_A_WALL = 7

_RAISED = np.column_stack([wave(np.arange(24) * np.pi / 12) for wave in (np.cos, np.sin)])
_RIM = Rings([0.7, 0.82, 0.92], 64)


class Company(NamedTuple):
    """What else is in a kiwi's crate."""

    beneath: int = 0
    """At most this many lie under it."""
    is_off_top: bool = False
    """Its middle is off the top one."""


@dataclass(frozen=True, eq=False)
class Cues:
    """A leaner is oval, or reaches further than the walls let a flat kiwi, or covers the top of the wall that it rests
    on. Which of these shows depends on the camera's side. Lengths are in crates, with one value for each wall.
    """

    oval: Floats
    """The two ways in which the outline is not a circle, as shares of its radius."""
    oval_error: float
    slope: Points
    """Of the line of sight."""
    radius: float
    reaches: Floats
    """From the crate's middle."""
    limits: Floats
    """How far a flat kiwi can reach."""
    errors: Floats
    overhangs: Floats
    """How much of it shows over the wall, from -1 where the wall is in front to 1."""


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
    cues = cues_of(disc, cell, picture, before, view, company.beneath)
    odds = USUALLY_FLAT + evidence_of_flat(cues, view.flatness, company)
    overhang = float(cues.overhangs[np.abs(cues.overhangs).argmax()])
    return Posture(float(np.hypot(*cues.oval)), float((cues.reaches - cues.limits).max()), overhang, chance(odds))


def cues_of(disc: Disc, cell: Cell, picture: Picture, before: Picture, view: Viewpoint, beneath: int = 0) -> Cues:
    (x, y, across, down, skew), centre = disc.pose, np.array(cell[::-1]) + 0.5
    slips = np.zeros(4) if view.slips is None else view.slips[cell]
    reaches = -slips + SIDES @ ((x, y) - centre) + np.repeat([np.hypot(across, skew), np.hypot(down, skew)], 2) - HALO
    walls, depths = centre + SIDES * (0.5 - HALF_WALL / 2), (view.depth, max(0, view.depth - THICKEST * (beneath + 1)))
    limits = np.max([((view.seen_at(walls, depth) - centre) * SIDES).sum(axis=1) for depth in depths], axis=0)
    errors = view.grid_error * (1 + 5 * disc.misfit) + disc.face.warp / 2 + PARALLAX_ERROR * np.abs(limits - 0.5)
    # The error of the ovalness grows with a slanting view, a poor likeness, and a shadow's edge across the kiwi.
    shading, slope = float(np.std(disc.print.shadow)), view.slope(centre)
    of_the_picture = (
        ROUND * (1 + 2 * np.hypot(*slope) + 8 * disc.misfit + 30 * shading)
        + view.grid_error / 4
        + disc.face.warp
        + HIDDEN_ERROR * (1 - disc.share_seen) ** 2
    )
    of_the_face = OUTLINE_ALONE * np.interp(agreement(disc.print, disc.face.print).max(), PRINT_SHOWS, (1, 0))
    oval_error = float(
        np.sqrt(of_the_picture**2 + of_the_face**2 + np.trace(disc.shape_error) / 2 * (FIT_VARIANCE + 5 * disc.misfit))
    )
    oval = np.array([across - down, 2 * skew]) / (across + down) - view.flatness.stretch
    overhangs = _overhangs(disc, centre, slips, picture, before)
    return Cues(oval, oval_error, slope, (across + down) / 2, reaches, limits, errors, overhangs)


def evidence_of_flat(cues: Cues, flatness: Flatness, company: Company) -> float:
    """The logarithm of how much likelier the cues are for a flat kiwi than for one that is askew."""
    trust, as_round = flatness.trust_in_walls, _if_round(cues) @ flatness.bend_shares
    if_flat = as_round * (trust * _if_walls_hold(cues) + (1 - trust) * _if_walls_yield(cues))

    ovals = _ovals(*cues.slope.round(3).tolist())
    spreads = np.hypot(np.hypot(cues.oval_error, flatness.usual_bend), TILT_STEP * np.linalg.norm(ovals, axis=-1))
    as_tilted = _density(np.linalg.norm(ovals - cues.oval, axis=-1), spreads)
    on_others = BELOW_THE_TOP + min(company.beneath, 3) * (OFF_THE_TOP if company.is_off_top else ON_THE_TOP)
    supported = on_others + trust * _on_a_wall(cues) / flatness.crowding + (1 - trust) * WITHOUT_WALLS
    if_askew = (as_tilted * supported).mean(axis=1) @ TILT_SHARES + _straddles(cues) * as_round
    return float(np.log(if_flat + 1e-30) - np.log(if_askew + 1e-30))


def with_samples(view: Viewpoint, samples: Sequence[Cues]) -> Viewpoint:
    """The samples are known to be flat, so they say how flat kiwis look here, and how far the walls can be trusted."""
    stretch = np.median([np.zeros(2), *(one.oval for one in samples)], axis=0)
    usual, fits = view.flatness, np.array([_if_round(replace(one, oval=one.oval - stretch)) for one in samples])
    shares = USUAL_BENDS
    for _ in range(5):  # Expectation-maximisation, with the usual shares as a prior.
        counts = (fits * shares / (fits @ shares)[:, None]).sum(axis=0)
        shares = (counts + USUAL_WEIGHT * USUAL_BENDS) / (len(samples) + USUAL_WEIGHT)
    # One that was laid carelessly, across the walls or leaning, says nothing of them.
    well_laid = [
        one
        for one in samples
        if _straddles(one) < 0.5 and np.hypot(*(one.oval - stretch)) < 3 * np.hypot(one.oval_error, BENDS[1])
    ]
    borne_out = sum(np.log(_if_walls_hold(one) / _if_walls_yield(one) / WITHIN_BY_CHANCE) for one in well_laid)
    trust = chance(np.log(usual.trust_in_walls / (1 - usual.trust_in_walls)) + borne_out)
    crowding = max(1.0, float(np.mean([_on_a_wall(one) for one in samples])))
    flatness = Flatness(trust, shares, crowding, stretch)
    # The depth was measured on the same walls.
    return replace(view, depth=view.depth if flatness.has_walls else 0.0, flatness=flatness)


def least_tilt(samples: Sequence[Cues], flatness: Flatness) -> int:
    """In degrees: from here on, a leaner is three times as oval as flat kiwis measure."""
    spread = np.hypot(np.median([one.oval_error for one in samples]), flatness.usual_bend)
    return round(float(np.degrees(2 * np.arctan(np.sqrt(3 * spread)))))


def _if_round(cues: Cues) -> Floats:
    """For each of the `BENDS`."""
    return _density(np.hypot(*cues.oval), np.hypot(cues.oval_error, BENDS))


def _if_walls_hold(cues: Cues) -> float:
    beyond, covers = np.maximum(cues.reaches - cues.limits, 0), max(0, cues.overhangs.max())
    within = np.exp(_tails(beyond / cues.errors, 1).sum() - OVER_A_WALL * covers)
    past = PAST_THE_WALL * np.exp(_tails(beyond.max() / OVERREACH, 1) - OVER_A_WALL * covers / 2)
    return float(within + past)


def _if_walls_yield(cues: Cues) -> float:
    """As on a printed board, where the lines stop nothing."""
    return float(np.exp(_tails(max(0, cues.reaches.max() - 0.5) / (2 * OVERREACH), 1))) * (1 - _straddles(cues))


def _straddles(cues: Cues) -> float:
    """The chance that it is so far over a wall as to be in no one crate."""
    over_a_wall = (cues.reaches - np.maximum(cues.limits, 0.5)).max()
    return chance((over_a_wall / cues.radius - STRADDLING) / STRADDLING_ERROR)


def _on_a_wall(cues: Cues) -> Floats:
    """For each side that may be raised, how much likelier a leaner is than a flat kiwi to come so near a wall there."""
    short = np.maximum(0.5 - HALF_WALL - cues.reaches, 0) / (cues.errors + HALO)
    on_walls = np.exp(_tails(short, 1) + BEHIND_A_WALL * np.minimum(cues.overhangs, 0))
    ratios: Floats = AT_THE_WALL * (on_walls * (_RAISED @ SIDES.T > FACING)).max(axis=1)
    return ratios


@lru_cache(64)
def _ovals(*slope: float) -> Floats:
    """Tilts × directions × the two ways of being oval: how a leaner shows from this side."""
    tilts = np.radians(TILTS)[:, None, None]
    along, beside = np.cos(tilts) * _RAISED + np.sin(tilts) * slope, _RAISED[:, ::-1] * (-1, 1)
    (a, b), (c, d) = np.moveaxis(along, -1, 0), beside.T
    size = a**2 + b**2 + 1 + 2 * np.abs(a * d - b * c)
    ovals: Floats = np.stack([a**2 + c**2 - b**2 - d**2, 2 * (a * b + c * d)], axis=-1) / size[..., None]
    return ovals


def _overhangs(disc: Disc, centre: Floats, slips: Floats, picture: Picture, before: Picture) -> Floats:
    """For each wall, whether the part of the kiwi that is past it looks like the kiwi's rim, or as it did before."""
    pose = disc.pose[None]
    now, was = (each.reshape(-1, 3) for each in _RIM.read(picture.plan, pose, picture.tones, before.tones))
    rim = np.repeat(disc.face.print.ring_means[-3:, 0], _RIM.spokes, axis=0)
    to_rim, to_before = (np.linalg.norm(now - other, axis=1) for other in (rim, was))
    votes = np.clip((to_before - to_rim) / (np.linalg.norm(rim - was, axis=1) + CHANGED), -1, 1)
    past = (_RIM.points(pose)[0] - centre) @ SIDES.T - slips > 0.5 - HALF_WALL / 3
    shows: Floats = votes @ past / (past.sum(axis=0) + 4)
    return shows


def _density(distances: Floats | float, spreads: Floats | float) -> Floats:
    """Of an error in the plane."""
    densities: Floats = np.exp(_tails(distances / spreads, 2)) / np.square(spreads)
    return densities


def _tails(errors: Floats | float, dimensions: int) -> Floats:
    """The logarithm of how much rarer a measurement this many standard errors out is, with Student's long tails."""
    logs: Floats = -(TAILS + dimensions) / 2 * np.log1p(np.square(errors) / TAILS)
    return logs
