"""Finds the pose at which a known face best matches the picture."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from calibration.arrays import Floats, Mask
from calibration.kiwis.faces import ROUGH, SHARP, Deck, Print, Rings, axes, circle, difference
from calibration.kiwis.picture import CHANGED, Picture
from calibration.kiwis.plan import Cell
from calibration.light import distances

# How far a flat kiwi can appear from its crate's centre: its play between the walls, and the floor's depth seen at
# the steepest slant supported.
OFF_CENTRE = 0.33
# A kiwi looks this much smaller or larger from the floor to the top of the walls, and under any lens.
SIZE_RANGE = (0.92, 1.12)
# The share of a kiwi that must be in sight for a match to mean anything.
LEAST_SEEN = 0.3
# What a full outline is worth against the print, as a squared distance in tones. It decides only on a plain face.
EDGE_WORTH = 0.035**2
# How far to each side of an outline the tone is still blurred by it.
EDGE_BLUR = 0.032
# A rough search that ends with a misfit above this may have missed the kiwi, so a closer one is made.
SETTLED_FIT = 0.12
# The widths, against its length, of a kiwi that leans: from barely tilted to almost on edge.
SQUASHES = (0.78, 0.62, 0.46, 0.3, 0.18)

_EDGE = Rings((1, 1), 24, beyond=(-EDGE_BLUR, EDGE_BLUR))
_SPARSE, _ACROSS_THE_EDGE = Rings((0.4, 0.8), 4), Rings((0.4, 0.85, 1.25), 8)
_SLIDE = np.eye(5)[:2]
_GROW = circle(0, 0, 0.7)[None]
_STRETCH = np.eye(5)[2:]


@dataclass(frozen=True, eq=False)
class Face:
    color: str
    print: Print
    contrast: float
    """Its mean squared distance from the likest patch of the empty box."""


@dataclass(frozen=True, eq=False)
class Disc:
    """A kiwi as one picture shows it."""

    pose: Floats
    face: Face
    print: Print
    cost: float
    """The mean squared distance in tones from its face."""
    edge: float
    """How clear its outline is, from 0 to 1."""
    rival: str | None
    """The next likeliest colour."""
    lead: float
    """How far it is from the rival's face towards its own: 0 halfway between them, 1 all the way."""

    @property
    def color(self) -> str:
        return self.face.color

    @property
    def misfit(self) -> float:
        """0 for a perfect likeness of its face, 1 for no better than the empty box is."""
        return self.cost / self.face.contrast

    @property
    def share_seen(self) -> float:
        return float((self.print.seen * SHARP.areas).sum())

    @property
    def squash(self) -> float:
        shorter, longer = axes(self.pose)
        return shorter / longer


