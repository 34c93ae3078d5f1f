"""Finds the outline of a kiwi whose face is unknown, and perhaps its size too, as an ellipse of new edges.

An edge counts only if it runs along the outline, so that neither the walls nor a shadow can pass for a part of it.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.signal import find_peaks

from calibration.arrays import Floats
from calibration.kiwis.faces import SHARP, Print, Rings, axes
from calibration.kiwis.picture import CHANGED, Picture
from calibration.kiwis.plan import FINE
from referee.vision.kiwis.refining import refined

# In tones a pixel: the slope at which an edge counts for half.
FAINT_SLOPE = 0.25 * CHANGED
# What a hidden part of an outline counts for, between no edge at 0 and a perfect one at 1.
HIDDEN = 0.35
# Step by step, how many pixels away an edge still pulls at the outline.
REACHES = (2.5, 2.0, 1.5, 1.0, 1.0)
MOST_FOLLOWED = 8
# Inside a kiwi's outline there may be printed rings. They have this share of its radius at least.
SMALLEST_RING = 0.66
# A kiwi's own edge can be this much less clear than such a ring.
FAINT_RING = 0.5
# In tones: a ring that varies less than this is printed alike all round.
EVEN = 0.05

_SPOKES, _OFFSETS = 32, np.arange(-4, 4.1, 0.5)
_ON, _ACROSS = Rings([1.0], _SPOKES), Rings(np.ones(len(_OFFSETS)).tolist(), _SPOKES, (_OFFSETS / FINE).tolist())
_COS, _SIN = _ON.across, _ON.down


@dataclass(frozen=True, eq=False)
class Outline:
    pose: Floats
    sight: Floats
    clarity: float
    """How much of what is in sight is an edge, from 0 to 1."""
    share_seen: float

    @property
    def score(self) -> float:
        return HIDDEN + (self.clarity - HIDDEN) * self.share_seen


class Edges:
    def __init__(self, picture: Picture, change: Floats | None = None) -> None:
        """With `change`, only the edges beside something that has changed."""
        self._picture = picture
        across, down = (cv2.Sobel(picture.tones, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
        total = np.ones((1, 3), np.float32)
        xx, yy, xy = (cv2.transform(each, total) for each in (across * across, down * down, across * down))
        news = 1 if change is None else np.minimum(cv2.dilate(change, np.ones((3, 3))) / (1.5 * CHANGED), 1) ** 2
        # An edge's direction is kept as its doubled angle, which is the same whichever side is the brighter.
        self._slopes = cv2.merge([(xx - yy) * news, 2 * xy * news, xx + yy + FAINT_SLOPE**2])

    def likeliest(self, poses: Floats, sight: Floats, is_round: bool) -> list[Outline]:
        """The outlines that the best of some rough poses lead to, best first."""
        clarity, seen = self._measure(poses, sight)
        best = poses[np.argsort((HIDDEN - clarity) * seen)[:MOST_FOLLOWED]]
        return sorted(self._outlines(self._followed(best, sight, is_round), sight), key=lambda each: -each.score)

    def outermost(self, ring: Outline, largest: float) -> Outline:
        """The kiwi's own edge, if this was only a ring that is printed on it."""
        sizes = np.arange(0.9, min(1 / SMALLEST_RING, largest / axes(ring.pose)[1]) + 0.03, 0.015)
        poses = ring.pose * np.column_stack([sizes**0] * 2 + [sizes] * 3)
        clarity = self._measure(poses, ring.sight)[0]
        peaks = find_peaks(clarity, height=FAINT_RING * ring.clarity, prominence=0.04)[0]
        return replace(ring, pose=poses[peaks[-1]]) if len(peaks) else ring

    def exact(self, pose: Floats, sight: Floats) -> Outline:
        """To a fraction of a pixel, by the edge and the rings that are printed alike all round."""
        seen = self._picture.print_at(pose, sight).unshaded()
        usual = np.median(seen.filled, axis=1, keepdims=True)
        is_even = np.median(np.linalg.norm(seen.filled - usual, axis=-1), axis=1, keepdims=True) < EVEN
        rings = Print(usual + 0 * seen.tones, (is_even & (SHARP.radii > 0.7)[:, None]) + 0 * seen.seen)
        return self._outlines(refined(self._picture, pose, sight, rings).pose[None], sight)[0]

    def _outlines(self, poses: Floats, sight: Floats) -> list[Outline]:
        measures = zip(poses, *self._measure(poses, sight), strict=True)
        return [Outline(pose, sight, float(clarity), float(seen)) for pose, clarity, seen in measures]

    def _measure(self, poses: Floats, sight: Floats) -> tuple[Floats, Floats]:
        slopes, seen = (each[:, 0] for each in _ON.read(self._picture.plan, poses, self._slopes, sight))
        along = _along(slopes, _normals(poses)) / (slopes[..., 2] + 1e-9)
        is_seen = seen > 0.9
        return (along * is_seen).sum(axis=1) / (is_seen.sum(axis=1) + 1), is_seen.mean(axis=1)

    def _followed(self, poses: Floats, sight: Floats, is_round: bool) -> Floats:
        """Each pose after moving its outline onto the nearest edges, by least squares that leave strays out."""
        ways = np.array([[1, 0, 0, 0, 0], [0, 1, 0, 0, 0], [0, 0, 1, 1, 0]], float) if is_round else np.eye(5)
        for reach in REACHES:
            slopes, seen = _ACROSS.read(self._picture.plan, poses, self._slopes, sight)
            normals = x, y = _normals(poses)
            steep = np.maximum(_along(slopes, normals[:, :, None]), 0) * (seen > 0.9)
            pull = (steep / np.sqrt(slopes[..., 2] + 1e-9)) ** 2 * np.exp(-((_OFFSETS[:, None] / reach) ** 2))
            offsets = (pull * _OFFSETS[:, None]).sum(axis=1) / (pull.sum(axis=1) + 1e-12)
            gaps = 1.4 * offsets * (x * _COS + y * _SIN)
            clear = (steep / (slopes[..., 2] + 1e-9) * pull).sum(axis=1) / (pull.sum(axis=1) + 1e-12)
            weights = clear**2 / (1 + (gaps / reach) ** 2) ** 2
            moves = np.stack([x, y, x * _COS, y * _SIN, x * _SIN + y * _COS], axis=-1) @ ways.T
            weighted = moves.transpose(0, 2, 1) * weights[:, None]
            steps = np.linalg.solve(weighted @ moves + 0.3 * np.eye(len(ways)), weighted @ gaps[..., None])
            poses = poses + steps[..., 0] @ ways / FINE
        return poses


def _normals(poses: Floats) -> Floats:
    """(x, y) × poses × spokes: the directions straight out of the outlines."""
    across, down, skew = poses[:, 2:].T[..., None]
    normals = np.stack([down * _COS - skew * _SIN, across * _SIN - skew * _COS])
    units: Floats = normals / (np.hypot(*normals) + 1e-9)
    return units


def _along(slopes: Floats, normals: Floats) -> Floats:
    """The squared slope across an outline, less that along it."""
    x, y = normals
    excess: Floats = slopes[..., 0] * (x * x - y * y) + slopes[..., 1] * 2 * x * y
    return excess
