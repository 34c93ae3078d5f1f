"""Live play's road from the camera to the match. The glance runs ahead while a worker does the close readings.

Frames reach the match in order, each with its reading done, so the calls are those of a replay, only later.
"""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Protocol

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


@dataclass
class _Waiting:
    glance: Glance
    reading: Future[Any] | None = None


class Pipeline:
    """For the match thread."""

    def __init__(self, camera: Camera, worker: Worker, beside: Callable[[Callable[[], object]], Future[Any]]) -> None:
        """`beside` has another thread wait for the worker."""
        self._camera, self._worker, self._beside = camera, worker, beside
        self._waiting: deque[_Waiting] = deque()
        self._again: deque[Frame] = deque()
        """Frames whose glances were for another watcher, or an earlier round."""
        self._glanced_for: tuple[object, int] | None = None

    def __len__(self) -> int:
        return len(self._waiting) + len(self._again)

    def clear(self) -> None:
        self._waiting.clear()
        self._again.clear()

    def take(self, watcher: Watcher, colors: Sequence[str]) -> Frame | None:
        """The next frame for this watcher's match to see. Until its reading is done, later frames are glanced at."""
        glanced_for = watcher, watcher.rounds if isinstance(watcher, StagedWatcher) else 0
        if glanced_for != self._glanced_for:
            frames = [one.glance.frame for one in reversed(self._waiting)]
            self._again.extendleft(frame for frame in frames if not frame.is_placeholder)
            self._waiting, self._glanced_for = deque(), glanced_for
        if not isinstance(watcher, StagedWatcher):
            return self._next_frame()
        if not isinstance(reader := watcher.reader, RemoteReader):
            reader = watcher.reader = RemoteReader(reader, self._worker)
        reader.worker = self._worker
        if not watcher.can_glance_ahead:
            return self._next_frame()
        while not (self._waiting and self._is_ready(self._waiting[0], reader, colors)):
            if not self._glance_ahead(watcher):
                return None
        first = self._waiting.popleft()
        watcher.expect(first.glance, first.reading.result() if first.reading else None)
        if first.reading and reader.needs_saving and not any(one.glance.close_up for one in self._waiting):
            self._beside(reader.save)
        return first.glance.frame

    def _is_ready(self, first: _Waiting, reader: RemoteReader, colors: Sequence[str]) -> bool:
        """A reading starts only when the match has seen every frame before it, any of which may end the round."""
        if (close_up := first.glance.close_up) and first.reading is None:
            first.reading = self._beside(lambda: reader.read(close_up, colors))
        return first.reading is None or first.reading.done()

    def _glance_ahead(self, watcher: StagedWatcher[Any, Any]) -> bool:
        close_ups = sum(one.glance.close_up is not None for one in self._waiting)
        if close_ups >= (1 if self._camera.can_wait else MOST_CLOSE_UPS) or not (frame := self._next_frame()):
            return False
        glance = watcher.glance(frame)
        whole = [one.glance.frame for one in self._waiting if not one.glance.frame.is_placeholder]
        if len(whole) >= WHOLE_FRAMES + (WHOLE_WITH_CLOSE_UPS if glance.close_up else 0) and not frame.still:
            glance = glance._replace(frame=whole[-1].in_place_of(frame))
        self._waiting.append(_Waiting(glance))
        return True

    def _next_frame(self) -> Frame | None:
        return self._again.popleft() if self._again else self._camera.take()
