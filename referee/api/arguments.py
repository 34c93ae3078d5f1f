"""Checks what a caller gives: paths, calibration files, grids and corners."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import av
import cv2
import numpy as np

from calibration.arrays import Points
from calibration.errors import CalibrationError
from calibration.file import Calibration
from calibration.kiwis.box import MOST_CRATES_A_SIDE
from referee.errors import RefereeError
from referee.games import game_named
from referee.sources.photos import SUFFIXES, ScaledPhoto

PathName: TypeAlias = str | os.PathLike[str]

# How far outside the photo a corner may be, as a fraction of its side: a box can be cut off by a little.
CORNER_OVERHANG = 0.1


def load_calibration(path: PathName, game: str | None = None) -> Calibration:
    try:
        calibration = Calibration.load(Path(path))
    except CalibrationError as error:
        raise RefereeError(str(error)) from error
    if game and game != calibration.game:
        held, wanted = game_named(calibration.game).title, game_named(game).title
        raise RefereeError(f"{path} is a calibration for {held}; give one for {wanted}, or leave out --game.")
    return calibration


def save_calibration(calibration: Calibration, path: PathName) -> None:
    try:
        calibration.save(Path(path).absolute())
    except CalibrationError as error:
        raise RefereeError(str(error)) from error


def check_output(out: PathName, inputs: Sequence[PathName | None]) -> None:
    """Refuses before the work is done, and before one of the user's own files is written over."""
    path = Path(out)
    if not path.absolute().parent.is_dir():
        raise RefereeError(f"There is no folder {path.parent} to write {path.name} in; make it, or choose another.")
    read = [Path(given).resolve() for given in inputs if given]
    among_photos = path.is_file() and path.suffix.lower() in SUFFIXES and path.resolve().parent in read
    if among_photos or path.resolve() in read:
        raise RefereeError(f"Writing {path} would replace what is being read; choose another name.")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, av.FFmpegError) as error:
        raise RefereeError(f"Cannot write {path} ({error.strerror or error}); choose another place.") from error


def checked_grid(grid: tuple[int, int] | None) -> tuple[int, int] | None:
    if grid and not all(2 <= count <= MOST_CRATES_A_SIDE for count in grid):
        raise RefereeError(f"A grid has 2 to {MOST_CRATES_A_SIDE} rows and columns; give it like 4x4.")
    return grid


def corners_in(picture: ScaledPhoto, corners: Sequence[Sequence[float]]) -> Points:
    """Corners in the original photo's pixels, as pixels of the scaled-down picture."""
    points: Points = np.array(corners, float) / picture.scale
    size = np.array(picture.image.shape[1::-1])
    if points.shape != (4, 2) or not (np.abs(points / size - 0.5) <= 0.5 + CORNER_OVERHANG).all():
        width, height = np.round(size * picture.scale).astype(int)
        raise RefereeError(f"The corners are not in the photo; give four points within its {width}×{height} pixels.")
    outline = points.astype(np.float32)
    if not cv2.isContourConvex(outline) or cv2.contourArea(outline, oriented=True) <= 0:
        raise RefereeError("The corners are out of order; give top left, top right, bottom right, bottom left.")
    return points
