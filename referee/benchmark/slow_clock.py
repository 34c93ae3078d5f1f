"""Live play on a slower computer, simulated: frames arrive on time, and all work is charged more than it costs."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any

from referee.match.pipeline import Pipeline
from referee.match.worker import Worker
from referee.sources.frame import Frame
from referee.sources.ring import Ring
from referee.vision.watcher import Watcher


class SlowClock:
    """Runs the live ring, pipeline and worker, one step at a time, and keeps a clock for each of their two cores.

    The match thread pays for the glance, the report and its side of every hand-over. The worker pays for the readings
    and the other side. Nothing is charged until the table has been found, as a live camera does before the game begins.
    """

    can_wait = False

    def __init__(
        self, camera: Iterable[Frame], slowdown: float, worker: Worker, cpu: Callable[[], float] = time.thread_time
    ) -> None:
        self.ring, self._worker, self._cpu, self._slowdown = Ring(), worker, cpu, slowdown
        self.arrived: dict[int, float] = {}
        self.finished: dict[int, float] = {}
        """When the match had seen each frame that got through, by its index."""
        self.longest_gap = self._rate = self._now = self._worker_free = 0.0
        self._camera, self._spent = iter(camera), 0.0
        self._under_way: list[tuple[float, Future[Any], object]] = []
        self._coming = next(self._camera, None)

    def frames(self, watcher: Watcher, colors: Sequence[str]) -> Iterator[Frame]:
        pipeline = Pipeline(self, self._worker, self._beside)
        while self._coming or self.ring or pipeline:
            self._rate = self._rate or self._slowdown * (watcher.view.status != "searching")
            if frame := pipeline.take(watcher, colors):
                self.longest_gap = max(self.longest_gap, frame.lost)
                yield frame
                self._charge()
                self.finished[frame.index] = self._now
            else:
                events = [due for due, _, _ in self._under_way] + ([self._coming.time] if self._coming else [])
                self._now = max(self._now, min(events, default=0.0))
                self._charge()

    def take(self) -> Frame | None:
        self._charge()
        return self.ring.take()

    def _charge(self) -> None:
        """Moves the match thread's clock on by what it has done or waited for, and delivers what is due by then."""
        self._now += self._rate * (self._cpu() + self._worker.cpu_seconds - self._spent)
        while self._coming and self._coming.time <= self._now:
            self.ring.put(self._coming)
            self.arrived[self._coming.index] = self._coming.time
            self._coming = next(self._camera, None)
        while self._under_way and self._under_way[0][0] <= self._now:
            _, future, result = self._under_way.pop(0)
            future.set_result(result)
        self._spent = self._cpu() + self._worker.cpu_seconds

    def _beside(self, work: Callable[[], object]) -> Future[Any]:
        before, future = self._worker.cpu_seconds, Future[Any]()
        result = work()
        in_worker = self._worker.cpu_seconds - before
        self._spent += in_worker
        self._charge()
        self._worker_free = max(self._worker_free, self._now) + self._rate * in_worker
        self._under_way.append((self._worker_free, future, result))
        return future
