"""Takes a trembling stand or a swaying hand out of the thumbnails before they are compared."""

import math

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Mask
from referee.imaging.light import middle

# The steepest pixels of the reference that are compared: enough to outvote an arm.
MOST_POINTS = 500
# A shift of a pixel or two is found in fewer steps than this.
MOST_STEPS = 6
# In pixels: a shift that is too small to show as a change.
NEGLIGIBLE = 0.03
# In pixels: a shift from one frame to the next that is more than the error of measuring it.
JOLT = 0.06
# A step in tones beyond this is a piece or an arm, and says nothing of the camera.
OUTLIER = 0.03
# A point that is off by this many times the usual distance lies on something that was pushed, and counts a quarter.
PUSHED = 3.0

# Keeps the equations solvable on a blank table.
_DAMPING = 1e-6 * np.eye(5, dtype=np.float32)


class Steadier:
    """Slides each thumbnail onto a reference by Gauss-Newton steps of shift, turn and zoom.

    OpenCV's own alignment has no weights against an arm, and SciPy's solvers cost more than the whole glance.
    """

    def __init__(self, reference: Floats, anchor: Mask) -> None:
        """`anchor` is the part that is to be held still."""
        self.motion = np.eye(3)
        """From the reference's pixels to the latest thumbnail's."""
        self.drift = 0.0
        """How many pixels it has moved since the first reference."""
        self.was_jolted = False
        """Whether it plainly moved when it was last followed."""
        self._anchor = anchor
        self._reference: Floats | None = None
        self._choose_points(reference)

    def refer_to(self, reference: Floats) -> None:
        self._reference = reference

    def _choose_points(self, reference: Floats) -> None:
        detail = _detail(reference)
        across, down = (cv2.Sobel(detail, cv2.CV_32F, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
        steepness = (cv2.magnitude(across, down) * self._anchor).ravel()
        count = min(MOST_POINTS, steepness.size // 4)
        chosen = np.argpartition(-steepness, count)[:count]
        y, x = np.array(np.divmod(chosen, detail.shape[1]), np.float32)
        gx, gy, self._values = (each.take(chosen) for each in (across, down, detail))
        self._points = np.dstack([x, y])
        self._few_points = self._points[:, ::50].copy()
        self._slopes = np.array([gx, gy, gx * x + gy * y, gy * x - gx * y, self._values])
        self._steepness = np.hypot(gx, gy) + np.finfo(np.float32).eps ** 0.5

    def follow(self, picture: Floats) -> bool:
        """Whether the camera has moved."""
        if self._reference is not None:
            self._choose_points(self._reference)
        self._reference, detail, before = None, _detail(picture), self.motion
        in_place = []
        for _ in range(MOST_STEPS):
            at = cv2.transform(self._points, self.motion[:2])
            errors = cv2.remap(detail, at[..., 0], at[..., 1], cv2.INTER_LINEAR)[0] - self._values
            distances = np.abs(errors) / self._steepness
            in_place.append(np.count_nonzero(distances < JOLT))
            weighted = self._slopes / (1 + (distances / (PUSHED * middle(distances) + NEGLIGIBLE)) ** 2) ** 2
            pull = weighted @ np.clip(errors, -OUTLIER, OUTLIER)
            x, y, zoom, turn, _ = cv2.solve(weighted @ self._slopes.T + _DAMPING, pull[:, None])[1].ravel().tolist()
            change = np.array([[1 + zoom, -turn, x], [turn, 1 + zoom, y], [0, 0, 1]])
            if not NEGLIGIBLE <= _farthest(change, self._few_points) < math.inf:
                break
            self.motion = self.motion @ cv2.invert(change)[1]
        if in_place[-1] < in_place[0]:  # It has followed an arm that hides most of the points.
            self.motion = before
        self.was_jolted = _farthest(self.motion @ cv2.invert(before)[1], self._few_points) > JOLT
        self.drift = _farthest(self.motion, self._few_points)
        return self.motion is not before

    def steadied(self, picture: Floats) -> Floats:
        """What has left the view is filled in from beside it, so that it goes along with the light."""
        if self.drift < NEGLIGIBLE:
            return picture
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(picture, self.motion[:2], picture.shape[1::-1], None, flags, cv2.BORDER_REPLICATE)


def _farthest(motion: Floats, points: Floats) -> float:
    return cv2.norm(cv2.transform(points, motion[:2]), points, cv2.NORM_INF)


def _detail(picture: Floats) -> Floats:
    brightness = cv2.extractChannel(picture, 0)
    return brightness - cv2.blur(brightness, (7, 7))
