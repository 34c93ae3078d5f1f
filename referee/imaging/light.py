"""Colour as it stays when the light changes.

A picture's *tones* are three numbers a pixel: its log brightness, and two that say what share of that brightness is
red against green, and yellow against blue. A shadow or a dimmed lamp only adds a constant to the first. A lamp's
tint is taken out by gains measured on something that is known not to have changed.
"""

from functools import lru_cache
from typing import ClassVar

import cv2
import numpy as np
from scipy.optimize import leastsq

from referee.imaging.arrays import Floats, Image, Mask, Rgb

# Added to every channel, so that the noise of a near-black pixel does not read as a strong colour.
BLACK_LIFT = 6.0
# Shadows change brightness and leave colour alone, so a step in brightness counts for less.
BRIGHTNESS_WEIGHT = 0.22
# A channel near 0 in a strong colour says nothing of the light, so each gets this share of the pixel's brightest.
COLOR_LIFT = 0.15
# Broad shading is found on bytes, which OpenCV filters fastest. One tone is this many of their steps.
SHADING_STEPS = 400

_MIX = np.array([[1, 1, 1], [0, -1, 1], np.array([-2, 1, 1]) / np.sqrt(3)])
UNMIX = np.linalg.inv(_MIX)
_LOGARITHM = np.log(np.arange(256, dtype=np.float32) + BLACK_LIFT)
_LUMA = np.array([[0.114, 0.587, 0.299]] * 3)
_LIFTS = _MIX.sum(axis=1) * BLACK_LIFT
_AS_IT_IS = np.column_stack([_MIX, _LIFTS])
_SUM = np.ones((1, 3), np.float32)
_THIRDS = np.full(3, 1 / 3, np.float32)
NEUTRAL = np.ones(3)


def tones(image: Image, gains: Floats = NEUTRAL) -> Floats:
    """Height × width × (brightness, redness, yellowness), after `gains`: one a channel, or a matrix."""
    mixing = _AS_IT_IS
    if gains is not NEUTRAL:
        mixing = np.column_stack([_MIX * gains if gains.ndim == 1 else _MIX @ gains, _LIFTS])
    # In place, since the time goes on fetching memory.
    mixed = image.astype(np.float32, order="C")
    cv2.transform(mixed, mixing, mixed)
    planes: list[Floats] = [cv2.extractChannel(mixed, channel) for channel in range(3)]
    total, red, yellow = planes
    if gains is not NEUTRAL or image.dtype != np.uint8:
        np.maximum(total, np.float32(BLACK_LIFT), out=total)
    red /= total
    yellow /= total
    cv2.log(total, total)
    total *= BRIGHTNESS_WEIGHT
    return cv2.merge(planes, mixed)


def levels_of(tones: Floats) -> Floats:
    """The blue, green and red that have these tones."""
    total = np.exp(tones[..., :1] / BRIGHTNESS_WEIGHT)
    levels: Floats = np.concatenate([total, total * tones[..., 1:]], axis=-1) @ UNMIX.T - BLACK_LIFT
    return levels


def colors_of(tones: Floats) -> Image:
    return np.clip(levels_of(tones), 0, 255).round().astype(np.uint8)


def color_of(tone: Floats) -> Rgb:
    blue, green, red = colors_of(tone).tolist()
    return red, green, blue


def gains_between(pixels: Image, reference: Image) -> Floats:
    """The gains that make a list of pixels look like the same pixels of the reference; up to half may differ."""
    now, then = (each + COLOR_LIFT * each.max(axis=1, keepdims=True) + 1 for each in (np.maximum(pixels, 0), reference))
    ratios = np.log(then / now)
    brightness = ratios.mean(axis=1, keepdims=True)
    gains: Floats = np.exp(np.median(brightness) + np.median(ratios - brightness, axis=0))
    return gains


