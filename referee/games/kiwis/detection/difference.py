"""Where a new picture of the box differs from the settled one."""

from collections.abc import Collection, Iterator, Set
from functools import cached_property

import cv2
import numpy as np

from referee.games.kiwis.detection.backdrop import Backdrop
from referee.games.kiwis.detection.faces import ROUGH, difference
from referee.games.kiwis.detection.fitting import Disc
from referee.games.kiwis.registration.picture import CHANGED, HALF_WALL, Picture, paint
from referee.games.kiwis.registration.plan import Cell
from referee.imaging.arrays import Floats, Mask
from referee.imaging.light import middle, softened, squared
from referee.vision.glance.arms import DEEPEST_SHADOW, SHADOW_TINT
from referee.vision.glance.thumbnail import EVERYWHERE, NEIGHBOURS, Window, window_around

# The share of a crate's pixels that may change with nothing having happened there.
UNDISTURBED = 0.012
# The share of a crate's pixels that the dullest kiwi changes when it lands on the floor, mostly behind a wall.
BARELY_COVERED = 0.07
# In areas of a crate: the smallest change that can be a part of a kiwi.
SMALLEST_PATCH = 0.03
# In crates: the length of wall that a kiwi askew hides at least.
SHORTEST_STRETCH = 0.15
# In crates from a wall: the wall's side and its shadow, which are left out of a crate's mean change.
WALL_SIDE = 0.12
# How many times the usual crate's noise a printed kiwi's can be.
NOISY = 1.7
# A change must be this many times the usual crate's, which is only noise.
NOISE_MULTIPLE = 2.6
# As shares of the threshold: a crate's mean change that is only noise, if the other crates are as noisy, and if not.
ONLY_NOISE = (0.6, 0.15)
# As a share of the threshold: a change of tint that no shadow makes.
TINT_THRESHOLD = 0.7
# The share of a patch that has another tint if it is a kiwi, and not a shadow.
RECOLORED = 0.4
# In multiples of the threshold, or of the noise: how much light and shade change the bare floor.
FLOOR_TOLERANCE = 1.5
# The share of a kiwi's place that must be visible to tell that the floor is bare there.
FLOOR_VISIBLE = 0.3
# The floor is bare if the picture's distance from it is under this share of its distance from the kiwi.
LIKE_THE_FLOOR = 0.4
# In radii: a kiwi explains the change this far out, with its blur and its shadow.
WITH_SHADOW = 1.15
# The share of their pattern that the walls keep however badly the camera is focused.
WORST_FOCUS = 0.3
# In crates: the band around the grid in which no flat kiwi lies.
RIM = 0.2
# The share of a crate that half a kiwi hides.
HALF_A_KIWI = 0.22
# The share of their pattern that a crate's walls keep under any lamp, and the share that it takes to show
# that an arm has gone.
WALLS_LEFT = (0.25, 0.75)


