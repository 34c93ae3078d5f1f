"""Finds kiwis by their outlines alone, before anything is known or asked about their faces."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from referee.games.kiwis.detection.faces import Rings, axes, circle
from referee.games.kiwis.registration.picture import CHANGED, Picture
from referee.games.kiwis.registration.plan import Cell, Plan
from referee.imaging.arrays import Floats, Mask, Points
from referee.imaging.light import distances

# In crates: the radii that a kiwi may have.
RADII = np.arange(0.22, 0.51, 0.02).tolist()
# In crates: how far a flat kiwi can show from its crate's centre, by its play between the walls and by parallax.
OFF_CENTRE = 0.33
# In crates: how far to each side of an outline the tone is still blurred by it.
EDGE_BLUR = 0.032
# The widths, against its length, of a kiwi that leans: from barely tilted to almost on edge.
SQUASHES = (0.78, 0.62, 0.46, 0.3, 0.18)
# As shares of the radius: how oval a kiwi is that leans by about 30 and 45 degrees.
SLIGHT_OVALS = (0.08, 0.16)
# A kiwi that rests on the walls is nearer to the camera, and looks this much larger.
RAISED = 1.03
# OpenCV samples no more rows than this at once. Only a change that covers a whole large grid has as many poses.
MOST_POSES = 30_000
# In crates: the steps of the hill climb to the roundest outline.
CLIMB = (0.02, 0.02, 0.02, 0.01, 0.01, 0.01, 0.005, 0.005)
# In crates: the reach and the step of the coarse search for a kiwi's centre, and of the fine one.
CENTRING = ((0.06, 0.015), (0.01, 0.0035))
# The share of an outline's score that is lost if all outside it has changed too. A neighbour may lie there.
SPILL = 0.8
# The same for a leaner, which is often in a heap.
SPILL_ASKEW = 0.6
# In radii: a leaner's middle is within this of the patch of change that it made.
PATCH_REACH = 0.7
# The share of a pose that must lie on the patch for it to be scored at all.
LEAST_ON_PATCH = 0.1
# In crates: the places at which a leaner is tried begin this far outside the grid, on the rim.
OVER_THE_RIM = 0.42
# In crates: their spacing, about that of the rough search.
ASKEW_STEP = 0.07
# In crates: a kiwi that lies level on the walls has its middle within this of one.
ON_A_WALL = 0.2
# In crates: a leaner has its middle within this of the wall that it rests on.
AGAINST_A_WALL = 0.35
# In crates: one that leans into a corner has its middle about this far from both walls.
CORNER = 0.25
# In crates: how much nearer or further it can be.
CORNER_REACH = 0.1
# Width against length: a corner holds no kiwi that is steeper.
STEEPEST_IN_A_CORNER = 0.4

# The ways in which a pose can be adjusted.
SLIDE = np.eye(5)[:2]
GROW = circle(0, 0, 0.7)[None]
STRETCH = np.eye(5)[2:]

_EDGE = Rings((1, 1), 24, beyond=(-EDGE_BLUR, EDGE_BLUR))
_SPARSE = Rings((0.4, 0.8), 4)
_BOUNDS = Rings((0.4, 0.85, 1.25), 8)
_ACROSS_THE_EDGE = Rings((0.5, 1, 1, 1), 32, beyond=(0, -1.4 * EDGE_BLUR, 0, 1.7 * EDGE_BLUR))
_OUTER_PART = Rings(np.linspace(0.7, 1.12, 8).tolist(), 48)
_AT_THE_EDGE = Rings((1, 1), 32, beyond=(-0.85 * EDGE_BLUR, 0.85 * EDGE_BLUR))


def edges(picture: Picture, poses: Floats, sight: Floats) -> Floats:
    """For each pose, how much of its outline is a step in tone, from 0 to 1."""
    tones, in_sight = _EDGE.read(picture.plan, poses, picture.tones, sight)
    step, seen = np.sqrt(distances(tones[:, 0], tones[:, 1])), in_sight[:, 1]
    clear: Floats = (step / (step + CHANGED) * seen).sum(axis=1) / (seen.sum(axis=1) + 1)
    return clear


def roundness(picture: Picture, change: Floats, sight: Floats, poses: Floats) -> Floats:
    """For each pose, from 0 to 1: how well its outline bounds what changed, and follows an edge."""
    seen, changed = _ACROSS_THE_EDGE.read(picture.plan, poses, sight, _saturated(change))
    inner, inside, _, outside = changed.transpose(1, 0, 2)
    tones = _AT_THE_EDGE.read(picture.plan, poses, picture.tones)[0]
    step = np.sqrt(distances(tones[:, 0], tones[:, 1]))

    def mean(values: Floats, ring: int) -> Floats:
        total: Floats = (values * seen[:, ring]).sum(axis=1) / (seen[:, ring].sum(axis=1) + 2)
        return total

    filled, edge = (mean(inner, 0) + 2 * mean(inside, 1)) / 3, mean(inside * step / (step + 2 * CHANGED), 2)
    score: Floats = (filled * (1 - SPILL * mean(outside, 3)) + edge) / 2
    return score


def roundest(picture: Picture, change: Floats, sight: Floats, poses: Floats, ways: Floats) -> tuple[Floats, float]:
    """The best of some poses after adjusting it in these ways, and its roundness."""
    for step in CLIMB:
        scores = roundness(picture, change, sight, poses)
        pose = poses[scores.argmax()]
        poses = pose + step * np.vstack([np.zeros(5), ways, -ways])
    return pose, float(scores.max())


def centred(picture: Picture, pose: Floats, sight: Floats) -> Floats:
    """The pose nearby at which the kiwi's edge and printed rings run truest. A shadow on one side misleads less."""
    for reach, step in CENTRING:
        poses = pose + _around(reach, step)
        tones, seen = _OUTER_PART.read(picture.plan, poses, picture.tones, sight)
        both = (seen[:, 1:] * seen[:, :-1])[..., None]
        steps = np.diff(tones, axis=1)
        steps /= np.sqrt((steps**2).sum(axis=-1, keepdims=True) + CHANGED**2) ** 0.5
        pose = poses[(((steps * both).sum(axis=2) / (both.sum(axis=2) + 4)) ** 2).sum(axis=(1, 2)).argmax()]
    return pose


