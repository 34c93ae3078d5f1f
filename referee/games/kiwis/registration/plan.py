"""The box as seen from straight above, at a fixed number of pixels to a crate."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self, TypeAlias

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Image, Mask, Points
from referee.imaging.grid import Grid

Cell: TypeAlias = tuple[int, int]

# Pixels to a crate: enough of a kiwi's print to tell how it is turned.
FINE = 48
# Pixels to a crate: cheap enough for a search of the whole picture.
COARSE = 12
# In crates around the grid: the fine plan holds the rim, and a kiwi that lies on it.
FINE_MARGIN = 0.75

_NO_SECOND_MAP: Any = None


@dataclass(frozen=True)
class Plan:
    """A rectangle of the walls' plane, and the pixels that it is drawn on."""

    left: float
    top: float
    width: int
    height: int
    density: int

    @classmethod
    def around(cls, rows: int, cols: int, margin: float, density: int) -> Self:
        width, height = (round((crates + 2 * margin) * density) for crates in (cols, rows))
        return cls(-margin, -margin, width, height, density)

    @classmethod
    def fine(cls, grid: Grid) -> Self:
        return cls.around(grid.rows, grid.cols, FINE_MARGIN, FINE)

    def to_pixels(self, points: Points) -> Points:
        pixels: Points = (np.asarray(points) - (self.left, self.top)) * self.density - 0.5
        return pixels

    def to_crates(self, pixels: Points) -> Points:
        points: Points = (np.asarray(pixels) + 0.5) / self.density + (self.left, self.top)
        return points

    @cached_property
    def matrix(self) -> Floats:
        """Does what `to_pixels` does."""
        left, top = self.to_pixels(np.zeros(2))
        return np.array([[self.density, 0, left], [0, self.density, top], [0, 0, 1]])

    @cached_property
    def points(self) -> Points:
        """The centre of every pixel."""
        return self.to_crates(np.dstack(np.meshgrid(np.arange(self.width), np.arange(self.height))))

    def window(self, left: float, top: float, right: float, bottom: float) -> tuple[slice, slice]:
        scale = self.density
        rows = slice(max(0, round((top - self.top) * scale)), max(0, round((bottom - self.top) * scale)))
        return rows, slice(max(0, round((left - self.left) * scale)), max(0, round((right - self.left) * scale)))

    def crate(self, cell: Cell, inset: float = 0.0) -> tuple[slice, slice]:
        row, column = cell
        return self.window(column + inset, row + inset, column + 1 - inset, row + 1 - inset)

    def box(self, grid: Grid, margin: float = 0.0) -> Mask:
        """Within `margin` of the grid. The mask is shared, and read-only."""
        return _box(self, grid.rows, grid.cols, margin)

    def walls(self, grid: Grid, reach: float) -> Mask:
        """Within `reach` of the middle of a wall's top. The mask is shared, and read-only."""
        return _walls(self, grid.rows, grid.cols, reach)


@lru_cache(64)
def _box(plan: Plan, rows: int, cols: int, margin: float) -> Mask:
    mask = np.zeros((plan.height, plan.width), bool)
    mask[plan.window(-margin, -margin, cols + margin, rows + margin)] = True
    mask.flags.writeable = False
    return mask


@lru_cache(32)
def _walls(plan: Plan, rows: int, cols: int, reach: float) -> Mask:
    mask: Mask = (np.abs(plan.points - np.round(plan.points)) <= reach).any(axis=-1) & _box(plan, rows, cols, reach)
    mask.flags.writeable = False
    return mask


class Projector:
    """Draws one plan from pictures in which the grid lies in one place."""

    # The mapping is smooth, so it is worked out at every few pixels and interpolated between them.
    STRIDE = 6

    def __init__(self, plan: Plan, grid: Grid) -> None:
        self.plan = plan
        stride = self.STRIDE
        xs, ys = ((np.arange(-1, size // stride + 2) + 0.5) * stride - 0.5 for size in (plan.width, plan.height))
        sparse = grid.to_pixels(plan.to_crates(np.dstack(np.meshgrid(xs, ys)))).astype(np.float32)
        dense = cv2.resize(sparse, None, fx=stride, fy=stride)
        self._map = np.ascontiguousarray(dense[stride : stride + plan.height, stride : stride + plan.width])
        # Reading further apart than every other pixel would skip thin walls, so larger pictures are shrunk first.
        self._shrink = max(1, round(grid.pitch / plan.density / 2))
        self._shrunk_map = (self._map + 0.5) / self._shrink - 0.5 if self._shrink > 1 else self._map

    def draw(self, image: Image) -> Image:
        if self._shrink > 1:
            image = cv2.resize(image, None, fx=1 / self._shrink, fy=1 / self._shrink)
            image = cv2.blur(image, (3, 3))
        return warp(image, self._shrunk_map, cv2.BORDER_REPLICATE)

    def in_view(self, image: Image) -> Mask:
        height, width = image.shape[:2]
        return cv2.inRange(self._map, np.zeros(2), np.array([width - 1.0, height - 1.0])) > 0


def warp(image: Image, at: Points, border: int = cv2.BORDER_CONSTANT) -> Image:
    """The image's values at a two-dimensional array of points."""
    return cv2.remap(image, at, _NO_SECOND_MAP, cv2.INTER_LINEAR, borderMode=border)


def moved(grid: Grid, motion: Floats) -> Grid:
    """The grid whose point p is where this one has `motion` × p."""
    return replace(grid, homography=grid.homography @ motion)


def turned(grid: Grid, quarters: int) -> Grid:
    """The same crates, numbered so that their plan is this grid's after `np.rot90(plan, quarters)`."""
    for _ in range(quarters % 4):
        quarter = np.array([[0, -1, grid.cols], [1, 0, 0], [0, 0, 1]])
        grid = replace(moved(grid, quarter), rows=grid.cols, cols=grid.rows)
    return grid


def carried(grid: Grid, scale: float, shift: Points) -> Grid:
    """The grid after its picture is enlarged by `scale` and then shifted."""
    to_new = np.array([[scale, 0, shift[0]], [0, scale, shift[1]], [0, 0, 1]])
    x, y = np.array(grid.lens_centre) * scale + shift
    return replace(grid, homography=to_new @ grid.homography, lens_centre=(x, y), lens_bend=grid.lens_bend / scale**2)


def reduced(grid: Grid, factor: int) -> Grid:
    """The grid after its picture is made so many times smaller."""
    return carried(grid, 1 / factor, np.full(2, (1 / factor - 1) / 2))


def cells(grid: Grid) -> list[Cell]:
    return [(row, column) for row in range(grid.rows) for column in range(grid.cols)]
