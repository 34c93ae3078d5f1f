"""How the table lies before the camera, judged by the size and foreshortening of the tiles on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from scipy.optimize import least_squares

from referee.imaging.arrays import Floats, Image, Points

# A tile's measured size is good to about this share.
SIZE_ERROR = 0.012
# Its foreshortening is good to this share, since it may not be quite round.
SQUASH_ERROR = 0.03
# The logarithm of a lens's focal length in picture widths is about this far from 0.
LENS_SPREAD = 0.3
# Radians. A camera that is tilted further sees the horizon.
MOST_TILT = 0.9
# Towards the horizon, nothing is taken to be smaller than this share of its size in the middle.
SMALLEST = 0.2


@dataclass(frozen=True, eq=False)
class Plane:
    """Lengths on the table are in the pixels that they take at the middle of the calibration's photo."""

    size: tuple[int, int]
    """The picture's width and height."""
    zoom: float = 1.0
    tilt: tuple[float, float] = (0.0, 0.0)
    """Radians about the picture's two axes."""
    lens: float = 0.0

    def fitted(self, centres: Sequence[Points], axes: Sequence[Floats]) -> "Plane":
        """The plane like this one on which a circle of radius 1 at each centre has those axes, however turned."""
        places, seen = np.array(centres), np.array(axes)

        def plane(values: Floats) -> Plane:
            return Plane(self.size, float(np.exp(values[0])), (values[1], values[2]), values[3])

        def errors(values: Floats) -> Floats:
            left = np.linalg.solve(plane(values).axes_at(places), seen)
            (across, skew), (_, down) = (left @ left.transpose(0, 2, 1)).transpose(1, 2, 0) / 2
            sizes, squashes = np.log(across + down) / 2, np.concatenate([across - down, 2 * skew])
            return np.concatenate([sizes / SIZE_ERROR, squashes / SQUASH_ERROR, values[1:] / (1, 1, LENS_SPREAD)])

        start = [np.log(np.linalg.det(seen)).mean() / 2, *self.tilt, self.lens]
        limit = np.array([np.inf, MOST_TILT, MOST_TILT, 1])
        return plane(least_squares(errors, start, bounds=(-limit, limit), loss="cauchy", ftol=1e-3).x)

    @cached_property
    def homography(self) -> Floats:
        """From the table, measured from the middle of the view, to pixels."""
        (width, height), focal = self.size, max(self.size) * np.exp(self.lens)
        pose = np.column_stack([cv2.Rodrigues(np.array([*self.tilt, 0.0]))[0][:, :2], (0, 0, focal / self.zoom)])
        return np.asarray(np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]]) @ pose)

    def axes_at(self, pixels: Points) -> Floats:
        """The 2×2 map from a step on the table to a step in the picture, at one pixel or several."""
        view, nearness = self.homography, np.linalg.inv(self.homography)[2]
        scale = np.maximum(pixels @ nearness[:2] + nearness[2], SMALLEST / view[2, 2])
        return np.asarray((view[:2, :2] - pixels[..., None] * view[2, :2]) * scale[..., None, None])

    def zoom_at(self, pixel: Points) -> float:
        return float(np.sqrt(np.linalg.det(self.axes_at(pixel))))

    def resized(self, image: Image, factor: float = 1.0) -> "Plane":
        """The same view in a picture of another size, from `factor` times nearer."""
        height, width = image.shape[:2]
        zoom = self.zoom * factor * float(np.sqrt(width * height / np.prod(self.size)))
        return replace(self, size=(width, height), zoom=zoom)
