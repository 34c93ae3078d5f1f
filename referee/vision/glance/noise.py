"""How much a still picture changes by itself, and so how much a change must be."""

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Image, Mask
from referee.imaging.light import BRIGHTNESS_WEIGHT, middle, squared, tones
from referee.vision.glance.thumbnail import EVERYWHERE, NEIGHBOURS, Window

# Of all the pixels of a thumbnail, noise takes hardly one this many standard deviations away.
MULTIPLE = 5.0
# In tones: what mains flicker, a codec's blocks and the edge of a passing shadow stay under, however clean the camera.
FAINTEST = 0.024
# In the thumbnail's pixels: how far steadying can be out with a still camera. Edges get limits that much wider.
STILL_ERROR = 0.06
# In the thumbnail's pixels: the same with a camera that trembles.
TREMBLING_ERROR = 0.18
# In tones: with limits this wide, a dull piece on a dull table would go unseen.
TOO_GRAINY = 0.15
# The standard deviation of normal noise, in medians of the difference between two of its samples.
DEVIATION = 1.048
# Grain is smoothed over this many pixels for each unit of its tint from one pixel to the next.
SMOOTHING = 20.0
# In pixels: less smoothing than this changes nothing.
LEAST_SMOOTHING = 0.5
# In pixels: more would close the gap between two pieces.
MOST_SMOOTHING = 2.0


class Noise:
    def __init__(self, picture: Floats) -> None:
        self.measure(picture, picture)

    def measure(self, picture: Floats, before: Floats, is_trembling: bool = False, margin: int = 0) -> None:
        """From two frames, of which less than half has really changed. Nothing counts as a change in their `margin`."""
        darkness: Floats = cv2.exp(picture[..., 0] / -BRIGHTNESS_WEIGHT)
        # Between pixels a little apart, since a shadow that sweeps the table changes them alike.
        steps = cv2.subtract(picture, before)
        steps = np.abs(steps[2::5, :-2:5] - steps[2::5, 2::5]) / darkness[2::5, 2::5, None]
        levels = DEVIATION * middle(steps.reshape(-1, 3))  # Of each tone, times the pixel's brightness.
        limits = cv2.merge([np.maximum(darkness * (MULTIPLE * level), FAINTEST) for level in levels.tolist()])
        self.usual_limit = max(FAINTEST, float(MULTIPLE * levels.max() * middle(darkness[2::5, 2::5].ravel())))
        slopes = cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, NEIGHBOURS)
        self._weights = 1 / cv2.scaleAdd(slopes, TREMBLING_ERROR if is_trembling else STILL_ERROR, limits)
        if margin:
            self._weights[:margin] = self._weights[-margin:] = 0
            self._weights[:, :margin] = self._weights[:, -margin:] = 0

    @property
    def is_slight(self) -> bool:
        return self.usual_limit <= FAINTEST

    def excess(self, now: Floats, before: Floats, window: Window = EVERYWHERE) -> Floats:
        """For each pixel, the square of its change as a multiple of its limit, apart from the light as a whole."""
        steps: Floats = cv2.subtract(now[window], before[window])
        cv2.subtract(steps, light_between(now, before), steps)
        steps *= self._weights[window]
        return squared(steps)

    def changed(self, now: Floats, before: Floats, window: Window = EVERYWHERE) -> Mask:
        """Leaves out the lone pixels that noise takes past their limits now and then."""
        over = self.excess(now, before, window) > 1
        if np.count_nonzero(over):
            over &= cv2.boxFilter(over.view(np.uint8), -1, (3, 3), normalize=False) > 2
        return over


def smoothed(image: Image) -> Image:
    """Blurred as far as its grain needs, which would otherwise show an edge everywhere. A clean one stays as it is."""
    return cv2.GaussianBlur(image, (0, 0), spread) if (spread := grain_of(image)) else image


def grain_of(image: Image) -> float:
    """Over how many pixels a picture needs to be smoothed: 0 for a clean one."""
    if image.shape[1] < 16:
        return 0.0
    here, beside = (tones(image[::16, start::16][:, : image.shape[1] // 16]) for start in (0, 2))
    spread = min(MOST_SMOOTHING, SMOOTHING * float(middle(np.abs(here - beside)[..., 1:].ravel())))
    return spread if spread > LEAST_SMOOTHING else 0.0


def light_between(now: Floats, before: Floats) -> Floats:
    """What the light as a whole adds to each tone, as a scalar for OpenCV."""
    light = np.zeros(4)
    light[:3] = middle((now[4::9, 4::9] - before[4::9, 4::9]).reshape(-1, 3))
    return light
