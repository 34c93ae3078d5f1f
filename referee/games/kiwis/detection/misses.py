"""Kiwis that come to rest on the table around the box."""

from collections.abc import Iterable

import cv2
import numpy as np

from referee.games.kiwis.calibration.known_faces import USUAL_RADIUS
from referee.games.kiwis.detection.faces import apart
from referee.games.kiwis.detection.fitting import ROUGH_STEP, Disc, Fitter
from referee.games.kiwis.detection.outlines import flat_poses
from referee.games.kiwis.detection.presence import CLEAR_EDGE
from referee.games.kiwis.registration.picture import CHANGED, Picture
from referee.games.kiwis.registration.place import BoxPlace
from referee.games.kiwis.registration.plan import FINE, Plan, Projector, reduced
from referee.imaging.arrays import Image, Mask, Points
from referee.imaging.light import tones

# A miss changes no score, so one is counted only when it is plain.
GOOD_FIT = 0.35
# Nearer to the grid than this, a kiwi is on the rim.
BEYOND_RIM = 0.45
# In areas of a kiwi: one that is half out of the picture, and two together with their shadows.
MISS_AREAS = (0.35, 3.5)
# More change than this many kiwis' worth on the table at once is the light, or the box moved over the table.
MOST_MISSES = 8


def spots_in(changed: Mask, kiwi_area: float) -> Points:
    """The middles of the patches of change that could be kiwis."""
    _, _, stats, centres = cv2.connectedComponentsWithStats(changed.view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA] / kiwi_area
    spots: Points = centres[1:][(areas > MISS_AREAS[0]) & (areas < MISS_AREAS[1]) & (areas.sum() < MOST_MISSES)]
    return spots


class Misses:
    def __init__(self, place: BoxPlace) -> None:
        self._place = place
        self.discs: list[Disc] = []
        self._last_photo: tuple[Picture, Mask] | None = None

    def spots_in_photo(self, small: Image) -> list[Points]:
        """Where on the plan the table differs from the photo before."""
        grid = self._place.grid
        projector = Projector(plan := Plan.coarse(grid), reduced(grid, self._place.factor))
        now, shown = (
            Picture(plan, tones(projector.draw(small), self._place.colors.match.matrix)),
            projector.in_view(small),
        )
        (before, was_shown), self._last_photo = self._last_photo or (now, shown), (now, shown)
        changed = (now.change_from(before.relit(now)) > 1.2 * CHANGED) & shown & was_shown & ~plan.box(grid, 0.2)
        return list(plan.to_crates(spots_in(changed, np.pi * (USUAL_RADIUS * plan.density) ** 2)))

    def find(self, small: Image, fitter: Fitter | None, spots: Iterable[Points]) -> list[Disc]:
        """The kiwis that are new at these places on the plan. One that was only pushed is not."""
        if fitter is None:
            return []
        new = []
        for spot in spots:
            disc = self._read(small, fitter, spot, reach=0.2)
            if disc is None or any(disc.color == old.color and apart(disc.pose, old.pose) < 0.15 for old in self.discs):
                continue
            pushed = next(
                (old for old in self.discs if old.color == disc.color and self._has_left(old, small, fitter)), None
            )
            self.discs = [old for old in self.discs if old is not pushed] + [disc]
            new += [] if pushed else [disc]
        return new

    def _read(self, small: Image, fitter: Fitter, spot: Points, reach: float) -> Disc | None:
        grid, plan = self._place.grid, Plan(spot[0] - 1, spot[1] - 1, 2 * FINE, 2 * FINE, FINE)
        projector = Projector(plan, reduced(grid, self._place.factor))
        picture = Picture(plan, tones(projector.draw(small), self._place.colors.match.matrix))
        sight = projector.in_view(small).astype(np.float32)
        disc = fitter.search(picture, flat_poses(spot, [fitter.radius], ROUGH_STEP, reach), sight)
        if disc is None:
            return None
        outside = np.maximum(-disc.pose[:2], disc.pose[:2] - (grid.cols, grid.rows)).max()
        return disc if disc.misfit < GOOD_FIT and disc.edge > CLEAR_EDGE and outside > BEYOND_RIM else None

    def _has_left(self, old: Disc, small: Image, fitter: Fitter) -> bool:
        still_there = self._read(small, fitter, old.pose[:2], reach=0)
        return still_there is None or still_there.color != old.color
