"""Follows whatever flies, bounces or rolls, from frame to frame."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from referee.imaging.arrays import Mask, Points
from referee.vision.glance.thumbnail import NEIGHBOURS, Scale, window_around

# In areas of a piece: one that is edge on, or only skids, moves at least this.
SMALLEST_AREA = 0.15
# In areas of a piece: one that is close to the lens and smeared moves at most this.
LARGEST_AREA = 7.0
# In widths of a piece a second: faster than a catapult throws.
FASTEST = 70
# A piece can be out of sight, edge on or over its own colour, for this long.
UNSEEN_SECONDS = 0.075
# What moves after a longer gap than this says nothing of what moved before it.
LONGEST_LINK_SECONDS = 0.3
# A crate is read within this long of the flight that ended in it.
REMEMBERED_SECONDS = 3.0


@dataclass(eq=False)
class Flight:
    times: list[float] = field(default_factory=list)
    places: list[Points] = field(default_factory=list)
    """In the frame's pixels."""
    areas: list[float] = field(default_factory=list)
    """Of what moved, in pieces."""

    @property
    def span(self) -> float:
        """How far it has been from where it was last seen, in pixels."""
        return float(np.linalg.norm(np.array(self.places) - self.places[-1], axis=1).max())


class Flights:
    def __init__(self, scale: Scale) -> None:
        self._scale = scale
        self.recent: list[Flight] = []

    def follow(self, mask: Mask, time: float, step: float) -> None:
        """`mask` is what has moved in the `step` seconds since the last frame, and is not the table."""
        scale = self._scale
        self.recent = [flight for flight in self.recent if time - flight.times[-1] < REMEMBERED_SECONDS]
        if not (blobs := _blobs(mask, scale)):
            return
        aloft = [flight for flight in self.recent if time - flight.times[-1] <= step + UNSEEN_SECONDS]
        owners: dict[int, Flight] = {}
        if aloft and step < LONGEST_LINK_SECONDS:
            costs = [self._costs(flight, [place for place, _ in blobs], time, step) for flight in aloft]
            owners = {to: aloft[of] for of, to in zip(*linear_sum_assignment(costs), strict=True) if costs[of][to] < 1}
        for index, (place, area) in enumerate(blobs):
            if (flight := owners.get(index)) is None:
                self.recent.append(flight := Flight())
            flight.times.append(time)
            flight.places.append(np.array(place))
            flight.areas.append(area)

    def _costs(self, flight: Flight, places: list[list[float]], time: float, step: float) -> list[float]:
        """Of going on to each place, from 0 to 1, where 1 is out of reach. A bounce costs more than flying on."""
        last, wait = flight.places[-1], time - flight.times[-1]
        ahead = last
        if len(flight.times) > 1 and (took := flight.times[-1] - flight.times[-2]) > 0:
            ahead = last + (last - flight.places[-2]) * (wait / took)
        reach = (1 + FASTEST * (step / 2 + wait / 4)) * self._scale.piece * self._scale.factor
        misses = ((math.dist(ahead, place), math.dist(last, place)) for place in places)
        return [min(1, (flying + 2 * min(flying, bounced)) / 3 / reach + wait - step) for flying, bounced in misses]


def _blobs(mask: Mask, scale: Scale) -> list[tuple[list[float], float]]:
    """The centre and the area of each connected part that may be a piece. OpenCV's own statistics take far longer."""
    if (window := window_around(mask, 2)) is None:
        return []
    closed = cv2.morphologyEx(mask[window].view(np.uint8), cv2.MORPH_CLOSE, NEIGHBOURS)
    x, y = np.asarray(cv2.findNonZero(closed), np.intp).reshape(-1, 2).T
    labels = cv2.connectedComponents(closed)[1][y, x] - 1
    pixels = np.bincount(labels)
    centres = np.array([np.bincount(labels, x), np.bincount(labels, y)]) / pixels
    places = scale.to_frame(centres.T + np.array([window[1].start, window[0].start]))
    blobs = zip(places.tolist(), (pixels / scale.piece_area).tolist(), strict=True)
    return [(place, area) for place, area in blobs if SMALLEST_AREA < area < LARGEST_AREA]
