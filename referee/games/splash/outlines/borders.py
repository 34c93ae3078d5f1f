"""A narrow border round a tile, which its outline has missed by settling on the stronger edge inside it."""

import numpy as np

from referee.games.splash.outlines.contrast import sample
from referee.games.splash.outlines.edges import BLUR_PIXELS, FAINT_LEVELS, across
from referee.games.splash.outlines.footprint import Footprint
from referee.imaging.arrays import Floats, Image

# In radii. A wider border is a face of its own, and an outline finds its outer edge.
WIDEST_BORDER = 0.2
# A camera's sharpening draws a pale halo round a dark tile, of up to this share of the step between them.
HALO = 0.35
# Shade lies to one side. Ink leaves less than this share of the table's brightness on that share of the rim.
INK, MOST_OF_THE_RIM = 0.85, 0.75


def border_width(footprint: Footprint, now: Image, before: Image) -> float:
    """How many radii the card reaches beyond the outline."""
    offsets = np.arange(-BLUR_PIXELS, BLUR_PIXELS + WIDEST_BORDER * footprint.radius, 0.25)
    lines = across(footprint, offsets)[:, ::3].swapaxes(0, 1)
    seen, under = sample(now, lines), sample(before, lines)
    return (_pale(offsets, seen, under) or _dark(offsets, seen, under)) / footprint.radius


def _pale(offsets: Floats, seen: Floats, under: Floats) -> float:
    """Shade is never paler than the table, so what is paler just outside the outline is card."""
    steps = np.median(seen - under, axis=0)
    paler = steps.mean(axis=1) + np.minimum(steps.min(axis=1), 0)
    peak = paler[offsets >= 1].max()
    if peak < max(FAINT_LEVELS, HALO * np.abs(steps[0]).mean()):
        return 0.0
    return float(offsets[paler > peak / 2].max())


def _dark(offsets: Floats, seen: Floats, under: Floats) -> float:
    """A line of ink is darker than both the face and the table, where a blurred edge is between them."""
    shares = np.quantile((seen.sum(axis=-1) + 1) / (under.sum(axis=-1) + 1), MOST_OF_THE_RIM, axis=0)
    darkest = shares[offsets >= 0.25].min()
    if darkest > min(INK, shares[0]):
        return 0.0
    return float(offsets[shares <= (darkest + shares[-1]) / 2].max())
