"""Takes out the bands that a flickering lamp leaves on a rolling shutter, before anything else looks at a frame.

The sensor exposes its lines one after another, so each line has a light of its own, the same all along it. Nothing on
a table changes a whole line at once, so what most of a line's pixels do between two frames is the lamp's doing.
"""

from functools import cached_property

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Image
from referee.imaging.light import middle
from referee.sources.frame import USUAL_REDUCTION, Frame

# How many pixels along each line are asked.
SAMPLES = 15
# As a logarithm of brightness: lines that change by less than this between frames show no bands.
FAINTEST_STEP = 0.004
# As a logarithm of brightness: noise scatters a line's pixels by less than this, and an arm along it by more.
SCATTER = 0.03
# Flicker is there in nearly every frame, whereas a knock or a switched lamp is not. It is judged over this many.
JUDGED_FRAMES = 6
# Bands are taken out while they show in over this share of those frames.
PERSISTENT = 0.6
# As a logarithm of brightness: bands of less than this standard deviation stay under what counts as a change.
HARMLESS = 0.025
# Once bands are being taken out, that goes on until they are below this share of either limit.
LETTING_GO = 0.75
# A line's true light is its mean over about this long. Slower bands are read through, like any drift of the light.
MEAN_SECONDS = 2.0
# Added to each level, so that the noise of a black pixel is no large ratio.
BLACK_LEVELS = 2
# To a gain of one. Gains are packed into bytes, which multiply several times faster.
GAIN_STEPS = 128

_LOGARITHM = np.log(np.arange(256, dtype=np.float32) + BLACK_LEVELS)


class Bands:
    def __init__(self) -> None:
        self._last: Frame | None = None
        self._forget()

    def removed_from(self, frame: Frame) -> Frame:
        """The frame itself, unless it has bands."""
        last, self._last = self._last, frame
        if frame.still or last is None:
            return frame
        now, before = (each.reduced(USUAL_REDUCTION) for each in (frame, last))
        # The sensor's lines run along the longer side, also when a phone is held upright.
        axes = (1, 0, 2) if now.shape[0] > now.shape[1] else (0, 1, 2)
        if now.shape != before.shape:
            self._forget()
        elif cv2.norm(now, before, cv2.NORM_L1) > FAINTEST_STEP * sum(cv2.sumElems(now)):
            self._follow(now.transpose(axes), before.transpose(axes), frame.time - last.time)
        return _Evened.of(frame, np.exp(-self._light)[:, None].transpose(axes)) if self._is_banded else frame

    def _forget(self) -> None:
        self._light: Floats = np.zeros((1, 3), np.float32)
        """Of each line of the thumbnail against its mean over time, as a logarithm for each channel."""
        self._frames, self._persistence, self._is_banded = 1, 0.0, False

    def _follow(self, now: Image, before: Image, seconds: float) -> None:
        stride = max(1, now.shape[1] // SAMPLES)
        new, old = (cv2.LUT(each[:, stride // 2 :: stride].copy(), _LOGARITHM) for each in (now, before))
        steps = np.sort(new - old, axis=1)
        lower, median, upper = (steps[:, steps.shape[1] * quarters // 4] for quarters in (1, 2, 3))
        overall = middle(median)
        shared = np.clip(overall, lower, upper)  # What three quarters of a line do, beyond the picture as a whole.
        shows = cv2.norm(shared - overall, cv2.NORM_L1) > FAINTEST_STEP * shared.size
        step = np.clip(median, shared - SCATTER, shared + SCATTER)
        step -= step.mean(axis=0)
        self._persistence += (shows - self._persistence) / min(self._frames, JUDGED_FRAMES)
        self._frames += 1
        self._light = (self._light + step) * (1 - min(1, max(1 / self._frames, seconds / MEAN_SECONDS)))
        slack = LETTING_GO if self._is_banded else 1
        self._is_banded = bool(self._persistence > slack * PERSISTENT and self._light.std() > slack * HARMLESS)


class _Evened(Frame):
    """Only the sizes that someone looks at are evened out."""

    banded: Frame
    gains: Floats

    @classmethod
    def of(cls, frame: Frame, gains: Floats) -> Frame:
        evened = cls.__new__(cls)
        vars(evened).update(index=frame.index, time=frame.time, lost=frame.lost, banded=frame, gains=gains)
        return evened

    @cached_property
    def image(self) -> Image:
        return self._evened(1)

    @property
    def _content(self) -> object:
        return self.banded._content

    def _reduce(self, factor: int) -> Image:
        return self._evened(factor)

    def _evened(self, factor: int) -> Image:
        image, step = self.banded.reduced(factor), factor / USUAL_REDUCTION
        # By the exact ratio, since a thumbnail leaves out the lines that do not fill one of its own.
        to_thumbnail = np.array([[step, 0, (step - 1) / 2], [0, step, (step - 1) / 2]])
        size = (1, image.shape[0]) if self.gains.shape[1] == 1 else (image.shape[1], 1)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        line = cv2.warpAffine(self.gains, to_thumbnail, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        gains = cv2.resize(
            cv2.convertScaleAbs(line, alpha=GAIN_STEPS), image.shape[1::-1], interpolation=cv2.INTER_NEAREST
        )
        return cv2.multiply(image, gains, scale=1 / GAIN_STEPS)
