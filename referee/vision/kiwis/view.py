"""Keeps the box in view through knocks, and draws its plans."""

import cv2
import numpy as np

from calibration.arrays import Image, Mask
from calibration.grid import Grid
from calibration.kiwis.alignment import FOUND, SURE, Landmarks, drift
from calibration.kiwis.box import Box, upright_turns
from calibration.kiwis.picture import Picture
from calibration.kiwis.plan import Plan, Projector, moved, turned
from calibration.light import NEUTRAL, tones
from referee.sources.frame import Frame
from referee.vision.watcher import Region

# In crates: a drift too small to show as a change, and the largest that the fine plan can measure by itself.
STEADY, SLIGHT = 0.006, 0.05


class BoxView:
    """The box in one game, numbered from the top left of the game's first picture."""

    def __init__(self, box: Box, image: Image, grid: Grid) -> None:
        quarters = upright_turns(grid)
        self.box, self.coarse_plan = box.turned(quarters), Plan.coarse(turned(grid, quarters))
        self.gains = NEUTRAL
        self._sketched: tuple[Frame, int, Image] | None = None
        self.moves = 0
        """How many times the box has been found in a new place."""
        self._place(turned(grid, quarters), image)
        self._landmarks = Landmarks(image, self.grid)
        self._likeness = 1.0

    def _place(self, grid: Grid, image: Image) -> None:
        self.grid, self._shape = grid, image.shape
        self._fine, self._coarse = Projector(self.box.plan, grid), Projector(self.coarse_plan, grid)
        self.in_view: Mask = self._coarse.in_view(image)
        self.area = Region.around(grid.corners, grid.pitch)
        self.moves += 1

    def thumbnail(self, frame: Frame) -> Image:
        if self._sketched is None or self._sketched[:2] != (frame, self.moves):
            self._sketched = frame, self.moves, self._coarse.sketch(frame.sparse(self._coarse.step))
        return self._sketched[2]

    def coarse(self, thumbnail: Image) -> Picture:
        return Picture(self.coarse_plan, tones(thumbnail, self.gains))

    def follow(self, image: Image) -> bool:
        """Looks for the box close to where it was."""
        placing = self._landmarks.follow(image, self.grid)
        if placing.likeness >= FOUND:
            self._place(placing.grid, image)
        return placing.likeness >= FOUND

    def search(self, image: Image) -> bool:
        """Looks for the box anywhere in the picture."""
        if placing := self._landmarks.find(image, self.grid if image.shape == self._shape else None):
            self._place(placing.grid, image)
        return placing is not None

    def picture(self, image: Image, checked: bool = True) -> Picture | None:
        """The fine plan in the calibration's light, after any small correction; None if the box is not there.

        Unless `checked`, the box is taken to be where it was.
        """
        if image.shape != self._shape:
            return None
        drawn = self._fine.draw(image)
        motion, likeness = self._landmarks.check(drawn) if checked else (np.eye(3), max(SURE, self._likeness))
        distance = drift(motion, self.grid)
        if likeness < min(SURE, 0.85 * self._likeness) or distance > SLIGHT:
            placing = self._landmarks.follow(image, self.grid)
            if placing.likeness < FOUND:
                return None
            self._place(placing.grid, image)
            drawn, likeness = self._fine.draw(image), placing.likeness
        elif distance > STEADY:
            self._place(moved(self.grid, motion), image)
            drawn = self._fine.draw(image)
        self._likeness = likeness if checked else self._likeness
        self.gains = self.box.grey_card.gains(drawn)
        return Picture(self.box.plan, tones(drawn, self.gains))

    def refresh(self, frame: Frame) -> None:
        """Takes a picture with no hand in it as the box's look, if the light has made the old one a poor guide."""
        if self._likeness < SURE:
            self._landmarks, self._likeness = Landmarks(frame.image, self.grid), 1.0
        elif frame.still:
            self._landmarks.note_print(frame.image, self.grid)

    def on_fine_plan(self, mask: Mask) -> Mask:
        fine = self.box.plan
        inner = mask[
            self.coarse_plan.window(fine.left, fine.top, *fine.to_crates(np.array([fine.width, fine.height]) - 0.5))
        ]
        return cv2.resize(inner.view(np.uint8), (fine.width, fine.height), interpolation=cv2.INTER_NEAREST).view(bool)
