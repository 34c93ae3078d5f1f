"""What lies in the box, as of when each crate was last at rest."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import cv2
import numpy as np

from calibration.arrays import Mask
from calibration.kiwis.box import Box
from calibration.kiwis.faces import outline
from calibration.kiwis.fitting import Disc
from calibration.kiwis.picture import HALF_WALL, Picture, paint
from calibration.kiwis.plan import Cell, cells
from referee.vision.motion import IN_FOCUS

# Odds of a second kiwi below this are no sign of one at all.
FAINT = 0.15


@dataclass(frozen=True, eq=False)
class Arrival:
    cell: Cell
    disc: Disc
    covered: Disc | None
    """What was on top before."""
    odds: float
    """From 0, certainly the kiwi that was there, to 1, certainly another."""


@dataclass
class Changes:
    arrivals: list[Arrival] = field(default_factory=list)
    """Tops that are new, or might be."""
    emptied: list[Cell] = field(default_factory=list)
    askew: list[Disc] = field(default_factory=list)
    fallen: list[Disc] = field(default_factory=list)
    """Kiwis that are no longer askew where they were."""
    read: set[Cell] = field(default_factory=set)
    """The crates that are now up to date."""


class Scene:
    def __init__(self, box: Box) -> None:
        self.box, self.crates = box, frozenset(cells(box.grid))
        self.tops: dict[Cell, Disc] = {}
        self.askew: list[Disc] = []
        self.settled = box.empty
        """How the box looked with them."""
        self.floor = box.empty
        """How each part of the box looked when it was last bare."""

    def take(self, changes: Changes, picture: Picture, relit: Picture, ignored: Mask | None) -> None:
        """Brings the crates that were read up to date. `relit` is the settled picture in the new one's light."""
        self.askew = [disc for disc in self.askew if disc not in changes.fallen] + changes.askew
        self.tops = {cell: disc for cell, disc in self.tops.items() if cell not in changes.emptied}
        self.tops.update((arrival.cell, arrival.disc) for arrival in changes.arrivals)
        fresh = np.zeros(picture.tones.shape[:2], np.uint8)
        for cell in changes.read:
            fresh[self.surroundings(cell)] = 1
        if ignored is not None:
            fresh[ignored] = 0
            cv2.copyTo(self.settled.tones, ignored.view(np.uint8), relit.tones)
        self.settled = Picture(picture.plan, cv2.copyTo(picture.tones, fresh, relit.tones))
        for cell in self.tops:
            fresh[picture.plan.crate(cell)] = 0
        for disc in self.askew:
            paint(fresh, picture.plan, disc.pose, 0, size=1.15)
        self.floor = Picture(picture.plan, cv2.copyTo(picture.tones, fresh, self.floor.tones.copy()))

    def is_blurred(self, picture: Picture) -> bool:
        """Whether the walls have lost their detail since the box was last read."""
        walls = self.box.plan.walls(self.box.grid, HALF_WALL).view(np.uint8)
        now, before = (
            cv2.norm(cv2.Laplacian(cv2.extractChannel(one.tones, 0), -1), cv2.NORM_L1, walls)
            for one in (picture, self.settled)
        )
        return now < IN_FOCUS * before

    def surroundings(self, cell: Cell) -> tuple[slice, slice]:
        """A crate's pixels, with the rim beside it if it is an outer one."""
        (row, column), grid = cell, self.box.grid
        left, top = (place if place else -1 for place in (column, row))
        right, bottom = (place + 1 + (place + 1 == last) for place, last in ((column, grid.cols), (row, grid.rows)))
        return self.box.plan.window(left, top, right, bottom)

    def around(self, cell: Cell) -> set[Cell]:
        """A crate and those that touch it."""
        return {other for other in self.crates if abs(other[0] - cell[0]) <= 1 and abs(other[1] - cell[1]) <= 1}

    def within_reach(self, disc: Disc) -> set[Cell]:
        """The crates that a kiwi which lay askew can have fallen into."""
        return self.crates_under(disc, 1.15)

    def shifted(self, disc: Disc, askew: Iterable[Disc]) -> Disc | None:
        """The one of these new kiwis that is only that one, lying askew a little further on."""
        reach = self.within_reach(disc)
        return next((each for each in askew if each.color == disc.color and self.crates_under(each) & reach), None)

    def crates_under(self, disc: Disc, size: float = 1.0) -> set[Cell]:
        last = (self.box.grid.cols - 1, self.box.grid.rows - 1)
        return {(row, column) for column, row in np.clip(outline(disc.pose, size), 0, last).astype(int).tolist()}
