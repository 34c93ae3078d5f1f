"""Lays a face onto the picture to a fraction of a pixel, at any slight tilt."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from referee.games.kiwis.detection.faces import SHADOW_BANDS, SHARP, VISIBLE, Print
from referee.games.kiwis.detection.outlines import EDGE_BLUR
from referee.games.kiwis.registration.picture import CHANGED, Picture
from referee.games.kiwis.registration.plan import warp
from referee.imaging.arrays import Floats
from referee.imaging.light import BRIGHTNESS_WEIGHT, UNMIX

# In tones, step by step: a sample that is further than this from the face is soon left out as hidden or shaded.
TOLERANCES = (0.2, 0.12, 0.08, 0.06, 0.05, 0.05, 0.05, 0.05)
# Neighbouring samples share their errors, so those of one print count as this many independent ones.
INDEPENDENT_SAMPLES = 120
# In tones: the standard error of each.
PRINT_ERROR = 0.025
# In radii: the standard error with which one spoke places the edge.
EDGE_ERROR = 0.018
# In widths of `EDGE_BLUR`: the distance over which an edge goes from all kiwi to none.
EDGE_WIDTH = 1.6
# In those distances: an edge that measures further off is something else's, so it is clipped.
FURTHEST_EDGE = 0.7
# In radii: a longer Gauss-Newton step would overshoot.
LONGEST_STEP = 0.15
# In radii: a step this short ends the fit.
CONVERGED = 0.004
# The standard deviations of the priors on: shift and stretch (in radii), the bands of a shadow, an even tint, the
# contrast of brightness and of colour, and the true place of the edge.
_SPREADS = np.array([0.3] * 6 + [0.06] * len(SHADOW_BANDS) + [0.03, 0.03, 0.25, 0.25, 0.02])
_SHAPES = np.array([[0, 0, 0.5, 0, 0, -0.5], [0, 0, 0, 0.5, 0.5, 0]])

# Spokes meet towards the middle, so there only one in several is read.
_STRIDES = np.array([8, 4, 4, 2, 2, 2, 1, 1, 1, 1])
_RINGS, _SPOKES = np.nonzero(np.arange(SHARP.spokes) % _STRIDES[:, None] == 0)
_SAMPLES, _COUNT = _RINGS * SHARP.spokes + _SPOKES, len(_RINGS)
_PRINT = np.column_stack([SHARP.across, SHARP.down])[_SAMPLES]
_OUTWARD = np.column_stack([wave(np.arange(32) * np.pi / 16) for wave in (np.cos, np.sin)])
_AREAS = (SHARP.areas[:, 0] * _STRIDES)[_RINGS].astype(np.float32)
# What lies beside a kiwi bleeds into its outermost ring.
_RING_WEIGHTS = np.where(SHARP.radii > 0.9, 0.4, 1)
_WEIGHTS = (_AREAS * _RING_WEIGHTS[_RINGS] * INDEPENDENT_SAMPLES / PRINT_ERROR**2).astype(np.float32)

# The lens blurs levels, not tones, and a camera keeps brightness sharper than colour.
_SHARPEST = np.array([[0.114, 0.587, 0.299], [0, -0.3, 0.3], [0.3, -0.3, 0]]) @ UNMIX
_SHARPEST_BY_TINT = np.column_stack([np.zeros(3), _SHARPEST[:, 1:], _SHARPEST[:, 0]])
_SUM = np.ones(3, np.float32)


@dataclass(frozen=True, eq=False)
class Fit:
    pose: Floats
    shape_error: Floats
    """The covariance of the two ways of being oval, as shares of the radius."""


def refined(picture: Picture, pose: Floats, sight: Floats, face: Print, turn: float = 0.0) -> Fit:
    """By Gauss-Newton steps on the print and the edge together. `turn` is roughly the kiwi's, from `face`."""
    plan, (x, y, across, down, skew) = picture.plan, pose.tolist()
    place, blur = np.array([[across, skew, x], [skew, down, y], [0, 0, 1]]), EDGE_BLUR / max(across, down)
    points = np.vstack([_PRINT, *(_OUTWARD * (1 + side * blur) for side in (1, 0, -1))]).astype(np.float32)[None]
    ideal, known, rows = _expected(face, turn)
    errors, light = rows[-1, : ideal.size].reshape(3, -1), np.zeros_like(ideal)
    weights, priors = np.empty(rows.shape[1], np.float32), _SPREADS**-2
    for step, tolerance in enumerate(TOLERANCES):
        at = cv2.transform(points, plan.matrix[:2] @ place)
        tones, seen = warp(picture.tones, at)[0], warp(sight, at)[0] > VISIBLE
        np.subtract(tones[:_COUNT].T, ideal, out=errors)
        trust = seen[:_COUNT] / (1 + _SUM @ (errors - light) ** 2 / tolerance**2) ** 2
        offsets, clarity = _edge(tones[_COUNT:])
        offsets *= EDGE_WIDTH * blur
        clarity *= seen[-len(offsets) :] * trust[-SHARP.spokes :: 2]
        weights[: ideal.size].reshape(3, -1)[:] = trust * known
        rows[-1, ideal.size :], weights[ideal.size :] = offsets, clarity / (EDGE_ERROR**2 + offsets**2 / 2)
        weighted = rows * np.sqrt(weights)
        sums = (weighted @ weighted.T)[:-1].astype(float)
        # A sliver says little of the shape, so the less is in sight the more it keeps the one that it has.
        priors[2:6] = float(seen[:_COUNT] @ _AREAS + 0.01) ** -6 / _SPREADS[2] ** 2
        sums.reshape(-1)[:: len(rows) + 1] += priors
        change = cv2.solve(normal := sums[:, :-1], sums[:, -1:])[1][:, 0]
        light = (change[6:].astype(np.float32) @ rows[6:-1, : ideal.size]).reshape(3, -1)
        x, y, xx, xy, yx, yy = move = [min(max(part, -LONGEST_STEP), LONGEST_STEP) for part in change[:6].tolist()]
        place = place @ cv2.invert(np.array([[1 + xx, xy, x], [yx, 1 + yy, y], [0, 0, 1]]))[1]
        if step > 1 and max(map(abs, move)) < CONVERGED:
            break
    sizes, axes, _ = cv2.SVDecomp(place[:2, :2])
    (across, skew), (_, down) = axes * sizes.T @ axes.T
    return Fit(np.array([*place[:2, 2], across, down, skew]), _SHAPES @ cv2.invert(normal)[1][:6, :6] @ _SHAPES.T)


