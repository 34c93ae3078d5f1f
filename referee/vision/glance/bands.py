"""Takes out the bands that a flickering lamp leaves on a rolling shutter, before anything else looks at a frame.

The sensor exposes its lines one after another, so each line has a light of its own, the same all along it. Nothing on
a table changes a whole line at once, so what most of a line's pixels do between two frames is the lamp's doing.
"""

from functools import partial

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Image
from referee.imaging.light import middle
from referee.sources.frame import USUAL_REDUCTION, Frame

# How many pixels along each line are measured: enough to outvote an arm.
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
HYSTERESIS = 0.75
# For each measurement in a row that was in vain, this many frames are skipped: most lamps leave no bands.
SKIPPED_FRAMES = 3
# A line's true light is its mean over about this long. Slower bands are read through, like any drift of the light.
MEAN_SECONDS = 2.0
# In levels of 255: added to each, so that the noise of a black pixel is no large ratio.
BLACK_LEVELS = 2
# The byte that stands for a gain of one. Bytes multiply several times faster than floats.
GAIN_STEPS = 128

_LOGARITHM = np.log(np.arange(256, dtype=np.float32) + BLACK_LEVELS)


class Bands:
    def __init__(self) -> None:
        self._last: Frame | None = None
        self._to_skip = self._in_vain = 0
        self._forget()

    def removed_from(self, frame: Frame) -> Frame:
        """The frame itself, unless it has bands."""
        last, self._last, self._to_skip = self._last, frame, self._to_skip - 1
        if frame.still or last is None or self._to_skip >= 0:
            return frame
        now, before = frame.reduced(USUAL_REDUCTION), last.reduced(USUAL_REDUCTION)
        # The sensor's lines run along the longer side, also when a phone is held upright.
        axes = (1, 0, 2) if now.shape[0] > now.shape[1] else (0, 1, 2)
        if now.shape != before.shape:
            self._forget()
        elif cv2.norm(now, before, cv2.NORM_L1) > FAINTEST_STEP * sum(cv2.sumElems(now)):
            self._follow(now.transpose(axes), before.transpose(axes), frame.time - last.time)
        self._in_vain = 0 if self._is_banded else self._in_vain + 1
        if self._is_banded:
            evened = partial(_evened, frame, np.exp(-self._light)[:, None].transpose(axes))
            return Frame.drawn_by(evened, frame.index, frame.time, frame.lost)
        if not self._persistence or self._frames >= JUDGED_FRAMES:
            self._to_skip = SKIPPED_FRAMES * min(self._in_vain, JUDGED_FRAMES)
            self._forget()
        return frame

    def _forget(self) -> None:
        self._light: Floats = np.zeros((1, 3), np.float32)
        """Of each line of the thumbnail against its mean over time, as a logarithm for each channel."""
        self._frames, self._persistence, self._is_banded = 0, 0.0, False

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
        self._frames += 1
        self._persistence += (shows - self._persistence) / min(self._frames, JUDGED_FRAMES)
        self._light = (self._light + step) * (1 - min(1, max(1 / (self._frames + 1), seconds / MEAN_SECONDS)))
        share = HYSTERESIS if self._is_banded else 1
        self._is_banded = bool(self._persistence > share * PERSISTENT and self._light.std() > share * HARMLESS)


def _evened(banded: Frame, gains: Floats, factor: int) -> Image:
    image, step = banded.reduced(factor), factor / USUAL_REDUCTION
    if step != 1:  # By the exact ratio, since a thumbnail leaves out the lines that do not fill one of its own.
        to_thumbnail = np.array([[step, 0, (step - 1) / 2], [0, step, (step - 1) / 2]])
        size = (1, image.shape[0]) if gains.shape[1] == 1 else (image.shape[1], 1)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        gains = cv2.warpAffine(gains, to_thumbnail, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    line = cv2.convertScaleAbs(gains, alpha=GAIN_STEPS)
    # Repeated along rows and then transposed, since repeating one pixel at a time is several times slower.
    across = cv2.repeat(line.reshape(1, -1, 3), image.shape[0] * image.shape[1] // (line.size // 3), 1)
    return cv2.multiply(image, cv2.transpose(across) if line.shape[1] == 1 else across, scale=1 / GAIN_STEPS)
