"""Pictures that a Python program holds, as PIL images or arrays, read as their files would be."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import cv2
import numpy as np
import PIL.Image

from referee.errors import RefereeError
from referee.imaging.arrays import Image
from referee.sources.frame import Frame
from referee.sources.photos import ScaledPhoto, check_size, fitted, read_image, read_photo
from referee.sources.recording import PHOTO_SECONDS

Picture: TypeAlias = str | os.PathLike[str] | PIL.Image.Image | Image
"""A file, a PIL image, or an array of uint8 in OpenCV's order: blue, green, red."""


def read_picture(picture: Picture, name: str) -> ScaledPhoto:
    """`name` is what messages call a picture that is not a file. The result shares no memory with `picture`."""
    if isinstance(picture, str | os.PathLike):
        return read_photo(Path(picture))
    if isinstance(picture, PIL.Image.Image):
        return read_image(picture, name)
    if isinstance(picture, np.ndarray):
        return _read_array(picture, name)
    raise RefereeError(f"{name} is of type {type(picture).__name__}", "give a path, a PIL image or a numpy array.")


def _read_array(pixels: Image, name: str) -> ScaledPhoto:
    if pixels.dtype != np.uint8:
        raise RefereeError(f"{name} holds {pixels.dtype} values", "give an array of uint8, from 0 to 255.")
    if pixels.ndim < 2 or pixels.shape[2:] not in ((), (3,), (4,)):
        raise RefereeError(f"{name} has the shape {pixels.shape}", "give (height, width, 3), in the order BGR.")
    height, width = pixels.shape[:2]
    check_size(width, height, name)
    small = cv2.resize(pixels, fitted(width, height), interpolation=cv2.INTER_AREA)
    bgr = cv2.cvtColor(small, cv2.COLOR_GRAY2BGR if small.ndim == 2 else cv2.COLOR_BGRA2BGR)
    return ScaledPhoto(bgr, max(width, height) / max(bgr.shape))


@dataclass(frozen=True, eq=False)
class Pictures:
    """A recording that is read one picture at a time: photos of the table at rest, or with `fps` a video's frames."""

    pictures: Iterable[Picture]
    fps: float | None = None
    length = None

    def frames(self) -> Iterator[Frame]:
        seconds = 1 / self.fps if self.fps else PHOTO_SECONDS
        for index, picture in enumerate(self.pictures):
            yield Frame(read_picture(picture, f"Picture {index}").image, index, index * seconds, still=not self.fps)