class Difference:
    def __init__(self, backdrop: Backdrop, picture: Picture) -> None:
        self.backdrop, self._picture, self._plan = backdrop, picture, picture.plan
        self.settled = backdrop.settled.relit(picture)
        self._squares = softened(picture.tones - self.settled.tones)
        self.change = cv2.sqrt(squared(self._squares))
        self._means = {
            cell: cv2.mean(self.change[self._plan.crate(cell, WALL_SIDE)])[0] for cell in backdrop.box.crates
        }
        self._noise = sorted(self._means.values())[len(self._means) // 4] + 1e-4
        if NOISE_MULTIPLE * self._noise > CHANGED:
            # In a full box every crate has changed, and only the rim shows what is noise.
            rim = self._plan.box(backdrop.box.grid, RIM) & ~self._plan.box(backdrop.box.grid)
            self._noise = min(self._noise, NOISY * float(np.median(self.change[rim])) + 1e-4)
        self._threshold = max(CHANGED, min(NOISE_MULTIPLE * self._noise, 3 * CHANGED))
        self._changed = (self.change > self._threshold).view(np.uint8)

    def share_of_crate(self, cell: Cell) -> float:
        inside = self._changed[self._plan.crate(cell, 2 * HALF_WALL)]
        return cv2.countNonZero(inside) / inside.size

    def share_of(self, pose: Floats, sight: Floats) -> float:
        """Of what is in sight of a kiwi at this pose."""
        changed, seen = ROUGH.read(self._plan, pose[None], self._changed, sight)
        return float((changed * seen * ROUGH.areas).sum() / ((seen * ROUGH.areas).sum() + 1e-6))

    def area_recolored(self, sight: Floats | None = None, window: Window = EVERYWHERE) -> float:
        """In crates, of what is in sight."""
        covered = self._covered[window]
        return np.count_nonzero(covered if sight is None else covered & (sight[window] > 0)) / self._plan.density**2

    def is_only_noise(self, cell: Cell) -> bool:
        stands_out = self._means[cell] >= NOISY * self._noise
        return self._means[cell] < ONLY_NOISE[stands_out] * self._threshold

    def is_recolored(self, patch: Mask) -> bool:
        """Whether much of a patch has another tint, which no shadow gives it."""
        return bool(self._recolored[patch].mean() > RECOLORED)

    def shows_floor(self, before: Disc, cell: Cell, behind: Collection[Floats]) -> bool:
        """Whether the floor is bare where a kiwi lay."""
        sight = self._picture.sight(cell, behind)
        now = self._picture.print_at(before.pose, sight)
        bare = difference(now, self.backdrop.floor.print_at(before.pose, sight))
        return bool(now.seen.mean() > FLOOR_VISIBLE and bare < LIKE_THE_FLOOR * difference(now, before.print))

    def hides_floor(self, cell: Cell, behind: Collection[Floats], had_an_arm: bool) -> bool:
        """Whether something other than a shadow and the kiwis at these poses lies over an empty crate."""
        window = self._plan.crate(cell, -2 * HALF_WALL)
        if not had_an_arm and self._changed[window].mean() < UNDISTURBED and cell not in self.backdrop.unseen:
            return False
        sight = self._picture.sight(behind=behind)
        inside, tint = self._plan.crate(cell, HALF_WALL), SHADOW_TINT + FLOOR_TOLERANCE * self._noise
        steps = self._from_the_floor(self._plan.crate(cell, HALF_WALL - 1 / self._plan.density))[1:-1, 1:-1]
        steps = cv2.blur(steps, (7, 7)) / (DEEPEST_SHADOW, tint, tint)
        if (in_sight := sight[inside][::3, ::3] > 0).any():
            steps -= middle(steps[::3, ::3][in_sight])  # Glare, or the light of a coloured lamp.
        if np.mean(((steps**2).sum(axis=-1) > 1) * sight[inside]) > HALF_A_KIWI:
            return True
        # A hand can pass for the floor, but not for the walls too.
        left, whole = self._wall_pattern(window, sight)
        needed = WALLS_LEFT[had_an_arm] * whole
        return left < needed and left < needed * self._focus

    def unexplained(self, at_rest: Set[Cell], kiwis: Collection[Floats], vacated: Collection[Floats]) -> Mask:
        """What has come that is neither the kiwis at these poses nor bare box.

        A leaner that has only shifted still covers most of the place that it `vacated`, though that is no change.
        """
        box, rest = self.backdrop.box, self._covered.copy()
        for pose in vacated:
            paint(rest, self._plan, pose, 1)
        for cell in box.crates - at_rest:
            rest[box.surroundings(cell)] = 0
        for pose in kiwis:
            paint(rest, self._plan, pose, 0, size=WITH_SHADOW)
        if window := window_around(rest := cv2.morphologyEx(rest, cv2.MORPH_OPEN, NEIGHBOURS), 1):
            rest[window][squared(self._from_the_floor(window)) < (FLOOR_TOLERANCE * self._threshold) ** 2] = 0
            rest[window] = cv2.morphologyEx(rest[window], cv2.MORPH_OPEN, NEIGHBOURS)
        return rest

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
        return np.count_nonzero(patch[window] & self.backdrop.box.wall_tops[window]) / (2 * self._plan.density)

    def _from_the_floor(self, window: Window) -> Floats:
        """The softened steps in tones from the bare floor. Those at the window's edge are not exact."""
        return softened(self._picture.tones[window] - self.backdrop.floor.tones[window])

    def _wall_pattern(self, window: Window, sight: Floats) -> tuple[float, float]:
        """On the walls in sight: how much of the bare box's pattern the picture has, and how much there is."""
        parts = (each.tones[window] for each in (self._picture, self.backdrop.floor))
        now, was = (part - cv2.blur(part, (7, 7)) for part in parts)
        on_walls = self._plan.walls(self.backdrop.box.grid, HALF_WALL)[window] & (sight[window] > 0)
        now, was = now[on_walls], was[on_walls]
        return float(np.vdot(now, was)), float(np.vdot(was, was))

    @cached_property
    def _focus(self) -> float:
        """The share of their pattern that all the walls have. Out of focus, they fade together."""
        left, whole = self._wall_pattern(EVERYWHERE, self._picture.sight())
        return min(max(left / (whole + 1e-9), WORST_FOCUS), 1)

    @cached_property
    def _recolored(self) -> Mask:
        return cv2.transform(self._squares, np.array([[0, 1, 1]], np.float32)) > (TINT_THRESHOLD * self._threshold) ** 2

    @cached_property
    def _covered(self) -> Mask:
        """Where something has come that is no shadow: it has a colour of its own, or it hides the top of a wall."""
        box = self.backdrop.box
        near_walls = cv2.dilate(cv2.erode(self._changed, NEIGHBOURS) & box.wall_tops, np.ones((9, 9), np.uint8))
        covered: Mask = self._changed & (self._recolored | near_walls) & box.with_rim
        return covered
