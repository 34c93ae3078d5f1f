"""Cuts the pictures that are kept out of a frame, as JPEG."""

from collections.abc import Sequence

import cv2
import numpy as np

from referee.imaging.arrays import Image, Points
from referee.imaging.jpeg import encoded, shrunk
from referee.records.annotate import PLAIN, SHADE, draw_line, magnified
from referee.vision.watcher import Mark, Region

# Pixels on the longer side: sharp across a phone.
CLOSEUP_SIDE = 480
# Of JPEG: no blocks show on a phone.
QUALITY = 88
# A disputed gap is shown with this share of the call's own picture around it.
GAP_VIEW = 0.4
# Blue, green, red: the yellow of the measured gap.
MEASURE = (62, 210, 255)


def closeup(image: Image, focus: Region) -> bytes | None:
    """The square around `focus`, with nothing drawn on; None if it is out of the picture."""
    (x, y), half = centre(focus), _side(focus) / 2
    cut = Region(round(x - half), round(y - half), round(x + half), round(y + half)).cut_from(image)
    return encoded(shrunk(cut, CLOSEUP_SIDE, cv2.INTER_AREA), QUALITY) if cut.size else None


def measured(image: Image, focus: Region, marks: Sequence[Mark]) -> bytes | None:
    """The two outlines that a call rests on and the gap between them, magnified if it is small. None without two."""
    outlines = [mark.outline for mark in marks if mark.closed and len(mark.outline)]
    if len(outlines) != 2:
        return None
    gap = next((mark.outline for mark in marks if mark.enlarge), None)
    middle, side = (centre(focus), _side(focus)) if gap is None else (gap.mean(axis=0), GAP_VIEW * _side(focus))
    canvas, placed = magnified(image, middle, side, CLOSEUP_SIDE)
    for outline in outlines:
        draw_line(canvas, placed(outline), True, (PLAIN, 2))
    draw_line(canvas, placed(_nearest(*outlines) if gap is None else gap), False, (SHADE, 8), (MEASURE, 4))
    return encoded(canvas, QUALITY)


def centre(region: Region) -> Points:
    return np.array([(region.left + region.right) / 2, (region.top + region.bottom) / 2])


def _side(region: Region) -> int:
    return max(1, region.right - region.left, region.bottom - region.top)


def _nearest(one: Points, other: Points) -> Points:
    distances = np.linalg.norm(one[:, None] - other[None], axis=2)
    here, there = np.unravel_index(distances.argmin(), distances.shape)
    return np.array([one[here], other[there]])
