"""How good a picture of the table is. Give these the play area, if it is known, and otherwise the whole picture."""

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Image

# Larger pictures are scaled down to this many lines first, so that one threshold serves every camera.
LINES = 720
# The steepest edges are taken to be steps in the scene; this share of the pixels lies on them.
EDGE_SHARE = 0.002
# Pixel levels per pixel. A blank surface, and a camera's noise, have no edge this steep.
LEAST_EDGE = 1.5
# In pixels: takes out the noise, and leaves the edges.
NOISE_BLUR = 1.0
# In pixels: the slight blur that a sharp edge loses much of its steepness to.
TRIAL_BLUR = 2.5
# In levels of 255: brighter than this is burnt out.
BURNT_LEVEL = 250

LEAST_SHARPNESS = 0.25
"""Pictures in focus measure 0.4 to 0.5. This is a blur of two pixels, about the gap that decides a touch."""
LEAST_BRIGHTNESS = 0.3
"""Below this, even the lightest things are dark grey, and colours are lost in noise."""
MOST_GLARE = 0.02
"""Above this, a burnt-out patch can hide a whole piece."""


def sharpness(image: Image) -> float | None:
    """From 0 to 1: the share of their steepness that the edges lose to a slight blur. None if there are no edges.

    A blurred edge has little to lose. Being a ratio, this depends on neither the light nor the contrast of the print.
    """
    shrink = min(1.0, LINES / min(image.shape[:2]))
    grey = cv2.resize(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    as_seen, blurred = _steepness(grey, NOISE_BLUR), _steepness(grey, TRIAL_BLUR)
    return max(0.0, 1 - blurred / as_seen) if blurred >= LEAST_EDGE else None


def brightness(image: Image) -> float:
    """From 0 to 1: how light the lightest twentieth is, so that a dark table in good light is not a dark room."""
    return float(np.percentile(_sparse(image).max(axis=2), 95)) / 255


def glare(image: Image) -> float:
    """From 0 to 1: the share of the picture that is burnt out to white."""
    return float(np.mean(_sparse(image).min(axis=2) >= BURNT_LEVEL))


def _sparse(image: Image) -> Image:
    step = max(1, min(image.shape[:2]) // 180)
    return image[::step, ::step]


def _steepness(grey: Floats, blur: float) -> float:
    smooth = cv2.GaussianBlur(grey.astype(np.float32), (0, 0), blur)
    slope = cv2.magnitude(cv2.Sobel(smooth, -1, 1, 0, scale=1 / 8), cv2.Sobel(smooth, -1, 0, 1, scale=1 / 8))
    return float(np.quantile(slope[::2, ::2], 1 - EDGE_SHARE))
