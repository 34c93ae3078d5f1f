"""Live play's road from the camera to the match. The glance runs ahead while a worker does the close readings.

Frames reach the match in order, each with its reading done, so the calls are those of a replay, only later.
"""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple, Protocol

from referee.match.worker import RemoteReader, Worker
from referee.sources.frame import Frame
from referee.vision.life_cycle import Glance, StagedWatcher
from referee.vision.watcher import Watcher

# This many waiting frames keep their pictures, for the clips: two thirds of a second.
WHOLE_FRAMES = 20
# So do this many more that have a close-up, for the pictures of their calls.
WHOLE_WITH_CLOSE_UPS = 10
# More than a busy game brings while a Pi replaces its worker. Beyond this, frames are left for the ring to thin out.
MOST_CLOSE_UPS = 48


class Camera(Protocol):
    def take(self) -> Frame | None: ...

    @property
    def can_wait(self) -> bool:
        """Whether no frame is lost by taking it late."""
        ...


class _Waiting(NamedTuple):
    glance: Glance
    reading: Future[Any] | None

    @property
    def is_ready(self) -> bool:
        return self.reading is None or self.reading.done()


class Pipeline:
    """For the match thread."""

    def __init__(self, camera: Camera, worker: Worker, beside: Callable[[Callable[[], object]], Future[Any]]) -> None:
        """`beside` has another thread wait for the worker."""
        self._camera, self._worker, self._beside = camera, worker, beside
        self._waiting: deque[_Waiting] = deque()
        self._again: deque[Frame] = deque()
        """Frames whose glances were for another watcher, or an earlier round."""
        self._glanced_for: tuple[object, int] | None = None
        self._reader: RemoteReader | None = None
        self._colors: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self._waiting) + len(self._again)

    def clear(self) -> None:
        self._take_back_readings()
        self._waiting.clear()
        self._again.clear()

    def take(self, watcher: Watcher, colors: Sequence[str]) -> Frame | None:
        """The next frame for this watcher's match to see. Until its reading is done, later frames are glanced at."""
        self._follow(watcher, colors)
        if not (isinstance(watcher, StagedWatcher) and self._reader and watcher.can_glance_ahead):
            return self._next_frame()
        while not (self._waiting and self._waiting[0].is_ready):
            if not self._glance_ahead(watcher):
                return None
        glance, reading = self._waiting.popleft()
        watcher.expect(glance, reading.result() if reading else None)
        if reading:
            self._reader.confirm()
            if self._reader.needs_saving and not any(one.reading for one in self._waiting):
                self._beside(self._reader.save)
        return glance.frame

    def _follow(self, watcher: Watcher, colors: Sequence[str]) -> None:
        """The last frame may have begun or ended a round, and so have voided the work that was done ahead."""
        glanced_for = watcher, watcher.rounds if isinstance(watcher, StagedWatcher) else 0
        if glanced_for != self._glanced_for:
            frames = [*(one.glance.frame for one in self._waiting), *self._again]
            self.clear()
            self._again.extend(frame for frame in frames if not frame.is_placeholder)
            self._glanced_for, self._reader = glanced_for, None
            if isinstance(watcher, StagedWatcher):
                if not isinstance(reader := watcher.reader, RemoteReader):
                    reader = watcher.reader = RemoteReader(reader, self._worker)
                self._reader, reader.worker = reader, self._worker
        if colors != self._colors:
            self._take_back_readings()
            self._colors = colors
            self._waiting = deque(self._with_reading(one.glance) for one in self._waiting)

    def _take_back_readings(self) -> None:
        if self._reader and any(one.reading for one in self._waiting):
            self._reader.take_back()

    def _glance_ahead(self, watcher: StagedWatcher[Any, Any]) -> bool:
        close_ups = sum(one.reading is not None for one in self._waiting)
        if close_ups >= (1 if self._camera.can_wait else MOST_CLOSE_UPS) or not (frame := self._next_frame()):
            return False
        glance = watcher.glance(frame)
        whole = [one.glance.frame for one in self._waiting if not one.glance.frame.is_placeholder]
        if len(whole) >= WHOLE_FRAMES + (WHOLE_WITH_CLOSE_UPS if glance.close_up else 0) and not frame.still:
            glance = glance._replace(frame=whole[-1].in_place_of(frame))
        self._waiting.append(self._with_reading(glance))
        return True

    def _with_reading(self, glance: Glance) -> _Waiting:
        if glance.close_up is None or self._reader is None:
            return _Waiting(glance, None)
        return _Waiting(glance, self._beside(self._reader.read_ahead(glance.close_up, self._colors)))

    def _next_frame(self) -> Frame | None:
        return self._again.popleft() if self._again else self._camera.take()
