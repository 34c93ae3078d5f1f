"""Colour as it stays when the light changes.

A picture's *tones* are three numbers a pixel: its log brightness, and two that say what share of that brightness is
red against green, and yellow against blue. A shadow or a dimmed lamp only adds a constant to the first. A lamp's
tint is taken out by gains measured on something that is known not to have changed.
"""

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask, Rgb

# Added to every channel, so that the noise of a near-black pixel does not read as a strong colour.
BLACK_LIFT = 6.0
# Shadows change brightness and leave colour alone, so a step in brightness counts for less.
BRIGHTNESS_WEIGHT = 0.22

_MIX = np.array([[1, 1, 1], [0, -1, 1], np.array([-2, 1, 1]) / np.sqrt(3)])
_UNMIX = np.linalg.inv(_MIX)
_LOGARITHM = np.log(np.arange(256, dtype=np.float32) + BLACK_LIFT)
NEUTRAL = np.ones(3)


def tones(image: Image, gains: Floats = NEUTRAL) -> Floats:
    """Height × width × (brightness, redness, yellowness), after multiplying blue, green and red by `gains`."""
    mixing = np.column_stack([_MIX * gains, _MIX.sum(axis=1) * BLACK_LIFT])
    total, red, yellow = cv2.split(cv2.transform(image.astype(np.float32), mixing))
    return cv2.merge([cv2.log(total) * BRIGHTNESS_WEIGHT, cv2.divide(red, total), cv2.divide(yellow, total)])


def colors_of(tones: Floats) -> Image:
    """The blue, green and red that have these tones."""
    total = np.exp(tones[..., :1] / BRIGHTNESS_WEIGHT)
    mixed = np.concatenate([total, total * tones[..., 1:]], axis=-1)
    colors: Image = np.clip(mixed @ _UNMIX.T - BLACK_LIFT, 0, 255).round().astype(np.uint8)
    return colors


def color_of(tone: Floats) -> Rgb:
    blue, green, red = colors_of(tone).tolist()
    return red, green, blue


def gains_between(pixels: Image, reference: Image) -> Floats:
    """The gains that make a list of pixels look like the same pixels of the reference; up to half may differ."""
    ratios = np.log((reference.astype(np.float32) + 1) / (pixels.astype(np.float32) + 1))
    brightness = ratios.mean(axis=1, keepdims=True)
    gains: Floats = np.exp(np.median(brightness) + np.median(ratios - brightness, axis=0))
    return gains


def shading_between(now: Floats, before: Floats, reach: float) -> Floats:
    """How much brighter each part of one picture of tones is than another, ignoring patches under `reach` pixels."""
    height, width = now.shape[:2]
    step = max(1, round(reach / 5))
    coarse = np.ascontiguousarray(now[step // 2 :: step, step // 2 :: step, 0])
    coarse = coarse - before[step // 2 :: step, step // 2 :: step, 0]
    levels = cv2.medianBlur(np.clip(coarse * 400 + 128, 0, 255).astype(np.uint8), 11)
    shading: Floats = (levels.astype(np.float32) - 128) / 400
    return cv2.resize(cv2.blur(shading, (3, 3)), (width, height))


def distances(one: Floats, other: Floats) -> Floats:
    """The squared distance between two pictures of tones, pixel by pixel."""
    difference = one - other
    return cv2.transform(difference * difference, np.ones((1, 3), np.float32))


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
