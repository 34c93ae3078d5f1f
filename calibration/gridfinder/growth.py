"""Growing a guess at one crate into a whole grid, and judging the result."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.gridfinder.lattice import is_sound, window
from calibration.gridfinder.seeds import seed_crates
from calibration.gridfinder.tops import settle
from calibration.gridfinder.wall_survey import WallSurvey, survey, without_glare
from calibration.gridfinder.working_picture import WorkingPicture
from referee.imaging.arrays import Floats, Points
from referee.imaging.grid import Grid

# Crates surveyed before the search stops: about a dozen small lattices, or four large ones.
MOST_WORK = 520
# What a guess that does not grow counts as: its nine crates and the ring round them.
FAILED_WORK = 25
# Log units: guesses whose mean colours differ by less probably lie on the same thing.
SAME_SURFACE = 0.1
# The mean belief above which a wall is there.
WALL = 0.5
# The mean belief that a grid's inner walls must reach together.
GRID = 0.65
# When every wall has this belief, the search of that part of the picture is over.
CLEAR = 0.9
# Pieces and hands hide parts of walls, so a row is ruled out only below this belief in those across it.
TRACE = 0.3
# A row is added above this mean belief in its walls, where those across it count double.
NEXT_ROW = 0.533
# Inner walls that run on past an outer wall with this belief belong to a larger pattern, such as a cloth.
RUNS_ON = 0.6
# With more than this share of the next wall out of the picture, the pattern may go on unseen.
CUT_OFF = 0.3
# Crates: how far a guess may be from the walls that it stands for.
REACH = 0.17
# Pixels to a crate while growing. The final fit is finer.
STEPS = 48


@dataclass(frozen=True)
class Candidate:
    grid: Grid
    walls: WallSurvey

    @property
    def is_walled(self) -> bool:
        """Whether every inner wall is there, and something closes the grid."""
        inner = [belief(wall) for wall in self.walls.inner_walls]
        outer = [belief(wall) for wall in self.walls.outer_walls]
        weakest = min(inner + [belief(walls) for walls in self.walls.wall_ends])
        return bool(np.mean(inner) > GRID and weakest > TRACE and np.mean(outer) > TRACE)

    @property
    def ends(self) -> bool:
        """Whether the pattern stops at the outer walls. Wood grain may continue a wall, but has no wall across it."""
        if self._running_on > TRACE or self._hides_a_row:
            return False
        return not any(
            belief(run_on) > RUNS_ON and (belief(far) > WALL or np.isnan(far).mean() > CUT_OFF)
            for run_on, far in zip(self.walls.run_ons, self.walls.next_walls, strict=True)
        )

    @property
    def is_clear(self) -> bool:
        """Whether every wall is so plain that no other reading of the same place is worth trying."""
        return min(belief(wall) for wall in self.walls.inner_walls + self.walls.outer_walls) > CLEAR

    @property
    def merit(self) -> float:
        """Grows with every side that shows a wall, so a whole board beats every second line of it."""
        sides = np.concatenate(self.walls.inner_walls + self.walls.outer_walls)
        return float(np.nansum(sides - WALL)) * belief(sides) ** 3 * (1 - self._running_on) ** 3

    @property
    def _hides_a_row(self) -> bool:
        """Whether the box's own outline encloses one more row or column, most of which an arm may be covering."""
        return any(
            (outer > GRID).all() and belief(far) > TRACE and (inner > GRID).any()
            for outer, far, inner in zip(
                self.walls.outer_run_ons, self.walls.next_walls, self.walls.run_ons, strict=True
            )
        )

    @property
    def _running_on(self) -> float:
        run_ons = np.concatenate(self.walls.run_ons)
        return float(np.nansum(run_ons) / max(np.isfinite(run_ons).sum(), 1))


def belief(sides: Floats) -> float:
    """The mean belief in the sides that are in the picture; none if most are not."""
    shown = sides[~np.isnan(sides)]
    return float(shown.mean()) if 2 * len(shown) >= len(sides) else 0.0


