"""What the thumbnails say of each crate, and of the table around the box."""

from collections.abc import Iterable

import cv2
import numpy as np

from referee.games.kiwis.lookout.spots import SMALLEST_SPOT, spots_in
from referee.games.kiwis.registration.plan import Cell, cells
from referee.imaging.arrays import Floats, Mask, Points
from referee.imaging.grid import Grid
from referee.sources.frame import Frame
from referee.vision.glance.monitor import Activity, Monitor
from referee.vision.glance.thumbnail import patches

# In crates: a kiwi on the rim is this far out, and belongs to the crate beside it.
RIM = 0.25
# A crate is just as it was if no two of its pixels have changed by this share of what noise can do.
FAINT_CHANGE = 0.7
# In widths of a kiwi: the table is left alone this close to anything that moves.
MARGIN = 0.7
# The box may have gone if this share of its crates have changed, each over the share `TOUCHED` of its area.
MOST_CRATES = 0.8
TOUCHED = 0.05
# In widths of a kiwi: from this far out, the table is clear of the box and its shadow.
BEYOND_THE_BOX = 1.5
# With more than this share of the table changed, it is the camera that has moved, and not the box.
TABLE_CHANGED = 0.35


class CrateMap:
    def __init__(self, frame: Frame, grid: Grid, radius: float) -> None:
        self._grid, self._cells = grid, cells(grid)
        self.monitor = Monitor(frame, grid.corners, 2 * radius * grid.pitch)
        scale, shape = self.monitor.scale, self.monitor.area.shape
        self._labels = np.full(shape, len(self._cells))
        for index, (row, column) in enumerate(self._cells):
            left, top = (at or -RIM for at in (column, row))
            right, bottom = (at + 1 + RIM * (at + 1 == last) for at, last in ((column, grid.cols), (row, grid.rows)))
            outline = grid.to_pixels(np.array([[left, top], [right, top], [right, bottom], [left, bottom]]))
            self._labels[scale.mask(outline, shape)] = index
        self._table = self._labels == len(self._cells)
        self._pixels = {cell: np.flatnonzero(self._labels == index) for index, cell in enumerate(self._cells)}
        self._to_crates = np.linalg.inv(Grid.from_corners(grid.corners, grid.rows, grid.cols).homography)

    def mask(self, crates: Iterable[Cell]) -> Mask:
        mask = np.zeros(self._labels.shape, bool)
        for cell in crates:
            mask.put(self._pixels[cell], True)
        return mask

    def touched(self, mask: Mask) -> set[Cell]:
        return {cell for cell, count in self._counts(mask) if count > 1}

    def over(self, mask: Mask, share: float) -> set[Cell]:
        return {cell for cell, count in self._counts(mask) if count and count > share * len(self._pixels[cell])}

    def area(self, cell: Cell, mask: Mask) -> float:
        """In areas of a kiwi."""
        return np.count_nonzero(mask.take(self._pixels[cell])) / self.monitor.scale.piece_area

    def pixels(self, cell: Cell, values: Floats) -> Floats:
        """A crate's part of a thumbnail or a mask."""
        return values.reshape(self._labels.size, *values.shape[2:]).take(self._pixels[cell], axis=0)

    def is_as_before(self, cell: Cell, activity: Activity) -> bool:
        """Whether a crate was only flown over."""
        return bool(np.count_nonzero(activity.excess.take(self._pixels[cell]) > FAINT_CHANGE) < 2)

    def settle_table(self, activity: Activity, time: float) -> list[Points]:
        """Takes the table around the box as it lies, and returns where on the plan a kiwi may have come to it."""
        monitor, scale = self.monitor, self.monitor.scale
        changed = activity.changed & self._table
        if np.count_nonzero(changed) < SMALLEST_SPOT * scale.piece_area / 2:
            return []
        held = False if activity.is_parked else patches(activity.arms, 0, monitor.area)
        quiet = self._table & ~scale.grown(monitor.moving(time) | held, MARGIN)
        spots = spots_in(changed & quiet, scale.piece_area)
        if (changed & quiet).any():
            monitor.accept(quiet)
        return list(self.in_crates(scale.to_frame(spots))) if len(spots) else []

    def displacement(self, grid: Grid) -> float:
        """How many crates a grid is from where the steadied thumbnails have it, or has drifted out of their reach."""
        followed = cv2.transform(self._grid.corners[None], self.monitor.motion[:2])
        return float(np.abs(followed - grid.corners).max() / grid.pitch + self.monitor.is_adrift)

    def is_partly_as_before(self, activity: Activity) -> bool:
        """Whether the box is where it was, though too much of it is hidden to find it by its walls."""
        return len(self.over(activity.changed, TOUCHED)) < MOST_CRATES * len(self._cells)

    def is_lifted(self, activity: Activity) -> bool:
        around = ~self.monitor.scale.grown(self.monitor.area, BEYOND_THE_BOX)
        is_in_view = around.any() and activity.changed[around].mean() < TABLE_CHANGED
        return bool(is_in_view and not self.is_partly_as_before(activity))

    def in_crates(self, pixels: Points) -> Points:
        points: Points = cv2.perspectiveTransform(pixels[None], self._to_crates)[0]
        return points

    def _counts(self, mask: Mask) -> Iterable[tuple[Cell, int]]:
        counts = np.bincount(self._labels[mask]).tolist() if np.count_nonzero(mask) else ()
        return zip(self._cells, counts, strict=False)
