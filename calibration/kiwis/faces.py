"""A kiwi's printed face, read ring by ring, so that turning the kiwi only slides the reading along its rings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Self

import cv2
import numpy as np

from calibration.arrays import Floats, Points
from calibration.kiwis.plan import Plan

# The rings stop short of the edge, where the print blurs into whatever lies beneath.
OUTERMOST_RING = 0.92
# The share of an even difference in brightness, redness and yellowness that is put down to the light. A wall's
# shadow can darken a whole kiwi, whereas the light's tint has already been measured on the walls.
FORGIVEN = np.array([0.9, 0.4, 0.4], np.float32)


@dataclass(frozen=True)
class Rings:
    count: int
    spokes: int

    @property
    def radii(self) -> Floats:
        return np.linspace(0.6 / self.count, OUTERMOST_RING, self.count)

    @property
    def areas(self) -> Floats:
        """Each sample's share of the face, as a column."""
        return (self.radii / self.radii.sum() / self.spokes).astype(np.float32)[:, None]


SHARP, ROUGH = Rings(10, 64), Rings(5, 16)


@cache
def _spokes(radii: tuple[float, ...], spokes: int) -> Floats:
    angles = np.arange(spokes) * 2 * np.pi / spokes
    return np.stack([np.outer(radii, np.cos(angles)).ravel(), np.outer(radii, np.sin(angles)).ravel()])


def circle(x: float, y: float, radius: float) -> Floats:
    """A pose: the centre, then the stretch (across, down, skew) that takes the unit circle to the outline."""
    return np.array([x, y, radius, radius, 0.0])


def ring_points(poses: Floats, radii: Sequence[float], spokes: int) -> tuple[Floats, Floats]:
    """The x and the y of each sample, one row for each pose."""
    u, v = _spokes(tuple(radii), spokes)
    ones = np.ones_like(u)
    return poses[:, [0, 2, 4]] @ np.stack([ones, u, v]), poses[:, [1, 4, 3]] @ np.stack([ones, u, v])


def outline(pose: Floats, size: float = 1.0) -> Points:
    x, y = ring_points(pose[None], [size], 32)
    return np.stack([x[0], y[0]], axis=1)


def axes(pose: Floats) -> tuple[float, float]:
    """The outline's shorter and longer radius."""
    mean, spread = (pose[2] + pose[3]) / 2, np.hypot((pose[2] - pose[3]) / 2, pose[4])
    return float(mean - spread), float(mean + spread)


def sample(picture: Floats, plan: Plan, poses: Floats, radii: Sequence[float], spokes: int) -> Floats:
    """Poses × rings × spokes (× channels) of a picture drawn on the plan."""
    in_pixels = poses * plan.density
    in_pixels[:, :2] = plan.to_pixels(poses[:, :2])
    x, y = ring_points(in_pixels, radii, spokes)
    values = cv2.remap(picture, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR)
    return values.reshape(len(poses), len(radii), spokes, *picture.shape[2:])


@dataclass(frozen=True, eq=False)
class Print:
    """The tones of one kiwi on the sharp rings, with how much each sample was in sight."""

    tones: Floats
    seen: Floats

    def turned(self, degrees: float) -> Self:
        spokes = round(degrees / 360 * SHARP.spokes)
        return type(self)(np.roll(self.tones, spokes, axis=1), np.roll(self.seen, spokes, axis=1))

    @property
    def ring_means(self) -> Floats:
        weights = self.seen[..., None] + 1e-4
        means: Floats = (self.tones * weights).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
        return means

    @cached_property
    def filled(self) -> Floats:
        """With its ring's average wherever it was hidden."""
        filled: Floats = np.where(self.seen[..., None] > 0.5, self.tones, self.ring_means)
        return filled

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
        seen = np.broadcast_to((self.seen > 0.9)[..., None], self.tones.shape)
        detail = np.fft.irfft(waves, axis=1) * np.sqrt(SHARP.areas)[..., None] * seen
        return np.fft.rfft(np.stack([detail, detail**2, seen]).transpose(0, 1, 3, 2).reshape(3, -1, SHARP.spokes))


