"""Finds where the inner walls stand in this round. They are loose strips, slotted together before each game."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, map_coordinates

from referee.games.kiwis.registration.box import Box
from referee.games.kiwis.registration.picture import Picture
from referee.imaging.arrays import Floats

# In crates: the shifts that are tried. A strip's slots leave it no more play.
SHIFTS = np.linspace(-0.08, 0.08, 33)
# In crates from a wall's middle: its top, and as much of its sides as no kiwi hides.
ACROSS = np.linspace(-0.06, 0.06, 13)
# In crates along a wall: what lies between two crossings.
ALONG = np.linspace(0.2, 0.8, 13)
# The correlation below which a stretch of wall is hidden, or too faint to place.
LEAST_LIKENESS = 0.6


def slips(picture: Picture, box: Box) -> Floats:
    """Rows × columns × sides: by how many crates each wall stands further out than it did in the empty photo."""
    rows, cols, now, was = box.grid.rows, box.grid.cols, picture.tones[..., 0], box.empty.tones[..., 0]
    across = _slips_of_columns(now, was, box, rows, cols)
    down = _slips_of_columns(now.T, was.T, box, cols, rows).T
    return np.stack([-across[:, :-1], across[:, 1:], -down[:-1], down[1:]], axis=-1)


def _slips_of_columns(now: Floats, was: Floats, box: Box, rows: int, cols: int) -> Floats:
    """Rows × the walls between and around the columns. A strip is stiff, so it has one slip for all its length."""

    def profiles(brightness: Floats, shifts: Floats) -> Floats:
        """Shifts × rows × walls × across."""
        x = shifts[:, None, None, None, None] + np.arange(cols + 1)[:, None, None] + ACROSS[:, None]
        y = np.arange(rows)[:, None, None, None] + ALONG
        at = box.plan.to_pixels(np.stack(np.broadcast_arrays(x, y), axis=-1))
        lines = brightness - gaussian_filter1d(brightness, 3, axis=1)
        means = map_coordinates(lines, [at[..., 1], at[..., 0]], order=1).mean(axis=-1)
        means -= means.mean(axis=-1, keepdims=True)
        units: Floats = means / (np.linalg.norm(means, axis=-1, keepdims=True) + 1e-6)
        return units

    likeness = (profiles(now, SHIFTS) * profiles(was, np.zeros(1))).sum(axis=-1).mean(axis=1)
    found = np.where(likeness.max(axis=0) > LEAST_LIKENESS, SHIFTS[likeness.argmax(axis=0)], 0)
    return np.tile(found, (rows, 1))
