"""The cheap look that every frame gets: what has changed since the table was last read, what moves, and arms."""

from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask, Points
from calibration.splash.contrast import light_between, relit, shrunk
from calibration.splash.outline import Footprint, disc_points
from referee.vision.motion import REST_SECONDS, Motion

# Frames are watched in cells, this many to a balloon's radius.
CELLS_TO_A_RADIUS = 2.5
BALLOON_CELLS = np.pi * CELLS_TO_A_RADIUS**2
RADIUS_CELLS = round(CELLS_TO_A_RADIUS + 0.4)

# Cells are compared in hundredths of log level, lifted so that a dark table's noise weighs no more than a pale one's.
_HUNDREDTHS = np.round(np.log1p(np.arange(256) / 48) * 100).astype(np.uint8)
# From those to brightness and two colour differences that each fit a byte. Shadows and flicker change only the first.
_OPPONENTS = np.array([[0.14, 0.14, 0.14, 0], [0, -0.65, 0.65, 128], [0.68, -0.34, -0.34, 128]], np.float32)
# A cell has changed if one of the three is off by more than this, which a codec and mains flicker stay under...
LEAST_CHANGE = 3
# ...and by more than this many times the usual, in a noisy picture.
NOISE_MULTIPLE = 4.0
# Noise changes a cell here and there. A real change has more than this share of the nine cells around it.
HUDDLE = 0.5
# While something is changed, the light is measured this often, and at once if the change grows by this many balloons.
LIGHT_SECONDS, SUDDEN = 0.3, 25
# One part of the table is tinted by at most this much log ratio more than the rest. Beyond that is skin or a sleeve.
LOCAL_TINT = 0.05
# Fewer changed cells than this, in balloons, are a speck; more than that, reaching in from outside, are an arm.
SPECK, ARM = 0.2, 2.5
# In log ratios of levels: a shadow tints a cell by less than this, and dims it by less than that.
SHADOW_TINT, DEEPEST_SHADOW = 0.08, 0.7
# A balloon in the air changes between this many balloons' worth of cells: edge on, or near the lens and smeared.
FLYER = (0.5, 6.0)

_INSIDE = disc_points(5)


@dataclass(frozen=True, eq=False)
class Stirring:
    """How one frame differs from the table as it was last read. Masks have a value for each cell."""

    changed: Mask
    settled: Mask
    """Changes that have come to rest, away from any arm."""
    busy: Mask
    """Changes that are still moving, and arms."""
    arms: Mask
    flying: Points = field(default_factory=lambda: np.empty((0, 2)))
    """The pixels at which something about the size of a balloon is moving by itself."""

    def at_rest(self) -> "Stirring":
        nothing = np.zeros_like(self.busy)
        return Stirring(self.changed, self.settled | self.busy, nothing, nothing)

    def postponing(self, cells: Mask) -> "Stirring":
        return replace(self, settled=self.settled & ~cells, busy=self.busy | (self.settled & cells))


def grown(mask: Mask, cells: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * cells + 1,) * 2, np.uint8)).view(bool)


