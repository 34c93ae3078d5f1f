"""The grid and the kiwis as things to draw on a frame."""

import numpy as np

from calibration.grid import Grid
from calibration.kiwis.faces import outline
from calibration.kiwis.fitting import Disc
from referee.rules.words import Cell
from referee.vision.watcher import Mark, Region


def wall_marks(grid: Grid) -> list[Mark]:
    across = [[(column, row) for column in range(grid.cols + 1)] for row in range(grid.rows + 1)]
    down = [[(column, row) for row in range(grid.rows + 1)] for column in range(grid.cols + 1)]
    return [Mark(grid.to_pixels(np.array(line)), closed=False) for line in across + down]


def kiwi_mark(grid: Grid, disc: Disc, label: str = "", color: str | None = None) -> Mark:
    return Mark(grid.to_pixels(outline(disc.pose)), color or disc.color, label)


def crate_region(grid: Grid, cell: Cell) -> Region:
    row, column = cell
    corners = np.array([(column + x, row + y) for x in (0, 1) for y in (0, 1)])
    return Region.around(grid.to_pixels(corners), 0.2 * grid.pitch)
