"""Where the camera is, and how deep the crates are."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from referee.games.kiwis.registration.plan import Cell, cells
from referee.imaging.arrays import Floats, Points
from referee.imaging.grid import Grid

# Focal lengths in long sides of the picture: from a phone's wide lens to a long one. Seen from straight above, a grid
# fits them all, so the middle ones are preferred.
FOCAL_LENGTHS = np.geomspace(0.5, 2.6, 19)
# In long sides of the picture: the focal length of a usual webcam or phone.
USUAL_LENS = 1.1
# The standard deviation of the logarithm of a focal length about the expected one.
LENS_SPREAD = 0.3
# As a share of a side: how far from square the crates can seem through a lens that is only roughly known.
SQUARENESS = 0.006
# As shares of the radius: how oval a flat kiwi measures because it is bent, or shows a thick edge or its shadow.
BENDS = np.array([0, 0.01, 0.02, 0.04])
# The share of flat kiwis with each, where there are no samples. A face that is learned in play allows for some itself.
BEND_SHARES = np.array([0.98, 0.012, 0.006, 0.002])
SIDES = np.array([[-1, 0], [1, 0], [0, -1], [0, 1]])
"""From a crate's centre towards each of its walls."""


@dataclass(frozen=True, eq=False)
class Flatness:
    """How kiwis that lie flat look on this table."""

    trust_in_walls: float
    """The chance that the walls are where they were measured, and keep a flat kiwi off their tops."""
    bend_shares: Floats = field(default_factory=lambda: BEND_SHARES)
    """The share of flat kiwis that have each of the `BENDS`."""
    crowding: float = 1.0
    """How many times more often than in a roomy crate they come close to a wall's top."""
    stretch: Floats = field(default_factory=lambda: np.zeros(2))
    """The two ways in which they are all oval on the plan, as they are when the crates are not square."""

    @property
    def has_walls(self) -> bool:
        return self.trust_in_walls > 0.5

    @property
    def usual_bend(self) -> float:
        return float(self.bend_shares @ BENDS)


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """In crates. Heights are from the walls' tops."""

    eye: Floats
    """Across, down and up."""
    depth: float
    focal_length: float
    grid_error: float
    """How far the grid may be from the tops of the walls."""
    flatness: Flatness
    slips: Floats | None = None
    """Rows × columns × sides: how much further out each wall stands in this round than the grid has it."""

    def moved_to(self, grid: Grid, shape: tuple[int, ...]) -> Self:
        """In a picture that was taken from somewhere else, most likely through the same lens."""
        eyes = [(*eye_for(grid, shape, length, self.focal_length), length) for length in FOCAL_LENGTHS]
        eye, _, focal_length = min(eyes, key=lambda found: found[1])
        return replace(self, eye=eye, focal_length=float(focal_length))

    def turned(self, quarters: int) -> Self:
        """For the same crates, numbered from another corner. It is then to be `moved_to` that grid."""
        return replace(self, flatness=replace(self.flatness, stretch=self.flatness.stretch * (-1) ** quarters))

    def slope(self, place: Points) -> Points:
        """How far a point there seems to move on the plan for each crate that it rises."""
        slope: Points = (place - self.eye[:2]) / self.eye[2]
        return slope

    def seen_at(self, place: Points, depth: float) -> Points:
        """Where a point that lies this far below the walls' tops shows on the plan."""
        seen: Points = place - self.slope(place) * depth / (1 + depth / self.eye[2])
        return seen

    def centre_of(self, cell: Cell, share: float = 0.5) -> Points:
        """Where the middle of a crate shows, at this share of its depth."""
        return self.seen_at(np.array(cell[::-1]) + 0.5, self.depth * share)

    def degrees(self, grid: Grid) -> float:
        """How far from vertical the camera looks at the middle of the box."""
        return float(np.degrees(np.arctan(np.hypot(*self.slope(np.array([grid.cols, grid.rows]) / 2)))))

    def floor_hidden(self, grid: Grid) -> float:
        """The share of the floor's width that a wall hides, in the crate where it hides most."""
        return float(np.abs(self.slope(wall_middles(grid))).max() * self.depth)


def eye_for(grid: Grid, shape: tuple[int, ...], focal_length: float, usual: float = USUAL_LENS) -> tuple[Floats, float]:
    """The camera's place if it has this lens, and how badly that fits a grid of squares and the `usual` lens."""
    pixels = focal_length * max(shape[:2])
    lens = np.array([[pixels, 0, shape[1] / 2], [0, pixels, shape[0] / 2], [0, 0, 1]])
    across, down, origin = np.linalg.solve(lens, grid.homography / grid.homography[2, 2]).T
    wide, tall = np.linalg.norm(across), np.linalg.norm(down)
    skew = np.hypot(across @ down / (wide * tall), np.log(wide / tall))
    axes = np.column_stack([across, down, -np.cross(across, down) / np.sqrt(wide * tall)])
    misfit = 3 * np.log1p((skew / SQUARENESS) ** 2) + (np.log(focal_length / usual) / LENS_SPREAD) ** 2
    return -np.linalg.solve(axes, origin), float(misfit)


def wall_middles(grid: Grid) -> Points:
    """Crates × sides × (x, y)."""
    middles: Points = np.array(cells(grid))[:, None, ::-1] + 0.5 + SIDES / 2
    return middles
