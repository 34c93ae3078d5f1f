"""Films play in the box of a fixture, from the kiwis in its calibration photos."""

import cv2
import numpy as np

from tests.games.kiwis.living_room import with_arm

SQUARE = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]])


class FilmedBox:
    """Each method returns shots: pairs of seconds and a picture, which may be a function of 0 to 1."""

    def __init__(self, calibration, table, shrink):
        def small(photo):
            return cv2.resize(photo.image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)

        self.empty, self.kiwis = small(calibration.empty), {}
        corners = np.float32(table.inspect(calibration.empty.image).facts["grid"]["corners"]) * shrink
        self._to_picture = cv2.getPerspectiveTransform(4 * SQUARE, corners)
        self._samples = {}
        for color, photo in calibration.samples.items():
            tops = np.array(table.inspect(photo.image).facts["tops"])
            self._samples[color] = small(photo), np.argwhere(tops == color)

    def _corners(self, cell, inset=0.0):
        on_the_plan = np.float32([cell[::-1] + inset + SQUARE * (1 - 2 * inset)])
        return cv2.perspectiveTransform(on_the_plan, self._to_picture)[0]

    def picture(self):
        picture = self.empty.copy()
        for cell, color in self.kiwis.items():
            photo, cells = self._samples[color]
            nearest = min(cells, key=lambda other: np.abs(other - cell).sum())
            moving = cv2.getPerspectiveTransform(self._corners(nearest), self._corners(np.array(cell)))
            crate = np.zeros(picture.shape[:2], np.uint8)
            cv2.fillConvexPoly(crate, np.int32(self._corners(np.array(cell), 0.03).round()), 1)
            cv2.copyTo(cv2.warpPerspective(photo, moving, picture.shape[1::-1]), crate, picture)
        return picture

    def launch(self, *kiwis, seconds=0.6):
        shots = []
        for kiwi in kiwis:
            self.kiwis[kiwi.cell] = kiwi.color
            shots.append((seconds, self.picture()))
        return shots

    def reach(self, cells, stay=0.3, leaving=()):
        """An arm comes in over these crates and takes their kiwis. Those `leaving` land as it goes."""
        middle = np.mean([self._corners(np.array(cell)) for cell in cells], axis=(0, 1)) / self.empty.shape[1::-1]
        before = self.picture()
        self.kiwis = {cell: color for cell, color in self.kiwis.items() if cell not in cells}
        after = self.picture()
        self.kiwis |= {kiwi.cell: kiwi.color for kiwi in leaving}
        gone = self.picture()

        def arm(picture, reach):
            return with_arm(picture, (middle[0] + 0.004 * np.sin(40 * reach), 1.1 + (middle[1] - 1.1) * min(1, reach)))

        return [
            (0.3, lambda part: arm(before, part)),
            (stay, lambda part: arm(after, 1 + part)),
            (0.3, lambda part: arm(gone, 1 - part)),
        ]

    def clear(self, pause=0.6, leaving=()):
        """By handfuls, a quarter of the box at a time."""
        quarters = [[(r + down, c + across) for down in (0, 1) for across in (0, 1)] for r in (2, 0) for c in (0, 2)]
        *firsts, last = [cells for cells in quarters if self.kiwis.keys() & cells]
        shots = [shot for cells in firsts for shot in (*self.reach(cells), (pause, self.picture()))]
        return [*shots, *self.reach(last, leaving=leaving)]
