"""Kiwis that come to rest on the table around the box."""

from collections.abc import Sequence

import numpy as np

from referee.games.kiwis.detection.faces import apart
from referee.games.kiwis.detection.fitting import ROUGH_STEP, Disc, Fitter
from referee.games.kiwis.detection.outlines import flat_poses
from referee.games.kiwis.detection.presence import CLEAR_EDGE
from referee.games.kiwis.lookout.close_up import Spot
from referee.games.kiwis.registration.picture import ColorCard, Picture
from referee.imaging.grid import Grid
from referee.imaging.light import tones

# A miss changes no score, so one is counted only with a misfit under this.
GOOD_FIT = 0.35
# In crates: nearer to the grid than this, a kiwi is on the rim.
BEYOND_RIM = 0.45
# In crates: a kiwi's middle is within this of the middle of the change that it made.
REACH = 0.2
# In crates: a kiwi that has gone lay within this of the middle of the change that it left.
VACATED = 0.7


class Misses:
    def __init__(self, grid: Grid) -> None:
        self._size = grid.cols, grid.rows
        self._lying: list[Disc] = []

    def find(self, spots: Sequence[Spot], colors: ColorCard, fitter: Fitter | None) -> list[Disc]:
        """The kiwis that are new at these places. One that was only pushed is not."""
        if not (fitter and spots):
            return []
        middles = [spot.plan.points.mean(axis=(0, 1)) for spot in spots]
        seen = (self._read(spot, middle, colors, fitter) for spot, middle in zip(spots, middles, strict=True))
        stirred = [old for old in self._lying if any(apart(old.pose, middle) < VACATED for middle in middles)]
        new = []
        for disc in filter(None, seen):
            alike = (old for old in stirred if old.color == disc.color)
            if pushed := min(alike, key=lambda old: apart(old.pose, disc.pose), default=None):
                stirred.remove(pushed)
                self._lying.remove(pushed)
            else:
                new.append(disc)
            self._lying.append(disc)
        return new

    def _read(self, spot: Spot, middle: np.ndarray, colors: ColorCard, fitter: Fitter) -> Disc | None:
        picture = Picture(spot.plan, tones(spot.drawn, colors.match.matrix))
        poses = flat_poses(middle, [fitter.radius], ROUGH_STEP, REACH)
        if (disc := fitter.search(picture, poses, spot.in_view.astype(np.float32))) is None:
            return None
        outside = np.maximum(-disc.pose[:2], disc.pose[:2] - self._size).max()
        return disc if disc.misfit < GOOD_FIT and disc.edge > CLEAR_EDGE and outside > BEYOND_RIM else None
