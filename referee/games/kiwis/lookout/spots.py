"""The places on the table around the box where a kiwi may have come to rest."""

import cv2
import numpy as np

from referee.games.kiwis.lookout.close_up import Spot
from referee.games.kiwis.registration.picture import CHANGED, Picture
from referee.games.kiwis.registration.plan import COARSE, FINE, Plan, Projector
from referee.imaging.arrays import Image, Mask, Points
from referee.imaging.grid import Grid
from referee.imaging.light import gains_between, tones

# In areas of a kiwi: one that is half out of the picture.
SMALLEST_SPOT = 0.35
# In areas of a kiwi: two together, with their shadows.
LARGEST_SPOT = 3.5
# More change than this many kiwis' worth on the table at once is the light, or the box moved over the table.
MOST_MISSES = 8
# In crates: the box's rim is no part of the table.
RIM = 0.2
# In crates around the grid: the table on which misses land.
TABLE = 3.0


def spots_in(changed: Mask, kiwi_area: float) -> Points:
    """The middles of the patches of change that could be kiwis."""
    _, _, stats, centres = cv2.connectedComponentsWithStats(changed.view(np.uint8))
    areas = stats[1:, cv2.CC_STAT_AREA] / kiwi_area
    spots: Points = centres[1:][(areas > SMALLEST_SPOT) & (areas < LARGEST_SPOT) & (areas.sum() < MOST_MISSES)]
    return spots


def cut_out(image: Image, grid: Grid, place: Points) -> Spot:
    plan = Plan(place[0] - 1, place[1] - 1, 2 * FINE, 2 * FINE, FINE)
    projector = Projector(plan, grid)
    return Spot(plan, projector.draw(image), projector.in_view(image))


class TablePhotos:
    """For photos, between which there are no thumbnails to watch."""

    def __init__(self) -> None:
        self._last: tuple[Image, Mask] | None = None

    def spots(self, image: Image, grid: Grid, radius: float) -> list[Points]:
        """Where on the plan the table differs from the photo before."""
        projector = Projector(plan := Plan.around(grid.rows, grid.cols, TABLE, COARSE), grid)
        drawn, in_view = projector.draw(image), projector.in_view(image)
        (earlier, was_in_view), self._last = self._last or (drawn, in_view), (drawn, in_view)
        both = in_view & was_in_view
        now = Picture(plan, tones(drawn, gains_between(drawn[both].astype(float), earlier[both].astype(float))))
        changed = (now.change_from(Picture(plan, tones(earlier)).relit(now)) > CHANGED) & both & ~plan.box(grid, RIM)
        return list(plan.to_crates(spots_in(changed, np.pi * (radius * plan.density) ** 2)))
