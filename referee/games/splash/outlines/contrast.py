"""How two pictures of one table differ, once the light is allowed for."""

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Image, Mask, Points

# Added before any ratio is taken, so that noise in near-black pixels is not read as colour.
BLACK_LEVELS = 16.0
# The logarithm of each level.
LOG = np.log(np.arange(256, dtype=np.float32) + np.float32(BLACK_LEVELS))
# In a vivid colour, a channel under this share of the brightest holds only the codec's noise.
CHANNEL_FLOOR = 0.25
# A level above this may stand for anything brighter.
BURNT_OUT = 247
# Blue, green and red to brightness and two colour differences. Shadows change only the first, so it counts for less.
OPPONENTS = np.array([[0.2, 0.2, 0.2], [0, -0.7, 0.7], [0.8, -0.4, -0.4]], np.float32)
# In tones: a pixel that differs by this much has changed. It is above a codec's blocks, and below one green on another.
LEAST_DIFFERENCE = 0.045
# In tones: what is drawn from another photo is off by up to this much, through sheen and the colour of the lamp.
DRAWN_DIFFERENCE = 0.12
# In tones: the shade beside a tile takes away at most this much of the table's brightness.
TILE_SHADE = 0.15
# This share of such a darkening does not count as a change.
SHADE_DISCOUNT = 0.7

# Light is measured on this many cells across the picture's shorter side.
LIGHT_CELLS = 27
# It is the median of a window this many cells wide: wider than a tile, narrower than a lamp's fall-off.
LIGHT_WINDOW = 9
# Steps to one unit of its log ratio, when that is packed into a byte for OpenCV's median.
LIGHT_STEPS = 64


def sample(image: Image, points: Points) -> Floats:
    """The picture's values at any array of points, interpolated."""
    flat = points.reshape(1, -1, 2) if points.ndim < 3 else points.reshape(-1, *points.shape[-2:])
    values = cv2.remap(image, flat.astype(np.float32, "C"), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(values, np.float32).reshape(*points.shape[:-1], *image.shape[2:])


def floored(levels: Floats, share: float = CHANNEL_FLOOR) -> Floats:
    """With no channel under this share of its pixel's brightest. It takes any array that ends in three channels."""
    channels = cv2.split(levels if levels.ndim == 3 else levels.reshape(1, -1, 3))
    brightest = cv2.max(cv2.max(channels[0], channels[1]), channels[2])
    floor = cv2.addWeighted(brightest, share, brightest, 0, 0)
    return cv2.merge([cv2.max(channel, floor) for channel in channels]).reshape(levels.shape)


def tones(image: Image) -> Floats:
    """Log brightness and colour, in which a change of light is the same step whatever it falls on."""
    return cv2.transform(cv2.LUT(floored(image), LOG), OPPONENTS)


def tone_steps(one: Floats, other: Floats) -> Floats:
    """How far apart in tone two arrays of levels are."""
    ratios = np.log((one + BLACK_LEVELS) / (other + BLACK_LEVELS))
    steps = ratios.reshape(-1, 3) @ OPPONENTS.T
    return np.asarray(np.sqrt((steps * steps) @ np.ones(3, steps.dtype))).reshape(ratios.shape[:-1])


def shrunk(image: Image, size: tuple[int, int]) -> Image:
    """A small copy from sixteen samples in each pixel, which is far cheaper than from all of them."""
    doubled = cv2.resize(image, (2 * size[0], 2 * size[1]), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(doubled, size, interpolation=cv2.INTER_AREA)


def light_between(before: Image, now: Image, ignored: Mask | None = None, cells: int = LIGHT_CELLS) -> Floats:
    """A small, smooth map of the factors that turn the light of `before` into that of `now`."""
    scale = cells / min(now.shape[:2])
    size = round(now.shape[1] * scale), round(now.shape[0] * scale)
    then, current = (floored(shrunk(image, size)).astype(np.float32) + 2 for image in (before, now))
    packed = np.clip(np.log(current / then) * LIGHT_STEPS + 128.5, 0, 255).astype(np.uint8)
    if ignored is not None:
        few = cv2.resize(ignored.view(np.uint8), (4 * size[0], 4 * size[1]), interpolation=cv2.INTER_NEAREST)
        holes = cv2.resize(few * np.uint8(255), size, interpolation=cv2.INTER_AREA)
        packed = packed if holes.all() else cv2.inpaint(packed, holes, 2, cv2.INPAINT_NS)
    smooth = cv2.blur(cv2.medianBlur(packed, LIGHT_WINDOW if ignored is None else 3).astype(np.float32), (3, 3))
    return np.asarray(np.exp((smooth - 128) / LIGHT_STEPS))


def relit(image: Image, light: Floats, now: Image) -> Image:
    """A picture in the light of `now`. What was burnt out in it may be any brighter than the light alone makes it."""
    if light.shape != image.shape:
        light = cv2.resize(light, image.shape[1::-1])
    lit = cv2.multiply(image, light, dtype=cv2.CV_8U)
    return cv2.max(lit, cv2.min(now, cv2.threshold(image, BURNT_OUT, 255, cv2.THRESH_BINARY)[1]))


def difference(before: Image, now: Image, slack: int = 0) -> Floats:
    """How unlike each pixel is, in two equally lit pictures that line up to within `slack` pixels."""
    before, now = cv2.blur(before, (3, 3)), cv2.blur(now, (3, 3))
    if slack:
        around = np.ones((2 * slack + 1,) * 2, np.uint8)
        before = cv2.min(cv2.max(now, cv2.erode(before, around)), cv2.dilate(before, around))
    brightness, red, blue = cv2.split(tones(now) - tones(before))
    shade = np.clip(brightness, -TILE_SHADE, 0)
    return cv2.magnitude(brightness - SHADE_DISCOUNT * shade, cv2.magnitude(red, blue))
