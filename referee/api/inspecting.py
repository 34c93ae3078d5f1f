"""Reads one photo, with no history."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np
import PIL.Image

from calibration.file import Calibration
from calibration.gridfinder import count_crates, find_grid
from referee.api.arguments import PathName, checked_grid, corners_in
from referee.api.calibrating import load_calibration
from referee.errors import RefereeError
from referee.games import learn
from referee.imaging.arrays import Image
from referee.imaging.grid import Grid
from referee.records.annotate import draw
from referee.sources.in_memory import Picture, read_picture
from referee.sources.photos import ScaledPhoto
from referee.vision.watcher import Mark, Reading, Rgb

# Enough points for a wall to follow the lens's bend.
WALL_POINTS = 17


@runtime_checkable
class GridTable(Protocol):
    """A table whose game is played on a grid, and that can read a grid that it is handed."""

    def inspect_grid(self, image: Image, grid: Grid, scale: float = 1.0) -> Reading: ...


def inspect(
    photo: Picture,
    calibration: PathName | None = None,
    *,
    grid: tuple[int, int] | None = None,
    corners: Sequence[Sequence[float]] | None = None,
    annotate: bool = False,
    game: str | None = None,
    state_dir: PathName | None = None,
) -> dict[str, Any]:
    """What the photo shows, as `referee inspect --json` prints it. Without a calibration, that is the grid alone.

    The photo is a path, a PIL image, or a uint8 array in OpenCV's order (BGR). The calibration is a file or a saved
    one's name; `game` chooses between two of one name. With `annotate`, the key "annotated" holds a copy of the photo
    with the findings drawn on, at most 1600 pixels long: a BGR array if the photo was an array, or else a PIL image.
    """
    if not isinstance(annotate, bool):
        raise RefereeError("`annotate` is True or False", "save the picture that comes back under the key 'annotated'.")
    picture = read_picture(photo, "The photo")
    known = load_calibration(calibration, game, state_dir) if calibration else None
    reading, swatches = examine(picture, known, grid, corners)
    if not annotate:
        return dict(reading.facts)
    drawn = draw(picture.image, reading.marks, swatches)
    return {
        **reading.facts,
        "annotated": drawn if isinstance(photo, np.ndarray) else PIL.Image.fromarray(drawn[..., ::-1]),
    }


def examine(
    picture: ScaledPhoto,
    calibration: Calibration | None,
    shape: tuple[int, int] | None,
    corners: Sequence[Sequence[float]] | None,
) -> tuple[Reading, Mapping[str, Rgb]]:
    image, scale = picture.image, picture.scale
    if calibration is None:
        return _grid_reading(_grid_in(picture, shape, corners), scale), {}
    table = learn(calibration)
    if shape is None and corners is None:
        return table.inspect(image, scale), table.swatches
    if not isinstance(table, GridTable):
        raise RefereeError("The calibration is for a game without a grid", "leave out --grid and --corners.")
    if (grid := _grid_in(picture, shape, corners)) is None:
        raise RefereeError("There is no grid of that size in the photo", "give its --corners as well.")
    return table.inspect_grid(image, grid, scale), table.swatches


def _grid_in(
    picture: ScaledPhoto, shape: tuple[int, int] | None, corners: Sequence[Sequence[float]] | None
) -> Grid | None:
    shape = checked_grid(shape)
    if corners is None:
        return find_grid(picture.image, shape)
    points = corners_in(picture, corners)
    if (shape := shape or count_crates(picture.image, points)) is None:
        raise RefereeError("The crates between those corners cannot be counted", "give --grid as well, like 4x4.")
    return Grid.from_corners(points, *shape)


def _grid_reading(grid: Grid | None, scale: float) -> Reading:
    if grid is None:
        return Reading({"grid": None}, ["There is no grid in this photo."], [])
    corners = np.round(grid.corners * scale).astype(int).tolist()
    walls = [((0, row), (grid.cols, row)) for row in range(grid.rows + 1)]
    walls += [((column, 0), (column, grid.rows)) for column in range(grid.cols + 1)]
    return Reading(
        {"grid": {"rows": grid.rows, "cols": grid.cols, "corners": corners}},
        [f"A {grid.rows}×{grid.cols} grid, with --corners {','.join(str(n) for corner in corners for n in corner)}"],
        [Mark(grid.to_pixels(np.linspace(start, end, WALL_POINTS)), closed=False) for start, end in walls],
    )
