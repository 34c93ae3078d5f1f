"""Finds the outline of a kiwi whose face is unknown, and perhaps its size too, as an ellipse of new edges.

An edge counts only if it runs along the outline, so that neither the walls nor a shadow can pass for a part of it.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import maximum_filter1d

from referee.games.kiwis.detection.faces import SHARP, VISIBLE, Print, Rings, apart, circle
from referee.games.kiwis.detection.outlines import GROW, SLIDE, STRETCH, centred
from referee.games.kiwis.detection.refining import refined
from referee.games.kiwis.registration.picture import CHANGED, Picture
from referee.games.kiwis.registration.plan import FINE, Plan
from referee.imaging.arrays import Floats

# In tones a pixel: the slope at which an edge counts for half.
FAINT_SLOPE = 0.25 * CHANGED
# What a hidden part of an outline counts for, between no edge at 0 and a perfect one at 1.
HIDDEN = 0.35
# Step by step, how many pixels away an edge still pulls at the outline.
REACHES = (2.5, 2.0, 1.5, 1.0, 1.0)
# So many of the best rough poses are moved onto the edges.
MOST_FOLLOWED = 8
# In radii: any less that has changed outside an outline is its blur and its shadow.
NARROWEST_RIM = 1.12
# In tones: a ring that varies less than this is printed alike all round.
EVEN = 0.05
# In radii: rings further in than this belong to the drawing.
DRAWING = 0.7
# In tones: no shadow moves a tint by this much.
ONE_TINT = 0.15
# In crates: a fit that moves the middle further may be following a shadow, which narrows an outline on one side only.
LOPSIDED = 0.012
# Such a fit must gain this much clarity to be believed.
CLEARER = 0.05
# In tones: an edge beside this much change counts in full.
NEW_EDGE = 1.5 * CHANGED
# A factor on each step towards an edge, since weighing the nearer samples more makes the edge seem nearer than it is.
OVERSHOOT = 1.4
# In spokes with a clear edge: the damping that holds a pose still where few edges show.
DAMPING = 0.3
# In radii: where a rim outside a printed ring is looked for.
OUTSIDE = 1.25
# The share of that circle which must be visible.
LEAST_OUTSIDE = 0.25
# The share of a circle that may be unchanged on a kiwi, where it lies on its own colour.
UNCHANGED = 0.35
# A kiwi ends where the change falls to this share of the most just inside.
FALL_OFF = 0.55

_SPOKES, _OFFSETS = 32, np.arange(-4, 4.1, 0.5)
_ON, _ACROSS = Rings([1.0], _SPOKES), Rings(np.ones(len(_OFFSETS)).tolist(), _SPOKES, (_OFFSETS / FINE).tolist())
_INSIDE, _OUTWARDS = Rings([0.9], _SPOKES), Rings(np.arange(0.9, 1.7, 0.02).tolist(), _SPOKES)
_COS, _SIN = _ON.across, _ON.down


@dataclass(frozen=True, eq=False)
class Outline:
    pose: Floats
    sight: Floats
    clarity: float
    """How much of what is in sight is an edge, from 0 to 1."""
    share_seen: float
    evenness: float
    """How much of the rim inside it has one tint. Little has, if it is the edge here and a printed ring there."""

    @property
    def score(self) -> float:
        return HIDDEN + (self.clarity * (1 + self.evenness) / 2 - HIDDEN) * self.share_seen


class Edges:
    def __init__(self, picture: Picture, change: Floats | None = None) -> None:
        """With `change`, only the edges beside something that has changed."""
        self._picture = picture
        across, down = (cv2.Sobel(picture.tones, -1, *order, scale=1 / 8) for order in ((1, 0), (0, 1)))
        total = np.ones((1, 3), np.float32)
        xx, yy, xy = (cv2.transform(each, total) for each in (across * across, down * down, across * down))
        news = 1 if change is None else np.minimum(cv2.dilate(change, np.ones((3, 3))) / NEW_EDGE, 1) ** 2
        # An edge's direction is kept as its doubled angle, which is the same whichever side is the brighter.
        self._slopes = cv2.merge([(xx - yy) * news, 2 * xy * news, xx + yy + FAINT_SLOPE**2])

    def likeliest(self, poses: Floats, sight: Floats, is_round: bool) -> list[Outline]:
        """The outlines that the best of some rough poses lead to, best first."""
        clarity, seen = self._measure(poses, sight)
        best = poses[np.argsort((HIDDEN - clarity) * seen)[:MOST_FOLLOWED]]
        return sorted(self.outlines(self._followed(best, sight, is_round), sight), key=lambda each: -each.score)

    def circle_near(self, pose: Floats, radius: float, sight: Floats) -> Outline:
        """The one that the edge and the printed rings run truest to."""
        return self.outlines(centred(self._picture, circle(pose[0], pose[1], radius), sight)[None], sight)[0]

    def exact(self, pose: Floats, sight: Floats) -> Outline:
        """To a fraction of a pixel, by the edge and the rings that are printed alike all round."""
        seen = self._picture.print_at(pose, sight).unshaded()
        usual = np.median(seen.filled, axis=1, keepdims=True)
        is_even = np.median(np.linalg.norm(seen.filled - usual, axis=-1), axis=1, keepdims=True) < EVEN
        rings = Print(usual + 0 * seen.tones, (is_even & (SHARP.radii > DRAWING)[:, None]) + 0 * seen.seen)
        rough, fine = self.outlines(np.array([pose, refined(self._picture, pose, sight, rings).pose]), sight)
        return fine if apart(pose, fine.pose) < LOPSIDED or fine.clarity > rough.clarity + CLEARER else rough

    def outlines(self, poses: Floats, sight: Floats) -> list[Outline]:
        rims, seen = (each[:, 0] for each in _INSIDE.read(self._picture.plan, poses, self._picture.tones, sight))
        gaps = np.linalg.norm(rims[:, None, :, 1:] - rims[:, :, None, 1:], axis=-1)
        alike = (np.exp(-((gaps / ONE_TINT) ** 2)) * seen[:, None]).sum(axis=2).max(axis=1) / (seen.sum(axis=1) + 1e-6)
        measures = np.column_stack([*self._measure(poses, sight), alike]).tolist()
        return [Outline(pose, sight, *each) for pose, each in zip(poses, measures, strict=True)]

    def _measure(self, poses: Floats, sight: Floats) -> tuple[Floats, Floats]:
        slopes, seen = (each[:, 0] for each in _ON.read(self._picture.plan, poses, self._slopes, sight))
        along = _along(slopes, _normals(poses)) / (slopes[..., 2] + 1e-9)
        is_seen = seen > VISIBLE
        return (along * is_seen).sum(axis=1) / (is_seen.sum(axis=1) + 1), is_seen.mean(axis=1)

    def _followed(self, poses: Floats, sight: Floats, is_round: bool) -> Floats:
        """Each pose after moving its outline onto the nearest edges, by least squares that leave strays out."""
        for reach in REACHES:
            # From further off, a circle that may shrink is caught by a printed ring on one side.
            ways = np.vstack([SLIDE, STRETCH if not is_round else GROW if reach == REACHES[-1] else GROW[:0]])
            slopes, seen = _ACROSS.read(self._picture.plan, poses, self._slopes, sight)
            normals = x, y = _normals(poses)
            steep = np.maximum(_along(slopes, normals[:, :, None]), 0) * (seen > VISIBLE)
            pull = (steep / np.sqrt(slopes[..., 2] + 1e-9)) ** 2 * np.exp(-((_OFFSETS[:, None] / reach) ** 2))
            offsets = (pull * _OFFSETS[:, None]).sum(axis=1) / (pull.sum(axis=1) + 1e-12)
            gaps = OVERSHOOT * offsets * (x * _COS + y * _SIN)
            clear = (steep / (slopes[..., 2] + 1e-9) * pull).sum(axis=1) / (pull.sum(axis=1) + 1e-12)
            weights = clear**2 / (1 + (gaps / reach) ** 2) ** 2
            moves = np.stack([x, y, x * _COS, y * _SIN, x * _SIN + y * _COS], axis=-1) @ ways.T
            weighted = moves.transpose(0, 2, 1) * weights[:, None]
            steps = np.linalg.solve(weighted @ moves + DAMPING * np.eye(len(ways)), weighted @ gaps[..., None])
            poses = poses + steps[..., 0] @ ways / FINE
        return poses


def outermost(ring: Outline, plan: Plan, change: Floats) -> Floats:
    """The pose of the kiwi's own edge. If the picture has changed all round an outline, that is only a printed ring."""
    changed, seen = (each[0] for each in _OUTWARDS.read(plan, ring.pose[None], change, ring.sight))
    if (in_sight := seen[np.searchsorted(_OUTWARDS.radii, OUTSIDE)] > VISIBLE).mean() < LEAST_OUTSIDE:
        return ring.pose
    all_round = np.quantile(changed[:, in_sight], UNCHANGED, axis=1)
    is_kiwi = (all_round > FALL_OFF * maximum_filter1d(all_round, 11, origin=5)) & (all_round > CHANGED)
    size = _OUTWARDS.radii[is_kiwi].max(initial=1)
    return ring.pose * (1, 1, size, size, size) if NARROWEST_RIM < size < _OUTWARDS.radii[-1] else ring.pose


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
