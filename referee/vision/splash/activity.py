"""The cheap look that every frame gets: what has changed since the table was last read, what moves, and arms."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask, Points
from calibration.splash.contrast import light_between, relit, shrunk, tones
from calibration.splash.outline import Footprint, disc_points

# Frames are watched in cells, this many to a balloon's radius.
CELLS_TO_A_RADIUS = 3
BALLOON_CELLS = np.pi * CELLS_TO_A_RADIUS**2
# A cell has changed if its tone is off by this much, which a video codec and mains flicker stay under...
LEAST_CHANGE = 0.04
# ...and by this many times the typical cell's, for a noisy picture.
NOISE_MULTIPLE = 4.0
# A frame whose cells are all within this many levels of the last one examined needs no examining.
SAME_LEVELS = 4
# Longer than the pause at the top of a bounce, and two frames at 15 a second.
REST_SECONDS = 0.12
# Fewer changed cells than this, in balloons, are a speck; more than that, reaching in from outside, are an arm.
SPECK, ARM = 0.15, 2.5
# With no cell brighter than this, colours cannot be told.
DARK_LEVEL = 28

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
    light: Floats
    """A small map of how much brighter it has become."""


def grown(mask: Mask, cells: int) -> Mask:
    return cv2.dilate(mask.astype(np.uint8), np.ones((2 * cells + 1,) * 2, np.uint8)) > 0


def is_dark(cells: Image) -> bool:
    return bool(cells.max() < DARK_LEVEL)


class Activity:
    def __init__(self, picture: Image, balloon_radius: float, unseen: Mask | None = None) -> None:
        """Starts from a picture of the table at rest, of which the `unseen` part is only a guess."""
        height, width = picture.shape[:2]
        cell = max(2.0, balloon_radius / CELLS_TO_A_RADIUS)
        self.size = max(8, round(width / cell)), max(8, round(height / cell))
        self.cell = np.array([width, height]) / self.size
        """A cell's width and height in pixels."""
        self._reference = self.cells_of(picture)
        shape = self._reference.shape[:2]
        self._examined: Image | None = None
        self._last: Stirring | None = None
        self._anchor = np.zeros((*shape, 3), np.float32)
        self._moved_at = np.full(shape, -np.inf)
        self.handled = np.zeros(shape, bool)
        """The cells that an arm has been over and that have not looked as they did since."""
        self._changed, self._unseen = np.zeros((2, *shape), bool)
        if unseen is not None:
            self._unseen = cv2.resize(unseen.astype(np.uint8), self.size, interpolation=cv2.INTER_NEAREST) > 0
        self._rim = grown(np.pad(self._unseen[1:-1, 1:-1], 1, constant_values=True), 1)

    def cells_of(self, image: Image) -> Image:
        return shrunk(image, self.size)

    def see(self, cells: Image, time: float, at_rest: bool) -> Stirring:
        last, examined = self._last, self._examined
        if (
            last
            and examined is not None
            and not last.busy.any()
            and cv2.norm(cells, examined, cv2.NORM_INF) <= SAME_LEVELS
        ):
            return last
        light = light_between(self._reference, cells)
        apart = tones(cells) - tones(relit(self._reference, light, cells))
        unlike = _squared(apart)
        least = max(LEAST_CHANGE**2, NOISE_MULTIPLE**2 * float(np.median(unlike[::5, ::5])))
        moved = _squared(apart - self._anchor) > 2 * least + 0.04 * unlike
        self._anchor[moved], self._moved_at[moved] = apart[moved], time
        moving = np.zeros_like(moved) if at_rest else self._moved_at > time - REST_SECONDS
        self._examined, self._last = cells, self._sorted(unlike > least, moving, light)
        return self._last

    def accept(self, picture: Image, busy: Mask) -> None:
        """Takes a new picture of the table at rest, which keeps the old one where it was `busy`."""
        self._reference, self._last = self.cells_of(picture), None
        self._anchor[~busy] = 0
        self.handled &= busy
        if self._unseen.any():
            self._unseen &= busy
            self._rim = grown(np.pad(self._unseen[1:-1, 1:-1], 1, constant_values=True), 1)

    def share(self, mask: Mask, tile: Footprint) -> float:
        """How much of a tile lies on a mask of cells."""
        return float(self.at(mask, tile.inside(_INSIDE)).mean())

    def span(self, mask: Mask, tile: Footprint) -> float:
        """How many pixels across the changes are that lie on a tile and in a mask."""
        points = tile.inside(_INSIDE)
        on_it = points[self.at(mask & self._changed, points)]
        return float(np.ptp(on_it, axis=0).max()) if len(on_it) else 0.0

    def at(self, mask: Mask, pixels: Points) -> Mask:
        x, y = np.clip(pixels / self.cell, 0, np.array(self.size) - 1).astype(int).T
        return np.asarray(mask[y, x])

    def _sorted(self, changed: Mask, moving: Mask, light: Floats) -> Stirring:
        """Groups the changed cells into patches, and tells arms, patches in motion and patches at rest apart."""
        self.handled &= changed
        self._changed = changed
        if np.count_nonzero(changed) < SPECK * BALLOON_CELLS:
            nothing = np.zeros_like(changed)
            return Stirring(changed, nothing, nothing, nothing, light)
        count, patches = cv2.connectedComponents(grown(changed, 1).astype(np.uint8))
        owners = patches[changed]

        def cells_in(mask: Mask) -> Floats:
            return np.bincount(owners[mask[changed]], minlength=count)

        large = np.bincount(owners, minlength=count) >= SPECK * BALLOON_CELLS
        is_arm = (cells_in(~self._unseen) > ARM * BALLOON_CELLS) & (cells_in(self._rim) > 0)
        arms = is_arm[patches]
        is_busy = cells_in(moving) > 1
        if is_arm.any():
            self.handled |= arms & changed
            # A hand the colour of the table shows only in parts.
            is_busy |= cells_in(grown(arms, CELLS_TO_A_RADIUS)) > 0
        return Stirring(changed, (large & ~is_busy)[patches], is_busy[patches], arms, light)


def _squared(vectors: Floats) -> Floats:
    return cv2.transform(vectors * vectors, np.ones((1, 3), np.float32))
