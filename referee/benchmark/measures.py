"""The measurements of one video."""

import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np

from referee.api.replaying import Replay, rounds
from referee.benchmark import baselines
from referee.benchmark.evaluation.scoring import score
from referee.benchmark.evaluation.truth import KnownSetup, TrueGame
from referee.benchmark.slow_clock import SlowClock
from referee.match import play
from referee.sources.frame import Frame
from referee.sources.video import Video

TIMES_AS_LONG = 10
# An idle table is the video's opening, before anything is launched, played to and fro so that its noise is kept.
OPENING_SECONDS = 0.3
SETTLING_SECONDS = 3
IDLE_SECONDS = 10


@dataclass(frozen=True)
class Speed:
    """Milliseconds of CPU a frame."""

    frames: int
    decode_ms: float
    textbook_ms: float
    referee_ms: float
    """With its own decoding, and without start-up."""
    ratio: float
    textbook_ratio: float
    finding_ms: float
    """All the analysis until the box or rabbits were found, which is start-up."""
    p50_ms: float
    p95_ms: float
    p99_ms: float
    max_ms: float
    idle_ms: float


@dataclass(frozen=True)
class SlowPlay:
    verdict_right: bool
    wrong_calls: int
    doubts: int
    dropped: int
    longest_gap_ms: float
    win_ms: float | None
    """From the deciding piece coming to rest to the end of the analysis that called the result."""


@dataclass(frozen=True)
class Memory:
    """The process's peak, where the system reports one."""

    once_mb: float | None
    long_mb: float | None


@dataclass(frozen=True)
class Measures:
    name: str
    speed: Speed
    slow: SlowPlay
    memory: Memory


def measure(folder: Path, name: str, repeats: int, slowdown: int) -> Measures:
    """Needs a new process, whose peak memory is the referee's own until the yardsticks run."""
    cv2.setNumThreads(1)
    known = KnownSetup.load(folder)
    replay, game = known.replay(name), known.truth.recordings[name]
    video = Video.open(folder / name, game.fps)
    peak = memory(replay, video)
    return Measures(known.label(name), speed(replay, video, repeats), slow_play(replay, video, game, slowdown), peak)


def speed(replay: Replay, video: Video, repeats: int) -> Speed:
    """The runs take turns, and the cheapest of each kind counts: other programs only ever add to the cost."""
    decodes, runs = [], []
    for _ in range(repeats):
        decodes.append(baselines.decoding(video.path))
        runs.append(_timed(replay, video.frames()))
    decode, textbook, run = min(decodes), baselines.textbook(video.path), min(runs, key=lambda run: run.each)
    p50, p95, p99, most = (1000 * float(cost) for cost in np.percentile(run.costs[run.found :], (50, 95, 99, 100)))
    idle = _timed(replay, _idle(video)).costs[round(SETTLING_SECONDS * video.fps) :]
    return Speed(
        frames=len(run.costs),
        decode_ms=1000 * decode,
        textbook_ms=1000 * textbook,
        referee_ms=1000 * run.each,
        ratio=run.each / decode,
        textbook_ratio=textbook / decode,
        finding_ms=1000 * sum(run.costs[: run.found]),
        p50_ms=p50,
        p95_ms=p95,
        p99_ms=p99,
        max_ms=most,
        idle_ms=1000 * float(np.mean(idle)),
    )


def slow_play(replay: Replay, video: Video, game: TrueGame, slowdown: int) -> SlowPlay:
    watcher = replay.table.watcher()
    clock = SlowClock(lambda: watcher.view.status != "searching", slowdown)
    camera = (Frame(frame.image, frame.index, frame.time) for frame in video.frames())
    first, *_ = rounds(play(clock.frames(camera), replay.setup, watcher))
    ruling = first.ruling
    scored, delay = score(ruling, game, game.fps or video.fps), None
    # A game on points that only the end of the recording finishes has no moment of winning.
    if scored.verdict_right and ruling.outcome and ruling.outcome.frame < max(clock.finished):
        decided = game.result.frame or max((call.frame for call in game.events), default=0)
        delay = 1000 * max(0.0, clock.finished[ruling.outcome.frame] - clock.arrived.get(decided, 0.0))
    gap = 1000 * clock.longest_gap
    return SlowPlay(scored.verdict_right, len(scored.wrong), len(scored.doubts), clock.ring.dropped, gap, delay)


def memory(replay: Replay, video: Video) -> Memory:
    """One watcher sees the video again and again, as one long recording."""
    peaks = []

    def again_and_again() -> Iterator[Frame]:
        for _ in range(TIMES_AS_LONG):
            yield from video.frames()
            peaks.append(_peak_mb())

    deque(play(_in_sequence(again_and_again(), video.fps), replay.setup, replay.table.watcher()), maxlen=0)
    return Memory(peaks[0], peaks[-1])


@dataclass(frozen=True)
class _Run:
    seconds: float
    costs: list[float]
    """Each frame's analysis, without its decoding."""
    found: int
    """How many frames it took to find the table."""

    @property
    def each(self) -> float:
        return (self.seconds - sum(self.costs[: self.found])) / len(self.costs)


def _timed(replay: Replay, frames: Iterable[Frame]) -> _Run:
    watcher, costs, found = replay.table.watcher(), list[float](), 0

    def clocked() -> Iterator[Frame]:
        nonlocal found
        for frame in frames:
            if not found and watcher.view.status != "searching":
                found = len(costs)
            start = time.process_time()
            yield frame
            costs.append(time.process_time() - start)

    start = time.process_time()
    deque(play(clocked(), replay.setup, watcher), maxlen=0)
    return _Run(time.process_time() - start, costs, found)


def _idle(video: Video) -> Iterator[Frame]:
    opening = list(islice(video.frames(), max(2, round(OPENING_SECONDS * video.fps))))
    count = round((SETTLING_SECONDS + IDLE_SECONDS) * video.fps)
    return _in_sequence(islice(cycle(opening + opening[-2:0:-1]), count), video.fps)


def _in_sequence(frames: Iterable[Frame], fps: float) -> Iterator[Frame]:
    return (replace(frame, index=index, time=index / fps) for index, frame in enumerate(frames))


def _peak_mb() -> float | None:
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
