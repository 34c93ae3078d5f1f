"""A stretch of a round as H.264 video, with each frame's number and time, and how such clips play again as one."""

import io
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, cycle
from math import inf
from typing import Literal, NamedTuple

import av
import cv2
from pydantic import BaseModel, Field

from referee.imaging.arrays import Image
from referee.sources.decoded import Converter
from referee.sources.frame import Frame
from referee.sources.video import size_refusal
from referee.vision.watcher import Region

# Good enough to referee from, and quick. The ceiling of 1.5 MB a second is for grainy pictures. A clip's first frame
# is no finer than the rest, or the whole picture would seem to stir there.
X264 = {
    "preset": "ultrafast",
    "tune": "zerolatency",
    "crf": "12",
    "maxrate": "12M",
    "bufsize": "24M",
    "x264-params": "ipratio=1",
}
MILLISECOND = Fraction(1, 1000)
# A clip is held in memory until it ends, and a power cut loses it.
MOST_FRAMES = 150
# A rest is filled with this much of what came before, played to and fro: one picture would look like a frozen camera.
HELD_SECONDS = 0.3


class Stamp(NamedTuple):
    """A frame as the log counts and times them, and the seconds that the camera lost just before it."""

    frame: int
    time: float
    lost: float


class Clip(BaseModel, allow_inf_nan=False):
    version: Literal[1] = 1
    stamps: list[Stamp] = Field(min_length=1, max_length=MOST_FRAMES)
    at_rest_since: int | None
    """The last frame of the clip before, if nothing happened in the frames that were left out after it."""
    area: Region | None
    """The play area at its end."""


class ClipEncoder:
    def __init__(self, shape: tuple[int, ...], at_rest_since: int | None) -> None:
        self.shape, self.stamps, self._at_rest_since = shape, list[Stamp](), at_rest_since
        self._file = io.BytesIO()
        self._container = av.open(self._file, "w", "matroska")
        self._stream = self._container.add_stream("libx264", 30, dict(X264))
        codec = self._stream.codec_context
        # H.264 stores colour at half size, so both sides must be even.
        codec.height, codec.width = (side - side % 2 for side in shape[:2])
        codec.time_base, codec.thread_count, codec.thread_type = MILLISECOND, 2, "SLICE"
        self._tick = -1

    def add(self, stamp: Stamp, image: Image) -> None:
        planes: Image = cv2.cvtColor(image[: self._stream.height, : self._stream.width], cv2.COLOR_BGR2YUV_I420)
        picture = av.VideoFrame.from_ndarray(planes, "yuv420p")
        self.stamps.append(stamp)
        self._tick = max(self._tick + 1, round((stamp.time - self.stamps[0].time) / MILLISECOND))
        picture.pts, picture.time_base = self._tick, MILLISECOND
        self._container.mux(self._stream.encode(picture))

    def finish(self, area: Region | None) -> tuple[Clip, bytes]:
        with self._container:
            self._container.mux(self._stream.encode())
        return Clip(stamps=self.stamps, at_rest_since=self._at_rest_since, area=area), self._file.getvalue()


def decoded(clip: Clip, video: bytes) -> Iterator[Frame]:
    """Raises `ValueError` if the video is damaged."""
    converter = Converter()
    try:
        with av.open(io.BytesIO(video), "r", "matroska") as container:
            for stamp, picture in zip(clip.stamps, container.decode(video=0), strict=True):
                if refusal := size_refusal(picture.width, picture.height, f"Frame {stamp.frame}"):
                    raise refusal
                yield converter.frame(picture, stamp.frame, stamp.time).after(stamp.lost)
    except (av.FFmpegError, IndexError) as error:
        raise ValueError("the video cannot be decoded") from error


def ends(clips: Sequence[Clip]) -> list[float]:
    """The frame before which each clip stops. A resumed game counts again from its last call, so clips can overlap."""
    return list(accumulate((clip.stamps[0].frame for clip in clips[:0:-1]), min, initial=inf))[::-1][: len(clips)]


def played(clips: Sequence[Clip], videos: Sequence[Callable[[], bytes]]) -> Iterator[Frame]:
    """The round as the camera gave it. A rest is filled in, and any other gap between two clips is `lost`."""
    recent = deque[Frame](maxlen=MOST_FRAMES)
    for clip, video, end in zip(clips, videos, ends(clips), strict=True):
        for position, frame in enumerate(decoded(clip, video())):
            if frame.index >= end:
                break
            if position == 0 and recent:
                if clip.at_rest_since == recent[-1].index:
                    yield from _rest(list(recent), frame)
                else:
                    frame = frame.after(max(0.0, frame.time - recent[-1].time))
            recent.append(frame)
            while frame.time - recent[0].time > HELD_SECONDS:
                recent.popleft()
            yield frame


def _rest(before: list[Frame], after: Frame) -> Iterator[Frame]:
    last, to_and_fro = before[-1], cycle(before[-2:0:-1] + before)
    for index, held in zip(range(last.index + 1, after.index), to_and_fro, strict=False):
        share = (index - last.index) / (after.index - last.index)
        yield held.again(index, last.time + share * (after.time - last.time))
