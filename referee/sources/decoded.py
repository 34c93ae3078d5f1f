"""A video's frame, turned into an image only if someone looks at all of it.

That costs as much as decoding does, and most frames get no more than a sparse glance.
"""

import threading
from functools import cached_property
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import ColorRange, VideoReformatter

from calibration.arrays import Image
from referee.sources.frame import Frame, every
from referee.sources.photos import fitted

_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
# FFmpeg's numbers for the colour spaces that it converts as OpenCV does: unspecified, and the two names of BT.601.
_AS_OPENCV = (2, 5, 6)


class Converter:
    """Makes the frames of one video. Their images can be read from any thread."""

    def __init__(self) -> None:
        self._reformatter, self._lock = VideoReformatter(), threading.Lock()

    def frame(self, decoded: av.VideoFrame, index: int, time: float) -> Frame:
        size = decoded.width, decoded.height
        is_plain = decoded.format.name == "yuv420p" and decoded.color_range != ColorRange.JPEG
        if not is_plain or decoded.colorspace not in _AS_OPENCV or decoded.rotation or fitted(*size) != size:
            return Frame(self.upright(decoded), index, time)
        frame = _Planes.__new__(_Planes)
        vars(frame).update(index=index, time=time, decoded=decoded, converter=self)
        return frame

    def upright(self, decoded: av.VideoFrame) -> Image:
        width, height = fitted(decoded.width, decoded.height)
        with self._lock:
            image = self._reformatter.reformat(decoded, width, height, "bgr24", threads=1).to_ndarray()
        turn = _TURNS.get(round(decoded.rotation) % 360)
        return image if turn is None else cv2.rotate(image, turn)


class _Planes(Frame):
    """A copy made by `dataclasses.replace` has an image of its own and no planes."""

    decoded: av.VideoFrame | None = None
    converter: Converter

    @cached_property
    def image(self) -> Image:
        assert self.decoded
        return self.converter.upright(self.decoded)

    def sparse(self, step: int) -> Image:
        if self.decoded is None:
            return super().sparse(step)
        luma, *chroma = map(_samples, self.decoded.planes)
        luma = every(luma[:, : self.decoded.width], step)
        height, width = (side // 2 for side in luma.shape)
        whole = cv2.merge([plane[: height * step, : width * step] for plane in chroma])
        halves = cv2.resize(whole, (width, height), interpolation=cv2.INTER_NEAREST)
        return cv2.cvtColorTwoPlane(luma, halves, cv2.COLOR_YUV2BGR_NV12)


def _samples(plane: Any) -> Image:
    return np.frombuffer(plane, np.uint8).reshape(plane.height, -1)
