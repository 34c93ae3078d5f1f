"""Finds the pose at which a known face best matches the picture."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from calibration.arrays import Floats
from calibration.kiwis.faces import ROUGH, SHARP, Deck, Print, axes, circle, difference
from calibration.kiwis.outlines import GROW, OFF_CENTRE, SLIDE, STRETCH, around, edges, flat_poses, roundness
from calibration.kiwis.picture import Picture
from calibration.kiwis.plan import Cell

# A kiwi looks this much smaller or larger from the floor to the top of the walls, and under any lens.
SIZE_RANGE = (0.92, 1.12)
# The share of a kiwi that must be in sight for a match to mean anything.
LEAST_SEEN = 0.3
# What a full outline is worth against the print, as a squared distance in tones. It decides only on a plain face.
EDGE_WORTH = 0.035**2
# The spacing of the rough search: well inside the width of the rough rings.
ROUGH_STEP = 0.066
# A rough search that ends with a misfit above this may have missed the kiwi, so a closer one is made.
SETTLED_FIT = 0.12

# A face that is closer than this to the floor is judged as if it were not, since light alone changes it as much.
FAINTEST = 0.075**2

_LEVEL, _TILTED = np.vstack([SLIDE, GROW]), np.vstack([SLIDE, STRETCH])
_BETWEEN = np.array([circle(x, y, 0) for x in (-1, 1) for y in (-1, 1)]) * ROUGH_STEP / 4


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
        return self.cost / max(self.face.contrast, FAINTEST)

    @property
    def doubtfulness(self) -> float:
        """For choosing between two readings of the same pixels: the lower is the likelier."""
        return self.misfit - self.edge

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

    def flat(self, picture: Picture, cell: Cell, sight: Floats, change: Floats | None = None) -> Disc:
        """The best reading of the crate as holding a flat kiwi, however poor. With `change`, it looks harder."""
        centre = np.array([cell[1], cell[0]]) + 0.5
        poses = self._ranked(picture, flat_poses(cell, [self.radius], ROUGH_STEP), sight)

        def settled(pose: Floats) -> Disc:
            pose = self._refine(picture, pose, sight, _LEVEL, (0.025, 0.012))
            pose[:2] = np.clip(pose[:2], centre - OFF_CENTRE, centre + OFF_CENTRE)
            return self.read(picture, pose, sight)

        disc = settled(poses[0])
        if disc.misfit < SETTLED_FIT or change is None:
            return disc
        seeds = [poses[:3], poses[np.argsort(-roundness(picture, change, sight, poses))[:2]]]
        closer = self._sharpest(picture, (np.vstack(seeds)[:, None] + _BETWEEN).reshape(-1, 5), sight)
        return min(disc, settled(closer), key=lambda each: each.doubtfulness)

    def near(self, picture: Picture, place: Floats, reach: float, sight: Floats) -> Disc:
        """The best reading of a kiwi that lies flat on the table near a point."""
        pose = self._ranked(picture, around(reach, ROUGH_STEP) + circle(place[0], place[1], self.radius), sight)[0]
        return self.read(picture, self._refine(picture, pose, sight, _LEVEL, (0.025,)), sight)

    def tilted(self, picture: Picture, poses: Floats, sight: Floats) -> Disc:
        """The best reading near one of these poses, at any tilt."""
        pose = self._sharpest(picture, self._ranked(picture, poses, sight)[:6], sight)
        pose = self._refine(picture, pose, sight, _TILTED, (0.03, 0.02, 0.012))
        return self.read(picture, pose, sight)

    def again(self, picture: Picture, pose: Floats, sight: Floats) -> Disc:
        """The best reading very close to a pose."""
        return self.read(picture, self._refine(picture, pose, sight, SLIDE, (0.025, 0.012)), sight)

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
            between = self._sharp.compare(ideal.tones[None], seen.seen[None])[0, second]
            rival, lead = self.faces[second].color, float((costs[second] - costs[best]) / (between + 1e-9))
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
        total: Floats = (
            costs / np.maximum(share, 0.01) + (share < LEAST_SEEN) - EDGE_WORTH * edges(picture, poses, sight)
        )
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
            pose[2:] *= min(max(longer, self.radius * SIZE_RANGE[0]), self.radius * SIZE_RANGE[1]) / longer
        return pose
