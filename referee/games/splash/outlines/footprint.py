"""A tile's outline, and where it lies in a picture."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Mask, Points

# Fine enough to draw a balloon's knot or a scalloped rim.
RAY_COUNT = 120
# The share of its radius that is well inside the blur of a tile's rim.
FACE = 0.9
# In radii: a tile's blur and shade spoil what is this near to it.
BESIDE = 0.1

ANGLES = np.arange(RAY_COUNT) * 2 * np.pi / RAY_COUNT
RAYS = np.stack([np.cos(ANGLES), np.sin(ANGLES)], axis=1)
_NEXT, _PREVIOUS = (np.roll(np.arange(RAY_COUNT), shift) for shift in (-1, 1))


def turned(angle: float) -> Floats:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])


def radii_of(points: Points) -> Floats:
    """How far a closed curve around the origin is along each ray."""
    return np.interp(ANGLES, np.arctan2(points[:, 1], points[:, 0]), np.hypot(*points.T), period=2 * np.pi)


def disc_points(steps: int) -> Points:
    """A square lattice over the unit disc, `steps` to the radius."""
    lattice = np.mgrid[-steps : steps + 1, -steps : steps + 1].reshape(2, -1).T / steps
    return np.asarray(lattice[np.hypot(*lattice.T) <= 1])


def spread_over(radii: Floats, disc: Points) -> Points:
    """Points of the unit disc, moved to the matching places inside an outline."""
    return disc * _radii_towards(radii, disc)[:, None]


def _radii_towards(radii: Floats, points: Points) -> Floats:
    """As `np.interp` with a `period`, which sorts the angles each time."""
    rays = np.arctan2(points[:, 1], points[:, 0]) * (RAY_COUNT / 2 / np.pi) % RAY_COUNT
    return np.asarray(np.interp(rays, np.arange(RAY_COUNT + 1), np.concatenate([radii, radii[:1]])))


_FACE = disc_points(5) * FACE


@dataclass(frozen=True, eq=False)
class Footprint:
    """An outline laid in a picture."""

    radii: Floats
    """The outline: its distance from the tile's middle along each of `RAYS`, about 1 on average."""
    centre: Points
    axes: Floats
    """The 2×2 map from the outline's units to pixels: size, turn and foreshortening."""

    @cached_property
    def radius(self) -> float:
        """Its average radius in pixels."""
        (a, b), (c, d) = self.axes
        return float(abs(a * d - b * c) ** 0.5)

    @cached_property
    def reach(self) -> float:
        """How far its furthest point is from its centre, in pixels."""
        return self.radius * float(self.radii.max())

    @cached_property
    def points(self) -> Points:
        return self.place(RAYS * self.radii[:, None])

    @cached_property
    def normals(self) -> Points:
        along = self.points.take(_NEXT, axis=0) - self.points.take(_PREVIOUS, axis=0)
        outward: Points = along[:, ::-1] * (1, -1) / np.hypot(*along.T)[:, None]
        return outward

    @cached_property
    def face(self) -> Points:
        """Pixels spread evenly over it, short of the rim."""
        return self.inside(_FACE)

    def place(self, points: Points) -> Points:
        """From the outline's units to pixels."""
        return np.asarray(points @ self.axes.T + self.centre)

    def unplace(self, pixels: Points) -> Points:
        return np.asarray((pixels - self.centre) @ cv2.invert(self.axes)[1].T)

    def inside(self, disc: Points) -> Points:
        """The pixels that match points of the unit disc."""
        return self.place(spread_over(self.radii, disc))

    def covers(self, pixels: Points, margin: float = 0.0) -> Mask:
        """Which of the pixels lie on it, or within `margin` radii of it."""
        points = self.unplace(pixels)
        return np.asarray(np.hypot(*points.T) < _radii_towards(self.radii, points) + margin)

    def distance(self, other: "Footprint") -> float:
        """Between the centres, in pixels."""
        return math.dist(self.centre.tolist(), other.centre.tolist())

    def furthest_from(self, other: "Footprint") -> float:
        """How far apart the two have any point of their outline, in pixels."""
        return float(np.hypot(*(self.points - other.points).T).max())

    def is_near(self, other: "Footprint", margin: float = 0.0) -> bool:
        """Whether some way of turning the two would bring them within `margin` pixels."""
        return self.distance(other) < self.reach + other.reach + margin

    def shifted(self, by: Points) -> "Footprint":
        return Footprint(self.radii, self.centre + by, self.axes)

    def carried(self, move: Callable[[Points], Points]) -> "Footprint":
        """The same tile in another picture."""
        cross = self.place(np.array([[0.0, 0], [1, 0], [0, 1], [-1, 0], [0, -1]]))
        moved = move(cross)
        return Footprint(self.radii, moved[0], (moved[1:3] - moved[3:5]).T / 2)

    def paint(self, mask: Mask, value: float, grow: float = 0.0) -> None:
        """Fills it in, `grow` pixels larger all round."""
        cv2.fillPoly(mask, [np.rint((self.points + self.normals * grow) * 8).astype(np.int32)], (value,), shift=3)


def uncovered(pixels: Points, tiles: Sequence[Footprint], margin: float = 0.0) -> Mask:
    """Which of the pixels none of the tiles lies on."""
    free = np.ones(len(pixels), bool)
    for tile in tiles:
        free &= ~tile.covers(pixels, margin)
    return free
