"""Which parts of the table have changed, as masks of the thumbnail, and how much of a tile lies on them."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from referee.games.splash.outlines.footprint import Footprint
from referee.imaging.arrays import Floats, Image, Mask, Points
from referee.vision.glance.thumbnail import Scale
from referee.vision.watcher import Region

# A tile counts as disturbed, or as covered, when this share of it is.
DISTURBED = 0.1
# In balloon widths: a spot's region reaches this far beyond its change, and so holds any balloon that is part of it.
SPOT_MARGIN = 0.8
# In balloon widths: a tile this near to a change may have had a part in it.
NEAR_MARGIN = 0.25


def share(mask: Mask, scale: Scale, faces: Points) -> Floats:
    """For the face of one tile, or those of several."""
    on_it = mask.take((faces / scale.factor).astype(int) @ (1, mask.shape[1]), mode="clip")
    return np.asarray(on_it.sum(axis=-1) / on_it.shape[-1])


@dataclass(frozen=True, eq=False)
class Spot:
    """One patch of change that has come to rest."""

    scale: Scale
    region: Region
    changed: Mask
    near: Mask
    busy: Mask

    @property
    def area(self) -> float:
        """In balloons."""
        return np.count_nonzero(self.changed) / self.scale.piece_area

    def share_changed(self, tile: Footprint) -> float:
        return float(share(self.changed, self.scale, tile.face))

    def is_near(self, tile: Footprint) -> bool:
        return bool(share(self.near, self.scale, tile.face) > 0)


@dataclass(frozen=True, eq=False)
class Regions:
    scale: Scale
    settled: Mask
    """To be read now."""
    busy: Mask
    """Moving, waiting for what moves, or under an arm."""
    arms: Mask
    handled: Mask
    """An arm or a large thing has been there, and the table has not looked as it did since."""

    @property
    def accepted(self) -> Mask:
        """What to take as the table's own look from now on. An arm's shadow lies well beyond the arm."""
        return self.settled if self.arms.any() else ~self.busy

    def updated(self, picture: Image, now: Image) -> Image:
        """A picture of the table with what is `accepted` of a newer one."""
        mask = cv2.resize(self.accepted.view(np.uint8), now.shape[1::-1], interpolation=cv2.INTER_NEAREST)
        return cv2.copyTo(now, mask, picture.copy())

    def spots(self) -> Iterator[Spot]:
        scale = self.scale
        grown = scale.grown(self.settled, SPOT_MARGIN).view(np.uint8)
        count, groups, boxes, _ = cv2.connectedComponentsWithStats(grown)
        for group in range(1, count):
            left, top, width, height = (boxes[group, :4] * scale.factor).tolist()
            region, changed = Region(left, top, left + width, top + height), self.settled & (groups == group)
            yield Spot(scale, region, changed, scale.grown(changed, NEAR_MARGIN), self.busy)