def flat_poses(centre: Points, radii: Sequence[float], step: float, reach: float = OFF_CENTRE) -> Floats:
    """Every rough way to lie flat around a place."""
    return np.vstack([_around(round(reach, 2), step) + circle(centre[0], centre[1], radius) for radius in radii])


def tilted_poses(pose: Floats, radius: float) -> Floats:
    """Rough ways to lean a little, in any direction, near a place."""
    turns = np.arange(6) * np.pi / 3
    narrowed = np.column_stack([0 * turns, 0 * turns, -1 - np.cos(turns), np.cos(turns) - 1, np.sin(turns)])
    shapes = np.vstack([radius * oval * narrowed for oval in SLIGHT_OVALS]) + circle(pose[0], pose[1], RAISED * radius)
    poses: Floats = (_around(0.06, 0.06)[:, None] + shapes).reshape(-1, 5)
    return poses


def slipped_poses(pose: Floats, step: float) -> Floats:
    """Rough ways for a kiwi that leans to have slid a little, or to stand a little steeper or flatter."""
    rounder = circle(pose[0], pose[1], axes(pose)[1]) - pose
    return np.vstack([_around(2 * step, step) + pose + share * rounder for share in (-0.3, 0, 0.3)])


@lru_cache(32)
def _around(reach: float, step: float) -> Floats:
    offsets = np.linspace(-reach, reach, 2 * round(reach / step) + 1)
    return np.array([circle(x, y, 0) for x in offsets for y in offsets])


def askew_poses(plan: Plan, size: Cell, radius: float, patch: Mask, change: Floats) -> Floats:
    """The ways to rest on the walls that cover some of a patch, those that best bound the change first."""
    poses = _ways_to_rest(*size, round(radius, 2))
    x, y, width, height = cv2.boundingRect(patch.view(np.uint8))
    (left, top), (right, bottom) = plan.to_crates(np.array([[x, y], [x + width, y + height]]))
    across, down, reach = poses[:, 0], poses[:, 1], PATCH_REACH * radius
    poses = poses[(across > left - reach) & (across < right + reach) & (down > top - reach) & (down < bottom + reach)]
    if not len(poses):
        return np.empty((0, 5))
    poses = poses[:: 1 + len(poses) // MOST_POSES]
    claimed = _SPARSE.read(plan, poses, patch.astype(np.float32))[0].mean(axis=(1, 2))
    likely = claimed >= min(LEAST_ON_PATCH, claimed.max())
    poses, claimed = poses[likely], claimed[likely]
    middle, inside, outside = _BOUNDS.read(plan, poses, _saturated(change))[0].mean(axis=2).T
    bounded = (middle + 2 * inside) / 3 - SPILL_ASKEW * outside + 0.5 * claimed * np.sqrt(poses[:, 2] * poses[:, 3])
    return np.take(poses, np.argsort(-bounded), axis=0)


@lru_cache(8)
def _ways_to_rest(rows: int, cols: int, radius: float) -> Floats:
    """Level on top of the walls or the rim, tilted against one wall, or tilted into a corner."""
    places = (np.arange(-OVER_THE_RIM, last + OVER_THE_RIM + ASKEW_STEP / 7, ASKEW_STEP) for last in (cols, rows))
    x, y = (each.ravel() for each in np.meshgrid(*places))
    across, down = (np.where((v < 0) | (v > last), 0, np.abs(v - np.round(v))) for v, last in ((x, cols), (y, rows)))
    in_a_corner = np.maximum(np.abs(across - CORNER), np.abs(down - CORNER)) < CORNER_REACH
    radius *= RAISED
    shapes = [(np.minimum(across, down) < ON_A_WALL, (radius, radius, 0.0))]
    for squash in SQUASHES:
        shapes.append(((across < AGAINST_A_WALL) & (down > ON_A_WALL), (radius * squash, radius, 0.0)))
        shapes.append(((down < AGAINST_A_WALL) & (across > ON_A_WALL), (radius, radius * squash, 0.0)))
        if squash > STEEPEST_IN_A_CORNER:
            mean, skew = radius * (1 + squash) / 2, radius * (1 - squash) / 2
            shapes += [(in_a_corner, (mean, mean, skew)), (in_a_corner, (mean, mean, -skew))]
    return np.vstack([np.column_stack([x[at], y[at], np.tile(shape, (at.sum(), 1))]) for at, shape in shapes])


def _saturated(change: Floats) -> Floats:
    """Change from 0 to 1, so that a dull part of a kiwi counts as much as a vivid one."""
    share: Floats = np.minimum(change / np.float32(2 * CHANGED), 1)
    return share
