"""The measurements of one video."""

import os
import re
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path

import cv2
import numpy as np

from referee.api.replaying import Replay, rounds
from referee.benchmark import baselines
from referee.benchmark.evaluation.scoring import score
from referee.benchmark.evaluation.truth import KnownSetup, TrueGame
from referee.benchmark.slow_clock import SlowClock
from referee.match import Match, play
from referee.match.worker import Worker
from referee.rules.log import Entry
from referee.sources.frame import Frame
from referee.sources.video import Video

# An idle table is this much of the video's opening, before anything is launched, played to and fro with its noise.
OPENING_SECONDS = 0.3
# It is given this long to find the table and settle.
SETTLING_SECONDS = 2
# Then it is timed for this long: many rounds of the glance's periodic measurements.
IDLE_SECONDS = 4
# Decoding and the referee take turns of this many frames, so that a busy spell of the computer slows both alike.
TURN_FRAMES = 60


@dataclass(frozen=True)
class Speed:
    """Milliseconds of CPU a frame."""

    frames: int
    fps: float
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
    same_calls: bool
    """Whether the log is that of a replay, entry for entry, with each one's frame."""
    verdict_right: bool
    wrong_calls: int
    doubts: int
    dropped: int
    longest_gap_ms: float
    most_behind_ms: float
    """The longest from a frame's arrival until the match had seen it."""
    win_ms: float | None
    """From the deciding piece coming to rest to the end of the analysis that called the result."""


@dataclass(frozen=True)
class Memory:
    """The peaks of this process and its worker together, where the system reports them."""

    once_mb: float | None
    long_mb: float | None


@dataclass(frozen=True)
class Measures:
    name: str
    speed: Speed
    slow: SlowPlay
    memory: Memory


def measure(folder: Path, name: str, repeats: int, slowdown: int, times_as_long: int) -> Measures:
    """Needs a new process, whose peak memory is the referee's own until the yardsticks run."""
    cv2.setNumThreads(1)
    known, worker = KnownSetup.load(folder), Worker()
    replay, game = known.replay(name), known.truth.recordings[name]
    video = Video.open(folder / name, game.fps)
    try:
        clock, match = _play_slowly(replay, video.frames(), slowdown, worker)
        once_mb, long_mb = peak_mb(), None
        if times_as_long > 1:
            again_and_again = (frame for _ in range(times_as_long) for frame in video.frames())
            _play_slowly(replay, _in_sequence(again_and_again, video.fps), slowdown, worker)
            long_mb = peak_mb()
    finally:
        worker.stop()
    run = min((_timed(replay, video.frames(), baselines.captured(video.path)) for _ in range(repeats)), key=_Run.each)
    slow = _scored(clock, match, run.log, game, game.fps or video.fps)
    return Measures(known.label(name), _speed(replay, video, run), slow, Memory(once_mb, long_mb))


def peak_mb() -> float | None:
    """Only Linux tells of the worker. Pages that the two processes share are counted twice."""
    if sys.platform == "win32":
        return None
    import resource

    kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**10 if sys.platform == "darwin" else 1)
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            if found := re.search(rf"PPid:\s+{os.getpid()}\n.*VmHWM:\s+(\d+)", status.read_text(), re.DOTALL):
                kilobytes += int(found[1])
    return kilobytes / 2**10


@dataclass
class _Run:
    """Seconds of CPU."""

    costs: list[float] = field(default_factory=list)
    """Each frame's analysis, without its decoding."""
    found: int = 0
    """How many frames it took to find the table."""
    referee: float = 0.0
    yardstick: float = 0.0
    log: Sequence[Entry] = ()

    def each(self) -> float:
        return (self.referee - sum(self.costs[: self.found])) / len(self.costs)


def _timed(replay: Replay, frames: Iterable[Frame], yardstick: Iterator[object]) -> _Run:
    watcher, run = replay.table.watcher(), _Run()

    def clocked() -> Iterator[Frame]:
        for frame in frames:
            if len(run.costs) % TURN_FRAMES == 0:
                start = time.process_time()
                deque(islice(yardstick, TURN_FRAMES), maxlen=0)
                run.yardstick += time.process_time() - start
            if not run.found and watcher.view.status != "searching":
                run.found = len(run.costs)
            start = time.process_time()
            yield frame
            run.costs.append(time.process_time() - start)

    start = time.process_time()
    first, *_ = rounds(play(clocked(), replay.setup, watcher))
    run.referee, run.log = time.process_time() - start - run.yardstick, first.log
    return run


def _speed(replay: Replay, video: Video, run: _Run) -> Speed:
    decode, textbook = run.yardstick / len(run.costs), baselines.textbook(video.path)
    p50, p95, p99, most = (1000 * float(cost) for cost in np.percentile(run.costs[run.found :], (50, 95, 99, 100)))
    settling, timed = (round(seconds * video.fps) for seconds in (SETTLING_SECONDS, IDLE_SECONDS))
    idle = _timed(replay, _in_sequence(islice(_to_and_fro(video), settling + timed), video.fps), iter(()))
    return Speed(
        frames=len(run.costs),
        fps=video.fps,
        decode_ms=1000 * decode,
        textbook_ms=1000 * textbook,
        referee_ms=1000 * run.each(),
        ratio=run.each() / decode,
        textbook_ratio=textbook / decode,
        finding_ms=1000 * sum(run.costs[: run.found]),
        p50_ms=p50,
        p95_ms=p95,
        p99_ms=p99,
        max_ms=most,
        idle_ms=1000 * float(np.mean(idle.costs[settling:])),
    )


def _play_slowly(replay: Replay, frames: Iterable[Frame], slowdown: int, worker: Worker) -> tuple[SlowClock, Match]:
    watcher, clock = replay.table.watcher(), SlowClock(frames, slowdown, worker)
    first, *_ = rounds(play(clock.frames(watcher, replay.setup.only_colors), replay.setup, watcher))
    return clock, first


def _scored(clock: SlowClock, match: Match, replayed: Sequence[Entry], game: TrueGame, fps: float) -> SlowPlay:
    scored, outcome, delay = score(match.ruling, game, fps), match.ruling.outcome, None
    # A game on points that only the end of the recording finishes has no moment of winning.
    if scored.verdict_right and outcome and outcome.frame < max(clock.finished):
        decided = game.result.frame or max((call.frame for call in game.events), default=0)
        delay = 1000 * max(0.0, clock.finished[outcome.frame] - clock.arrived.get(decided, 0.0))
    return SlowPlay(
        same_calls=match.log == replayed,
        verdict_right=scored.verdict_right,
        wrong_calls=len(scored.wrong),
        doubts=len(scored.doubts),
        dropped=clock.ring.dropped,
        longest_gap_ms=1000 * clock.longest_gap,
        most_behind_ms=1000 * max(seen - clock.arrived[index] for index, seen in clock.finished.items()),
        win_ms=delay,
    )


def _to_and_fro(video: Video) -> Iterator[Frame]:
    """Decoded afresh for each pass, since a frame keeps whatever has been worked out from it."""
    for passes in count():
        opening = list(islice(video.frames(), max(2, round(OPENING_SECONDS * video.fps))))
        yield from opening[:0:-1] if passes % 2 else opening[:-1]


def _in_sequence(frames: Iterable[Frame], fps: float) -> Iterator[Frame]:
    return (frame.again(index, index / fps) for index, frame in enumerate(frames))