class Activity:
    def __init__(self, picture: Image, balloon_radius: float, unseen: Mask | None = None) -> None:
        """Starts from a picture of the table at rest, of which the `unseen` part is only a guess."""
        height, width = picture.shape[:2]
        cell = max(2.0, balloon_radius / CELLS_TO_A_RADIUS)
        self.size = max(8, round(width / cell)), max(8, round(height / cell))
        self.cell = np.array([width, height]) / self.size
        """A cell's width and height in pixels."""
        self._motion = Motion(self.size[::-1])
        self._nothing = np.zeros(self.size[::-1], bool)
        self._changed = self._nothing
        self._least = LEAST_CHANGE
        self._whole = ~self._nothing, _rim_of(~self._nothing)
        self._under = WeakKeyDictionary[Footprint, Floats]()
        self.accept(picture, None)
        self._motion.accept(self._motion.compare(self._reference), -np.inf)
        if unseen is not None:
            self._seen = cv2.resize(unseen.view(np.uint8), self.size, interpolation=cv2.INTER_NEAREST) == 0
            self._rim = _rim_of(self._seen)

    @property
    def is_from_elsewhere(self) -> bool:
        """Whether the picture that changes count from was taken from another place."""
        return self._seen is not self._whole[0]

    def cells_of(self, image: Image) -> Image:
        return shrunk(image, self.size)

    def accept(self, picture: Image, part: Mask | None) -> None:
        """Takes a new picture of the table at rest, or one that is new in `part` and keeps the old one's light."""
        self._reference = self._cells = self.cells_of(picture)
        self._expected, self._lit_at = _tones(self._reference), -np.inf
        if part is None:
            self.light: Floats = np.ones((1, 1, 3), np.float32)
            """A small map of how much brighter the table has become since that picture."""
            self.handled = self._nothing.copy()
            """The cells that an arm has been over and that have not looked as they did since."""
            self._seen, self._rim = self._whole
        else:
            self.handled &= ~part

    def see(self, cells: Image, time: float, at_rest: bool) -> Stirring:
        tones, before, self._cells = _tones(cells), self._changed, cells
        count = self._compare(tones)
        is_sudden = count > np.count_nonzero(before) + SUDDEN * BALLOON_CELLS
        if count >= SPECK * BALLOON_CELLS and (is_sudden or time - self._lit_at > LIGHT_SECONDS):
            self._measure_light(cells, tones, time)
            count = self._compare(tones)
        self.handled &= self._changed
        if count < SPECK * BALLOON_CELLS:
            return Stirring(self._changed, self._nothing, self._nothing, self._nothing)
        if at_rest:
            return self._sorted(self._nothing)
        self._motion.accept(self._motion.compare(cells), time)
        stirring = self._sorted(self._motion.last_moved > time - REST_SECONDS)
        if self._lit_at < time and stirring.settled.any():
            self._measure_light(cells, tones, time)
            self._compare(tones)
            return self._sorted(self._motion.last_moved > time - REST_SECONDS)
        return stirring

    def share(self, mask: Mask, tile: Footprint) -> float:
        """How much of a tile lies on a mask of cells."""
        return np.count_nonzero(mask.take(self._cells_under(tile))) / len(_INSIDE)

    def span(self, mask: Mask, tile: Footprint) -> float:
        """How many pixels across the changes are that lie on a tile and in a mask."""
        cells = self._cells_under(tile)
        on_it = cells[mask.take(cells) & self._changed.take(cells)]
        return float(np.ptp(np.divmod(on_it, self.size[0]), axis=1).max() * self.cell[0]) if len(on_it) else 0.0

    def patches_on(self, mask: Mask, tile: Footprint) -> Mask:
        """The connected parts of a mask that a tile lies on."""
        patches = cv2.connectedComponents(mask.view(np.uint8))[1]
        return np.asarray(mask & np.isin(patches, patches.take(self._cells_under(tile))))

    def _cells_under(self, tile: Footprint) -> Floats:
        if tile not in self._under:
            x, y = np.clip(tile.inside(_INSIDE) / self.cell, 0, np.array(self.size) - 1).astype(int).T
            self._under[tile] = y * self.size[0] + x
        return self._under[tile]

    def _compare(self, tones: Image) -> int:
        limit = np.full(3, float(self._least))
        unlike = cv2.bitwise_not(cv2.inRange(cv2.absdiff(tones, self._expected), 0 * limit, limit))
        self._changed = cv2.bitwise_and(unlike, cv2.blur(unlike, (3, 3))) > 255 * HUDDLE
        return int(np.count_nonzero(self._changed))

    def _measure_light(self, cells: Image, tones: Image, time: float) -> None:
        light = np.log(light_between(self._reference, cells))
        tint = light - light @ np.full((3, 1), 1 / 3, np.float32)
        usual = np.median(tint[::3, ::3].reshape(-1, 3), axis=0)
        self.light = np.exp(light - tint + np.clip(tint, usual - LOCAL_TINT, usual + LOCAL_TINT))
        self._expected, self._lit_at = _tones(relit(self._reference, self.light, cells)), time
        noise = np.minimum(cv2.absdiff(tones, self._expected)[::3, ::3], self._least).mean()
        self._least = int(np.clip(NOISE_MULTIPLE * noise, LEAST_CHANGE, 2 * LEAST_CHANGE))

    def _without_shadows(self, arms: Mask) -> Mask:
        """A deep shadow passes for an arm and takes in the balloons under it, but it has handled none of them."""
        places, solid = np.flatnonzero(arms), np.zeros(arms.shape, np.uint8)
        now, then = (
            cells.reshape(-1, 3).take(places, axis=0) + np.float32(2) for cells in (self._cells, self._reference)
        )
        blue, green, red = np.log(now / then / self.light.mean(axis=(0, 1))).T
        tint = np.maximum(np.abs(blue - green), np.abs(red - green))
        solid.put(places[(tint > SHADOW_TINT) | (np.abs(green) > DEEPEST_SHADOW)], 1)
        _, labels, stats, _ = cv2.connectedComponentsWithStats(solid)
        is_large = stats[:, cv2.CC_STAT_AREA] > ARM * BALLOON_CELLS
        is_large[0] = False
        return np.asarray(arms & grown(is_large.take(np.asarray(labels, np.int32)), 1))

    def _sorted(self, moving: Mask) -> Stirring:
        """Groups the changed cells into patches, and tells arms, patches in motion and patches at rest apart."""
        changed = self._changed
        count, labels = cv2.connectedComponents(grown(changed, 1).view(np.uint8))
        patches: Mask = np.asarray(labels, np.int32)
        places = np.flatnonzero(changed)
        owners = patches.take(places)

        def cells_in(mask: Mask) -> Floats:
            return np.bincount(owners, mask.take(places), count)

        def mask_of(chosen: Mask) -> Mask:
            return chosen.take(patches) if chosen.any() else self._nothing

        balloons = np.bincount(owners, minlength=count) / BALLOON_CELLS
        is_reaching_in = cells_in(self._rim) > 0
        is_arm = (cells_in(self._seen) > ARM * BALLOON_CELLS) & is_reaching_in
        is_busy, arms = (balloons >= SPECK) & (cells_in(moving) > 1), mask_of(is_arm)
        is_flying = is_busy & ~is_reaching_in & (balloons > FLYER[0]) & (balloons < FLYER[1])
        if is_arm.any():
            self.handled |= self._without_shadows(arms & changed)
            # A hand the colour of the table shows only in parts.
            is_by_an_arm = cells_in(grown(arms, RADIUS_CELLS)) > 0
            is_busy, is_flying = is_busy | is_by_an_arm, is_flying & ~is_by_an_arm
        flying = [
            np.mean(np.divmod(places[owners == patch], self.size[0]), axis=1)[::-1]
            for patch in np.flatnonzero(is_flying)
        ]
        settled = mask_of((balloons >= SPECK) & ~is_busy)
        return Stirring(changed, settled, mask_of(is_busy), arms, np.reshape(flying, (-1, 2)) * self.cell)


def _rim_of(seen: Mask) -> Mask:
    """Where an arm can come in from."""
    return grown(np.pad(~seen[1:-1, 1:-1], 1, constant_values=True), 1)


def _tones(cells: Image) -> Image:
    return cv2.transform(cv2.LUT(cells, _HUNDREDTHS), _OPPONENTS)
