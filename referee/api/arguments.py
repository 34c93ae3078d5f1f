"""Checks what a caller gives: paths, grids and corners."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import av
import cv2
import numpy as np

from calibration.file import MOST_CRATES_A_SIDE
from referee.errors import RefereeError
from referee.imaging.arrays import Points
from referee.sources.photos import SUFFIXES, ScaledPhoto

PathName: TypeAlias = str | os.PathLike[str]

# How far outside the photo a corner may be, as a fraction of its side: a box can be cut off by a little.
CORNER_OVERHANG = 0.1


def check_output(out: PathName, inputs: Sequence[object]) -> None:
    """Refuses before the work is done, and before one of the user's own files is written over."""
    path = Path(out)
    if not path.absolute().parent.is_dir():
        raise RefereeError(f"There is no folder {path.parent} to write {path.name} in", "make it, or choose another.")
    read = [Path(given).resolve() for given in inputs if isinstance(given, str | os.PathLike)]
    among_photos = path.is_file() and path.suffix.lower() in SUFFIXES and path.resolve().parent in read
    if among_photos or path.resolve() in read:
        raise RefereeError(f"Writing {path} would replace what is being read", "choose another name.")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, av.FFmpegError) as error:
        raise RefereeError(f"Cannot write {path} ({error.strerror or error})", "choose another place.") from error


def checked_grid(grid: tuple[int, int] | None) -> tuple[int, int] | None:
    if grid and not all(2 <= count <= MOST_CRATES_A_SIDE for count in grid):
        raise RefereeError(f"A grid has 2 to {MOST_CRATES_A_SIDE} rows and columns", "give it like 4x4.")
    return grid


def corners_in(picture: ScaledPhoto, corners: Sequence[Sequence[float]]) -> Points:
    """Corners in the original photo's pixels, as pixels of the scaled-down picture."""
    points: Points = np.array(corners, float) / picture.scale
    size = np.array(picture.image.shape[1::-1])
    if points.shape != (4, 2) or not (np.abs(points / size - 0.5) <= 0.5 + CORNER_OVERHANG).all():
        width, height = np.round(size * picture.scale).astype(int)
        raise RefereeError("The corners are not in the photo", f"give four points within its {width}×{height} pixels.")
    outline = points.astype(np.float32)
    if not cv2.isContourConvex(outline) or cv2.contourArea(outline, oriented=True) <= 0:
        raise RefereeError("The corners are out of order", "give top left, top right, bottom right, bottom left.")
    return points