class ColorMatch:
    """Takes another lamp, exposure and camera back to the calibration's: a gain a channel, saturation and hue."""

    # How far from the calibration's these usually are: the logarithms of white balance and saturation, and the hue
    # in radians.
    USUAL = np.array([0.15, 0.15, 0.3, 0.15])
    # In tones: a shadow shifts a tint by about this.
    SCATTER = 0.02
    # In tones: tints that agree to within this need no new fit.
    CLOSE_ENOUGH = 0.004
    # In levels of all three channels together: a darker pixel's tint is noisier, and counts for less.
    WELL_LIT = 250
    # In levels: a channel this bright may have been cut off, and its pixel does not count.
    BURNT = 252
    # For MINPACK: a step that rises above the rounding of 32-bit tones, and tolerances well inside `CLOSE_ENOUGH`.
    PRECISION: ClassVar = {"epsfcn": 1e-4, "xtol": 0.02, "ftol": 0.003}
    # Neighbouring pixels share their shadows, so any number of them weighs as much as this many.
    WITNESSES = 30

    def __init__(self) -> None:
        self._logs = np.zeros(4)
        self.matrix = np.eye(3)
        """For `tones`, or `cv2.transform`."""

    def fit(self, pixels: Image, reference: Image) -> Floats:
        """From a list of pixels that are known not to have changed, and their calibrated colours. A third may have."""
        now, then = pixels.astype(np.float32)[None], tones(reference[None])[0]
        trust = np.minimum(now[0].sum(axis=1) / self.WELL_LIT, 1) * (now[0].max(axis=1) < self.BURNT)

        def errors(logs: Floats) -> Floats:
            # The noise of the picture grows with the saturation, which would otherwise pull it down.
            steps = (tones(now, self._mixing(*logs) * level)[0] - then)[:, 1:] / np.sqrt((1 + np.exp(2 * logs[2])) / 2)
            weighted: Floats = steps * trust[:, None] / self.SCATTER
            return weighted

        def residuals(logs: Floats) -> Floats:
            steps = errors(logs)
            robust = steps / np.sqrt(1 + (steps**2).sum(axis=1, keepdims=True))
            return np.append(robust * np.sqrt(self.WITNESSES / len(then)), logs / self.USUAL)

        def brightening() -> float:
            return float(middle((reference.sum(axis=1) + 3.0) / (now[0] @ self._mixing(*self._logs).sum(axis=0) + 3)))

        level = brightening()
        is_first = not self._logs.any()
        if is_first or np.abs(middle(errors(self._logs))).max() > self.CLOSE_ENOUGH / self.SCATTER:
            blue, green, red = np.log(gains_between(now[0] @ self._mixing(*self._logs).T, reference))
            start = self._logs + np.array([blue - green, red - green, 0, 0])
            self._logs = leastsq(residuals, start, full_output=True, **self.PRECISION)[0]
            level = brightening()
        self.matrix = self._mixing(*self._logs) * level
        return self.matrix

    @staticmethod
    @lru_cache(1)
    def _mixing(*logs: float) -> Floats:
        blue, red, saturation = np.exp(logs[:3])
        hue = cv2.Rodrigues(np.full(3, logs[3] / np.sqrt(3)))[0]
        mixing: Floats = np.array([[blue], [1], [red]]) * (_LUMA + saturation * (np.eye(3) - _LUMA)) @ hue
        return mixing


def shading_between(steps: Floats, reach: float) -> Floats:
    """The broad part of the differences in brightness between two pictures: not patches under `reach` pixels wide."""
    step = max(1, round(reach / 5))
    coarse = np.clip(steps[step // 2 :: step, step // 2 :: step] * SHADING_STEPS + 128, 0, 255).astype(np.uint8)
    shading: Floats = (cv2.medianBlur(coarse, 11).astype(np.float32) - 128) / SHADING_STEPS
    return cv2.resize(cv2.blur(shading, (3, 3)), steps.shape[::-1])


def softened(values: Floats) -> Floats:
    """The mean of each pixel and its neighbours, at half the cost of `cv2.blur`."""
    return cv2.sepFilter2D(values, -1, _THIRDS, _THIRDS)


def middle(rows: Floats) -> Floats:
    """The median of each column, at a quarter of the cost of `np.median`."""
    median: Floats = np.sort(rows, axis=0)[len(rows) // 2]
    return median


def distances(one: Floats, other: Floats) -> Floats:
    """The squared distance between two pictures of tones, pixel by pixel."""
    return squared(one - other)


def squared(steps: Floats) -> Floats:
    """The squared length of each pixel's step in tones. `steps` is left holding the squares of its parts."""
    return cv2.transform(np.square(steps, out=steps), _SUM)


def relief(image: Image, reach: int, steps: float) -> Floats:
    """Log brightness less its surroundings within `reach` pixels: the lines and edges, however bright the light.

    Thin lines count in full. Steps, which may be the edges of shadows, count for the share `steps`.
    """
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    brightness, without_lines = cv2.LUT(grey, _LOGARITHM), cv2.LUT(cv2.medianBlur(grey, 5), _LOGARITHM)
    surroundings = cv2.blur(brightness, (2 * reach + 1, 2 * reach + 1))
    return cv2.subtract(brightness, cv2.addWeighted(surroundings, steps, without_lines, 1 - steps, 0))


def likeness(one: Floats, other: Floats, where: Mask) -> float:
    """The correlation of two reliefs over a region: 1 for the same print, 0 for unrelated."""
    a, b = one[where], other[where]
    return float(np.vdot(a, b) / (np.sqrt(np.vdot(a, a) * np.vdot(b, b)) + 1e-9))
