"""A kiwi's printed face, read ring by ring, so that turning the kiwi only slides the reading along its rings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import cv2
import numpy as np

from referee.games.kiwis.registration.plan import Plan, warp
from referee.imaging.arrays import Floats, Points

# In radii: the rings stop short of the edge, where the print blurs into whatever lies beneath.
OUTERMOST_RING = 0.92
# In radii, times the number of rings: where the innermost lies, so that each stands for an equal band.
INNERMOST_RING = 0.6
# In radii: from here outwards, a face is printed alike all round.
PLAIN_RIM = 0.8
# A sample of the visibility mask above this has no hidden pixel blended into it.
VISIBLE = 0.9
# The ridge penalty on a shadow's bands: enough to keep a hidden band at zero.
SHADOW_RIDGE = 0.01
# The share of an even difference in brightness, redness and yellowness that is put down to the light. A wall's
# shadow can darken a whole kiwi, whereas the light's tint has already been measured on the walls.
LIGHTING_SHARE = np.array([0.9, 0.4, 0.4], np.float32)
# Turned against each other, two half-hidden prints can share only a sliver, and slivers agree by chance. Agreement
# over less than this share of a face is marked down.
LEAST_OVERLAP = 0.3


class Rings:
    """Points on a kiwi, in rings, that are found for many poses by one matrix product."""

    def __init__(self, radii: Sequence[float], spokes: int, beyond: Sequence[float] | float = 0.0) -> None:
        """`radii` are shares of the kiwi's own; each ring lies `beyond` that by a fixed distance."""
        self.radii, self.spokes = np.array(radii), spokes
        self.areas = (self.radii / self.radii.sum() / spokes).astype(np.float32)[:, None]
        """Each sample's share of the face, as a column."""
        angles = np.arange(spokes) * 2 * np.pi / spokes
        self.across, self.down = (np.outer(radii, wave(angles)).ravel() for wave in (np.cos, np.sin))
        u, v, zero = self.across, self.down, 0 * self.across
        du, dv = (np.outer(beyond + 0 * self.radii, wave(angles)).ravel() for wave in (np.cos, np.sin))
        terms = [(zero + 1, zero), (zero, zero + 1), (u, zero), (zero, v), (v, u), (du, dv)]
        basis = np.array(terms).transpose(0, 2, 1).reshape(6, -1)
        self.by_pose, self.fixed = basis[:5], basis[5]

    @classmethod
    def filling(cls, count: int, spokes: int) -> Self:
        return cls(np.linspace(INNERMOST_RING / count, OUTERMOST_RING, count).tolist(), spokes)

    def points(self, poses: Floats) -> Points:
        points: Points = poses @ self.by_pose + self.fixed
        return points.reshape(len(poses), -1, 2)

    def read(self, plan: Plan, poses: Floats, *pictures: Floats) -> list[Floats]:
        """Poses × rings × spokes (× channels) of each of some pictures drawn on the plan."""
        by_pose, fixed = _in_pixels(self, plan)
        at = poses.astype(np.float32) @ by_pose
        at += fixed
        at, shape = at.reshape(len(poses), -1, 2), (len(poses), len(self.radii), self.spokes)
        return [warp(picture, at).reshape(shape + picture.shape[2:]) for picture in pictures]


@lru_cache(64)
def _in_pixels(rings: Rings, plan: Plan) -> tuple[Floats, Floats]:
    fixed = plan.to_pixels(rings.fixed.reshape(-1, 2)).ravel()
    return (rings.by_pose * plan.density).astype(np.float32), fixed.astype(np.float32)


# Rings and spokes: about one sample to a pixel of the fine plan.
SHARP = Rings.filling(10, 64)
# Few enough to try hundreds of poses.
ROUGH = Rings.filling(5, 16)
OUTLINE = Rings([1.0], 32)
SHADOW_BANDS = np.vstack(
    [np.maximum(0, 1 - np.abs(v - np.linspace(-1, 1, 6)[:, None]) * 5 / 2) for v in (SHARP.across, SHARP.down)]
).astype(np.float32)
"""Soft bands across and down the face, one to a row: a wall's shadow runs parallel to the wall."""


def circle(x: float, y: float, radius: float) -> Floats:
    """A pose: the centre, then the stretch (across, down, skew) that takes the unit circle to the outline."""
    return np.array([x, y, radius, radius, 0.0])


def outline(pose: Floats, size: float = 1.0) -> Points:
    points: Points = OUTLINE.points((pose * (1, 1, size, size, size))[None])[0]
    return points


