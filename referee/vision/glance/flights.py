"""Follows whatever flies, bounces or rolls, from frame to frame."""

import math
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from referee.imaging.arrays import Floats, Mask
from referee.vision.glance.arms import DEEPEST_SHADOW, SHADOW_TINT
from referee.vision.glance.thumbnail import NEIGHBOURS, Scale, window_around

# In areas of a piece: one that is edge on, or only skids, moves at least this.
SMALLEST_AREA = 0.15
# In areas of a piece: one that is close to the lens and smeared moves at most this.
LARGEST_AREA = 7.0
# In widths of a piece a second: faster than a catapult throws.
FASTEST = 70
# A piece's speed is measured over so many frames.
SPEED_FRAMES = 3
# A blob's middle can seem to move this many times faster than that. A piece that has landed does not fly on.
SPEED_SLACK = 2
# In widths of a piece: how far a blob's middle jumps about while the piece only rattles.
RATTLE = 0.6
# A piece can be out of sight, edge on or over its own colour, for this long.
UNSEEN_SECONDS = 0.075
# What moves after a longer gap than this says nothing of what moved before it.
LONGEST_LINK_SECONDS = 0.3
# A crate is read within this long of the flight that ended in it.
REMEMBERED_SECONDS = 3.0
# What has more than this share of pixels that are only darker is a flight's shadow, and not the flight.
MOSTLY_SHADOW = 0.9
# What such a pixel counts for in a piece's place and colour.
SHADOW_WEIGHT = 0.1
# A shadow that a piece casts on a wall is this many times further from the table's look than an arm's is.
SHADOW_SLACK = 1.2
# For each tone by which its tint has changed, a link costs this share of the reach.
TINT_COST = 1.5

_AS_A_SHADOW = (SHADOW_SLACK * np.array([DEEPEST_SHADOW, SHADOW_TINT, SHADOW_TINT], np.float32)) ** -2


class Blob(NamedTuple):
    """A piece in one frame."""

    time: float
    place: Floats
    """In the frame's pixels."""
    area: float
    """Of what moved, in pieces."""
    tone: Floats
    behind: Floats
    """The tone of what it passes over, which shows through its blur."""


Flight: TypeAlias = list[Blob]


class Flights:
    def __init__(self, scale: Scale) -> None:
        self._scale = scale
        self.recent: list[Flight] = []

    def follow(self, mask: Mask, picture: Floats, table: Floats, time: float, step: float) -> None:
        """`mask` is what has moved in the `step` seconds since the last frame. Both pictures are of tones."""
        self.recent = [flight for flight in self.recent if time - flight[-1].time < REMEMBERED_SECONDS]
        blobs = _blobs(mask, picture, table, time, self._scale)
        aloft = [flight for flight in self.recent if time - flight[-1].time <= step + UNSEEN_SECONDS]
        owners: dict[int, Flight] = {}
        if blobs and aloft and step < LONGEST_LINK_SECONDS:
            costs = [[self._cost(flight, blob, step) for blob in blobs] for flight in aloft]
            owners = {to: aloft[of] for of, to in zip(*linear_sum_assignment(costs), strict=True) if costs[of][to] < 1}
        for index, blob in enumerate(blobs):
            if index in owners:
                owners[index].append(blob)
            else:
                self.recent.append([blob])

    def _cost(self, flight: Flight, blob: Blob, step: float) -> float:
        """From 0 to 1, where 1 is out of reach. A bounce costs more than flying on."""
        last, wait = flight[-1], blob.time - flight[-1].time
        ahead = last.place
        if len(flight) > 1 and (took := last.time - flight[-2].time) > 0:
            ahead = last.place + (last.place - flight[-2].place) * (wait / took)
        width = self._scale.piece * self._scale.factor
        reach = (1 + FASTEST * (step / 2 + wait / 4)) * width
        if len(flight) > SPEED_FRAMES and (took := last.time - (earlier := flight[-1 - SPEED_FRAMES]).time) > 0:
            reach = min(reach, RATTLE * width + SPEED_SLACK * math.dist(last.place, earlier.place) * wait / took)
        flying, bounced = math.dist(ahead, blob.place), math.dist(last.place, blob.place)
        recolored = TINT_COST * math.dist(last.tone[1:], blob.tone[1:])
        return min(1, (flying + 2 * min(flying, bounced)) / 3 / reach + wait - step + recolored)


def _blobs(mask: Mask, picture: Floats, table: Floats, time: float, scale: Scale) -> list[Blob]:
    """Each connected part that may be a piece. OpenCV's own statistics take far longer."""
    if np.count_nonzero(mask) <= SMALLEST_AREA * scale.piece_area or (window := window_around(mask, 2)) is None:
        return []
    closed = cv2.morphologyEx(mask[window].view(np.uint8), cv2.MORPH_CLOSE, NEIGHBOURS)
    at = y, x = mask[window].nonzero()
    count, labels = cv2.connectedComponents(closed)
    members = (labels[at] == np.arange(1, count)[:, None]).astype(np.float32)
    now, was = picture[window][at], table[window][at]
    is_shadow = (now[:, 0] < was[:, 0]) & ((now - was) ** 2 @ _AS_A_SHADOW < 1)
    pixels, weights = members.sum(axis=1), members * np.where(is_shadow, SHADOW_WEIGHT, 1)
    means = weights @ np.column_stack([x + window[1].start, y + window[0].start, now, was]) / weights.sum(1)[:, None]
    areas, places = pixels / scale.piece_area, scale.to_frame(means[:, :2])
    is_piece = (areas > SMALLEST_AREA) & (areas < LARGEST_AREA) & (members @ is_shadow <= MOSTLY_SHADOW * pixels)
    return [Blob(time, places[i], float(areas[i]), means[i, 2:5], means[i, 5:]) for i in is_piece.nonzero()[0]]
