"""The saved calibration: the user's photos, scaled down, and their choices.

Nothing worked out from the photos is stored, so a file stays good through every change to the vision. It is a zip
archive of `calibration.json` and JPEG pictures. Version 2 added `lessons` and `box_confirmed`.
"""

import io
import json
import os
import zipfile
import zlib
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Self

import cv2
import numpy as np
import PIL.Image
from pydantic import Field, FiniteFloat, TypeAdapter

from referee.errors import RefereeError, os_errors, tr_error
from referee.imaging.arrays import Image
from referee.imaging.jpeg import encoded, shrunk

FORMAT = "table-referee calibration"
VERSION = 2
MANIFEST = "calibration.json"
LONGEST_SIDE = 1600
"""Pixels. A piece is still dozens of pixels wide, and learning stays quick on a Pi."""
QUALITY = 95
"""Of JPEG: its blocks stay below a camera's noise."""
MOST_BYTES = 64 * 2**20
MOST_COLORS = 12
MOST_CRATES_A_SIDE = 12
SMALLEST_PITCH = 12
"""Pixels to a crate, below which a piece is a smudge."""
MOST_LESSONS = 12
"""Each is read again at every start, and compared with every piece that lands."""
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError)
"""What reading a damaged zip file of JSON and pictures can raise."""

_Share = Annotated[float, Field(ge=0, le=1)]
_Point = tuple[FiniteFloat, FiniteFloat]
Corners = tuple[_Point, _Point, _Point, _Point]


@dataclass(frozen=True)
class Photo:
    name: str
    """What the user calls it, for messages."""
    jpeg: bytes = field(repr=False)

    @classmethod
    def of(cls, name: str, image: Image) -> Self:
        return cls(name, encoded(shrunk(image, LONGEST_SIDE, cv2.INTER_AREA), QUALITY))

    @cached_property
    def image(self) -> Image:
        return self.decode()

    def decode(self) -> Image:
        """For a photo that is read once: `image` holds on to its megabytes."""
        with PIL.Image.open(io.BytesIO(self.jpeg), formats=["JPEG"]) as picture:
            if max(picture.size) > LONGEST_SIDE:
                raise ValueError(f"{self.name} is larger than any saved photo")
            return cv2.cvtColor(np.asarray(picture.convert("RGB")), cv2.COLOR_RGB2BGR)


@dataclass(frozen=True)
class Lesson:
    """A picture from a game, and what the table's owner said about one piece in it."""

    id: Annotated[str, Field(pattern=r"^[a-z0-9-]{1,64}$")]
    photo: Photo
    at: tuple[_Share, _Share]
    """The piece's middle, as shares of the photo's width and height."""
    color: str
    flat: bool | None = None
    """Whether the piece lies flat. A lesson that does not say is about the colour."""


@dataclass(frozen=True)
class Calibration:
    game: str
    empty: Photo
    samples: dict[str, Photo]
    """For each colour's name, a photo of a few pieces of that colour."""
    rabbits: Photo | None = None
    grid: tuple[int, int] | None = None
    """Rows and columns, if the user gave them."""
    corners: Corners | None = None
    """The grid's outer corners in the pixels of `empty.image`, if the user gave them."""
    lessons: Annotated[tuple[Lesson, ...], Field(max_length=MOST_LESSONS)] = ()
    """Oldest first."""
    box_confirmed: bool = False
    """The owner has said "This is my box" of one that was refused, so none is refused any more."""

    def __post_init__(self) -> None:
        if not 1 <= len(self.samples) <= MOST_COLORS:
            raise tr_error(
                "A calibration holds 1 to {most} colours", "give one sample photo for each.", most=MOST_COLORS
            )

    @property
    def untaught(self) -> "Calibration":
        """As it was made, without what the owner has added since."""
        return replace(self, lessons=(), box_confirmed=False)

    def without_lessons(self) -> "Calibration":
        return replace(self, lessons=())

    def with_lessons_of(self, earlier: "Calibration") -> "Calibration":
        """For a changed copy of an `earlier` one. A colour is the same if its photo is, or else if its name is."""
        by_photo = {photo.jpeg: color for color, photo in self.samples.items()}
        renamed = {color: by_photo.get(photo.jpeg, color) for color, photo in earlier.samples.items()}
        lessons = (replace(lesson, color=renamed[lesson.color]) for lesson in earlier.lessons)
        return replace(
            self,
            lessons=tuple(lesson for lesson in lessons if lesson.color in self.samples),
            box_confirmed=earlier.box_confirmed and self.empty.jpeg == earlier.empty.jpeg,
        )

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:

            def stored(part: Photo | Lesson) -> object:
                if isinstance(part, Lesson):
                    return vars(part)
                member = f"photo-{len(archive.namelist())}.jpg"
                archive.writestr(zipfile.ZipInfo(member), part.jpeg)
                return {"name": part.name, "member": member}

            manifest = {"format": FORMAT, "version": VERSION, **vars(self)}
            archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(manifest, default=stored, indent=1))
        return buffer.getvalue()

    def save(self, path: Path, modified: float | None = None) -> None:
        """Replaces the file in one step, so an interruption leaves the old one whole. It is dated now, or as given."""
        if len(data := self.to_bytes()) > MOST_BYTES:
            raise tr_error(
                "This calibration would be over {most} MB", "use fewer or plainer photos.", most=MOST_BYTES >> 20
            )
        draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
        try:
            with draft.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if modified is not None:
                os.utime(draft, (modified, modified))
            draft.replace(path)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise tr_error(
                "Cannot write {path} ({cause})", "choose another place.", path=path, cause=error.strerror
            ) from error

    @classmethod
    def load(cls, path: Path, name: str | None = None) -> "Calibration":
        """`name` is what messages call it, if not its path."""
        name = name or str(path)
        reading = os_errors("Cannot read {path} ({cause})", "check the name, or calibrate.", path=name)
        with reading, path.open("rb") as file:
            return cls.from_bytes(file.read(MOST_BYTES + 1), name)

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> "Calibration":
        too_large = tr_error(
            "{name} is over {most} MB, so it is no calibration", "check the name.", name=name, most=MOST_BYTES >> 20
        )
        if len(data) > MOST_BYTES:
            raise too_large
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                    raise too_large
                return _unpack(archive, name)
        except RefereeError:
            raise
        except (*DAMAGE, PIL.Image.DecompressionBombError) as error:
            raise tr_error("{name} is damaged or is not a calibration", "calibrate again.", name=name) from error


def _unpack(archive: zipfile.ZipFile, name: str) -> Calibration:
    read = cache(archive.read)

    def with_photo(part: dict[str, object]) -> object:
        match part:
            case {"name": str(called), "member": str(member)}:
                return Photo(called, read(member))
        return part

    fields = json.loads(archive.read(MANIFEST), object_hook=with_photo)
    if fields["version"] > VERSION:
        raise tr_error("{name} was saved by a newer referee", "upgrade this one, or calibrate again.", name=name)
    calibration = _FIELDS.validate_python(fields)
    lessons = calibration.lessons
    if fields.get("format", FORMAT) != FORMAT or any(lesson.color not in calibration.samples for lesson in lessons):
        raise ValueError("it is another kind of file, or a lesson is about a colour that has no sample")
    photos = calibration.empty, calibration.rabbits, *calibration.samples.values(), *(one.photo for one in lessons)
    for photo in filter(None, photos):
        photo.decode()
    return calibration


_FIELDS = TypeAdapter(Calibration)
