"""Remembers what lay in a crate for a moment, in case another kiwi covers it before the crate comes to rest."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from referee.games.kiwis.registration.picture import CHANGED
from referee.imaging.arrays import Floats, Mask
from referee.imaging.light import distances
from referee.sources.frame import Frame

# In areas of a kiwi: so much of it must be new and lie still for a glimpse to show it.
LEAST_AREA = 0.3
# A glimpse has been covered, or has moved on, when this share of its pixels look different.
COVERED = 0.4
# So many glimpses of one crate are kept, since each holds a whole frame.
MOST_KEPT = 3


class _Glimpse(NamedTuple):
    frame: Frame
    pixels: Mask
    """Of the crate's pixels in the thumbnail, those that were new and still."""
    tones: Floats


class Glimpses:
    """For one crate, while it is unread."""

    def __init__(self) -> None:
        self._kept: list[_Glimpse] = []

    def see(self, frame: Frame, tones: Floats, still: Mask, kiwi_area: float) -> None:
        """A better sight of the same kiwi replaces the last."""
        if np.count_nonzero(still) < LEAST_AREA * kiwi_area:
            return
        if self._kept and not _is_covered(self._kept[-1], tones):
            if np.count_nonzero(still) <= np.count_nonzero(self._kept[-1].pixels):
                return
            self._kept.pop()
        elif len(self._kept) == MOST_KEPT:
            self._kept.sort(key=lambda glimpse: np.count_nonzero(glimpse.pixels))
            del self._kept[0]
        self._kept.append(_Glimpse(frame, still, tones[still]))

    def best(self, tones: Floats) -> Frame | None:
        """The one whose colours are least to be found in the crate as it has come to rest."""
        covered = [glimpse for glimpse in self._kept if _is_covered(glimpse, tones)]
        best = max(covered, key=lambda glimpse: cdist(glimpse.tones, tones).min(axis=1).sum(), default=None)
        return best.frame if best else None


def _is_covered(glimpse: _Glimpse, tones: Floats) -> bool:
    steps = distances(tones.compress(glimpse.pixels, axis=0)[None], glimpse.tones[None])
    return bool(np.count_nonzero(steps > CHANGED**2) / steps.size > COVERED)
