"""Finds an arm over the box, whatever its skin or sleeve: it comes in from the edge and it hides the walls."""

import cv2
import numpy as np

from calibration.arrays import Floats, Mask
from calibration.grid import Grid
from calibration.kiwis.picture import CHANGED, Picture

# In crates. A child's hand is larger than this, and a kiwi with its shadow is smaller.
SMALLEST_ARM = 1.3
# The length of wall, in crates, that must be hidden in one piece: more than one kiwi covers.
# A shadow dims the walls and leaves their pattern.
LEAST_WALL_HIDDEN = 1.1
# How far around an arm the picture is not to be trusted, in crates.
BERTH = 0.25


def intruders(now: Picture, settled: Picture, grid: Grid, in_view: Mask) -> Mask | None:
    """Large changes on the coarse plan that come in from its edge. `settled` is in the same light as `now`."""
    plan = now.plan
    foreign = ((now.change_from(settled) > 0.8 * CHANGED) & in_view).view(np.uint8)
    if cv2.countNonZero(foreign) < SMALLEST_ARM * plan.density**2:
        return None
    solid = cv2.morphologyEx(cv2.morphologyEx(foreign, cv2.MORPH_CLOSE, _disc(2)), cv2.MORPH_OPEN, _disc(1))
    edge = ~cv2.erode(in_view.view(np.uint8), _disc(2), borderValue=(0,)).view(bool) | ~plan.box(grid, 1.8)
    blobs = _touching(solid, edge, SMALLEST_ARM * plan.density**2)
    return blobs if blobs.any() else None


def arm_over_box(blobs: Mask, now: Picture, settled: Picture, empty: Picture, grid: Grid) -> Mask | None:
    """The part of the intruders that is an arm over the box, with a berth around it."""
    plan = now.plan
    if not (blobs & plan.box(grid, 0.3)).any():
        return None
    # A hand with the colour of the floor shows only where it hides the walls, so they need not lie within a blob.
    hidden = _hidden_walls(now, settled, grid) & _hidden_walls(now, empty, grid)
    entrance = with_berth(blobs, plan.density) & ~plan.box(grid, -0.2)
    hidden = _touching(hidden.view(np.uint8), entrance, LEAST_WALL_HIDDEN * 2 * plan.density)
    if not hidden.any():
        return None
    within_reach = cv2.dilate(hidden.view(np.uint8), _disc(plan.density)).view(bool) | ~plan.box(grid)
    return with_berth(blobs & within_reach | hidden, plan.density)


def with_berth(mask: Mask, density: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), _disc(round(BERTH * density))).view(bool)


def _touching(mask: Mask, region: Mask, least_area: float) -> Mask:
    """The large enough pieces of a mask that reach into a region."""
    _, numbered, stats, _ = cv2.connectedComponentsWithStats(mask)
    labels = np.asarray(numbered, np.intp)
    wanted = np.zeros(len(stats), bool)
    wanted[labels[region]] = True
    wanted[0] = False
    kept: Mask = (wanted & (stats[:, cv2.CC_STAT_AREA] >= least_area))[labels]
    return kept


def _hidden_walls(now: Picture, before: Picture, grid: Grid) -> Mask:
    """Where less than half of the walls' pattern is left. Shadows that change sides leave as busy a pattern."""
    walls = now.plan.walls(grid, 0.09)
    is_now, was = _pattern(now), _pattern(before)
    side = (now.plan.density * 2 // 3,) * 2
    left, busy, whole = (
        cv2.blur(np.einsum("yxc,yxc->yx", *pair) * walls, side)
        for pair in ((is_now, was), (is_now, is_now), (was, was))
    )
    recoloured = cv2.blur(np.linalg.norm((now.tones - before.tones)[..., 1:], axis=-1), (3, 3)) > 1.5 * CHANGED
    # Out of focus, all the walls fade together.
    focus = np.clip(np.quantile(left[walls] / (whole[walls] + 1e-9), 0.75), 0, 1)
    hidden: Mask = walls & (left < 0.45 * focus * whole) & ((busy < 0.6 * focus * whole) | recoloured)
    return hidden


def _pattern(picture: Picture) -> Floats:
    return picture.tones - cv2.blur(picture.tones, (5, 5))


def _disc(radius: int) -> Mask:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1, 2 * radius + 1))
