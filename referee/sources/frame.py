"""A picture with its moment, and the interface of whatever supplies them."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Image
from referee.imaging.light import tones

# Watchers glance at a frame at about this fraction of its size.
USUAL_REDUCTION = 8
# In a reduced picture's pixels: after this blur, a shift by part of a pixel can be undone.
BLUR = 0.6

_BT601 = np.array([[1.164, 2.018, 0], [1.164, -0.391, -0.813], [1.164, 0, 1.596]])
_YUV_TO_BGR = np.column_stack([_BT601, -_BT601 @ (16, 128, 128)])


@dataclass(frozen=True, eq=False)
class Frame:
    image: Image
    """Upright, and never written to afterwards, so a watcher may keep it."""
    index: int
    time: float
    """Seconds. Only differences between frames mean anything."""
    still: bool = False
    """A photo of the table at rest, taken any time after the one before and perhaps from another place."""
    lost: float = 0.0
    """Seconds of pictures that were dropped or never delivered just before this one."""
    missing: tuple[str, ...] = ()
    """The names of photos that belong next to this one, and never arrived or could not be read."""
    is_placeholder: bool = False
    """Its own picture was glanced at and let go, to save memory, and this is an earlier frame's."""

    @staticmethod
    def drawn_by(draw: Callable[[int], Image], index: int, time: float, lost: float = 0.0) -> "Frame":
        """A frame that is drawn only in the sizes that someone looks at. `draw` is given the reduction."""
        frame = _Drawn.__new__(_Drawn)
        vars(frame).update(index=index, time=time, lost=lost, draw=draw, _reductions={})
        return frame

    def after(self, lost: float, *, later: float = 0.0) -> Self:
        """This frame after a gap. Unlike `dataclasses.replace`, it keeps the source's own way to `reduced`."""
        return self._with(lost=lost, time=self.time + later)

    def again(self, index: int, time: float) -> Self:
        """The same picture as a later frame."""
        return self._with(index=index, time=time, lost=0.0)

    def in_place_of(self, later: "Frame") -> Self:
        return self._with(index=later.index, time=later.time, lost=later.lost, is_placeholder=True)

    def _with(self, **fields: object) -> Self:
        vars(frame := copy(self)).update(fields)
        return frame

    def reduced(self, factor: int) -> Image:
        """Smaller by a power of two, each pixel the mean of those that it stands for."""
        if factor == 1:
            return self.image
        made: dict[int, Image] = vars(self).setdefault("_reductions", {})
        if factor not in made:
            made[factor] = self._reduce(factor)
        return made[factor]

    def image_for_once(self) -> Image:
        """A frame that is drawn on demand does not keep this, which is twice the size of its YUV."""
        return self.image if "image" in vars(self) else self._reduce(1)

    def tones(self, factor: int) -> Floats:
        """Reduced and slightly blurred. They must not be changed."""
        made: dict[int, Floats] = vars(self).setdefault("_tones", {})
        if factor not in made:
            made[factor] = tones(cv2.GaussianBlur(self.reduced(factor), (3, 3), BLUR))
        return made[factor]

    def repeats(self, other: "Frame") -> bool:
        """Whether a source is showing the very same picture again on purpose, which no camera does."""
        return self._content is other._content

    @property
    def _content(self) -> object:
        return self.image

    def _reduce(self, factor: int) -> Image:
        return halved(self.reduced(factor // 2))


class _Drawn(Frame):
    draw: Callable[[int], Image] | None = None
    """None in a copy made by `dataclasses.replace`, which has an image of its own."""

    @cached_property
    def image(self) -> Image:
        return self._reduce(1)

    @property
    def _content(self) -> object:
        return self.draw or self.image

    def _reduce(self, factor: int) -> Image:
        return self.draw(factor) if self.draw and factor <= USUAL_REDUCTION else super()._reduce(factor)


def halved(image: Image) -> Image:
    height, width = image.shape[0] // 2 or 1, image.shape[1] // 2 or 1
    return cv2.resize(image[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)


def reduced_yuv(luma: Image, blue: Image, red: Image, factor: int) -> Image:
    """From the three planes of a 4:2:0 picture in BT.601, at a fifth of the cost of converting it first."""
    luma = halved(luma)
    height, width = luma.shape
    blue, red = blue[:height, :width], red[:height, :width]
    for _ in range(factor.bit_length() - 2):
        luma, blue, red = halved(luma), halved(blue), halved(red)
    return cv2.transform(cv2.merge([luma, blue, red]), _YUV_TO_BGR)


class Source(Protocol):
    def frames(self) -> Iterator[Frame]:
        """Opens the camera or file and yields its pictures; closing the iterator releases it.

        Every wait is bounded. A missing, busy or stalled camera, or a damaged file, raises `RefereeError`, and
        calling this again is a fresh attempt.
        """
        ...