def candidates(picture: WorkingPicture, most_crates: int) -> Iterator[Candidate]:
    """The lattices that grow from the best guesses, to at most a little over `most_crates` a side."""
    seeds = seed_crates(picture)
    colours = _colours(picture, seeds)
    waiting = np.arange(len(seeds), dtype=float)
    work = 0
    while work < MOST_WORK and np.isfinite(waiting).any():
        best = int(waiting.argmin())
        crate = replace(Grid.from_corners(seeds[best], 1, 1), lens_centre=picture.centre)
        waiting[_repeats(seeds, crate)] = waiting[best] = np.inf
        grown = grow(picture, window(crate, -1, -1, 3, 3), most_crates)
        work += (grown.grid.rows + 3) * (grown.grid.cols + 3) if grown else FAILED_WORK
        if grown and grown.is_walled:
            waiting[_repeats(seeds, grown.grid)] = np.inf
            # A cloth offers thousands of guesses, so those of another colour go first from here on.
            waiting[np.linalg.norm(colours - colours[best], axis=1) < SAME_SURFACE] += len(seeds)
            if grown.ends and grown.is_clear:
                waiting[_within(seeds, grown.grid)] = np.inf
            yield grown


def _colours(picture: WorkingPicture, seeds: Points) -> Floats:
    """The mean colour of the nine crates round each guess."""
    coarse = cv2.resize(picture.tones, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA)
    a, b, c, d = seeds.swapaxes(0, 1)[:, :, None] / 8
    across, down = (np.indices((4, 4)).reshape(2, -1, 1) - 1.5) / 2
    x, y = ((a + c) / 2 + across * (b - a) + down * (d - a)).astype(int).T
    return without_glare(coarse[y.clip(0, len(coarse) - 1), x.clip(0, coarse.shape[1] - 1)].mean(axis=0))


def _repeats(seeds: Points, grid: Grid) -> Floats:
    """Which guesses are just a crate of this grid."""
    corners = cv2.perspectiveTransform(seeds, np.linalg.inv(grid.homography))
    on_lattice = np.abs(corners - np.round(corners)).max(axis=(1, 2)) < REACH
    middle = np.array([grid.cols, grid.rows]) / 2
    repeats: Floats = on_lattice & (np.abs(corners - middle) < middle + 0.5).all(axis=(1, 2))
    return repeats


def _within(seeds: Points, grid: Grid) -> Floats:
    """Which guesses lie on this grid and are not much finer than it, as they would be if it skipped walls."""
    corners = cv2.perspectiveTransform(seeds, np.linalg.inv(grid.homography))
    middle = np.array([grid.cols, grid.rows]) / 2
    inside = (np.abs(corners.mean(axis=1) - middle) < middle).all(axis=1)
    within: Floats = inside & (np.ptp(corners, axis=1).min(axis=1) > 2 / 3)
    return within


def grow(picture: WorkingPicture, grid: Grid, most_crates: int) -> Candidate | None:
    for _ in range(2 * most_crates):
        if is_sound(grid):
            grid = settle(picture, grid, reach=REACH, steps=STEPS, lens=max(grid.rows, grid.cols) > 4)
        if not is_sound(grid):
            return None
        walls = survey(picture, grid)
        if belief(np.concatenate(walls.inner_walls)) < WALL:
            return None
        left, right, top, bottom = (
            int(min(belief(run_on), belief(far)) > TRACE and (2 * belief(run_on) + belief(far)) / 3 > NEXT_ROW)
            for run_on, far in zip(walls.run_ons, walls.next_walls, strict=True)
        )
        if not (left or right or top or bottom) or max(grid.rows, grid.cols) > most_crates:
            return _trim(picture, Candidate(grid, walls))
        grid = window(grid, -left, -top, grid.rows + top + bottom, grid.cols + left + right)
    return None


def _trim(picture: WorkingPicture, grown: Candidate) -> Candidate:
    """Drop outer rows and columns that no walls cross: a guess on the grid's edge starts with one."""
    left, right, top, bottom = (int(belief(walls) < TRACE) for walls in grown.walls.wall_ends)
    rows, cols = grown.grid.rows - top - bottom, grown.grid.cols - left - right
    if not (left or right or top or bottom) or min(rows, cols) < 3:
        return grown
    grid = settle(picture, window(grown.grid, left, top, rows, cols), reach=REACH, steps=STEPS)
    return Candidate(grid, survey(picture, grid)) if is_sound(grid) else grown
