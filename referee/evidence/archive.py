"""The archive of "Report a wrong call": a game's calibration, pictures and log, in one zip file."""

import io
import json
import platform
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import cv2
import numpy as np
from pydantic import BaseModel, Field, TypeAdapter

import referee
from calibration.errors import CalibrationError
from calibration.file import MOST_BYTES, Calibration
from referee.errors import RefereeError
from referee.rules.log import Entry
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from referee.sources.photos import read_photo
from referee.sources.recording import PHOTO_SECONDS, Recording, open_recording

VERSION = 1
MANIFEST, LOG, CALIBRATION = "archive.json", "log.json", "game.calibration"
MOST_PICTURES = 2000
# Each entry of a log costs a pass over it, and the longest game has a few hundred.
MOST_ENTRIES = 5000

_LOG = TypeAdapter(list[Entry])
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, OSError, RuntimeError, TypeError, ValueError)


class ArchivedPicture(BaseModel):
    member: str = Field(pattern=r"^pictures/\d+\.jpg$")
    frame: int
    """The frame that it was cut from, as the log counts them."""


class Manifest(BaseModel):
    format: Literal["table-referee archive"] = "table-referee archive"
    version: int = VERSION
    versions: dict[str, str]
    setup: Setup
    calibrated: bool
    pictures: list[ArchivedPicture] = Field(min_length=1, max_length=MOST_PICTURES)


def pack(
    setup: Setup,
    log: Sequence[Entry],
    calibration: bytes | None,
    frames: Sequence[int],
    read: Callable[[int], bytes | None],
) -> Iterator[bytes]:
    """The archive piece by piece, so that it needs neither memory nor room on the disk."""
    pipe, pictures = _Pipe(), list[ArchivedPicture]()
    # Some unpackers take a stream only if it is deflated, and level 0 costs nothing.
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as archive:
        for frame in frames[:MOST_PICTURES]:
            if jpeg := read(frame):
                pictures.append(ArchivedPicture(member=f"pictures/{len(pictures):03}.jpg", frame=frame))
                archive.writestr(pictures[-1].member, jpeg)
                yield pipe.drain()
        if calibration:
            archive.writestr(CALIBRATION, calibration)
        archive.writestr(LOG, _LOG.dump_json(list(log), indent=1))
        manifest = Manifest(versions=_versions(), setup=setup, calibrated=bool(calibration), pictures=pictures)
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=1))
    yield pipe.drain()


def _versions() -> dict[str, str]:
    return {
        "referee": referee.__version__,
        "python": platform.python_version(),
        "numpy": np.__version__,
        "opencv": cv2.__version__,
        "system": f"{platform.system()} {platform.machine()}",
    }


class _Pipe(io.RawIOBase):
    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._written += data
        return len(data)

    def drain(self) -> bytes:
        written, self._written = bytes(self._written), bytearray()
        return written


def is_archive(path: Path) -> bool:
    """Some browsers unpack what they download, so the folder counts too."""
    return (path / MANIFEST).is_file() if path.is_dir() else path.suffix.lower() == ".zip"


def open_recording_or_archive(paths: Sequence[Path], fps: float | None = None) -> Recording:
    return Archive.open(paths[0]) if len(paths) == 1 and is_archive(paths[0]) else open_recording(paths, fps)


@dataclass(frozen=True)
class Archive:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path) -> Self:
        with _explained(path):
            fields = json.loads(_read(path, MANIFEST))
            if fields["version"] > VERSION:
                raise RefereeError(f"{path} was made by a newer referee; upgrade this one.")
            return cls(path, Manifest.model_validate(fields))

    def calibration(self) -> Calibration | None:
        """None for a game whose pieces were being learned as they landed."""
        if not self.manifest.calibrated:
            return None
        with _explained(self.path):
            return Calibration.from_bytes(_read(self.path, CALIBRATION), f"The calibration in {self.path}")

    @property
    def length(self) -> int:
        return len(self.manifest.pictures)

    def frames(self) -> Iterator[Frame]:
        for index, picture in enumerate(self.manifest.pictures):
            with _explained(self.path):
                photo = read_photo(io.BytesIO(_read(self.path, picture.member)), f"{picture.member} in {self.path}")
            yield Frame(photo.image, index, index * PHOTO_SECONDS, still=True)

    def log(self) -> list[Entry]:
        """The truth. Refereeing the pictures never reads it."""
        with _explained(self.path):
            log = _LOG.validate_json(_read(self.path, LOG))
        if len(log) > MOST_ENTRIES:
            raise RefereeError(f"The log in {self.path} has over {MOST_ENTRIES} entries; report a single game.")
        return log


def _read(path: Path, member: str) -> bytes:
    with _root(path) as root, (root / member).open("rb") as file:
        data: bytes = file.read(MOST_BYTES + 1)
    if len(data) > MOST_BYTES:
        raise RefereeError(f"{member} in {path} is over {MOST_BYTES >> 20} MB, so this is no archive of a game.")
    return data


@contextmanager
def _root(path: Path) -> Iterator[Path | zipfile.Path]:
    """An archive that was unpacked and packed again has everything in a folder."""
    if path.is_dir():
        yield path
        return
    with zipfile.ZipFile(path) as archive:
        inside = next((name for name in archive.namelist() if name.endswith(f"/{MANIFEST}")), "")
        yield zipfile.Path(archive, inside.removesuffix(MANIFEST))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except RefereeError:
        raise
    except CalibrationError as error:
        raise RefereeError(str(error)) from error
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.strerror and error.filename == str(path):
            raise RefereeError(f"Cannot read {path} ({error.strerror}); check the name.") from error
        raise RefereeError(f'{path} is damaged or is not from "Report a wrong call"; download it again.') from error