def axes(pose: Floats) -> tuple[float, float]:
    """The outline's shorter and longer radius."""
    across, down, skew = pose[2:].tolist()
    mean, spread = (across + down) / 2, math.hypot((across - down) / 2, skew)
    return mean - spread, mean + spread


def apart(one: Floats, other: Floats) -> float:
    """The distance between the centres of two poses."""
    return math.hypot(one[0] - other[0], one[1] - other[1])


@dataclass(frozen=True, eq=False)
class Print:
    """The tones of one kiwi on the sharp rings, with how much each sample was in sight."""

    tones: Floats
    seen: Floats

    def turned(self, degrees: float) -> Self:
        spokes = np.arange(SHARP.spokes) - round(degrees / 360 * SHARP.spokes)
        return type(self)(self.tones.take(spokes, 1, mode="wrap"), self.seen.take(spokes, 1, mode="wrap"))

    @cached_property
    def ring_means(self) -> Floats:
        weights = self.seen[:, None] + 1e-4
        means: Floats = weights @ self.tones / weights.sum(axis=2, keepdims=True)
        return means

    @cached_property
    def filled(self) -> Floats:
        """With its ring's average wherever it was hidden."""
        filled: Floats = np.where(self.seen[..., None] > 0.5, self.tones, self.ring_means)
        return filled

    def unshaded(self) -> Self:
        tones = self.tones.astype(np.float32)
        tones[..., 0] -= self.shadow
        return type(self)(tones, self.seen)

    @property
    def shadow(self) -> Floats:
        """What the walls add to each sample's brightness, judged by the rim, since that is printed alike all round."""
        steps, on_rim = self.tones[..., 0] - self.ring_means[..., 0], (SHARP.radii > PLAIN_RIM)[:, None]
        return _shadow_in(steps.ravel(), (np.minimum(self.seen, 1) * on_rim).ravel(), 3).reshape(steps.shape)

    def merged(self, other: Self) -> Self:
        seen = self.seen + other.seen
        total = self.tones * self.seen[..., None] + other.tones * other.seen[..., None]
        return type(self)(total / (seen[..., None] + 1e-6), seen)

    @cached_property
    def detail(self) -> Floats:
        """The spectra, ring by ring, of what shows how the kiwi is turned, of its power, and of where it was seen.

        A ring's average says nothing about the turn, and its slowest waves of brightness are mostly shadow.
        """
        waves = np.fft.rfft(self.filled, axis=1)
        waves[:, 0] = 0
        waves[..., 0] *= np.minimum(1, np.arange(waves.shape[1]) / 5) ** 2
        seen = np.broadcast_to((self.seen > VISIBLE)[..., None], self.tones.shape)
        detail = np.fft.irfft(waves, axis=1) * np.sqrt(SHARP.areas)[..., None] * seen
        return np.fft.rfft(np.stack([detail, detail**2, seen]).transpose(0, 1, 3, 2).reshape(3, -1, SHARP.spokes))


@dataclass(eq=False)
class Face:
    color: str
    """Learned in play, it can turn out to be another's."""
    print: Print
    contrast: float
    """Its mean squared distance from the likest patch of the empty box."""
    warp: float = 0.0
    """How oval its own print may be, as a share of the radius, for having been learned from one kiwi in play."""


def difference(now: Print, other: Print) -> float:
    """The mean squared distance in tones between two prints as they lie, leaving out what a wall's shadow could do."""
    weights = (np.minimum(now.seen, 1) * np.minimum(other.seen, 1) * SHARP.areas).ravel()
    weights = weights / (weights.sum() + 1e-6)
    errors = (now.tones - other.tones).reshape(-1, 3)
    shadow = (weights * errors[:, 0]) @ _shadow_in(errors[:, 0], weights, SHADOW_RIDGE)
    tint = (weights @ errors)[1:] ** 2 @ LIGHTING_SHARE[1:]
    return max(0.0, float((weights @ errors**2).sum() - shadow - tint))


def _shadow_in(steps: Floats, weights: Floats, ridge: float) -> Floats:
    """The part of some steps in brightness that the bands of a shadow explain."""
    weighted = SHADOW_BANDS * weights
    normal = weighted @ SHADOW_BANDS.T + ridge * np.eye(len(weighted))
    depths = cv2.solve(normal, (weighted @ steps).astype(float)[:, None])[1]
    shadow: Floats = depths.ravel().astype(np.float32) @ SHADOW_BANDS
    return shadow