def _edge(tones: Floats) -> tuple[Floats, Floats]:
    """From the tones outside, on and inside an outline: how much of each spoke's blur is kiwi beyond a half, and how
    clear its edge is.
    """
    outside, _, inside = tones.reshape(3, -1, 3)
    contrast = (inside - outside) ** 2 @ _SUM
    levels = cv2.transform(tones[None], _SHARPEST_BY_TINT)[0] * np.exp(tones[:, :1] / BRIGHTNESS_WEIGHT)
    steps = levels.reshape(3, -1, 3)[1:] - levels[: len(contrast)]
    part, whole = (steps * steps[1]) @ _SUM
    offsets = np.minimum(np.maximum(part / (whole + 1e-6) - 0.5, -FURTHEST_EDGE), FURTHEST_EDGE)
    return offsets, contrast / (contrast + (2 * CHANGED) ** 2)


def _expected(face: Print, turn: float) -> tuple[Floats, Floats, Floats]:
    """The samples' tones and weights, and a row for each thing that is fitted: how each tone of each sample, and then
    each spoke's edge, changes with it. A last row is left for their errors.
    """
    turned = (_SPOKES - round(turn / 360 * SHARP.spokes)) % SHARP.spokes
    ideal, outward, around, known = _with_slopes(face).take(_RINGS * SHARP.spokes + turned, axis=-1)
    rows = _FIXED.copy()
    rows[:6, : ideal.size] = (outward * _ALONG + around * _AROUND).reshape(6, -1)
    rows[-4, :_COUNT] = ideal[0] - ideal[0] @ _AREAS
    rows[-3, _COUNT : ideal.size] = ideal[1:].ravel()
    return ideal, known * _WEIGHTS, rows


@lru_cache(32)
def _with_slopes(face: Print) -> Floats:
    """(tone, its slope outward, its slope around, how well it is known) × channels × samples."""
    ideal = face.filled.copy()
    # A sample that was a little off centre, or oval, has left its slowest waves on the outermost ring.
    waves = np.fft.rfft(ideal[-1], axis=0)
    waves[1:3] = 0
    ideal[-1] = np.fft.irfft(waves, axis=0)
    around = (np.roll(ideal, -1, axis=1) - np.roll(ideal, 1, axis=1)) * SHARP.spokes / (4 * np.pi)
    known = np.broadcast_to(np.minimum(face.seen, 1)[..., None], ideal.shape)
    parts = np.stack([ideal, np.gradient(ideal, SHARP.radii, axis=0), around, known])
    return np.ascontiguousarray(parts.reshape(4, -1, 3).transpose(0, 2, 1), np.float32)


def _moves(directions: Floats, points: Floats) -> Floats:
    """How far each of the six parts of a shift and stretch takes each point in its direction."""
    return np.hstack([directions, directions[:, :1] * points, directions[:, 1:] * points]).T.astype(np.float32, "C")


_RADII = np.hypot(*_PRINT.T)[:, None]
_ALONG = _moves(_PRINT / _RADII, _PRINT)[:, None]
_AROUND = _moves(_PRINT[:, ::-1] * (-1, 1) / _RADII**2, _PRINT)[:, None]
_FIXED = np.zeros((len(_SPREADS) + 1, 3 * _COUNT + len(_OUTWARD)), np.float32)
_FIXED[6:-6, :_COUNT] = SHADOW_BANDS[:, _SAMPLES]
_FIXED[-6, _COUNT : 2 * _COUNT] = _FIXED[-5, 2 * _COUNT : 3 * _COUNT] = _FIXED[-2, 3 * _COUNT :] = 1
_FIXED[:6, 3 * _COUNT :] = -_moves(_OUTWARD, _OUTWARD)
