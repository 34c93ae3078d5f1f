"""How far a balloon is from the nearest rabbit, and how sure it is that they touch."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from referee.games.splash.detection.balloons import Balloon
from referee.games.splash.outlines.footprint import Footprint
from referee.imaging.arrays import Points

# Outlines that are nearer than this share of a balloon's width touch: the cut edge of the card fills such a gap.
TOUCHING = 0.036
# So do those within this many pixels, which the blur of any lens fills.
TOUCHING_PIXELS = 1.0
# In pixels: the usual error of a gap beside a perfect outline.
GAP_ERROR = 0.3
# It grows by this much for each pixel that the outline is off the edge.
MISFIT_ERROR = 0.8
# An edge that is less clear than this, from 0 to 1, adds to the error.
CRISP_EDGE = 0.82
# In pixels: what it adds for each unit that it falls short.
FAINTNESS_ERROR = 6.0


@dataclass(frozen=True, eq=False)
class Gap:
    widths: float
    """As it would look from above. It is negative where the outlines overlap."""
    touch: float
    """By how many times its usual error it is narrower than the widest gap that counts as touching."""
    ends: Points
    """The nearest pixel of each outline."""
    rabbit: Footprint


def gap_between(small: Footprint, large: Footprint) -> tuple[float, Points]:
    """In pixels, and the nearest point of each outline."""
    contour = large.points.astype(np.float32)
    gaps = [-cv2.pointPolygonTest(contour, point, True) for point in small.points.tolist()]
    nearest = small.points[np.argmin(gaps)]
    across = np.hypot(*(large.points - nearest).T).argmin()
    foreshortening = float(np.hypot(*large.normals[across] @ large.axes)) / large.radius
    return min(gaps) / foreshortening, np.array([nearest, large.points[across]])


def nearest_gap(balloon: Balloon, rabbits: Sequence[Footprint]) -> Gap:
    card, width = balloon.card, 2 * balloon.card.radius
    near = [rabbit for rabbit in rabbits if rabbit.is_near(card, card.radius)] or [min(rabbits, key=card.distance)]
    pixels, ends, rabbit = min(((*gap_between(card, rabbit), rabbit) for rabbit in near), key=lambda gap: gap[0])
    error = GAP_ERROR + MISFIT_ERROR * balloon.misfit + FAINTNESS_ERROR * max(0.0, CRISP_EDGE - balloon.edge)
    return Gap(pixels / width, (max(TOUCHING_PIXELS, TOUCHING * width) - pixels) / error, ends, rabbit)
