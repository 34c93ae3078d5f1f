"""The files of one recording as they arrive: in their order, and with a gap where a photo did not."""

import secrets
import shutil
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from referee.errors import RefereeError, tr_error
from referee.language import tr
from referee.sources.frame import Frame
from referee.sources.photos import SUFFIXES, read_photo
from referee.sources.recording import Photos, Recording
from referee.sources.video import Video

# A photo after every throw of the longest game, with plenty to spare.
MOST_PHOTOS = 200
# What one recording's photos may take up together, in multiples of the largest upload.
UPLOADS_OF_ROOM = 3


@dataclass(eq=False)
class UploadSlot:
    name: str
    path: Path | None = None
    refusal: str | None = None

    @property
    def is_photo(self) -> bool:
        return Path(self.name).suffix.lower() in SUFFIXES


@dataclass(frozen=True)
class PhotosWithGaps:
    slots: Sequence[UploadSlot]
    fps = None

    @property
    def length(self) -> int:
        return sum(slot.path is not None for slot in self.slots)

    def frames(self) -> Iterator[Frame]:
        """Each photo names those that are missing before it, and the last one also those after it."""
        paths: list[Path] = []
        gaps: list[tuple[int, str]] = []
        for slot in self.slots:
            if slot.path:
                paths.append(slot.path)
            elif slot.is_photo:
                gaps.append((len(paths), slot.name))
        frames = Photos(tuple(paths)).frames()
        frame = next(frames, None)
        while frame:
            following = next(frames, None)
            missing = tuple(name for before, name in gaps if before <= frame.index or not following)
            yield replace(frame, missing=missing)
            frame, gaps = following, gaps[len(missing) :]


class UploadedFiles:
    def __init__(self, folder: Path, room: int, names: Sequence[str]) -> None:
        """`names` are the files that are going to be sent."""
        self.folder, self._room, self._slots = folder, room, [UploadSlot(name) for name in names]
        self.begun = False
        self._video: Video | None = None
        self._closed, self._arriving, self._last_heard = False, 0, time.monotonic()
        self._lock = threading.Lock()

    @property
    def idle_seconds(self) -> float:
        return 0.0 if self._arriving else time.monotonic() - self._last_heard

    @contextmanager
    def receiving(self, name: str, position: int, size: int) -> Iterator[tuple[UploadSlot, Path]]:
        """Gives the place to write an upload before `add`, or refuses it before any of it is read.

        Sending a file again fills the gap that it left, and is harmless if it had arrived.
        """
        suffix = Path(name).suffix.lower()
        path = self.folder / (secrets.token_hex(8) + (suffix if suffix[1:].isalnum() and len(suffix) < 8 else ""))
        if not (0 <= position < len(self._slots) and (slot := self._slots[position]).name == name):
            raise tr_error("{name} is not among this recording's files", "start again.", name=name)
        self.begun, self._arriving = True, self._arriving + 1
        try:
            self._check(slot, size)
            yield slot, path
        except RefereeError as error:
            slot.refusal = str(error)
            raise
        finally:
            self._arriving, self._last_heard = self._arriving - 1, time.monotonic()
            if slot.path != path:
                path.unlink(missing_ok=True)

    def add(self, slot: UploadSlot, path: Path) -> None:
        """Accepts the file, if it can be read."""
        with self._lock:
            self._check(slot, size := path.stat().st_size)
            if slot.path:
                return
            try:
                if slot.is_photo:
                    read_photo(path)
                else:
                    self._video = Video.open(path)
            except RefereeError as error:
                raise error.reworded(lambda text: text.replace(str(path), slot.name)) from error
            slot.path, self._room = path, self._room - size

    def close(self) -> None:
        with self._lock:
            if not any(slot.path for slot in self._slots):
                raise tr_error("There is nothing to score yet", "add photos or a video.")
            self._closed = True

    def recording(self) -> Recording:
        return self._video or PhotosWithGaps(self._slots)

    def left_out(self) -> list[str]:
        """A sentence for each file that is not part of the recording."""
        return [slot.refusal or tr("{name} did not arrive.", name=slot.name) for slot in self._slots if not slot.path]

    def with_users_names(self, message: str) -> str:
        for slot in self._slots:
            message = message.replace(str(slot.path), slot.name) if slot.path else message
        return message

    def delete(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _check(self, slot: UploadSlot, size: int) -> None:
        if slot.path:
            return
        if self._closed:
            raise tr_error("{name} arrived after the scoring had begun", "start again.", name=slot.name)
        if self._video or (not slot.is_photo and any(other.path for other in self._slots)):
            raise tr_error("{name} cannot be added", "choose either photos or one video.", name=slot.name)
        if size > self._room:
            raise tr_error(
                "There is no room for {name} beside the other photos", "use fewer or smaller ones.", name=slot.name
            )
