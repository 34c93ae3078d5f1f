"""Reads a photo as a phone or camera saved it: upright, in sRGB, and scaled down."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np
import PIL.Image
import pillow_heif
from PIL import ImageCms, ImageOps

from calibration.file import LONGEST_SIDE
from referee.errors import RefereeError, tr_error
from referee.imaging.arrays import Image
from referee.language import tr

FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "TIFF", "BMP")
SUFFIXES = frozenset(
    (".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".heic", ".heif", ".hif", ".tif", ".tiff", ".bmp")
)
# Room for the 64-megapixel sensors of phones and Pi camera modules.
MOST_PIXELS = 65_000_000
# Pixels on the shorter side, once scaled down. Less cannot show a row of pieces.
SHORTEST_SIDE = 16
# A large photo is converted this many scaled-down rows at a time, so that it is never in memory twice.
STRIP_ROWS = 16

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)


@dataclass(frozen=True, eq=False)
class ScaledPhoto:
    image: Image
    """Upright, with no side longer than `LONGEST_SIDE`."""
    scale: float
    """The original's pixels for each pixel of `image`."""


def read_photo(file: Path | BinaryIO, name: str | None = None) -> ScaledPhoto:
    """Reads a path or an open file. `name` is what messages call it."""
    name = name or (str(file) if isinstance(file, Path) else tr("The photo"))
    with (
        _reading(name),
        file.open("rb") if isinstance(file, Path) else nullcontext(file) as opened,
        PIL.Image.open(opened, formats=FORMATS) as photo,
    ):
        check_size(*photo.size, name)
        longest = max(photo.size)
        small = _shrunk_directly(photo, opened) if photo.format in ("HEIF", "WEBP") else _shrunk(photo)
        return _upright(small, photo, longest)


def read_image(photo: PIL.Image.Image, name: str) -> ScaledPhoto:
    """Reads a PIL image, and leaves it as it is."""
    check_size(*photo.size, name)
    with _reading(name):
        try:
            # Otherwise `_shrunk` would decode the caller's JPEG at a fraction of its size.
            photo.load()
        except (AssertionError, AttributeError, ValueError) as error:
            raise RefereeError(f"{name} has been closed", "keep it open, or call its load() first.") from error
        return _upright(_shrunk(photo), photo, max(photo.size))


def check_size(width: int, height: int, name: str) -> None:
    if width * height > MOST_PIXELS:
        raise _too_large(name)
    if refusal := too_small(width, height, name):
        raise refusal


def _too_large(name: str) -> RefereeError:
    return tr_error("{name} has over {most} megapixels", "save a smaller copy.", name=name, most=MOST_PIXELS // 10**6)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except RefereeError:
        raise
    except PIL.Image.DecompressionBombError as error:
        raise _too_large(name) from error
    except PIL.UnidentifiedImageError as error:
        raise tr_error(
            "{name} is damaged or is not a photo", "use a JPEG, PNG, HEIC or WebP file.", name=name
        ) from error
    except (OSError, EOFError, RuntimeError, SyntaxError, ValueError) as error:
        if isinstance(error, OSError) and error.strerror:
            raise tr_error(
                "Cannot read {name} ({cause})", "check the name.", name=name, cause=error.strerror
            ) from error
        raise tr_error("{name} is truncated or damaged", "copy it from the camera again.", name=name) from error


def fitted(width: int, height: int) -> tuple[int, int]:
    """The size at which a picture is analysed."""
    shrink = min(1.0, LONGEST_SIDE / max(width, height, 1))
    return max(1, round(width * shrink)), max(1, round(height * shrink))


def too_small(width: int, height: int, name: str) -> RefereeError | None:
    if min(fitted(width, height)) < SHORTEST_SIDE:
        size = f"{width}×{height}"
        cause = tr("{name} is {size}, which is too small or narrow to show a game", name=name, size=size)
        return RefereeError(cause, tr("use the camera’s whole picture."))
    return None


def _upright(small: PIL.Image.Image, photo: PIL.Image.Image, longest: int) -> ScaledPhoto:
    """Applies the orientation and colour profile of `photo`, whose longer side was `longest`, to its small copy."""
    small.getexif().update(photo.getexif())
    ImageOps.exif_transpose(small, in_place=True)
    if photo.mode != "CMYK":
        _to_srgb(small, photo.info.get("icc_profile"))
    return ScaledPhoto(cv2.cvtColor(np.asarray(small), cv2.COLOR_RGB2BGR), longest / max(small.size))


def _shrunk_directly(photo: PIL.Image.Image, file: BinaryIO) -> PIL.Image.Image:
    """Pillow would hold a HEIC photo in memory twice, and a WebP one four times."""
    file.seek(0)
    if photo.format == "HEIF":
        pixels: Image | None = np.asarray(pillow_heif.open_heif(file))
    else:
        pixels = cv2.imdecode(
            np.frombuffer(file.read(), np.uint8), cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
        )
    if pixels is None:
        raise EOFError
    small = cv2.resize(pixels, fitted(*pixels.shape[1::-1]), interpolation=cv2.INTER_AREA)
    return PIL.Image.fromarray(small).convert("RGB")


def _shrunk(photo: PIL.Image.Image) -> PIL.Image.Image:
    photo.draft(None, fitted(*photo.size))
    photo.load()
    factor = max(1, max(photo.size) // LONGEST_SIDE)
    width, height = photo.width / factor, photo.height / factor
    reduced = PIL.Image.new("RGB", (int(np.ceil(width)), int(np.ceil(height))))
    for row in range(0, reduced.height, STRIP_ROWS):
        strip = photo.crop((0, row * factor, photo.width, min(photo.height, (row + STRIP_ROWS) * factor)))
        if strip.mode.startswith("I;16"):  # Pillow would clip these levels at 255 rather than scale them.
            strip = PIL.Image.fromarray((np.asarray(strip) >> 8).astype(np.uint8))
        reduced.paste(strip.convert("RGB").reduce(factor), (0, row))
    return reduced.resize(fitted(*photo.size), PIL.Image.Resampling.BICUBIC, (0, 0, width, height))


def _to_srgb(picture: PIL.Image.Image, profile: bytes | None) -> None:
    """Phones save in a wider gamut than video has, which would make one piece two colours."""
    if profile:
        with suppress(ImageCms.PyCMSError):
            ImageCms.profileToProfile(picture, io.BytesIO(profile), ImageCms.createProfile("sRGB"), inPlace=True)
