"""What the thumbnails say of each crate, and of the table around the box."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from referee.games.kiwis.detection.misses import MISS_AREAS, spots_in
from referee.games.kiwis.registration.place import BoxPlace
from referee.games.kiwis.registration.plan import Cell, Plan, Projector, cells, reduced
from referee.imaging.arrays import Floats, Mask, Points
from referee.imaging.grid import Grid
from referee.sources.frame import Frame
from referee.vision.glance.flights import Flight
from referee.vision.glance.monitor import REST_SECONDS, Activity, Monitor
from referee.vision.glance.thumbnail import patches

# In crates: a kiwi on the rim is this far out, and belongs to the crate beside it.
RIM = 0.25
# A flight can be followed only if frames come at least this often.
LONGEST_STEP_SECONDS = 0.055
# In crates: a flight is longer than the first, and is last seen within the second of where it ends.
SHORTEST_FLIGHT, END_OF_FLIGHT = 1.3, 0.55
# Logarithms of the odds of a new kiwi: when a flight ended in the crate, and when none came near.
FLOWN_IN, NO_FLIGHT = 3.5, -2.0
# A flight is beyond mistaking if it ends with two sights this near the crate's middle, of this much of a kiwi, at fewer
# crates a second than this, and was a whole flight away this lately. Only a legible print can then show that none came.
SKID_REACH, SKID_AREA, SKID_SPEED, SKID_SECONDS, SKIDDED_IN = 0.45, 0.3, 11, 0.25, 12.0
# The share of a kiwi that must be seen lying still to know it by.
GLIMPSE_AREA = 0.35


class _Glimpse(NamedTuple):
    frame: Frame
    still: Floats
    """The indices of the thumbnail's pixels that had changed, and come to rest."""
    moving: Mask


