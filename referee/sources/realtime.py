"""Reads a camera, or a recording in its place, on a thread of its own."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Literal, Protocol

from referee.errors import ASK_OWNER, RefereeError, tr_error
from referee.language import tr
from referee.sources.frame import Frame, Source
from referee.sources.ring import Ring

log = logging.getLogger(__name__)

# Soon enough that plugging the camera back in seems to work at once, without filling the log.
RETRY_SECONDS = 2.0
# Many frame periods even in dim light.
STALL_SECONDS = 2.0
# The frame rate is the mean over this many.
FRAMES_TIMED = 30
# Frames that can wait their turn are read only this far ahead.
READ_AHEAD = 2


@dataclass(frozen=True)
class CameraHealth:
    camera: Literal["starting", "running", "stalled", "unavailable", "ended"]
    """`ended` is a recording that holds its last frame."""
    fps: float
    frames: int
    dropped: int
    problem: RefereeError | None


class Backlog(Protocol):
    """Frames that have been taken, and not yet seen by the match."""

    def __len__(self) -> int: ...

    def clear(self) -> None: ...


class Capture:
    """Fills a ring from a camera, and opens the camera again whenever it fails."""

    rewinds: ClassVar[bool] = False
    can_wait = False
    """Whether frames wait their turn, and so are never dropped."""

    def __init__(self, source: Source) -> None:
        self.source, self._ring = source, Ring()
        self.backlog: Backlog = Ring()
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="capture", daemon=True)
        self._wake: Callable[[], None] = lambda: None
        self._arrivals: deque[float] = deque(maxlen=FRAMES_TIMED)
        self._last: tuple[float, float] | None = None
        """The latest frame's own time, and when it arrived."""
        self._delivered = 0
        self._problem: RefereeError | None = None
        self._stopping = self._ended = False

    def start(self, wake: Callable[[], None]) -> None:
        """`wake` is called on the capture thread whenever there is something to take."""
        self._wake = wake
        self._thread.start()

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify_all()
        if self._thread.is_alive():
            self._thread.join(STALL_SECONDS)

    def use(self, source: Source) -> None:
        """Changes to another camera, which is a gap like any other."""
        with self._changed:
            self.source, self._problem = source, None
            self._arrivals.clear()
            self._changed.notify_all()

    def take(self) -> Frame | None:
        with self._changed:
            self._changed.notify_all()
            return self._ring.take()

    def rewind(self, to: int = 0) -> None:
        """Plays a recording again from this frame. A camera just carries on."""

    @property
    def ended(self) -> bool:
        """Whether a recording's last frame has been seen."""
        with self._changed:
            return self._ended and not self._ring and not self.backlog

    def health(self) -> CameraHealth:
        with self._changed:
            arrivals, problem = self._arrivals, self._problem
            health = CameraHealth("starting", 0.0, self._delivered, self._ring.dropped, problem)
            if self._ended or problem:
                return replace(health, camera="ended" if self._ended else "unavailable")
            if not arrivals:
                return health
            # A recording may rest for any time, as it does where a photo is repeated.
            if not self.rewinds and time.monotonic() - arrivals[-1] > STALL_SECONDS:
                stalled = tr_error("The camera has stopped", "check its cable or its Wi-Fi.")
                return replace(health, camera="stalled", problem=stalled)
            span = arrivals[-1] - arrivals[0]
            return replace(health, camera="running", fps=round((len(arrivals) - 1) / span, 1) if span else 0.0)

    def _run(self) -> None:
        while not self._stopping:
            again = time.monotonic() + RETRY_SECONDS
            self._read(source := self.source)
            with self._changed:
                self._changed.wait_for(partial(self._is_done_with, source), again - time.monotonic())

    def _is_done_with(self, source: Source) -> bool:
        return self._stopping or self.source is not source

    def _read(self, source: Source) -> None:
        """A camera that is opened again may have a new clock, so its times are moved to go on from the last frame."""
        later = 0.0
        with closing(self._frames(source)) as frames:
            for count, frame in enumerate(frames):
                with self._changed:
                    if self._is_done_with(source):
                        return
                    lost = frame.lost
                    if count == 0 and self._last:
                        taken, arrived = self._last
                        lost = time.monotonic() - arrived
                        later = taken + lost - frame.time
                        self._arrivals.clear()
                    self._put(frame.after(lost, later=later))

    def _frames(self, source: Source) -> Generator[Frame, None, None]:
        """The source's frames until it fails. The failure becomes the problem that `health` reports."""
        try:
            yield from source.frames()
        except RefereeError as error:
            if not self._is_done_with(source):
                if str(self._problem) != str(error):
                    log.warning("%s", error)
                self._problem = error.with_traceback(None)
        except Exception:
            problem = RefereeError(
                tr("Reading the pictures failed"), tr("run `referee doctor`."), page_remedy=tr(ASK_OWNER)
            )
            if str(self._problem) != str(problem):
                log.exception("Reading the pictures failed")
            self._problem = problem

    def _put(self, frame: Frame) -> None:
        self._ring.put(frame)
        self._arrivals.append(time.monotonic())
        self._last = frame.time, self._arrivals[-1]
        self._delivered += 1
        self._problem = None
        self._wake()


class Playback(Capture):
    """Plays a recording at the pace at which it was filmed, times `speed`, and then waits to be rewound.

    Photos wait their turn, and so are never dropped. At infinite speed all frames do.
    """

    rewinds = True

    def __init__(self, source: Source, speed: float = 1.0) -> None:
        super().__init__(source)
        self._speed, self.can_wait = speed, math.isinf(speed)
        self._wanted: int | None = 0
        self.began = 0.0
        """When, by `time.monotonic`, the first frame of this playing was due."""

    def rewind(self, to: int = 0) -> None:
        with self._changed:
            self._wanted, self._ended = to, False
            self._ring.clear()
            self.backlog.clear()
            self._changed.notify_all()

    def _interrupted(self) -> bool:
        return self._stopping or self._wanted is not None

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(self._interrupted)
                if self._stopping:
                    return
                start, self._wanted = self._wanted or 0, None
                self._arrivals.clear()
            with closing(self._frames(self.source)) as frames:
                self._play(self._from(start, frames))
            with self._changed:
                self._ended = not self._interrupted()
            self._wake()

    def _from(self, start: int, frames: Iterator[Frame]) -> Iterator[Frame]:
        """The frames from number `start` on, or the last one alone if the recording is shorter."""
        frame = None
        for frame in frames:
            if frame.index >= start or self._interrupted():
                break
        if frame:
            yield frame
            yield from frames

    def _play(self, frames: Iterator[Frame]) -> None:
        zero = None
        for frame in frames:
            if zero is None:
                zero, self.began = frame.time, time.monotonic()
            with self._changed:
                due = self.began + (frame.time - zero) / self._speed
                self._changed.wait_for(self._interrupted, due - time.monotonic())
                if frame.still or self.can_wait:
                    self._changed.wait_for(lambda: self._interrupted() or len(self._ring) < READ_AHEAD)
                if self._interrupted():
                    return
                self._put(frame)
