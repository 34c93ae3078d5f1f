"""The archive of "Report a wrong call": a game's calibration, clips, pictures and log, in one zip file."""

import io
import json
import platform
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, Self

import cv2
import numpy as np
from pydantic import AfterValidator, BaseModel, Field, model_validator
from pydantic_core import from_json, to_json

import referee
from calibration.file import DAMAGE, MOST_BYTES, Calibration
from referee.errors import RefereeError
from referee.games import check_setup
from referee.records.evidence.clips import Clip, played
from referee.records.evidence.footage import kept_clips
from referee.records.evidence.picture_names import table_frames, table_name
from referee.records.storage.pictures import GameFolder
from referee.records.stored_log import read_entry
from referee.rules.log import Entry
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from referee.sources.photos import read_photo
from referee.sources.recording import PHOTO_SECONDS, Recording, open_recording

VERSION = 3
MANIFEST = "archive.json"
LOG = "log.json"
CALIBRATION = "game.calibration"
# Of pictures, and of clips: over two hours of play with no rest.
MOST_FILES = 2000
# A day at 30 frames a second. Rests are played too, so this bounds the time that an archive takes.
MOST_FRAMES = 2_600_000
# Each entry of a log costs a pass over it, and the longest game has a few hundred.
MOST_ENTRIES = 5000


class ArchivedPicture(BaseModel):
    member: str = Field(pattern=r"^pictures/\d+\.jpg$")
    frame: int
    """The frame that it was cut from, as the log counts them."""


class ArchivedClip(Clip):
    member: str = Field(pattern=r"^clips/\d+\.mkv$")


class Manifest(BaseModel):
    format: Literal["table-referee archive"] = "table-referee archive"
    version: int = VERSION
    versions: dict[str, str]
    setup: Annotated[Setup, AfterValidator(check_setup)]
    calibrated: bool
    pictures: list[ArchivedPicture] = Field(max_length=MOST_FILES)
    clips: list[ArchivedClip] = Field(default=[], max_length=MOST_FILES)

    @model_validator(mode="after")
    def _shows_one_game(self) -> Self:
        frames = [stamp.frame for clip in self.clips for stamp in clip.stamps]
        if not (self.pictures or frames) or (frames and max(frames) - min(frames) > MOST_FRAMES):
            raise ValueError("there is no picture, or over a day of them")
        return self


def has_pictures(folder: GameFolder) -> bool:
    return bool(table_frames(folder.names()) or next(kept_clips(folder), None))


def pack(setup: Setup, log: Sequence[Entry], calibration: bytes | None, folder: GameFolder) -> Iterator[bytes]:
    """The archive piece by piece, so that it needs neither memory nor room on the disk."""
    pipe, pictures, clips = _Pipe(), list[ArchivedPicture](), list[ArchivedClip]()
    # Some unpackers take a stream only if it is deflated, and level 0 costs nothing.
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED, compresslevel=0) as archive:
        for frame in table_frames(folder.names())[:MOST_FILES]:
            if jpeg := folder.read(table_name(frame)):
                pictures.append(ArchivedPicture(member=f"pictures/{len(pictures):03}.jpg", frame=frame))
                archive.writestr(pictures[-1].member, jpeg)
                yield pipe.drain()
        for clip, name in list(kept_clips(folder))[-MOST_FILES:]:
            if video := folder.read(name):
                clips.append(ArchivedClip(member=f"clips/{len(clips):03}.mkv", **dict(clip)))
                archive.writestr(clips[-1].member, video)
                yield pipe.drain()
        if calibration:
            archive.writestr(CALIBRATION, calibration)
        archive.writestr(LOG, to_json(list(log), indent=1))
        manifest = Manifest(
            versions=_versions(), setup=setup, calibrated=bool(calibration), pictures=pictures, clips=clips
        )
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
                raise RefereeError(f"{path} was made by a newer referee", "upgrade this one.")
            return cls(path, Manifest.model_validate(fields))

    def calibration(self) -> Calibration | None:
        """None for a game whose pieces were being learned as they landed."""
        if not self.manifest.calibrated:
            return None
        with _explained(self.path):
            return Calibration.from_bytes(_read(self.path, CALIBRATION), f"The calibration in {self.path}")

    @property
    def length(self) -> int:
        clips = self.manifest.clips
        return clips[-1].stamps[-1].frame + 1 if clips else len(self.manifest.pictures)

    @property
    def fps(self) -> float | None:
        if not (clips := self.manifest.clips):
            return None
        first, last = clips[0].stamps[0], clips[-1].stamps[-1]
        return max(1.0, (last.frame - first.frame) / max(last.time - first.time, 0.001))

    def frames(self) -> Iterator[Frame]:
        """The clips. The pictures stand in, as photos, for any part of the game before or after them."""
        pictures, clips = self.manifest.pictures, self.manifest.clips
        with _explained(self.path):
            if not clips:
                for index, picture in enumerate(pictures):
                    yield self._photo(picture, index, index * PHOTO_SECONDS)
                return
            first, last = clips[0].stamps[0], clips[-1].stamps[-1]
            earlier = [picture for picture in pictures if picture.frame < first.frame]
            if earlier:  # What came between the last of them and the clip is seen in a photo too.
                earlier += [picture for picture in pictures if picture.frame == first.frame]
            for position, picture in enumerate(earlier, -len(earlier)):
                yield self._photo(picture, picture.frame, first.time + position * PHOTO_SECONDS)
            yield from played(clips, [partial(_read, self.path, clip.member) for clip in clips])
            for position, picture in enumerate((picture for picture in pictures if picture.frame > last.frame), 1):
                yield self._photo(picture, picture.frame, last.time + position * PHOTO_SECONDS)

    def _photo(self, picture: ArchivedPicture, index: int, time: float) -> Frame:
        photo = read_photo(io.BytesIO(_read(self.path, picture.member)), f"{picture.member} in {self.path}")
        return Frame(photo.image, index, time, still=True)

    def log(self) -> list[Entry]:
        """The truth. Refereeing the pictures never reads it."""
        with _explained(self.path):
            log = [
                read_entry(one, before_version_3=self.manifest.version < 3) for one in from_json(_read(self.path, LOG))
            ]
        if len(log) > MOST_ENTRIES:
            raise RefereeError(f"The log in {self.path} has over {MOST_ENTRIES} entries", "report a single game.")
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
    except DAMAGE as error:
        if isinstance(error, OSError) and error.strerror and error.filename == str(path):
            raise RefereeError(f"Cannot read {path} ({error.strerror})", "check the name.") from error
        raise RefereeError(f'{path} is damaged or is not from "Report a wrong call"', "download it again.") from error
