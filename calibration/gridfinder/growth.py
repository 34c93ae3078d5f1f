"""Growing a guess at one crate into a whole grid, and judging the result."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.arrays import Floats, Points
from calibration.grid import Grid
from calibration.gridfinder.lattice import is_sound, window
from calibration.gridfinder.picture import Picture
from calibration.gridfinder.seeds import seed_crates
from calibration.gridfinder.survey import Survey, survey
from calibration.gridfinder.tops import settle

# Bounds the work in a picture with no grid.
MOST_TRIES = 14
# Mean beliefs. A wall is there above WALL; a grid's inner walls must reach GRID together.
WALL, GRID = 0.5, 0.7
# Inner walls that run on past an outer wall as clearly as this belong to a larger pattern, such as a tablecloth.
RUNS_ON = 0.6


@dataclass(frozen=True)
class Candidate:
    grid: Grid
    walls: Survey

    @property
    def is_walled(self) -> bool:
        """Whether every inner wall is there, and something closes the grid."""
        inner = [belief(wall) for wall in self.walls.inner_walls]
        outer = [belief(wall) for wall in self.walls.outer_walls]
        weakest = min(inner + [belief(walls) for walls in self.walls.wall_ends])
        return bool(np.mean(inner) > GRID and weakest > WALL * 0.8 and np.mean(outer) > WALL)

    @property
    def ends(self) -> bool:
        """Whether the pattern stops at the outer walls. Grain that lines up with them has no further wall across."""
        return not any(
            belief(run_on) > RUNS_ON and (belief(far) > WALL or np.isnan(far).mean() > 0.3)
            for run_on, far in zip(self.walls.run_ons, self.walls.next_walls, strict=True)
        )

    @property
    def merit(self) -> float:
        """Grows with every side that shows a wall, so a whole board beats every second line of it."""
        return float(np.nansum(np.concatenate(self.walls.inner_walls + self.walls.outer_walls) - WALL))


def belief(sides: Floats) -> float:
    """The mean belief in the sides that are in the picture; none if most are not."""
    shown = sides[~np.isnan(sides)]
    return float(shown.mean()) if 2 * len(shown) >= len(sides) else 0.0


def candidates(picture: Picture, most_crates: int) -> Iterator[Candidate]:
    """The lattices that grow from the best guesses, to at most a little over `most_crates` a side."""
    seeds = seed_crates(picture)
    for _ in range(MOST_TRIES):
        if not len(seeds):
            return
        crate = replace(Grid.from_corners(seeds[0], 1, 1), lens_centre=picture.centre)
        seeds = seeds[1:][~_repeats(seeds[1:], crate, 0)]
        grown = _grow(picture, window(crate, -1, -1, 3, 3), most_crates)
        if grown and grown.is_walled:
            seeds = seeds[~_repeats(seeds, grown.grid, 0 if grown.ends else most_crates)]
            yield grown


def _repeats(seeds: Points, grid: Grid, beyond: int) -> Floats:
    """Which guesses are just a crate of this grid, or of its lattice up to `beyond` crates further out."""
    if not len(seeds):
        return np.zeros(0, bool)
    corners = cv2.perspectiveTransform(seeds, np.linalg.inv(grid.homography))
    on_lattice = np.abs(corners - np.round(corners)).max(axis=(1, 2)) < (0.3 if beyond else 0.15)
    middle = np.array([grid.cols, grid.rows]) / 2
    repeats: Floats = on_lattice & (np.abs(corners - middle) < middle + beyond + 0.5).all(axis=(1, 2))
    return repeats


def _grow(picture: Picture, grid: Grid, most_crates: int) -> Candidate | None:
    for _ in range(2 * most_crates):
        if is_sound(grid):
            grid = settle(picture, grid, reach=0.17, steps=48, lens=min(grid.rows, grid.cols) > 4)
        if not is_sound(grid):
            return None
        walls = survey(picture, grid)
        if belief(np.concatenate(walls.inner_walls)) < WALL:
            return None
        left, right, top, bottom = (
            int(belief(run_on) > WALL and belief(run_on) + belief(far) > 2 * WALL and belief(far) > WALL / 2)
            for run_on, far in zip(walls.run_ons, walls.next_walls, strict=True)
        )
        if not (left or right or top or bottom) or max(grid.rows, grid.cols) > most_crates:
            return _trim(picture, Candidate(grid, walls))
        grid = window(grid, -left, -top, grid.rows + top + bottom, grid.cols + left + right)
    return None


def _trim(picture: Picture, grown: Candidate) -> Candidate:
    """Drop outer rows and columns that no walls cross: a guess on the grid's edge starts with one."""
    left, right, top, bottom = (int(belief(walls) < WALL * 0.8) for walls in grown.walls.wall_ends)
    rows, cols = grown.grid.rows - top - bottom, grown.grid.cols - left - right
    if not (left or right or top or bottom) or min(rows, cols) < 3:
        return grown
    grid = settle(picture, window(grown.grid, left, top, rows, cols), reach=0.17, steps=48)
    return Candidate(grid, survey(picture, grid)) if is_sound(grid) else grown