def agreement(now: Print, before: Print) -> Floats:
    """The correlation of two prints' detail, for each whole degree by which `before` is turned."""
    waves = (now.detail[[0, 1, 2, 2]] * before.detail[[0, 2, 1, 2]].conj()).mean(axis=1)
    shared, a_total, b_total, both_seen = np.fft.irfft(waves, 360)
    enough = np.clip(both_seen * 360 / SHARP.spokes**2 / LEAST_OVERLAP, 0, 1)
    correlation: Floats = shared * np.sqrt(enough / np.maximum(a_total * b_total, 1e-19))
    return correlation


class Deck:
    """Faces prepared for comparing with many readings at once, at every turn.

    |reading - face|² = |reading|² - 2 reading·face + |face|², and over what is in sight the last two terms are circular
    correlations along the rings, so they are taken as products of spectra. Both sides are centred first, and the
    difference of their means is added back in part.
    """

    def __init__(self, faces: Sequence[Print], rings: Rings) -> None:
        self.rings, self._turns = rings, 2 * rings.spokes
        tones = np.stack([_resampled(face.filled, rings) for face in faces])
        self._means = (tones * rings.areas[..., None]).sum(axis=(1, 2))
        tones = tones - self._means[:, None, None]
        self._ring_means = tones.mean(axis=2).transpose(1, 0, 2).reshape(len(rings.radii), -1)
        terms = np.concatenate([-2 * tones, (tones**2).sum(axis=-1, keepdims=True)], axis=-1)
        waves = np.fft.rfft(terms, axis=2).conj().transpose(2, 3, 1, 0)[: rings.spokes // 2]
        self._waves = np.ascontiguousarray(waves.reshape(len(waves), -1, len(faces)), np.complex64)
        # The transforms are small enough that a matrix product beats an FFT call.
        forward = np.fft.rfft(np.eye(rings.spokes))[:, : len(waves)]
        self._forward = np.ascontiguousarray(forward, np.complex64).view(np.float32)
        units = np.eye(2 * len(waves)).view(complex)
        self._backward = (2 * np.fft.irfft(units, self._turns)).astype(np.float32)

    def by_turn(self, tones: Floats, seen: Floats) -> Floats:
        """Readings × faces × turns: the mean squared difference over what is in sight."""
        count, rings, spokes = seen.shape
        terms = np.empty((count, 4, rings, spokes), np.float32)
        weights = np.multiply(seen, self.rings.areas, out=terms[:, 3])
        weights /= weights.sum(axis=(1, 2), keepdims=True) + 1e-6
        channels = tones.transpose(0, 3, 1, 2).copy()
        means = np.einsum("ncrs,nrs->nc", channels, weights)
        channels -= means[..., None, None]
        weighted = np.multiply(channels, weights[:, None], out=terms[:, :3])
        waves = (terms.reshape(-1, spokes) @ self._forward).view(np.complex64).reshape(count, 4 * rings, -1)
        products = np.ascontiguousarray(waves.transpose(2, 0, 1)) @ self._waves
        spectra = np.ascontiguousarray(products.transpose(1, 2, 0)).view(np.float32)
        # With the turns as the slowest axis in memory, their minimum is found several times faster.
        costs = (self._backward.T @ spectra.reshape(-1, spectra.shape[-1]).T).reshape(self._turns, count, -1)
        in_sight = (waves[:, 3 * rings :, 0].real @ self._ring_means).reshape(count, -1, 3)
        even = (means[:, None] - self._means - in_sight) ** 2 @ (1 - LIGHTING_SHARE) - (in_sight**2).sum(axis=-1)
        own = np.einsum("ncrs,ncrs->n", weighted, channels)
        result: Floats = (costs + (own[:, None] + even)).transpose(1, 2, 0)
        return result

    def compare(self, tones: Floats, seen: Floats) -> Floats:
        """Readings × faces: the mean squared difference at the best turn."""
        costs: Floats = np.maximum(self.by_turn(tones, seen).min(axis=-1), 0)
        return costs


def _resampled(tones: Floats, rings: Rings) -> Floats:
    if rings is SHARP:
        return tones
    waves = np.fft.rfft(tones, axis=1)[:, : rings.spokes // 2]
    around = np.fft.irfft(waves, rings.spokes, axis=1) * rings.spokes / SHARP.spokes
    # Each of the fewer rings is a Gaussian mean of the sharp ones, about as wide as their spacing.
    shares = np.exp(-(((rings.radii[:, None] - SHARP.radii) * 1.5 * len(rings.radii)) ** 2))
    smooth: Floats = np.tensordot(shares / shares.sum(axis=1, keepdims=True), around, axes=1)
    return smooth.astype(np.float32)