def difference(now: Print, other: Print) -> float:
    """The mean squared distance in tones between two prints as they lie, leaving out what a wall's shadow could do."""
    weights = (np.minimum(now.seen, 1) * np.minimum(other.seen, 1) * SHARP.areas).ravel()
    weights = weights / (weights.sum() + 1e-6)
    errors = (now.tones - other.tones).reshape(-1, 3)
    bands = _shadow_bands()
    weighted = bands.T * weights
    pull = weighted @ errors[:, 0]
    shadow = pull @ np.linalg.solve(weighted @ bands + 0.01 * np.eye(len(pull)), pull)
    tint = (weights @ errors[:, 1:]) ** 2 @ FORGIVEN[1:]
    return max(0.0, float(weights @ (errors**2).sum(axis=1) - shadow - tint))


@cache
def _shadow_bands() -> Floats:
    """Soft bands across and down the face: a wall's shadow runs parallel to the wall."""
    knots = np.linspace(-1, 1, 6)
    return np.hstack([np.maximum(0, 1 - np.abs(v[:, None] - knots) / 0.4) for v in _spokes(tuple(SHARP.radii), SHARP.spokes)])


def agreement(now: Print, before: Print) -> Floats:
    """The correlation of two prints' detail, for each whole degree by which `before` is turned."""
    waves = (now.detail * before.detail[[0, 2, 1]].conj()).sum(axis=1)
    shared, a_total, b_total = np.fft.irfft(waves, 360)
    correlation: Floats = shared / np.sqrt(np.maximum(a_total * b_total, 1e-16))
    return correlation


class Deck:
    """Faces prepared for comparing with many readings at once, at every turn."""

    def __init__(self, faces: Sequence[Print], rings: Rings) -> None:
        self.rings = rings
        tones = np.stack([_resampled(face.filled, rings) for face in faces])
        self._ring_means = tones.mean(axis=2)
        # |reading - face|² = |reading|² - 2 reading·face + |face|², and the last two are circular correlations.
        terms = np.concatenate([-2 * tones, (tones**2).sum(axis=-1, keepdims=True)], axis=-1)
        waves = np.fft.rfft(terms, axis=2).conj().transpose(2, 1, 3, 0)
        self._waves = np.ascontiguousarray(waves.reshape(len(waves), -1, len(faces)), np.complex64)
        self._turns = 2 * rings.spokes

    def compare(self, tones: Floats, seen: Floats) -> tuple[Floats, Floats]:
        """For readings × faces: the mean squared difference at the best turn, and that turn in degrees."""
        weights = seen * self.rings.areas
        weights = weights / (weights.sum(axis=(1, 2), keepdims=True) + 1e-6)
        weighted = tones * weights[..., None]
        waves = np.fft.rfft(np.concatenate([weighted, weights[..., None]], axis=-1), axis=2).transpose(2, 0, 1, 3)
        products = np.ascontiguousarray(waves, np.complex64).reshape(len(waves), len(tones), -1) @ self._waves
        by_turn = np.fft.irfft(products.transpose(1, 2, 0), self._turns) * 2
        offsets = weighted.sum(axis=(1, 2))[:, None] - np.einsum("nr,frc->nfc", weights.sum(axis=2), self._ring_means)
        own = (weighted * tones).sum(axis=(1, 2, 3))[:, None]
        costs = own + by_turn.min(axis=-1) - offsets**2 @ FORGIVEN
        return np.maximum(costs, 0), by_turn.argmin(axis=-1) * 360 / self._turns


def _resampled(tones: Floats, rings: Rings) -> Floats:
    if rings == SHARP:
        return tones
    waves = np.fft.rfft(tones, axis=1)[:, : rings.spokes // 2]
    around = np.fft.irfft(waves, rings.spokes, axis=1) * rings.spokes / SHARP.spokes
    shares = np.exp(-(((rings.radii[:, None] - SHARP.radii) * 1.5 * rings.count) ** 2))
    smooth: Floats = np.tensordot(shares / shares.sum(axis=1, keepdims=True), around, axes=1)
    return smooth.astype(np.float32)
