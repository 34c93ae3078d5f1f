"""Cuts the pictures that are kept out of a frame, as JPEG."""

from collections.abc import Sequence

import cv2
import numpy as np

from referee.imaging.arrays import Image, Points
from referee.vision.watcher import Mark, Region

# Pixels on the longer side: sharp across a phone.
CLOSEUP_SIDE = 480
# A disputed gap is shown with this share of the call's own picture around it.
GAP_VIEW = 0.4
OUTLINE, MEASURE, SHADE = (255, 255, 255), (62, 210, 255), (34, 42, 58)
# OpenCV draws at fractions of a pixel when coordinates are shifted by this many bits.
SUBPIXEL_BITS = 4


def jpeg(image: Image, quality: int = 88) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def faithful(image: Image) -> bytes:
    """Good enough to referee from: thin rings of colour and the edges of a gap survive."""
    full_color = [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 92, *full_color])[1].tobytes()


def shrunk(image: Image, side: int, interpolation: int = cv2.INTER_LINEAR) -> Image:
    height, width = image.shape[:2]
    shrink = min(1.0, side / max(height, width))
    size = max(1, round(width * shrink)), max(1, round(height * shrink))
    return cv2.resize(image, size, interpolation=interpolation)


def closeup(image: Image, focus: Region) -> bytes | None:
    """The square around `focus`, with nothing drawn on; None if it is out of the picture."""
    (x, y), half = centre(focus), _side(focus) / 2
    cut = Region(round(x - half), round(y - half), round(x + half), round(y + half)).cut_from(image)
    return jpeg(shrunk(cut, CLOSEUP_SIDE, cv2.INTER_AREA)) if cut.size else None


def measured(image: Image, focus: Region, marks: Sequence[Mark]) -> bytes | None:
    """The two outlines that a call rests on and the gap between them, magnified if it is small. None without two."""
    outlines = [mark.outline for mark in marks if mark.closed and len(mark.outline)]
    if len(outlines) != 2:
        return None
    gap = next((mark.outline for mark in marks if mark.enlarge), None)
    middle, side = (centre(focus), _side(focus)) if gap is None else (gap.mean(axis=0), GAP_VIEW * _side(focus))
    zoom = CLOSEUP_SIDE / side
    shift = CLOSEUP_SIDE / 2 - zoom * middle
    warp = np.column_stack([zoom * np.eye(2), shift])
    canvas = cv2.warpAffine(image, warp, (CLOSEUP_SIDE, CLOSEUP_SIDE), flags=cv2.INTER_CUBIC)

    def placed(points: Points) -> Image:
        fixed: Image = np.round((points * zoom + shift) * 2**SUBPIXEL_BITS).astype(np.int32)
        return fixed

    cv2.polylines(canvas, [placed(outline) for outline in outlines], True, OUTLINE, 2, cv2.LINE_AA, SUBPIXEL_BITS)
    ends = _nearest(*outlines) if gap is None else gap
    for ink, width in ((SHADE, 8), (MEASURE, 4)):
        cv2.polylines(canvas, [placed(ends)], False, ink, width, cv2.LINE_AA, SUBPIXEL_BITS)
    return jpeg(canvas)


def centre(region: Region) -> Points:
    return np.array([(region.left + region.right) / 2, (region.top + region.bottom) / 2])


def _side(region: Region) -> int:
    return max(1, region.right - region.left, region.bottom - region.top)


def _nearest(one: Points, other: Points) -> Points:
    distances = np.linalg.norm(one[:, None] - other[None], axis=2)
    here, there = np.unravel_index(distances.argmin(), distances.shape)
    return np.array([one[here], other[there]])
