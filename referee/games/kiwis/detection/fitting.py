"""Finds the face and the pose that best match the picture."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from referee.games.kiwis.detection.faces import ROUGH, SHARP, Deck, Face, Print, axes, circle, difference
from referee.games.kiwis.detection.outlines import edges
from referee.games.kiwis.detection.refining import refined
from referee.games.kiwis.registration.picture import Picture
from referee.imaging.arrays import Floats

# A kiwi looks this much smaller or larger from the floor to the top of the walls, and under any lens.
SIZE_RANGE = (0.9, 1.16)
# The share of a kiwi that must be in sight for a match to mean anything.
LEAST_SEEN = 0.22
# What a full outline is worth against the print, as a squared distance in tones. It decides only on a plain face.
EDGE_WORTH = 0.035**2
# In crates: the spacing of the rough search, well inside the width of the rough rings.
ROUGH_STEP = 0.066
# A search that ends with a misfit above this may have missed the kiwi, so more poses are tried.
SETTLED_FIT = 0.1
# Above this rough misfit, a pose is no better than the floor, and is not refined.
HOPELESS = 0.65
# Above this rough misfit, refining a pose cannot end in a plain likeness.
UNPROMISING = 0.22
# In mean squared tones: the least contrast with the floor that a face is given, since light alone changes it as much.
FAINTEST = 0.075**2
# A face that was learned in play may be a copy of the very kiwi that is read. Another would have this misfit.
USUAL_MISFIT = 0.03
# In degrees: a fit is repeated if it ends this far from the turn that it began with.
TURN_TOLERANCE = 12

_BETWEEN = np.array([circle(x, y, 0) for x in (-1, 1) for y in (-1, 1)] + [circle(0, 0, 0)]) * ROUGH_STEP / 3


@dataclass(frozen=True, eq=False)
class Disc:
    """A kiwi as one picture shows it."""

    pose: Floats
    face: Face
    print: Print
    turn: float
    """In degrees, from its face as that was learned."""
    cost: float
    """The mean squared distance in tones from its face."""
    edge: float
    """How clear its outline is, from 0 to 1."""
    rival: str | None
    """The next likeliest colour."""
    lead: float
    """How far it is from the rival's face towards its own: 0 halfway between them, 1 all the way."""
    shape_error: Floats
    presence: float = 0.0
    """The logarithm of the odds that it is a kiwi, once that has been judged."""

    @cached_property
    def radius(self) -> float:
        return axes(self.pose)[1]

    @property
    def color(self) -> str:
        return self.face.color

    @property
    def cell(self) -> tuple[int, int]:
        return int(np.floor(self.pose[1])), int(np.floor(self.pose[0]))

    @property
    def misfit(self) -> float:
        """0 for a perfect likeness of its face, 1 for no better than the empty box is."""
        return self.cost / max(self.face.contrast, FAINTEST)

    @property
    def doubtfulness(self) -> float:
        """For choosing between two readings of the same pixels: the lower is the likelier."""
        return self.misfit - self.edge / 2

    @cached_property
    def share_seen(self) -> float:
        return float((self.print.seen * SHARP.areas).sum())

    @cached_property
    def squash(self) -> float:
        shorter, longer = axes(self.pose)
        return shorter / longer


