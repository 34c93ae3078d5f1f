"""The empty box, as calibrated."""

from functools import cached_property

import cv2
import numpy as np

from calibration.file import MOST_CRATES_A_SIDE, SMALLEST_PITCH, Calibration
from calibration.gridfinder import count_crates, find_grid
from referee.errors import tr_error
from referee.games.kiwis.detection.faces import outline
from referee.games.kiwis.registration.alignment import WALL_SHADE, Landmarks
from referee.games.kiwis.registration.picture import ColorCard, Picture
from referee.games.kiwis.registration.plan import Cell, Plan, Projector, cells, turned
from referee.games.kiwis.registration.viewpoint import Viewpoint
from referee.games.kiwis.registration.walls import viewpoint_of
from referee.imaging.arrays import Floats, Image
from referee.imaging.grid import Grid
from referee.imaging.light import likeness, tones

# The correlation of the same floor under another lamp, in the barest quarter of the crates. Other floors reach 0.3.
SAME_FLOOR = 0.35
# The correlation of the same rim. Another of the same width shares its edges, and can come close.
SAME_RIM = 0.8
# In tones: once the colours are matched, a rim that is nearer than this to its calibrated tint has kept it.
OTHER_TINT = 0.05
# In crates from the grid: the band that holds the rim's pattern.
RIM = (0.06, 0.2)
# In crates from the grid: the band that even a narrow rim fills.
RIM_EDGE = (0.02, 0.08)
# In crates from a wall's middle: its top, without the blur beside it.
WALL_TOP = 0.015
# In crates from the grid: a kiwi that rests on the rim shows up to here.
ON_THE_RIM = 0.3
# In pixels of the plan: Gaussian blurs that take out the noise, and that leave only the shadows.
DETAIL_BLURS = (0.8, 3)
# As a share of the photo's size: a box may be cut off, so a corner that the user gives can be this far outside.
CORNER_MARGIN = 0.1


class Box:
    def __init__(self, image: Image, grid: Grid, viewpoint: Viewpoint | None = None) -> None:
        self.viewpoint = viewpoint.moved_to(grid, image.shape) if viewpoint else viewpoint_of(image, grid)
        self.image, self.grid, self.plan = image, grid, Plan.fine(grid)
        self.landmarks = Landmarks(image, grid)
        self.drawn = Projector(self.plan, grid).draw(image)
        self.empty = Picture(self.plan, tones(self.drawn))
        self.wall_tops, self.with_rim = self.plan.walls(grid, WALL_TOP), self.plan.box(grid, ON_THE_RIM)

    @cached_property
    def crates(self) -> frozenset[Cell]:
        return frozenset(cells(self.grid))

    def surroundings(self, cell: Cell) -> tuple[slice, slice]:
        """A crate's pixels, with the rim beside it if it is an outer one."""
        (row, column), grid = cell, self.grid
        left, top = (place if place else -1 for place in (column, row))
        right, bottom = (place + 1 + (place + 1 == last) for place, last in ((column, grid.cols), (row, grid.rows)))
        return self.plan.window(left, top, right, bottom)

    def around(self, cell: Cell) -> set[Cell]:
        """A crate and those that touch it."""
        return {other for other in self.crates if abs(other[0] - cell[0]) <= 1 and abs(other[1] - cell[1]) <= 1}

    def crates_under(self, pose: Floats) -> set[Cell]:
        last = (self.grid.cols - 1, self.grid.rows - 1)
        return {(row, column) for column, row in np.clip(outline(pose), 0, last).astype(int).tolist()}

    def nearest_crate(self, pose: Floats) -> Cell:
        return min(max(int(pose[1]), 0), self.grid.rows - 1), min(max(int(pose[0]), 0), self.grid.cols - 1)

    def turned(self, quarters: int) -> "Box":
        return Box(self.image, turned(self.grid, quarters), self.viewpoint.turned(quarters)) if quarters % 4 else self

    def picture(self, image: Image, grid: Grid) -> Picture:
        """A picture in which the box lies at `grid`, in the calibration's light."""
        return ColorCard(self.drawn, self.plan, self.grid).matched(Projector(self.plan, grid).draw(image))

    def is_itself(self, picture: Picture) -> bool:
        """Whether a picture of some box of this size shows this one, in any room and through any camera.

        A box is another only if its floor, its rim's pattern and its rim's tint all differ. Kiwis can hide the first,
        a plain rim has none of the second, and a lamp or a camera changes the third.
        """
        plan, grid = self.plan, self.grid
        now, was = _structure(picture), _structure(self.empty)
        windows = (plan.crate(cell, WALL_SHADE) for cell in cells(grid))
        floors = [likeness(now[one], was[one], np.ones_like(now[one], bool)) for one in windows]
        rim, edge = (plan.box(grid, outer) & ~plan.box(grid, inner) for inner, outer in (RIM, RIM_EDGE))
        tints = np.linalg.norm((picture.soft - self.empty.soft)[edge][:, 1:], axis=-1)
        has_its_structure = np.quantile(floors, 0.75) > SAME_FLOOR or likeness(now, was, rim) > SAME_RIM
        return bool(has_its_structure or np.median(tints) < OTHER_TINT)


def _structure(picture: Picture) -> Floats:
    """The detail of its brightness, without noise or broad shadows."""
    brightness = cv2.extractChannel(picture.tones, 0)
    fine, broad = (cv2.GaussianBlur(brightness, (0, 0), blur) for blur in DETAIL_BLURS)
    return fine - broad


def upright_turns(grid: Grid) -> int:
    """The quarter turns after which the grid's rows run across the picture from its top left."""

    def uprightness(quarters: int) -> float:
        top_left, top_right, bottom_right, bottom_left = turned(grid, quarters).corners
        across = top_right - top_left + bottom_right - bottom_left
        return float(across[0] / np.hypot(*across))

    return max(range(4), key=uprightness)


def grid_of(calibration: Calibration) -> Grid:
    """The grid in the photo of the empty box: as the user gave it, or found."""
    photo, shape = calibration.empty, calibration.grid
    if shape and not all(2 <= side <= MOST_CRATES_A_SIDE for side in shape):
        raise tr_error("A grid has 2 to {most} rows and columns", "count them again.", most=MOST_CRATES_A_SIDE)
    if calibration.corners:
        corners = np.array(calibration.corners, np.float32)
        if not cv2.isContourConvex(corners) or cv2.contourArea(corners, oriented=True) <= 0:
            raise tr_error(
                "The corners do not go round the grid", "give them as top left, top right, bottom right, bottom left."
            )
        if not (np.abs(corners / photo.image.shape[1::-1] - 0.5) < 0.5 + CORNER_MARGIN).all():
            raise tr_error("A corner is outside {name}", "give the corners in that photo's pixels.", name=photo.name)
        if not (shape := shape or count_crates(photo.image, corners)):
            raise tr_error(
                "Cannot count the crates in {name}", "give the rows and columns with --grid.", name=photo.name
            )
        grid: Grid | None = Grid.from_corners(corners, *shape)
    else:
        grid = find_grid(photo.image, shape)
    if grid is None:
        raise tr_error(
            "There is no grid of crates in {name}",
            "photograph the whole empty box from above, or give --corners and --grid.",
            name=photo.name,
        )
    if grid.pitch < SMALLEST_PITCH:
        raise tr_error("The box is too small in {name}", "bring the camera closer.", name=photo.name)
    return grid
