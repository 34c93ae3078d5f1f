"""The table as it was last read, and what a new picture changes about it."""

from collections.abc import Sequence

import cv2
import numpy as np

from referee.games.splash.detection.balloons import EVEN_SCORE, Balloon, BalloonFinder
from referee.games.splash.detection.patch import Patch, TableChange
from referee.games.splash.detection.survey import RIM_PIXELS
from referee.games.splash.outlines.contrast import LIGHT_WINDOW, light_between
from referee.games.splash.registration.alignment import Move, size_of
from referee.games.splash.registration.layout import Layout
from referee.games.splash.registration.rabbits import light_on
from referee.games.splash.registration.spots import Regions
from referee.imaging.arrays import Image, Mask

# In balloons: one landing, with its shade and the thumbnail's blur, changes a smaller area.
ONE_LANDING = 3.5
# In balloon widths: a change that is wider than this is light.
LIGHT_WIDTHS = 3.0


class Scene:
    def __init__(
        self, finder: BalloonFinder, layout: Layout, picture: Image, balloons: Sequence[Balloon], table: Image
    ) -> None:
        self.finder, self.layout, self.picture = finder, layout, picture
        self.light, self.saturation = light_on(layout.rabbits, picture)
        self.bare = cv2.copyTo(table, self._mask_of(balloons), picture.copy())
        """The table without its tiles, in the first picture's light."""
        self._middle = layout.corners(0).mean(axis=0)

    @property
    def width(self) -> float:
        """Of a balloon among the rabbits, in pixels."""
        return self.finder.width_at(self.layout.plane, self._middle)

    def carry(self, move: Move, now: Image) -> None:
        self.layout, self._middle = self.layout.carried(move, now), move.points(self._middle[None])[0]
        self.picture, self.bare = (move.filled_picture(one, now, self.width) for one in (self.picture, self.bare))

    def read(self, now: Image, regions: Regions, known: Sequence[Balloon]) -> TableChange:
        """What has come and gone where things have settled. `known` has the lower balloons first."""
        settled, tiles = regions.settled, self._mask_of(known)
        light = light_between(self.picture, now, cells=round(LIGHT_WINDOW * len(now) / self.width / LIGHT_WIDTHS))
        ignored = cv2.resize(tiles, size_of(settled), interpolation=cv2.INTER_NEAREST) | settled | regions.busy
        shade = light_between(self.bare, now, ignored)
        whole = TableChange()
        for spot in regions.spots():
            patch, first = Patch(self, now, spot, light, shade), self.layout
            # Pushed rabbits are redrawn first, or each of their edges would be tried as a balloon.
            if spot.area > ONE_LANDING:
                self.layout = first.followed(self.picture, now, spot, [one.footprint for one in known], all_known=False)
            redrawn = self.layout
            change = patch.change(known, redrawn.moved_since(first))
            lying = (one for one in (*change.came, *known) if one.score > EVEN_SCORE and one not in change.left)
            self.layout = redrawn.followed(self.picture, now, spot, [one.footprint for one in lying])
            if self.layout.moved_since(redrawn):
                change = patch.change(known, self.layout.moved_since(first))
            whole.came += change.came
            whole.left |= change.left
        if not regions.accepted.all():
            kept = cv2.transform(self.picture, np.diag(np.median(light[::3, ::3], axis=(0, 1))))
            accepted = cv2.resize(regions.accepted.view(np.uint8), size_of(now), interpolation=cv2.INTER_NEAREST)
            now = cv2.copyTo(now, accepted, kept)
        self.picture = now
        return whole

    def _mask_of(self, balloons: Sequence[Balloon]) -> Mask:
        """The rabbits and these balloons, with their shade."""
        mask = np.zeros(self.picture.shape[:2], np.uint8)
        for tile in (*self.layout.places, *(balloon.card for balloon in balloons)):
            tile.paint(mask, 1, grow=2 * RIM_PIXELS)
        return mask