class Fitter:
    def __init__(self, faces: Sequence[Face], radius: float) -> None:
        self.faces, self.radius = list(faces), radius
        prints = [face.print for face in faces]
        self._rough, self._sharp = Deck(prints, ROUGH), Deck(prints, SHARP)

    def of_colors(self, colors: Collection[str]) -> "Fitter":
        return Fitter([face for face in self.faces if face.color in colors] or self.faces, self.radius)

    def flat(self, picture: Picture, cell: Cell, sight: Floats) -> Disc:
        """The best reading of the crate as holding a flat kiwi, however poor."""
        centre = np.array([cell[1], cell[0]]) + 0.5
        poses = self._ranked(picture, _around(OFF_CENTRE) + circle(*centre, self.radius), sight)

        def settled(pose: Floats) -> Disc:
            pose = self._refine(picture, pose, sight, np.vstack([_SLIDE, _GROW]), (0.025, 0.012))
            pose[:2] = np.clip(pose[:2], centre - OFF_CENTRE, centre + OFF_CENTRE)
            return self.read(picture, pose, sight)

        disc = settled(poses[0])
        if SETTLED_FIT < disc.misfit < 0.9:
            between = (poses[:6, None] + [circle(x, y, 0) for x in (-0.017, 0.017) for y in (-0.017, 0.017)]).reshape(-1, 5)
            disc = min(disc, settled(self._sharpest(picture, between, sight)), key=lambda each: each.misfit - each.edge)
        return disc

    def near(self, picture: Picture, place: Floats, reach: float, sight: Floats) -> Disc:
        """The best reading of a kiwi that lies flat on the table near a point."""
        pose = self._ranked(picture, _around(reach) + circle(*place, self.radius), sight)[0]
        return self.read(picture, self._refine(picture, pose, sight, np.vstack([_SLIDE, _GROW]), (0.025,)), sight)

    def askew(self, picture: Picture, unexplained: Mask, change: Floats, size: Cell, sight: Floats) -> Disc | None:
        """The best reading of the unexplained pixels as a kiwi that leans on a wall or lies across the walls."""
        plan, poses = picture.plan, _askew_poses(*size, self.radius)
        x, y, width, height = cv2.boundingRect(unexplained.view(np.uint8))
        (left, top), (right, bottom) = plan.to_crates(np.array([[x, y], [x + width, y + height]]))
        across, down, reach = poses[:, 0], poses[:, 1], 0.7 * self.radius
        poses = poses[(across > left - reach) & (across < right + reach) & (down > top - reach) & (down < bottom + reach)]
        changed = np.minimum(change / (2 * CHANGED), 1)
        if not len(poses):
            return None
        claimed = _SPARSE.read(plan, poses, unexplained.astype(np.float32))[0].mean(axis=(1, 2))
        poses, claimed = poses[claimed > 0.1], claimed[claimed > 0.1]
        if not len(poses):
            return None
        middle, inside, outside = _ACROSS_THE_EDGE.read(plan, poses, changed)[0].mean(axis=2).T
        bounded = (middle + 2 * inside) / 3 - 0.6 * outside + 0.5 * claimed * np.sqrt(poses[:, 2] * poses[:, 3])
        pose = self._sharpest(picture, self._ranked(picture, poses[np.argsort(-bounded)[:120]], sight)[:6], sight)
        pose = self._refine(picture, pose, sight, np.vstack([_SLIDE, _STRETCH]), (0.03, 0.02, 0.012))
        return self.read(picture, pose, sight)

    def again(self, picture: Picture, disc: Disc, sight: Floats) -> Disc:
        """The best reading close to where a kiwi was."""
        return self.read(picture, self._refine(picture, disc.pose, sight, _SLIDE, (0.025, 0.012)), sight)

    def read(self, picture: Picture, pose: Floats, sight: Floats) -> Disc:
        seen = picture.print_at(pose, sight)
        by_turn = self._sharp.by_turn(seen.tones[None], seen.seen[None])[0]
        costs, turns = np.maximum(by_turn.min(axis=1), 0), by_turn.argmin(axis=1) * 360 / by_turn.shape[1]
        best, *others = np.argsort(costs)
        face = self.faces[best]
        ideal = Print(face.print.filled, np.ones_like(seen.seen)).turned(turns[best])
        second = next((other for other in others if self.faces[other].color != face.color), None)
        rival, lead = None, 1.0
        if second is not None:
            apart = self._sharp.compare(ideal.tones[None], seen.seen[None])[0, second]
            rival, lead = self.faces[second].color, float((costs[second] - costs[best]) / (apart + 1e-9))
        hidden = (seen.seen * SHARP.areas).sum() < LEAST_SEEN
        cost = np.inf if hidden else min(float(costs[best]), difference(seen, ideal))
        return Disc(pose, face, seen, cost, float(edges(picture, pose[None], sight)[0]), rival, lead)

    def _ranked(self, picture: Picture, poses: Floats, sight: Floats) -> Floats:
        return poses[self._costs(self._rough, picture.soft, picture, poses, sight).argsort()]

    def _sharpest(self, picture: Picture, poses: Floats, sight: Floats) -> Floats:
        pose: Floats = poses[self._costs(self._sharp, picture.tones, picture, poses, sight).argmin()]
        return pose

    def _costs(self, deck: Deck, tones: Floats, picture: Picture, poses: Floats, sight: Floats) -> Floats:
        values, seen = deck.rings.read(picture.plan, poses, tones, sight)
        costs = deck.compare(values, seen).min(axis=1)
        share = (seen * deck.rings.areas).sum(axis=(1, 2))
        # A sliver matches anything, so what is hidden counts a little against a pose.
        total: Floats = costs / np.maximum(share, 0.01) + (share < LEAST_SEEN) - EDGE_WORTH * edges(picture, poses, sight)
        return total

    def _refine(self, picture: Picture, pose: Floats, sight: Floats, ways: Floats, steps: Sequence[float]) -> Floats:
        """Steps each way at once to the bottom of the parabola through three trials."""
        for step in steps:
            trials = pose + step * np.vstack([np.zeros(5), ways, -ways])
            costs = self._costs(self._sharp, picture.tones, picture, trials, sight)
            here, ahead, behind = costs[0], costs[1 : 1 + len(ways)], costs[1 + len(ways) :]
            move = (behind - ahead) / (2 * np.maximum(ahead + behind - 2 * here, 1e-9))
            pose = pose + step * np.clip(move, -1.2, 1.2) @ ways
            longer = axes(pose)[1]
            pose[2:] *= np.clip(longer, *(self.radius * size for size in SIZE_RANGE)) / longer
        return pose


def edges(picture: Picture, poses: Floats, sight: Floats) -> Floats:
    """For each pose, how much of its outline is a step in tone, from 0 to 1."""
    tones, in_sight = _EDGE.read(picture.plan, poses, picture.tones, sight)
    step, seen = np.sqrt(distances(tones[:, 0], tones[:, 1])), in_sight[:, 1]
    clear: Floats = (step / (step + CHANGED) * seen).sum(axis=1) / (seen.sum(axis=1) + 1)
    return clear


@cache
def _around(reach: float) -> Floats:
    offsets = np.linspace(-reach, reach, 2 * round(reach / 0.066) + 1)
    return np.array([circle(x, y, 0) for x in offsets for y in offsets])


@cache
def _askew_poses(rows: int, cols: int, radius: float) -> Floats:
    """Every rough way to rest on the walls: level on top of them, or tilted against one."""
    x, y = (each.ravel() for each in np.meshgrid(np.arange(-0.42, cols + 0.43, 0.07), np.arange(-0.42, rows + 0.43, 0.07)))
    from_wall = [np.where((v < 0) | (v > last), 0, np.abs(v - np.round(v))) for v, last in ((x, cols), (y, rows))]
    in_a_corner = (np.abs(np.array(from_wall) - 0.25) < 0.1).all(axis=0)
    radius *= 1.03
    shapes = [(np.minimum(*from_wall) < 0.2, (radius, radius, 0.0))]
    for squash in SQUASHES:
        mean, skew = radius * (1 + squash) / 2, radius * (1 - squash) / 2
        shapes += [
            ((from_wall[0] < 0.35) & (from_wall[1] > 0.2), (radius * squash, radius, 0.0)),
            ((from_wall[1] < 0.35) & (from_wall[0] > 0.2), (radius, radius * squash, 0.0)),
        ]
        if squash > 0.4:
            shapes += [(in_a_corner, (mean, mean, skew)), (in_a_corner, (mean, mean, -skew))]
    return np.vstack([np.column_stack([x[at], y[at], np.tile(shape, (at.sum(), 1))]) for at, shape in shapes])
