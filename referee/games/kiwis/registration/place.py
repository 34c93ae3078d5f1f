"""Where the box is in each picture."""

from dataclasses import replace

import cv2
import numpy as np

from referee.games.kiwis.registration.alignment import FOUND, SURE, Landmarks, drift
from referee.games.kiwis.registration.box import Box, upright_turns
from referee.games.kiwis.registration.plan import FINE, Projector, moved, reduced, turned
from referee.imaging.arrays import Floats, Image, Points
from referee.imaging.grid import Grid
from referee.sources.frame import Frame
from referee.vision.watcher import Region

# In crates: a drift too small to show as a change.
STEADY = 0.006
# In crates: the largest drift that the fine plan can measure by itself.
SLIGHT = 0.05
# The walls are searched for again when their correlation falls to this share of what it last was.
FADED = 0.85
# Pixels of the picture to one of the plan: with fewer, a kiwi's print is blurred.
LEAST_RESOLUTION = 0.85


class BoxPlace:
    """The box in one game, numbered from the top left of the game's first picture."""

    def __init__(self, box: Box, image: Image, grid: Grid) -> None:
        quarters = upright_turns(grid)
        self.box = box.turned(quarters)
        self.viewpoint = self.box.viewpoint
        self.grid: Grid
        self._drawn_at: Points
        self._checked_at: Points
        self._drawn: tuple[Image, Image] | None
        self._last_read: tuple[Frame, Grid] | None = None
        """Its kiwis tell which way round the box is, if that has to be searched for."""
        self._arrive(turned(grid, quarters), image)
        self._landmarks, self._likeness = Landmarks(image, self.grid), 1.0

    def carry(self, motion: Floats) -> None:
        """Goes along with a movement of the whole picture, given in its pixels."""
        grid = replace(self.grid, homography=motion @ self.grid.homography)
        self.grid = grid
        if self._has_left(self._drawn_at):
            self._place(grid)

    def turn(self, motion: Floats, image: Image) -> None:
        """Goes along with a turn of the whole picture. The walls alone look the same all four ways round."""
        ((x, y),) = cv2.perspectiveTransform(np.array([[self.grid.lens_centre]], float), motion)[0]
        bend = self.grid.lens_bend / abs(np.linalg.det(motion[:2, :2]))
        self._arrive(
            replace(self.grid, homography=motion @ self.grid.homography, lens_centre=(x, y), lens_bend=bend), image
        )

    def search(self, image: Image) -> bool:
        """Looks for the box anywhere in the picture, which may have been stretched to another size."""
        if self._last_read:
            self._landmarks.note_print(self._last_read[0].image, self._last_read[1])
            self._last_read = None
        stretch = np.diag([*np.divide(image.shape[1::-1], self._shape[1::-1]), 1])
        stretched = replace(self.grid, homography=stretch @ self.grid.homography, lens_bend=0.0)
        placing = self._landmarks.find(image, self.grid if image.shape == self._shape else None)
        if image.shape != self._shape and not (placing and placing.likeness > SURE):
            placing = self._landmarks.find(image, stretched) or placing
        if placing:
            self._arrive(placing.grid, image)
        return placing is not None

    @property
    def was_carried(self) -> bool:
        """Whether it has gone along with the picture for any distance since its walls were last checked."""
        return self._has_left(self._checked_at)

    def check(self, frame: Frame) -> bool:
        """Corrects the box's place by its walls. False if it is not near there."""
        motion, likeness = self._landmarks.check(self.draw(frame.reduced(self.factor)))
        distance = drift(motion, self.grid)
        if likeness < min(SURE, FADED * self._likeness) or distance > SLIGHT:
            placing = self._landmarks.follow(frame.image, self.grid)
            if placing.likeness < FOUND:
                return False
            self._arrive(placing.grid, frame.image)
            likeness = placing.likeness
        elif distance > STEADY:
            self._place(moved(self.grid, motion))
        self._likeness, self._checked_at = likeness, self.grid.corners
        return True

    @property
    def is_faint(self) -> bool:
        return self._likeness < SURE

    def refresh(self, frame: Frame) -> None:
        """Takes a picture with no hand in it as the box's look, if the light has made the old one a poor guide."""
        if self.is_faint:
            self._landmarks, self._likeness = Landmarks(frame.image, self.grid), 1.0
        self._last_read = frame, self.grid

    def _has_left(self, corners: Points) -> bool:
        return bool(np.abs(self.grid.corners - corners).max() > STEADY / 2 * self.grid.pitch)

    def draw(self, small: Image) -> Image:
        """The picture's plan. The last is cached, since a picture whose place is checked is usually read next."""
        if self._drawn is None or self._drawn[0] is not small:
            self._drawn = small, self._projector.draw(small)
        return self._drawn[1]

    def _arrive(self, grid: Grid, image: Image) -> None:
        self._shape, self.viewpoint = image.shape, self.viewpoint.moved_to(grid, image.shape)
        self.factor: int = 2 ** max(0, int(np.log2(grid.pitch / FINE / LEAST_RESOLUTION)))
        """By how much a picture can be reduced and still have a pixel for each of the plan's."""
        self._checked_at = grid.corners
        self._place(grid)

    def _place(self, grid: Grid) -> None:
        self.area = Region.around(grid.corners, grid.pitch)
        self.grid, self._drawn_at, self._drawn = grid, grid.corners, None
        self._projector = Projector(self.box.plan, reduced(grid, self.factor))
