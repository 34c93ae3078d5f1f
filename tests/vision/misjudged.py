"""Calibrations that get some pieces wrong, and pictures of those pieces."""

from dataclasses import replace

import cv2
import numpy as np

from calibration.file import Photo
from referee.games.kiwis.registration.box import grid_of

# Where the sample photos of kiwis-6 have the kiwis that show their fruit.
ORANGE, OTHER_ORANGE, RED, OTHER_RED = ("orange", (0, 3)), ("orange", (3, 0)), ("red", (1, 3)), ("red", (2, 1))


class Crates:
    """Makes pictures of kiwis-6 from the crates of its sample photos."""

    def __init__(self, calibration):
        self._whole, self.grid = calibration, grid_of(calibration)
        self.empty = calibration.empty.image
        birds = self._mixed(calibration.samples["orange"].image, self.empty, ORANGE[1], OTHER_ORANGE[1])
        samples = {"red": calibration.samples["red"], "orange": Photo.of("orange", birds)}
        self.calibration = replace(calibration, samples=samples)
        """It has seen only the birds of the orange kiwis, and so takes their fruit for red's."""

    def holding(self, *kiwis):
        picture = self.empty
        for color, cell in kiwis:
            picture = self._mixed(picture, self._whole.samples[color].image, cell)
        return picture

    def warped(self, picture, cell, stretch=(1, 1), shift=(0, 0)):
        """Stretches what is in a crate about its middle, and moves it by some crates."""
        middle = self.grid.to_pixels(np.array([cell[::-1]]) + 0.5)[0]
        warp = np.column_stack([np.diag(stretch), middle - middle * stretch + np.multiply(shift, self.grid.pitch)])
        changed = (np.abs(picture.astype(int) - self.empty).max(axis=2) > 25) & self._mask(cell)
        kiwi = cv2.fillConvexPoly(np.zeros(changed.shape, np.float32), cv2.convexHull(np.argwhere(changed)[:, ::-1]), 1)
        moved, cover = (cv2.warpAffine(each, warp, picture.shape[1::-1]) for each in (picture, kiwi))
        bare = self._mixed(picture, self.empty, cell)
        return (bare + cover[..., None] * (moved.astype(float) - bare)).round().astype(np.uint8)

    def _mask(self, cell):
        corners = self.grid.to_pixels(np.add([(0, 0), (1, 0), (1, 1), (0, 1)], cell[::-1]))
        return cv2.fillConvexPoly(np.zeros(self.empty.shape[:2], np.uint8), corners.round().astype(np.int32), 1) > 0

    def _mixed(self, picture, other, *cells):
        return np.where(np.any([self._mask(cell) for cell in cells], axis=0)[..., None], other, picture)


class Balloons:
    """Makes pictures of splash-1 from its sample photos. Its orange balloons are red ones of another hue."""

    def __init__(self, calibration):
        red, self.rabbits = calibration.samples["red"], calibration.rabbits.image
        self._red = red.image
        self._is_balloon = np.abs(red.image.astype(int) - calibration.empty.image).max(axis=2) > 40
        _, _, boxes, middles = cv2.connectedComponentsWithStats(self._is_balloon.astype(np.uint8))
        self._middles = middles[1:][boxes[1:, 4] > 200].astype(int)
        self.calibration = replace(calibration, samples={"red": red, "orange": Photo.of("orange", self._turned(20))})

    def holding(self, *hues):
        """The rabbits, and beside them a balloon for each of these degrees from red. None leaves its place bare."""
        picture = self.rabbits.copy()
        for place, (degrees, (x, y)) in enumerate(zip(hues, self._middles, strict=False)):
            if degrees is not None:
                patch, top = np.s_[y - 36 : y + 36, x - 36 : x + 36], 150 + 120 * place
                cover = cv2.dilate(self._is_balloon[patch].astype(np.uint8), np.ones((5, 5))) > 0
                picture[top : top + 72, 230:302][cover] = self._turned(degrees)[patch][cover]
        return picture

    def _turned(self, degrees):
        hsv = cv2.cvtColor(self._red, cv2.COLOR_BGR2HSV)
        hsv[..., 0] = (hsv[..., 0].astype(int) + degrees // 2) % 180
        return np.where(self._is_balloon[..., None], cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR), self._red)
