"""Fits an outline to the edges in a picture, to a fraction of a pixel."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask, Points
from calibration.splash.contrast import BLACK_LEVELS, OPPONENTS, length, sample
from calibration.splash.outline import RAY_COUNT, RAYS, Footprint

# A step in tone of this size, over two pixels, is as likely to be an edge as the grain of the picture.
FAINT_EDGE = 0.04

# How firmly a fit keeps its size, turn and foreshortening, as a share of the outline's points that it takes to
# outvote the starting guess.
STIFFNESS = 0.01


def steps_along(lines: Points, now: Image, before: Image | None = None) -> Floats:
    """The step in tone at each inner point of lines that run side by side across a closed outline.

    With `before`, only edges that are new count: neither the table's pattern nor the print that a tile hides.
    """
    values = sample(now, lines)
    level = cv2.blur(values, (7, 1), borderType=cv2.BORDER_REPLICATE)[:, 1:-1] + BLACK_LEVELS

    def steps(values: Floats) -> Floats:
        change = (values[:, 2:] - values[:, :-2]) / level
        around = np.concatenate([change[-1:], change, change[:1]])
        return length(cv2.transform(around[:-2] + around[1:-1] + around[2:], OPPONENTS / 3))

    return steps(values) if before is None else np.minimum(steps(values), steps(values - sample(before, lines)))


@dataclass(frozen=True, eq=False)
class Fit:
    footprint: Footprint
    edges: Floats
    """For each point of the outline, from 0 to 1, how clearly an edge runs through it."""
    misfit: float
    """The typical distance from the outline to its edge, in pixels."""


def snap(
    footprint: Footprint, reach: float, now: Image, before: Image | None = None, visible: Mask | None = None
) -> Fit:
    """Moves the outline onto the edges within `reach` pixels of it, using only its `visible` points."""
    spacing = max(1.0, reach / 4)
    terms = np.column_stack([RAYS * footprint.radii[:, None], np.ones(RAY_COUNT)])
    restraint = STIFFNESS * RAY_COUNT * np.array([1, 1, 1, 1, 0.1, 0.1])
    moved = np.zeros(6)
    for tolerance in (reach, reach / 2, max(spacing, reach / 4)):
        offsets, strengths = _nearest_edges(footprint, tolerance, spacing, now, before)
        clear = strengths / (strengths + FAINT_EDGE) * (1 if visible is None else visible)
        slopes = (terms[:, :, None] * footprint.normals[:, None, :]).reshape(RAY_COUNT, 6)
        left = offsets
        for scale in (tolerance, tolerance / 2):
            weighted = slopes.T * (clear**2 / (1 + (left / scale) ** 2) ** 2)
            change = np.linalg.solve(weighted @ slopes + np.diag(restraint), weighted @ offsets - restraint * moved / 4)
            left = offsets - slopes @ change
        moved += change
        footprint = footprint.adjusted(change.reshape(3, 2))
    misfit = float(np.average(np.abs(left), weights=clear + 1e-6))
    return Fit(footprint, clear / (1 + (left / spacing) ** 4), misfit)


def _nearest_edges(
    footprint: Footprint, tolerance: float, spacing: float, now: Image, before: Image | None
) -> tuple[Floats, Floats]:
    """For each point of the outline, how far outside it the best edge is, and that edge's strength."""
    count = int(1.5 * tolerance / spacing) + 2
    offsets = np.arange(-count, count + 1) * spacing
    steps = steps_along(footprint.points[:, None] + footprint.normals[:, None] * offsets[:, None], now, before)
    inner, offsets = steps[:, 1:-1], offsets[2:-2]
    is_peak = (inner >= steps[:, :-2]) & (inner >= steps[:, 2:])
    best = (inner * (is_peak + 0.01) * np.exp(-0.5 * (offsets / tolerance) ** 2)).argmax(axis=1)
    rows = np.arange(RAY_COUNT)
    inside, peak, outside = steps[rows, best], steps[rows, best + 1], steps[rows, best + 2]
    between = np.clip((outside - inside) / (2 * np.maximum(2 * peak - inside - outside, 1e-6)), -0.5, 0.5)
    return offsets[best] + between * spacing, peak * is_peak[rows, best]
