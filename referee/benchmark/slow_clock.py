"""Live play on a slower computer, simulated: frames arrive on time, and analysis is charged more than it costs."""

import time
from collections.abc import Callable, Iterable, Iterator

from referee.sources.frame import Frame
from referee.sources.ring import Ring


class SlowClock:
    """Hands out the frames that would get through the live ring.

    Whatever CPU time passes between handing out one frame and being asked for the next is that frame's analysis.
    The camera's thread has a core of its own, on which `prepare` is charged alike, and makes the frame that late.
    Nothing is charged until `started` first says so, since a live camera finds the table before the game begins.
    """

    def __init__(
        self, started: Callable[[], bool], slowdown: float, cpu: Callable[[], float] = time.process_time
    ) -> None:
        self.ring, self._slowdown = Ring(), slowdown
        self.arrived: dict[int, float] = {}
        self.finished: dict[int, float] = {}
        """When the analysis of each frame that got through ended, by its index."""
        self.longest_gap = 0.0
        self._started, self._cpu, self._charging, self._now = started, cpu, False, 0.0

    def frames(self, camera: Iterable[Frame], prepare: Callable[[Frame], None] = Frame.prepare) -> Iterator[Frame]:
        ready = 0.0
        for frame in camera:
            start = self._cpu()
            prepare(frame)
            ready = max(ready, frame.time) + self._slowdown * (self._cpu() - start)
            yield from self._work_until(ready)
            self._now = max(self._now, ready)
            self.arrived[frame.index] = frame.time
            self.ring.put(frame)
        yield from self._work_until(float("inf"))

    def _work_until(self, moment: float) -> Iterator[Frame]:
        while self._now < moment and (frame := self.ring.take()):
            self._charging = self._charging or self._started()
            self.longest_gap = max(self.longest_gap, frame.lost)
            start = self._cpu()
            yield frame
            self._now += self._slowdown * (self._cpu() - start) if self._charging else 0.0
            self.finished[frame.index] = self._now
