"""Where a new picture of the box differs from the settled one."""

from collections.abc import Collection, Iterator
from functools import cached_property

import cv2
import numpy as np

from calibration.arrays import Mask
from calibration.kiwis.fitting import Disc
from calibration.kiwis.picture import CHANGED, HALF_WALL, Picture, paint
from calibration.kiwis.plan import Cell
from calibration.light import distances
from referee.vision.kiwis.scene import Scene

# The area, in crates, of the smallest change worth explaining, and the length of wall that a kiwi askew hides.
SMALLEST_PATCH, SHORTEST_STRETCH = 0.03, 0.15
# Nearer to a wall than this, what shows beside a flat kiwi may be something else than the kiwis buried under it.
WALL_SIDE = 0.12
# How many times the usual crate's noise a printed kiwi's can be.
NOISY = 1.7
# Of a crate's four walls, a hand hides this many lengths, which is more than one kiwi askew does.
WALL_UNDER_A_HAND = 1.5
# A kiwi that has left its wall lays at least this share of it bare.
WALL_LAID_BARE = 0.3


class Difference:
    def __init__(self, scene: Scene, picture: Picture, ignored: Mask | None) -> None:
        self._scene, self._picture, self._plan = scene, picture, picture.plan
        self.settled = scene.settled.relit(picture)
        self.change = picture.change_from(self.settled)
        if ignored is not None:
            self.change[ignored] = 0
        self._changed = (self.change > CHANGED).view(np.uint8)

    def share_of_crate(self, cell: Cell) -> float:
        inside = self._changed[self._plan.crate(cell, 2 * HALF_WALL)]
        return cv2.countNonZero(inside) / inside.size

    def is_only_noise(self, cell: Cell) -> bool:
        return self._crate_means[cell] < 0.6 * CHANGED and self.prominence(cell) < NOISY

    def prominence(self, cell: Cell) -> float:
        """How many times more a crate has changed than the usual one, which has only its noise."""
        return self._crate_means[cell] / (sorted(self._crate_means.values())[len(self._crate_means) * 2 // 5] + 1e-4)

    @cached_property
    def _crate_means(self) -> dict[Cell, float]:
        return {cell: cv2.mean(self.change[self._plan.crate(cell, WALL_SIDE)])[0] for cell in self._scene.crates}

    def share_of(self, disc: Disc) -> float:
        return float(cv2.mean(self._changed, self._place_of(disc))[0])

    def shows_walls(self, cell: Cell) -> bool:
        """Whether most of a crate's walls look as they did. A hand can pass for its floor, but not for them too."""
        return self.wall_hidden(self._changed & ~self._bare, cell) < WALL_UNDER_A_HAND

    def still_covers_wall(self, disc: Disc) -> bool:
        """Whether most of the wall that a kiwi hid is hidden yet, by it or by something else."""
        wall = (self._place_of(disc) & self._scene.box.wall_tops) > 0
        return bool(wall.any() and self._bare[wall].mean() < WALL_LAID_BARE)

    def _place_of(self, disc: Disc) -> Mask:
        place = np.zeros_like(self._changed)
        paint(place, self._plan, disc.pose, 1, size=0.9)
        return place

    def unexplained(
        self, restless: Collection[Cell], flat: Collection[tuple[Cell, Disc]], askew: Collection[Disc], vacated: bool
    ) -> Mask:
        """What has come that is none of these kiwis. If a kiwi has `vacated` a place, bare box may have come too."""
        rest: Mask = self._covered & ~self._bare if vacated else self._covered.copy()
        for cell in restless:
            rest[self._scene.surroundings(cell)] = 0
        for disc in askew:
            paint(rest, self._plan, disc.pose, 0, size=1.2)
        for cell, disc in flat:
            rest[self._plan.crate(cell, WALL_SIDE)] = 0
            beside, inside = np.ones_like(rest), self._plan.crate(cell, HALF_WALL)
            paint(beside, self._plan, disc.pose, 0, size=1.12)
            rest[inside] &= beside[inside]
        return cv2.morphologyEx(rest, cv2.MORPH_OPEN, np.ones((4, 4), np.uint8))

    def patches(self, unexplained: Mask, kiwi_radius: float) -> Iterator[Mask]:
        """The pieces that could be a kiwi, largest first: they hide a stretch of wall, or are a third of a kiwi."""
        pixels = self._plan.density**2
        if cv2.countNonZero(unexplained) < SMALLEST_PATCH * pixels:
            return
        _, labels, stats, _ = cv2.connectedComponentsWithStats(unexplained)
        areas = stats[1:, cv2.CC_STAT_AREA] / pixels
        for index in np.argsort(-areas)[: np.count_nonzero(areas >= SMALLEST_PATCH)]:
            patch = labels == index + 1
            if areas[index] > kiwi_radius**2 or self.wall_hidden(patch) > SHORTEST_STRETCH:
                yield patch

    def wall_hidden(self, patch: Mask, cell: Cell | None = None) -> float:
        """The length of wall that a patch covers, in all or around one crate."""
        window = self._plan.crate(cell, -HALF_WALL) if cell else ...
        return np.count_nonzero(patch[window] & self._scene.box.wall_tops[window]) / (2 * self._plan.density)

    @cached_property
    def _covered(self) -> Mask:
        """Where something has come that is no shadow: it has a colour of its own, or it hides the top of a wall."""
        box, step = self._scene.box, self._picture.soft - self.settled.soft
        recoloured: Mask = cv2.transform(step * step, np.array([[0, 1, 1]], np.float32)) > (0.7 * CHANGED) ** 2
        on_walls = cv2.erode(self._changed, np.ones((3, 3), np.uint8)) & box.wall_tops
        covered: Mask = self._changed & (recoloured | cv2.dilate(on_walls, np.ones((9, 9), np.uint8))) & box.with_rim
        return covered

    @cached_property
    def _bare(self) -> Mask:
        return distances(self._picture.soft, self._scene.floor.tones) < (1.5 * CHANGED) ** 2
