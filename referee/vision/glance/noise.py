"""How much a still picture changes by itself, and so how much a change must be."""

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Image, Mask
from referee.imaging.light import BRIGHTNESS_WEIGHT, middle, squared, tones
from referee.vision.glance.thumbnail import EVERYWHERE, Window

# Of all the pixels of a thumbnail, noise takes hardly one this many standard deviations away.
MULTIPLE = 5.0
# In tones: what mains flicker, a codec's blocks and the edge of a passing shadow stay under, however clean the camera.
FAINTEST = 0.024
# In the thumbnail's pixels: how far steadying can be out, with a still camera and with one that trembles.
SLACKS = (0.12, 0.36)
# With limits this wide, a dull piece on a dull table would go unseen.
TOO_GRAINY = 0.15
# Grain is smoothed over this many pixels for each unit of its tint from one pixel to the next, and that many at most.
SMOOTHING, MOST_SMOOTHING = 20.0, 2.0


class Noise:
    def __init__(self, picture: Floats) -> None:
        self.levels = np.zeros(3, np.float32)
        """The standard deviation of each tone between two frames, times the pixel's brightness."""
        self.measure(picture, picture)

    def measure(self, picture: Floats, before: Floats, is_trembling: bool = False, margin: int = 0) -> None:
        """From two frames, of which less than half has really changed. Nothing counts as a change in their `margin`."""
        brightness = np.exp(cv2.extractChannel(picture, 0) / BRIGHTNESS_WEIGHT)
        # Between pixels a little apart, since a shadow that sweeps the table changes them alike.
        steps = cv2.subtract(picture, before)
        steps = np.abs(steps[2::5, :-2:5] - steps[2::5, 2::5]) * brightness[2::5, 2::5, None] / np.sqrt(2, dtype="f")
        self.levels = np.maximum(1.48 * middle(steps.reshape(-1, 3)), 0.7 * self.levels)
        limits = np.maximum(cv2.transform(1 / brightness, MULTIPLE * self.levels[:, None]), np.float32(FAINTEST))
        self.usual_limit = float(middle(limits[2::5, 2::5].reshape(-1, 3)).max())
        slopes = cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        self._weights = 1 / cv2.scaleAdd(slopes, SLACKS[is_trembling] / 2, limits)
        if margin:
            self._weights[:margin] = self._weights[-margin:] = 0
            self._weights[:, :margin] = self._weights[:, -margin:] = 0

    @property
    def is_slight(self) -> bool:
        return self.usual_limit < 1.01 * FAINTEST

    def excess(self, now: Floats, before: Floats, window: Window = EVERYWHERE) -> Floats:
        """For each pixel, the square of its change as a multiple of its limit, apart from the light as a whole."""
        steps = now[window] - before[window]
        cv2.subtract(steps, light_between(now, before), steps)
        steps *= self._weights[window]
        return squared(steps)

    def changed(self, now: Floats, before: Floats, window: Window = EVERYWHERE) -> Mask:
        """Leaves out the lone pixels that noise takes past their limits now and then."""
        over = self.excess(now, before, window) > 1
        return over & (cv2.boxFilter(over.view(np.uint8), -1, (3, 3), normalize=False) > 2) if over.any() else over


def smoothed(image: Image) -> Image:
    """Blurred as far as its grain needs, which would otherwise show an edge everywhere. A clean one stays as it is."""
    return cv2.GaussianBlur(image, (0, 0), spread) if (spread := grain_of(image)) else image


def grain_of(image: Image) -> float:
    """Over how many pixels a picture needs to be smoothed: 0 for a clean one."""
    if image.shape[1] < 16:
        return 0.0
    here, beside = (tones(image[::16, start::16][:, : image.shape[1] // 16]) for start in (0, 2))
    spread = min(MOST_SMOOTHING, SMOOTHING * float(middle(np.abs(here - beside)[..., 1:].ravel())))
    return spread if spread > 0.5 else 0.0


def light_between(now: Floats, before: Floats) -> Floats:
    """What the light as a whole adds to each tone, as a scalar for OpenCV."""
    light = np.zeros(4)
    light[:3] = middle((now[4::9, 4::9] - before[4::9, 4::9]).reshape(-1, 3))
    return light
