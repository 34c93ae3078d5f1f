"""A recorded game: a video, a photo, a folder of photos, or a list of them."""

import filecmp
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from referee.errors import tr_error
from referee.sources.frame import Frame, Source
from referee.sources.photos import SUFFIXES, read_photo
from referee.sources.video import Video

# Photos carry no useful time. Played in place of a camera, each stays long enough for its call to be spoken.
PHOTO_SECONDS = 1.0


class Recording(Source, Protocol):
    @property
    def length(self) -> int | None:
        """How many frames or photos there are, where that is known before reading them."""
        ...

    @property
    def fps(self) -> float | None:
        """The average rate of a video; None for photos."""
        ...


@dataclass(frozen=True)
class Photos:
    paths: tuple[Path, ...]
    fps = None

    @property
    def length(self) -> int:
        return len(self.paths)

    def frames(self) -> Iterator[Frame]:
        """A copy of the photo before it keeps its number and is left out."""
        for index, path in enumerate(self.paths):
            image = read_photo(path).image
            if not (index and filecmp.cmp(self.paths[index - 1], path, shallow=False)):
                yield Frame(image, index, index * PHOTO_SECONDS, still=True)


def open_recording(paths: Sequence[Path], fps: float | None = None) -> Recording:
    """`fps` is the rate of a raw video stream, which has no timestamps."""
    try:
        for path in paths:
            path.stat()
        if len(paths) == 1 and not paths[0].is_dir() and paths[0].suffix.lower() not in SUFFIXES:
            return Video.open(paths[0], fps)
        photos = [photo for path in _in_playing_order(paths) for photo in _photos_at(path)]
    except OSError as error:
        raise tr_error(
            "Cannot read {filename} ({cause})", "check the name.", filename=error.filename, cause=error.strerror
        ) from error
    if not photos:
        raise tr_error("None of these files is a photo", "give photos, a folder of photos, or one video.")
    return Photos(tuple(photos))


def _photos_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if _is_photo(path) else []
    photos = sorted(filter(_is_photo, path.iterdir()), key=_by_number)
    if not photos:
        raise tr_error(
            "There are no photos in {path}", "give a folder of photos, or a video by its own name.", path=path
        )
    return photos


def _is_photo(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".") and not path.is_dir()


def _in_playing_order(paths: Sequence[Path]) -> Sequence[Path]:
    """Keeps the order given, unless it is the alphabetical one of a wildcard, which puts shot10 before shot2."""
    names = [str(path) for path in paths]
    folded = [name.casefold() for name in names]
    unpunctuated = [re.sub(r"[\W_]", "", name) for name in folded]
    alphabetical = any(spelling == sorted(spelling) for spelling in (names, folded, unpunctuated))
    return sorted(paths, key=_by_number) if alphabetical else paths


def _by_number(path: Path) -> tuple[list[str | int], str]:
    pieces = re.split(r"(\d+)", str(path.parent / path.stem).casefold())
    return [int(piece) if position % 2 else piece for position, piece in enumerate(pieces)], path.name
