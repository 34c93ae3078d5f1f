"""What lies in the box, as of when each crate was last read."""

from collections import defaultdict
from collections.abc import Iterable

import cv2
import numpy as np

from referee.games.kiwis.detection.faces import outline
from referee.games.kiwis.detection.fitting import Disc
from referee.games.kiwis.registration.box import Box
from referee.games.kiwis.registration.picture import Picture, paint
from referee.games.kiwis.registration.plan import Cell, cells


class BoxScene:
    def __init__(self, box: Box) -> None:
        self.box, self.crates = box, frozenset(cells(box.grid))
        self.stacks: dict[Cell, list[Disc]] = defaultdict(list)
        """The flat kiwis that the camera has seen, bottom first, each as it last showed."""
        self.askew: list[Disc] = []
        self.unseen = set(self.crates)
        """The crates that have never been read."""
        self.settled = box.empty
        """How the box looked with them."""
        self.uncovered = Picture(box.plan, box.empty.tones.copy())
        """The same without those that lie askew."""
        self.floor = Picture(box.plan, box.empty.tones.copy())
        """How each part of the box looked when it was last bare."""

    @property
    def tops(self) -> dict[Cell, Disc]:
        return {cell: stack[-1] for cell, stack in self.stacks.items() if stack}

    def settle(self, read: Iterable[Cell], picture: Picture, relit: Picture, unexplained: Iterable[Cell] = ()) -> None:
        """Takes these crates from a picture. `relit` is the settled picture in its light, and is painted over.

        What is `unexplained` may be a hand, so the crates around it teach nothing of the bare box.
        """
        fresh = np.zeros(picture.tones.shape[:2], np.uint8)
        for cell in read:
            fresh[self.surroundings(cell)] = 1
            self.unseen.discard(cell)
        self.settled = Picture(picture.plan, cv2.copyTo(picture.tones, fresh, relit.tones))
        for disc in self.askew:
            paint(fresh, picture.plan, disc.pose, 0, size=1.1)
        for cell in set[Cell]().union(*map(self.around, unexplained)):
            fresh[self.surroundings(cell)] = 0
        self.uncovered = Picture(picture.plan, cv2.copyTo(picture.tones, fresh, self.uncovered.tones))
        for cell in self.tops:
            fresh[picture.plan.crate(cell)] = 0
        self.floor = Picture(picture.plan, cv2.copyTo(picture.tones, fresh, self.floor.tones))

    def surroundings(self, cell: Cell) -> tuple[slice, slice]:
        """A crate's pixels, with the rim beside it if it is an outer one."""
        (row, column), grid = cell, self.box.grid
        left, top = (place if place else -1 for place in (column, row))
        right, bottom = (place + 1 + (place + 1 == last) for place, last in ((column, grid.cols), (row, grid.rows)))
        return self.box.plan.window(left, top, right, bottom)

    def around(self, cell: Cell) -> set[Cell]:
        """A crate and those that touch it."""
        return {other for other in self.crates if abs(other[0] - cell[0]) <= 1 and abs(other[1] - cell[1]) <= 1}

    def crates_under(self, disc: Disc, size: float = 1.0) -> set[Cell]:
        last = (self.box.grid.cols - 1, self.box.grid.rows - 1)
        return {(row, column) for column, row in np.clip(outline(disc.pose, size), 0, last).astype(int).tolist()}

    def nearest_crate(self, disc: Disc) -> Cell:
        row, column = disc.cell
        return min(max(row, 0), self.box.grid.rows - 1), min(max(column, 0), self.box.grid.cols - 1)
