"""A video's frame, turned into an image only if someone looks at all of it.

That costs as much as decoding does, and most frames get no more than a glance.
"""

import threading
from functools import partial
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorRange, ColorTrc, VideoReformatter

from referee.imaging.arrays import Image
from referee.sources.frame import Frame, reduced_yuv
from referee.sources.photos import fitted

_TURNS = {90: cv2.ROTATE_90_COUNTERCLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_CLOCKWISE}
# FFmpeg's numbers for the colour spaces that it converts as OpenCV does: unspecified, and the two names of BT.601.
_AS_OPENCV = (2, 5, 6)
# HLG and PQ, which phones record. Setting their conversion up takes seconds, so other video is spared it.
_HDR = (ColorTrc.ARIB_STD_B67, ColorTrc.SMPTE2084)
_SRGB: dict[str, Any] = {"dst_color_trc": ColorTrc.IEC61966_2_1, "dst_color_primaries": ColorPrimaries.BT709}


class Converter:
    """Makes the frames of one video. Their images can be read from any thread."""

    def __init__(self) -> None:
        self._reformatter, self._to_srgb, self._lock = VideoReformatter(), VideoReformatter(), threading.Lock()

    def frame(self, decoded: av.VideoFrame, index: int, time: float) -> Frame:
        size = decoded.width, decoded.height
        is_plain = decoded.format.name == "yuv420p" and decoded.color_range != ColorRange.JPEG
        is_plain = is_plain and decoded.colorspace in _AS_OPENCV and not _is_wide(decoded)
        if not is_plain or decoded.rotation or fitted(*size) != size:
            return Frame(self.upright(decoded), index, time)
        return Frame.drawn_by(partial(self._reduced, decoded), index, time)

    def _reduced(self, decoded: av.VideoFrame, factor: int) -> Image:
        if factor == 1:
            return self.upright(decoded)
        luma, blue, red = map(_samples, decoded.planes)
        return reduced_yuv(luma, blue, red, factor)

    def upright(self, decoded: av.VideoFrame) -> Image:
        width, height = fitted(decoded.width, decoded.height)
        wide = _is_wide(decoded)
        with self._lock:
            rgb = self._reformatter.reformat(decoded, width, height, "rgb48le" if wide else "bgr24", threads=1)
            if wide:  # In one step, FFmpeg leaves strong colours ten levels out.
                rgb = self._to_srgb.reformat(rgb, format="bgr24", threads=1, **_SRGB)
            image = rgb.to_ndarray()
        turn = _TURNS.get(round(decoded.rotation) % 360)
        return image if turn is None else cv2.rotate(image, turn)


def _is_wide(decoded: av.VideoFrame) -> bool:
    """Whether its colours are far from the sRGB of the calibration's photos. PyAV converts them only when asked."""
    return decoded.color_trc in _HDR or decoded.color_primaries == ColorPrimaries.BT2020


def _samples(plane: Any) -> Image:
    return np.frombuffer(plane, np.uint8).reshape(plane.height, -1)[:, : plane.width]