class CrateMap:
    def __init__(self, frame: Frame, place: BoxPlace, radius: float) -> None:
        self._grid = grid = place.grid
        self.monitor = Monitor(frame, grid.corners, 2 * radius * grid.pitch)
        self._cells, scale, shape = cells(grid), self.monitor.scale, self.monitor.area.shape
        self._labels = np.full(shape, len(self._cells))
        for index, (row, column) in enumerate(self._cells):
            left, top = (at or -RIM for at in (column, row))
            right, bottom = (at + 1 + RIM * (at + 1 == last) for at, last in ((column, grid.cols), (row, grid.rows)))
            self._labels[scale.mask(place.outline(left, top, right, bottom), shape)] = index
        self._table = self._labels == len(self._cells)
        self._sizes = np.maximum(self._counts(~self._table), 1)
        self._pixels = {cell: np.flatnonzero(self._labels == index) for index, cell in enumerate(self._cells)}
        self._glimpses: dict[Cell, _Glimpse] = {}
        self._to_crates = np.linalg.inv(Grid.from_corners(grid.corners, grid.rows, grid.cols).homography)

    def mask(self, crates: Iterable[Cell]) -> Mask:
        mask = np.zeros(self._labels.shape, bool)
        for cell in crates:
            mask.put(self._pixels[cell], True)
        return mask

    def touched(self, mask: Mask) -> set[Cell]:
        return self._with_more_than(1, mask)

    def over(self, mask: Mask, share: float) -> set[Cell]:
        return self._with_more_than(share * self._sizes, mask)

    def is_as_before(self, cell: Cell, activity: Activity) -> bool:
        """Whether a crate was only flown over."""
        return bool(np.count_nonzero(activity.excess.take(self._pixels[cell]) > 0.7) < 2)

    def area_changed(self, cell: Cell, activity: Activity) -> float:
        """In kiwis."""
        return np.count_nonzero(activity.changed.take(self._pixels[cell])) / self.monitor.scale.piece_area

    def has_lost_a_flight(self, activity: Activity, occupied: Iterable[Cell]) -> bool:
        """Whether something moved over one of these crates, and the latest frame came too late to follow it."""
        return self.monitor.step > LONGEST_STEP_SECONDS and not self.touched(activity.moved).isdisjoint(occupied)

    def odds_of_a_landing(self, cell: Cell, since: float, had_a_hand: bool) -> float:
        """The logarithm of the odds that a kiwi has come to this crate, by the flights since it began to move."""
        if self.monitor.step > LONGEST_STEP_SECONDS:
            return 0.0
        flights = [flight for flight in self.monitor.flights.recent if flight.times[-1] > since - LONGEST_STEP_SECONDS]
        odds = max((self._odds_by(flight, cell) for flight in flights), default=NO_FLIGHT)
        if had_a_hand and odds < SKIDDED_IN:
            return NO_FLIGHT  # Fingers and their shadows pass for flights.
        return max(odds, 0.0) if self.monitor.interrupted_at >= since else odds

    def _odds_by(self, flight: Flight, cell: Cell) -> float:
        places, times = self._in_crates(np.array(flight.places)), np.array(flight.times)
        distances = np.abs(places - 0.5 - cell[::-1]).max(axis=1)
        if distances[-1] > END_OF_FLIGHT or flight.span < SHORTEST_FLIGHT * self._grid.pitch:
            return 0.0 if distances[-1] < 1 else NO_FLIGHT / 2 if distances.min() < 1 else NO_FLIGHT
        # Kiwis that it shook in passing can lengthen its trail, but with far less motion.
        skids = ((distances < SKID_REACH) & (np.array(flight.areas) > SKID_AREA))[-2:].all()
        is_slow = np.hypot(*(places[-1] - places[-2])) < SKID_SPEED * (times[-1] - times[-2])
        is_direct = (distances[times > times[-1] - SKID_SECONDS] > SHORTEST_FLIGHT).any()
        return SKIDDED_IN if skids and is_slow and is_direct else FLOWN_IN

    def note_glimpses(self, restless: Iterable[Cell], frame: Frame, activity: Activity) -> None:
        """Keeps the best sight of anything that lies still in a crate in which something else goes on moving."""
        for cell in restless:
            pixels, best = self._pixels[cell], self._glimpses.get(cell)
            is_still = self.monitor.last_moved.take(pixels) < frame.time - 1.3 * REST_SECONDS
            still = pixels[is_still & (activity.excess.take(pixels) > 1)]
            least = len(best.still) if best else GLIMPSE_AREA * self.monitor.scale.piece_area
            if len(still) > least and not (best and self._is_covered(best)):
                self._glimpses[cell] = _Glimpse(frame, still, self.monitor.moving(frame.time))

    def forget_glimpses(self, cell: Cell) -> None:
        self._glimpses.pop(cell, None)

    def glimpse_of(self, cell: Cell, plan: Plan) -> tuple[Frame, Floats] | None:
        """A frame that showed something which has since been covered, and what was at rest in it."""
        glimpse = self._glimpses.pop(cell, None)
        if glimpse is None or not self._is_covered(glimpse):
            return None
        projector = Projector(plan, reduced(self._grid, self.monitor.scale.factor))
        return glimpse.frame, projector.draw((~glimpse.moving).astype(np.float32))

    def _is_covered(self, glimpse: _Glimpse) -> bool:
        return bool(np.mean(self.monitor.last_moved.take(glimpse.still) > glimpse.frame.time) > 0.5)

    def settle_table(self, activity: Activity, time: float, is_covered: bool) -> list[Points]:
        """Takes the table around the box as it lies, and returns where on the plan a kiwi may have come to it."""
        monitor, scale = self.monitor, self.monitor.scale
        changed = activity.changed & self._table
        if np.count_nonzero(changed) < MISS_AREAS[0] * scale.piece_area / 2:
            return []
        held = patches(activity.arms, 0, monitor.area) if is_covered or not activity.is_parked else False
        quiet = self._table & ~scale.grown(monitor.moving(time) | held, 0.7)
        spots = spots_in(changed & quiet, scale.piece_area)
        if (changed & quiet).any():
            monitor.accept(quiet)
        return list(self._in_crates(scale.to_frame(spots))) if len(spots) else []

    def displacement(self, grid: Grid) -> float:
        """How many crates a grid is from where the steadied thumbnails have it, or has drifted out of their reach."""
        return float(
            np.abs(cv2.transform(self._grid.corners[None], self.monitor.motion[:2]) - grid.corners).max() / grid.pitch
            + self.monitor.is_adrift
        )

    def is_partly_as_before(self, activity: Activity) -> bool:
        """Whether the box is where it was, though too much of it is hidden to find it by its walls."""
        return len(self.over(activity.changed, 0.05)) < 0.8 * len(self._cells)

    def is_lifted(self, activity: Activity) -> bool:
        around = ~self.monitor.scale.grown(self.monitor.area, 1.5)
        return bool(around.any() and activity.changed[around].mean() < 0.35 and not self.is_partly_as_before(activity))

    def _with_more_than(self, pixels: Floats | int, mask: Mask) -> set[Cell]:
        if not np.count_nonzero(mask):
            return set()
        return {self._cells[index] for index in (self._counts(mask) > pixels).nonzero()[0].tolist()}

    def _counts(self, mask: Mask) -> Floats:
        return np.bincount(self._labels[mask], minlength=len(self._cells) + 1)[:-1]

    def _in_crates(self, pixels: Points) -> Points:
        points: Points = cv2.perspectiveTransform(pixels[None], self._to_crates)[0]
        return points
