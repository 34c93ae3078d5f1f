"""Lays a face onto the picture to a fraction of a pixel, at any slight tilt."""

from dataclasses import dataclass

import numpy as np

from calibration.arrays import Floats
from calibration.kiwis.faces import SHADOW_BANDS, SHARP, Print
from calibration.kiwis.outlines import EDGE_BLUR
from calibration.kiwis.picture import CHANGED, Picture
from calibration.kiwis.plan import warp
from calibration.light import levels_of

# In tones, step by step: a sample that is further than this from the face is soon left out as hidden or shaded.
TOLERANCES = (0.2, 0.12, 0.08, 0.06, 0.05, 0.05, 0.05, 0.05)
# The samples of one print count as this many independent ones, each good to about this in tones.
WITNESSES, PRINT_ERROR = 120, 0.025
# In radii: how well one spoke places the edge, and a step that is too small to matter.
EDGE_ERROR, SETTLED = 0.018, 0.004
# How far a fit is expected to go in: shift and stretch (in radii), the bands of a shadow, an even tint, the contrast
# of brightness and of colour, and the true place of the edge.
_SPREADS = np.array([0.3] * 6 + [0.06] * SHADOW_BANDS.shape[1] + [0.03, 0.03, 0.25, 0.25, 0.02])

_PRINT = np.column_stack([SHARP.across, SHARP.down])
_OUTWARD = np.column_stack([wave(np.arange(32) * np.pi / 16) for wave in (np.cos, np.sin)])
_AREAS, _IS_STRETCH = np.repeat(SHARP.areas, SHARP.spokes), np.isin(np.arange(len(_SPREADS)), (2, 3, 4, 5))
_SHAPES = np.array([[0, 0, 0.5, 0, 0, -0.5], [0, 0, 0, 0.5, 0.5, 0]])


# The lens blurs levels, not tones, and a camera keeps brightness sharper than colour.
_SHARPEST = np.array([[0.114, 0, 0.3], [0.587, -0.3, -0.3], [0.299, 0.3, 0]])
# What lies beside a kiwi bleeds into its outermost ring.
_RING_WEIGHTS = SHARP.areas * np.where(SHARP.radii > 0.9, 0.4, 1)[:, None]


@dataclass(frozen=True, eq=False)
class Fit:
    pose: Floats
    shape_error: Floats
    """The covariance of the two ways of being oval, as shares of the radius."""


def refined(picture: Picture, pose: Floats, sight: Floats, face: Print) -> Fit:
    """By Gauss-Newton steps on the print and the edge together. `face` is turned about as the kiwi is."""
    plan, centre, stretch = picture.plan, pose[:2].copy(), np.array([[pose[2], pose[4]], [pose[4], pose[3]]])
    blur = EDGE_BLUR / max(pose[2:4])
    points = np.vstack([_PRINT, *(_OUTWARD * (1 + side * blur) for side in (-1, 0, 1))])
    ideal, slopes = face.filled.reshape(-1, 3), _slopes(face)
    known = (np.minimum(face.seen, 1) * _RING_WEIGHTS).ravel() * WITNESSES / PRINT_ERROR**2
    count, light = len(ideal), np.zeros_like(ideal)
    for step, tolerance in enumerate(TOLERANCES):
        at = plan.to_pixels(centre + points @ stretch.T).astype(np.float32)[None]
        tones, seen = warp(picture.tones, at)[0], warp(sight, at)[0] > 0.9
        errors = tones[:count] - ideal
        trust = seen[:count] / (1 + ((errors - light) ** 2 @ np.ones(3, np.float32)) / tolerance**2) ** 2
        inside, _, outside = tones[count:].reshape(3, -1, 3)
        contrast = ((inside - outside) ** 2).sum(axis=1)
        inside, on, outside = (levels_of(tones[count:]) @ _SHARPEST).reshape(3, -1, 3)
        share = ((on - outside) * (inside - outside)).sum(axis=1) / (((inside - outside) ** 2).sum(axis=1) + 1e-6)
        offsets = np.clip(share - 0.5, -0.7, 0.7) * 1.6 * blur
        clear = contrast / (contrast + (2 * CHANGED) ** 2) * seen[-len(contrast) :] * trust[-SHARP.spokes :: 2]
        weights = np.append(np.repeat(trust * known, 3), clear / (EDGE_ERROR**2 + offsets**2 / 2)).astype(np.float32)
        weighted = slopes.T * weights
        # A sliver says little of the shape, so the less is in sight the more it keeps the one that it has.
        stiffness = np.where(_IS_STRETCH, (seen[:count] @ _AREAS + 0.01) ** -6, 1)
        normal = weighted @ slopes + np.diag(stiffness * _SPREADS**-2)
        change = np.linalg.solve(normal, weighted @ np.append(errors, offsets).astype(np.float32))
        light = (slopes[: errors.size, 6:] @ change[6:].astype(np.float32)).reshape(-1, 3)
        move = np.clip(change[:6], -0.15, 0.15)
        stretch = stretch @ np.linalg.inv(np.eye(2) + move[2:].reshape(2, 2))
        centre -= stretch @ move[:2]
        if step > 1 and np.abs(move).max() < SETTLED:
            break
    turn, sizes, _ = np.linalg.svd(stretch)
    (across, skew), (_, down) = turn * sizes @ turn.T
    return Fit(np.array([*centre, across, down, skew]), _SHAPES @ np.linalg.inv(normal)[:6, :6] @ _SHAPES.T)


def _slopes(face: Print) -> Floats:
    """How each tone of each sample, and then each spoke's edge, changes with each thing that is fitted."""
    ideal = face.filled
    outward = np.gradient(ideal, SHARP.radii, axis=0).reshape(-1, 3, 1)
    around = (np.roll(ideal, -1, axis=1) - np.roll(ideal, 1, axis=1)) * SHARP.spokes / (4 * np.pi)
    slopes = _FIXED.copy()
    by_sample, flat = slopes[: ideal.size].reshape(-1, 3, len(_SPREADS)), ideal.reshape(-1, 3)
    by_sample[..., :6] = outward * _ALONG + around.reshape(-1, 3, 1) * _AROUND
    by_sample[:, 0, -3] = flat[:, 0] - flat[:, 0].mean()
    by_sample[:, 1:, -2] = flat[:, 1:]
    return slopes


def _moves(directions: Floats, points: Floats) -> Floats:
    """How far each of the six parts of a shift and stretch takes each point in its direction."""
    return np.hstack([directions, directions[:, :1] * points, directions[:, 1:] * points]).astype(np.float32)


_RADII = np.hypot(*_PRINT.T)[:, None]
_ALONG = _moves(_PRINT / _RADII, _PRINT)[:, None]
_AROUND = _moves(_PRINT[:, ::-1] * (-1, 1) / _RADII**2, _PRINT)[:, None]
_FIXED = np.zeros((3 * len(_PRINT) + len(_OUTWARD), len(_SPREADS)), np.float32)
_FIXED[: 3 * len(_PRINT) : 3, 6:-5] = SHADOW_BANDS
_FIXED[1 : 3 * len(_PRINT) : 3, -5] = _FIXED[2 : 3 * len(_PRINT) : 3, -4] = _FIXED[3 * len(_PRINT) :, -1] = 1
_FIXED[3 * len(_PRINT) :, :6] = -_moves(_OUTWARD, _OUTWARD)
