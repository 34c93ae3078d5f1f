"""A video's frame, turned into an image only if someone looks at all of it.

That costs as much as decoding does, and most frames get no more than a sparse glance.
"""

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


def frame_of(decoded: av.VideoFrame, reformatter: VideoReformatter, index: int, time: float) -> Frame:
    """The reformatter is shared by a video's frames, so their images are to be read from one thread."""
    size = decoded.width, decoded.height
    is_plain = decoded.format.name == "yuv420p" and decoded.color_range != ColorRange.JPEG
    if not is_plain or decoded.colorspace not in _AS_OPENCV or decoded.rotation or fitted(*size) != size:
        return Frame(_upright(decoded, reformatter), index, time)
    frame = _Planes.__new__(_Planes)
    vars(frame).update(index=index, time=time, decoded=decoded, reformatter=reformatter)
    return frame


class _Planes(Frame):
    """A copy made by `dataclasses.replace` has an image of its own and no planes."""

    decoded: av.VideoFrame | None = None
    reformatter: VideoReformatter

    @cached_property
    def image(self) -> Image:
        assert self.decoded
        return _upright(self.decoded, self.reformatter)

    @property
    def size(self) -> tuple[int, int]:
        return (self.decoded.width, self.decoded.height) if self.decoded else super().size

    def sparse(self, step: int) -> Image:
        if self.decoded is None:
            return super().sparse(step)
        luma, *chroma = map(_samples, self.decoded.planes)
        luma = every(luma[:, : self.decoded.width], step)
        height, width = luma.shape
        halves = [plane[::step, ::step][: height // 2, : width // 2] for plane in chroma]
        return cv2.cvtColorTwoPlane(luma, np.dstack(halves), cv2.COLOR_YUV2BGR_NV12)


def _samples(plane: Any) -> Image:
    return np.frombuffer(plane, np.uint8).reshape(plane.height, -1)


def _upright(decoded: av.VideoFrame, reformatter: VideoReformatter) -> Image:
    width, height = fitted(decoded.width, decoded.height)
    image = reformatter.reformat(decoded, width, height, "bgr24", threads=1).to_ndarray()
    turn = _TURNS.get(round(decoded.rotation) % 360)
    return image if turn is None else cv2.rotate(image, turn)
