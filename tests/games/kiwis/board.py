"""A drawn board of 4×4 squares, and discs that are thick, bent or off centre, as real ones are."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.file import Calibration, Photo

FINE, PITCH, MARGIN = 3, 64, 90
FLOOR, LINE, TABLE = (60, 95, 40), (25, 25, 30), (150, 175, 200)
PAINTS = {"red": (45, 45, 205), "yellow": (50, 205, 230)}


@dataclass(frozen=True)
class Disc:
    """Lengths are in squares."""

    color: str
    cell: tuple
    offset: tuple = (0, 0)
    squash: float = 1.0
    turn: float = 0.0
    thickness: float = 0.0
    """How much of its edge shows below its face."""


@dataclass(frozen=True)
class Board:
    height: float = 1.0
    """Of a square, against its width."""
    spots: tuple | None = None
    """The colour of a round spot that is printed in each square."""

    @property
    def corners(self):
        right, bottom = MARGIN + 4 * PITCH, MARGIN + 4 * PITCH * self.height
        return (MARGIN, MARGIN), (right, MARGIN), (right, bottom), (MARGIN, bottom)

    def photo(self, *discs):
        side = (2 * MARGIN + 4 * PITCH) * FINE
        image = np.full((side, side, 3), TABLE, np.uint8)
        cv2.rectangle(image, self._at(-0.2, -0.2), self._at(4.2, 4.2), (40, 60, 110), -1)
        cv2.rectangle(image, self._at(0, 0), self._at(4, 4), FLOOR, -1)
        for row, column in np.ndindex(4, 4) if self.spots else ():
            cv2.circle(image, self._at(column + 0.5, row + 0.5), round(0.38 * PITCH * FINE), self.spots, -1)
        for line in range(5):
            cv2.line(image, self._at(line, 0), self._at(line, 4), LINE, 3 * FINE)
            cv2.line(image, self._at(0, line), self._at(4, line), LINE, 3 * FINE)
        for disc in discs:
            self._draw(image, disc)
        small = cv2.GaussianBlur(
            cv2.resize(image, None, fx=1 / FINE, fy=1 / FINE, interpolation=cv2.INTER_AREA), (3, 3), 0
        )
        return np.clip(small + np.random.default_rng(len(discs)).normal(0, 1.5, small.shape), 0, 255).astype(np.uint8)

    def calibration(self, *samples):
        photos = {
            color: Photo.of(f"{color}.jpg", self.photo(*(one for one in samples if one.color == color)))
            for color in PAINTS
        }
        return Calibration("kiwis", Photo.of("empty.jpg", self.photo()), photos, grid=(4, 4), corners=self.corners)

    def _at(self, x, y):
        return round((MARGIN + x * PITCH) * FINE), round((MARGIN + y * PITCH * self.height) * FINE)

    def _draw(self, image, disc):
        (row, column), (across, down), radius = disc.cell, disc.offset, 0.38 * PITCH * FINE
        x, y, axes = column + 0.5 + across, row + 0.5 + down, (round(radius), round(radius * disc.squash))
        paint = PAINTS[disc.color]
        cv2.ellipse(
            image, self._at(x, y + disc.thickness), axes, disc.turn, 0, 360, [0.7 * level for level in paint], -1
        )
        cv2.ellipse(image, self._at(x, y), axes, disc.turn, 0, 360, paint, -1)