class Fitter:
    def __init__(self, faces: Sequence[Face], radius: float) -> None:
        self.faces, self.radius = list(faces), radius
        self._contrasts = np.array([max(face.contrast, FAINTEST) for face in faces])
        prints = [face.print for face in faces]
        self._rough, self._sharp = Deck(prints, ROUGH), Deck(prints, SHARP)

    def of_colors(self, colors: Collection[str]) -> "Fitter":
        return Fitter([face for face in self.faces if face.color in colors] or self.faces, self.radius)

    def search(
        self, picture: Picture, poses: Floats, sight: Floats, more: Floats | None = None, worst: float = HOPELESS
    ) -> Disc | None:
        """The best reading near one of these poses, unless each has the `worst` rough misfit or more.

        `more` are likely on other grounds.
        """
        likeliest = poses[self._ranks(picture, poses, sight)[0].argsort()[:3]]
        seeds = (np.vstack([likeliest, likeliest[:0] if more is None else more])[:, None] + _BETWEEN).reshape(-1, 5)
        ranks, misfits = self._ranks(picture, seeds, sight)
        if misfits.min() > worst:
            return None
        disc = self.fit(picture, seeds[ranks.argmin()], sight)
        elsewhere = np.abs(seeds - seeds[ranks.argmin()]).max(axis=1) > ROUGH_STEP
        second = np.where(elsewhere, ranks, np.inf).argmin()
        # A fair reading is seldom bettered from a much worse start, but a poor one can be from any.
        limit = min(worst, disc.misfit + SETTLED_FIT) if disc.misfit < UNPROMISING else worst
        if disc.misfit < SETTLED_FIT or not elsewhere[second] or misfits[second] > limit:
            return disc
        return min(disc, self.fit(picture, seeds[second], sight), key=lambda each: each.doubtfulness)

    def fit(self, picture: Picture, pose: Floats, sight: Floats) -> Disc:
        """The best reading close to a pose."""
        face, turn, _ = self._match(picture.print_at(pose, sight))
        for _ in range(2):
            fit = refined(picture, pose, sight, face.print, turn)
            pose, guess = fit.pose, (face, turn)
            longer = axes(pose)[1]
            pose[2:] *= min(max(longer, self.radius * SIZE_RANGE[0]), self.radius * SIZE_RANGE[1]) / longer
            seen = picture.print_at(pose, sight)
            face, turn, costs = self._match(seen)
            if face is guess[0] and abs((turn - guess[1] + 180) % 360 - 180) < TURN_TOLERANCE:
                break
        ideal = Print(face.print.filled, np.ones_like(seen.seen)).turned(turn)
        rival, lead = None, 1.0
        if (second := next((i for i in costs.argsort() if self.faces[i].color != face.color), None)) is not None:
            between = self._sharp.compare(ideal.tones[None], seen.seen[None])[0, second]
            rival, lead = self.faces[second].color, float((costs[second] - costs.min()) / (between + 1e-9))
        is_hidden = (seen.seen * SHARP.areas).sum() < LEAST_SEEN or axes(pose)[0] <= 0
        cost = 1.0 if is_hidden else min(float(costs.min()), difference(seen, ideal))
        cost = max(cost, USUAL_MISFIT * face.contrast) if face.warp else cost
        edge = float(edges(picture, pose[None], sight)[0])
        return Disc(pose, face, seen, turn, cost, edge, rival, lead, fit.shape_error)

    def misfits(self, tones: Floats, seen: Floats) -> Floats:
        """Readings on the sharp rings × faces."""
        misfits: Floats = self._sharp.compare(tones, seen) / self._contrasts
        return misfits

    def share_of_difference(self, disc: Disc) -> float:
        """How much is in sight of what tells a kiwi's face from the likest of another colour, from 0 to 1."""
        if not (others := [index for index, face in enumerate(self.faces) if face.color != disc.color]):
            return 1.0
        ideal, seen = Print(disc.face.print.filled, disc.print.seen).turned(disc.turn).tones, disc.print.seen
        in_sight, whole = self._sharp.compare(np.stack([ideal] * 2), np.stack([seen, np.ones_like(seen)]))[:, others]
        return min(1.0, float(in_sight.min() / (whole.min() + 1e-9)))

    def _match(self, seen: Print) -> tuple[Face, float, Floats]:
        """The likest face, by how many degrees it is turned, and every face's cost."""
        by_turn = self._sharp.by_turn(seen.tones[None], seen.seen[None])[0]
        costs = np.maximum(by_turn.min(axis=1), 0)
        best = int(costs.argmin())
        return self.faces[best], float(by_turn[best].argmin() * 360 / by_turn.shape[1]), costs

    def _ranks(self, picture: Picture, poses: Floats, sight: Floats) -> tuple[Floats, Floats]:
        """For each pose, a cost to choose by, and a rough misfit."""
        values, seen = ROUGH.read(picture.plan, poses, picture.soft, sight)
        costs, share = self._rough.compare(values, seen), (seen * ROUGH.areas).sum(axis=(1, 2))
        # A sliver matches anything, so what is hidden counts a little against a pose.
        ranks = costs.min(axis=1) / np.maximum(share, 0.01) - EDGE_WORTH * edges(picture, poses, sight)
        return ranks + (share < LEAST_SEEN), (costs / self._contrasts).min(axis=1) + (share < LEAST_SEEN)
