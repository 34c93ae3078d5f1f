"""The picture as the grid finder sees it: of a known size, and with contrast that does not depend on the light."""

from dataclasses import replace

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Image, Mask, Points
from referee.imaging.grid import Grid

# The side of a square with the working picture's area. The smallest crates sought are then about 25 pixels wide.
WORKING_SIDE = 800
# Added before taking logarithms, as a share of the picture's highlights, so that noise in black is not contrast.
BLACK_LEVEL = 0.12
# The percentile of the picture that counts as its highlights, and so leaves out glare.
HIGHLIGHTS = 98
# A photo that is enlarged by less than this keeps its edges sharp.
SHARP_SCALE = 1.2


class WorkingPicture:
    """A photo scaled to the working size, as logarithms: a wall in shade has the same contrast as one in the light."""

    def __init__(self, image: Image) -> None:
        self.scale = WORKING_SIDE / float(np.sqrt(image.shape[0] * image.shape[1]))
        self.height, self.width = (max(2, round(side * self.scale)) for side in image.shape[:2])
        method = cv2.INTER_AREA if self.scale < 1 else cv2.INTER_CUBIC
        scaled = cv2.resize(image, (self.width, self.height), interpolation=method)
        self._stretch = np.array([image.shape[1] / self.width, image.shape[0] / self.height])
        highlights = max(float(np.percentile(scaled[::8, ::8], HIGHLIGHTS)), 16.0)
        tones = np.log(np.arange(256) / highlights + BLACK_LEVEL).astype(np.float32)
        self.tones: Floats = cv2.LUT(scaled, tones)
        self._pyramid = [self.tones, cv2.pyrDown(self.tones)]
        self._pyramid.append(cv2.pyrDown(self._pyramid[-1]))

    @property
    def centre(self) -> tuple[float, float]:
        return (self.width - 1) / 2, (self.height - 1) / 2

    @property
    def softness(self) -> float:
        """How many times gentler edges are for having been enlarged from a small photo; 1 for any other."""
        return float(np.clip(self.scale / SHARP_SCALE, 1, 2))

    def shows(self, pixels: Points, slack: float = 0.0) -> Mask:
        """Which of these points are in the picture, or no more than `slack` pixels outside."""
        return np.asarray((np.abs(pixels - self.centre) <= np.add(self.centre, slack)).all(axis=-1))

    def from_above(self, grid: Grid, margin: float, steps: int) -> Floats:
        """The grid and `margin` crates around it, straightened, at `steps` pixels a crate."""
        # The map is smooth, so it is worked out at every fourth pixel and enlarged.
        across, down = (
            (np.arange(-1, round((count + 2 * margin) * steps) // 4 + 1) + 0.5) * 4 / steps - margin
            for count in (grid.cols, grid.rows)
        )
        level = int(np.clip(np.log2(grid.pitch / steps) + 0.3, 0, len(self._pyramid) - 1))
        coarse = grid.to_pixels(np.stack(np.meshgrid(across, down), axis=-1)) / 2**level
        bounded = np.clip(coarse, -WORKING_SIDE, 30 * WORKING_SIDE).astype(np.float32)
        where = cv2.resize(bounded, None, fx=4, fy=4)[4:-4, 4:-4]
        return cv2.remap(
            self._pyramid[level], where[..., 0], where[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )

    def from_photo(self, pixels: Points) -> Points:
        """Where points of the photo are in this picture."""
        scaled: Points = (pixels + 0.5) / self._stretch - 0.5
        return scaled

    def in_photo(self, grid: Grid) -> Grid:
        """The same grid in the pixels of the photo that this picture was scaled from."""
        (x, y), (left, top) = self._stretch, (self._stretch - 1) / 2
        enlarge = np.array([[x, 0, left], [0, y, top], [0, 0, 1]])
        return replace(
            grid,
            homography=enlarge @ grid.homography,
            lens_centre=(float(grid.lens_centre[0] * x + left), float(grid.lens_centre[1] * y + top)),
            lens_bend=grid.lens_bend * self.scale**2,
        )
