"""Agrees on one outline from several tracings, each of which shade or a neighbour has spoiled somewhere."""

from collections.abc import Sequence

import cv2
import numpy as np

from calibration.arrays import Floats
from calibration.splash.outline import ANGLES, RAY_COUNT, RAYS, Footprint, radii_of, turned

# Tracings of one shape typically differ by less than this share of its radius.
SAME_SHAPE = 0.035
# A tracing further than this share of the radius from the outline has gone astray there.
STRAY = 0.04
MOST_TRACINGS = 24

_TURNS = (np.arange(RAY_COUNT)[:, None] + np.arange(RAY_COUNT)) % RAY_COUNT
_WOBBLES = np.column_stack([np.ones(RAY_COUNT), RAYS])


def common_outline(tracings: Sequence[Footprint]) -> Floats:
    tracings = tracings[:: -(-len(tracings) // MOST_TRACINGS)]
    hulls = [_hull(tracing.radii) for tracing in tracings]
    radii = tracings[np.argmin([sum(_best_turn(one, other)[1] for other in hulls) for one in hulls])].radii
    for _ in range(3):
        seen = [radii_of(laid_on(radii, tracing).unplace(tracing.points)) for tracing in tracings]
        radii = np.median(seen, axis=0)
        radii /= radii.mean()
    return radii


def laid_on(radii: Floats, tracing: Footprint) -> Footprint:
    """The outline, turned and stretched to lie on a tracing as well as it can."""
    turn, _ = _best_turn(_hull(radii), _hull(tracing.radii))
    laid = Footprint(radii, tracing.centre, tracing.axes @ turned(ANGLES[turn]))
    terms = np.column_stack([RAYS * radii[:, None], np.ones(RAY_COUNT)])
    for _ in range(4):
        along = laid.place(RAYS * radii_of(laid.unplace(tracing.points))[:, None]) - laid.points
        offsets = (along * laid.normals).sum(axis=1)
        slopes = (terms[:, :, None] * laid.normals[:, None, :]).reshape(RAY_COUNT, 6)
        weighted = slopes.T / (1 + (offsets / (STRAY * laid.radius)) ** 2)
        laid = laid.adjusted(np.linalg.solve(weighted @ slopes + np.eye(6), weighted @ offsets).reshape(3, 2))
    return laid


def has_shape(tracing: Footprint, laid: Footprint) -> bool:
    return bool(np.median(np.abs(radii_of(laid.unplace(tracing.points)) - laid.radii)) < SAME_SHAPE)


def _hull(radii: Floats) -> Floats:
    """The outline without its bays. Tracings are turned by this, or bites where print matches table would line up."""
    corners = cv2.convexHull((RAYS * radii[:, None]).astype(np.float32))[:, 0]
    return radii_of(np.linspace(corners, np.roll(corners, 1, axis=0), 12, endpoint=False).reshape(-1, 2))


def _best_turn(radii: Floats, other: Floats) -> tuple[int, float]:
    """By how many rays `other` is turned from `radii`, and how unlike they still are, size and centre aside."""
    apart = other[_TURNS] - radii
    apart -= apart @ (_WOBBLES / (_WOBBLES**2).sum(axis=0)) @ _WOBBLES.T
    costs = np.log1p((apart / STRAY) ** 2).mean(axis=1)
    return int(costs.argmin()), float(costs.min())
