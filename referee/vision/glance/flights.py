"""Follows whatever flies, bounces or rolls, from frame to frame."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from referee.imaging.arrays import Mask, Points
from referee.vision.glance.thumbnail import Scale, window_around

# In areas of a piece: one that is edge on or only skids, and one that is close to the lens and smeared.
AREAS = (0.15, 7.0)
# In widths of a piece a second: faster than a catapult throws.
FASTEST = 70
# A piece can be out of sight, edge on or over its own colour, for this long.
UNSEEN_SECONDS = 0.075
# What moves after a longer gap than this says nothing of what moved before it.
LONGEST_LINK_SECONDS = 0.3
REMEMBERED_SECONDS = 3.0


@dataclass(eq=False)
class Flight:
    times: list[float] = field(default_factory=list)
    places: list[Points] = field(default_factory=list)
    """In the frame's pixels."""
    areas: list[float] = field(default_factory=list)
    """Of what moved, in pieces."""

    def heading_for(self, time: float) -> Points:
        """Where it will be then, unless it bounces."""
        if len(self.times) < 2 or self.times[-1] <= self.times[-2]:
            return self.places[-1]
        place: Points = self.places[-1] + (self.places[-1] - self.places[-2]) * (time - self.times[-1]) / (
            self.times[-1] - self.times[-2]
        )
        return place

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
        if (window := window_around(mask, 2)) is None:
            return
        closed = cv2.morphologyEx(mask[window].view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        _, _, stats, centres = cv2.connectedComponentsWithStats(closed)
        areas = stats[1:, cv2.CC_STAT_AREA] / scale.piece_area
        is_a_piece = (areas > AREAS[0]) & (areas < AREAS[1])
        corner = window[1].start, window[0].start
        places, areas = scale.to_frame(centres[1:][is_a_piece] + corner), areas[is_a_piece]
        aloft = [flight for flight in self.recent if time - flight.times[-1] <= step + UNSEEN_SECONDS]
        owners: dict[int, Flight] = {}
        if aloft and len(places) and step < LONGEST_LINK_SECONDS:
            waits = np.array([[time - flight.times[-1]] for flight in aloft])
            reach = (1 + FASTEST * step / 2 + FASTEST * waits / 4) * scale.piece * scale.factor
            ahead = cdist([flight.heading_for(time) for flight in aloft], places)
            bounced = np.minimum(ahead, cdist([flight.places[-1] for flight in aloft], places))
            costs = np.minimum((2 * bounced + ahead) / 3 / reach + waits - step, 1)
            owners = {to: aloft[of] for of, to in zip(*linear_sum_assignment(costs), strict=True) if costs[of, to] < 1}
        for index, place in enumerate(places):
            if (flight := owners.get(index)) is None:
                self.recent.append(flight := Flight())
            flight.times.append(time)
            flight.places.append(place)
            flight.areas.append(float(areas[index]))
