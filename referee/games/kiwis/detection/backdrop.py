"""How the box looked when each crate was last read. New pictures are measured against it."""

from collections.abc import Iterable

import cv2
import numpy as np

from referee.games.kiwis.registration.box import Box
from referee.games.kiwis.registration.picture import MARGIN, Picture, paint
from referee.games.kiwis.registration.plan import Cell
from referee.imaging.arrays import Floats


class Backdrop:
    def __init__(self, box: Box) -> None:
        self.box = box
        self.unseen = set(box.crates)
        """The crates that have never been read."""
        self.settled = box.empty
        """With every kiwi."""
        self.uncovered = Picture(box.plan, box.empty.tones.copy())
        """Without those that lie askew."""
        self.floor = Picture(box.plan, box.empty.tones.copy())
        """Each part as it looked when it was last bare."""

    def settle(
        self, read: Iterable[Cell], picture: Picture, relit: Picture, askew: Iterable[Floats], not_bare: Iterable[Cell]
    ) -> None:
        """Takes these crates from a picture. `relit` is the settled picture in its light, and is overwritten."""
        fresh = np.zeros(picture.tones.shape[:2], np.uint8)
        for cell in read:
            fresh[self.box.surroundings(cell)] = 1
            self.unseen.discard(cell)

        def renewed(old: Picture) -> Picture:
            return Picture(picture.plan, cv2.copyTo(picture.tones, fresh, old.tones))

        self.settled = renewed(relit)
        for pose in askew:
            paint(fresh, picture.plan, pose, 0, size=MARGIN)
        self.uncovered = renewed(self.uncovered)
        for cell in not_bare:
            fresh[picture.plan.crate(cell)] = 0
        self.floor = renewed(self.floor)
