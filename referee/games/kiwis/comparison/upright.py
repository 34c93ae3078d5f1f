"""The sign of a kiwi that stands too steeply to show its face: a new, straight line along a wall."""

from functools import lru_cache
from itertools import product

import numpy as np

from referee.games.kiwis.detection.difference import Difference
from referee.games.kiwis.registration.picture import CHANGED, Picture
from referee.games.kiwis.registration.plan import Cell, warp
from referee.imaging.arrays import Floats, Points

# In crates from a crate's middle: where the line's own middle can be, towards a wall.
OUTWARD = np.arange(0.2, 0.56, 0.025)
# The same, along that wall.
SIDEWAYS = (-0.14, -0.07, 0, 0.07, 0.14)
# In radians from that wall.
ANGLES = np.radians([-36, -24, -12, -6, 0, 6, 12, 24, 36])
# In radii from its middle: the points of the line that are read. No crescent of a buried kiwi holds so long a line.
ALONG = np.linspace(-0.85, 0.85, 12)
# What a darker pixel's step in brightness counts for, since every kiwi casts a shadow.
DARKER = 0.3


def upright_in(cell: Cell, radius: float, picture: Picture, change: Difference, sight: Floats) -> float:
    """From 0 to 1: how much of the least changed third of the best line is new, and neither floor nor a known kiwi."""
    plan = picture.plan
    window = plan.crate(cell, -0.1)
    now, strangeness = picture.tones[window], []
    for earlier in (change.settled, change.backdrop.floor):
        steps = now - earlier.tones[window]
        np.maximum(steps[..., 0], -DARKER * steps[..., 0], out=steps[..., 0])
        strangeness.append(np.linalg.norm(steps, axis=-1))
    is_strange = np.clip(np.minimum(*strangeness) / CHANGED - 0.5, 0, 1) * sight[window]
    places = plan.to_pixels(np.array(cell[::-1]) + 0.5) - (window[1].start, window[0].start)
    lines = warp(is_strange, (_lines(round(radius, 2)) * plan.density + places).astype(np.float32))
    return round(float(lines.reshape(len(lines), 3, -1).mean(axis=2).min(axis=1).max()), 2)


@lru_cache(4)
def _lines(radius: float) -> Points:
    """Lines × points × (x, y), from a crate's middle."""
    lines = [
        wall * (outward + 1j * sideways + 1j * np.exp(1j * angle) * radius * ALONG)
        for wall, outward, sideways, angle in product((1, 1j, -1, -1j), OUTWARD, SIDEWAYS, ANGLES)
    ]
    return np.stack([np.real(lines), np.imag(lines)], axis=-1)
