"""Finds an arm over the box, whatever its skin or sleeve: it comes in from the edge and it hides the walls."""

import cv2
import numpy as np

from calibration.arrays import Floats, Mask
from calibration.grid import Grid
from calibration.kiwis.picture import CHANGED, Picture

# In crates. A child's hand is larger than this, and a kiwi with its shadow is smaller.
SMALLEST_ARM = 1.3
# The length of wall, in crates, that must be hidden. A shadow dims the walls and leaves their pattern.
LEAST_WALL_HIDDEN = 0.7
# How far around an arm the picture is not to be trusted, in crates.
BERTH = 0.25


def arm_over_box(now: Picture, settled: Picture, grid: Grid, in_view: Mask) -> Mask | None:
    """The arm's pixels on the coarse plan, with a berth around them. Both pictures are in the same light."""
    plan = now.plan
    foreign = ((now.change_from(settled) > 0.8 * CHANGED) & in_view).view(np.uint8)
    if cv2.countNonZero(foreign) < SMALLEST_ARM * plan.density**2:
        return None
    solid = cv2.morphologyEx(cv2.morphologyEx(foreign, cv2.MORPH_CLOSE, _disc(2)), cv2.MORPH_OPEN, _disc(1))
    count, labels, stats, _ = cv2.connectedComponentsWithStats(solid)
    edge = ~cv2.erode(in_view.view(np.uint8), _disc(2), borderValue=(0,)).view(bool) | ~plan.box(grid, 1.8)
    rim, arm = plan.box(grid, 0.1) & ~plan.box(grid), np.zeros_like(foreign)
    for label in range(1, count):
        if stats[label, cv2.CC_STAT_AREA] < SMALLEST_ARM * plan.density**2:
            continue
        blob = labels == label
        if (blob & edge).any() and (blob & rim).sum() >= 0.3 * plan.density:
            hidden = blob & _hidden_walls(now, settled, grid)
            if hidden.sum() >= LEAST_WALL_HIDDEN * 2 * plan.density:
                arm[blob] = 1
    return cv2.dilate(arm, _disc(round(BERTH * plan.density))).view(bool) if arm.any() else None


def _hidden_walls(now: Picture, settled: Picture, grid: Grid) -> Mask:
    """Where less than half of the walls' pattern is left."""
    walls = now.plan.walls(grid, 0.09)
    is_now, was = _pattern(now), _pattern(settled)
    side = (now.plan.density * 2 // 3,) * 2
    left, whole = (cv2.blur((each * was).sum(axis=-1) * walls, side) for each in (is_now, was))
    hidden: Mask = walls & (left < 0.45 * whole)
    return hidden


def _pattern(picture: Picture) -> Floats:
    return picture.tones - cv2.blur(picture.tones, (5, 5))


def _disc(radius: int) -> Mask:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))
