"""Finds flat kiwis whose faces are not known yet, by their outlines alone."""

from collections.abc import Sequence

import numpy as np

from calibration.arrays import Floats
from calibration.kiwis.faces import Rings, circle
from calibration.kiwis.picture import CHANGED, Picture
from calibration.kiwis.plan import Cell

RADII = np.arange(0.22, 0.51, 0.02)
# How far a flat kiwi can appear from its crate's centre: its play between the walls, and the floor's depth at a slant.
OFF_CENTRE = 0.26

_ACROSS_THE_EDGE, _AT_THE_EDGE = Rings((0.5, 0.88, 1.0, 1.14), 32), Rings((0.93, 1.07), 32)


def roundness(picture: Picture, change: Floats, cell: Cell, poses: Floats) -> Floats:
    """For each pose, from 0 to 1: how well a circle there bounds what changed, and follows an edge."""
    plan, sight = picture.plan, picture.sight(cell)
    changed = np.clip(change / (2 * CHANGED), 0, 1)
    seen, covered = _ACROSS_THE_EDGE.read(plan, poses, sight, changed)
    inner, inside, _, outside = covered.transpose(1, 0, 2)
    within, beyond = _AT_THE_EDGE.read(plan, poses, picture.tones)[0].transpose(1, 0, 2, 3)
    step = np.sqrt(((within - beyond) ** 2).sum(axis=-1))
    edge = step / (step + 2 * CHANGED)

    def mean(values: Floats, weights: Floats) -> Floats:
        total: Floats = (values * weights).sum(axis=1) / (weights.sum(axis=1) + 2)
        return total

    filled = (mean(inner, seen[:, 0]) + 2 * mean(inside, seen[:, 1])) / 3
    score: Floats = 0.5 * filled * (1 - 0.8 * mean(outside, seen[:, 3])) + 0.5 * mean(edge * inside, seen[:, 2])
    return score


def best_circle(picture: Picture, change: Floats, cell: Cell, radii: Sequence[float]) -> tuple[Floats, float]:
    """The likeliest outline of a flat kiwi in the crate, and its roundness."""
    offsets = np.arange(-OFF_CENTRE, OFF_CENTRE + 0.01, 0.04)
    x, y, radius = (each.ravel() for each in np.meshgrid(cell[1] + 0.5 + offsets, cell[0] + 0.5 + offsets, radii))
    poses = np.stack([x, y, radius, radius, 0 * x], axis=1)
    pose = poses[roundness(picture, change, cell, poses).argmax()]
    score = 0.0
    for step in (0.02, 0.01, 0.005):
        steps = (-step, 0, step)
        sizes = [size / 2 for size in steps] if len(radii) > 1 else [0]
        poses = np.array([pose + circle(x, y, size) for x in steps for y in steps for size in sizes])
        scores = roundness(picture, change, cell, poses)
        pose, score = poses[scores.argmax()], float(scores.max())
    return pose, score


def changed_share(picture: Picture, change: Floats, cell: Cell) -> float:
    inside = change[picture.plan.crate(cell, 0.1)]
    return float(np.mean(inside > CHANGED))
