"""One part of the table that has changed: which balloons were lifted from it, stayed in it and came to it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibration.arrays import Floats, Points
from calibration.splash.colors import Palette
from calibration.splash.contrast import sample, tone_steps
from calibration.splash.edges import clearness, snap
from calibration.splash.outline import Footprint, uncovered
from referee.vision.splash.balloons import INSIDE, Balloon, Comparison, new_balloons, read_balloon
from referee.vision.splash.rabbits import Rabbit

# A balloon of which less than this share has changed still lies there, and needs no closer look.
UNDISTURBED = 0.25
# A balloon was lifted if this share of its points that changed look like what it hid: nearer to that than to the
# balloon by this factor, and within that much in tone.
LAID_BARE, NEARER, SAME_TONE = 0.85, 0.5, 0.15
# A balloon that was only nudged or shaded keeps this share of the clearness of its edge.
SAME_EDGE = 0.75
# Print or table that was laid bare can pass for a poor balloon. One with no more credit than this counts only where
# nothing else has happened, and only if it leaves less than that share of the change unexplained.
SOUND_CREDIT, UNEXPLAINED = 0.56, 0.15


@dataclass(eq=False)
class Lying:
    """A balloon on the table, whoever's it is. It stays the same object when it is moved."""

    footprint: Footprint
    color: str
    under: Floats
    hidden: bool = False
    """Something that was put down or left resting is in its place. It has gone only when what it hid is seen."""
    put_down: bool = False
    """A hand left it there."""

    @classmethod
    def of(cls, balloon: Balloon) -> "Lying":
        return cls(balloon.footprint, balloon.color, balloon.under)


class Spot:
    """Takes and gives footprints in the pixels of the whole picture, in which `seen` starts at `corner`."""

    def __init__(self, seen: Comparison, corner: Points, palette: Palette) -> None:
        self._seen, self._corner, self._palette = seen, corner, palette
        self._pushed: list[Footprint] = []
        self._has_lifted = False

    def lifted(self, table: Sequence[Lying], stirred: Sequence[Lying]) -> list[Lying]:
        """Those of `stirred` in whose place is what they hid. Their places no longer count as changed."""
        gone, over = list[Lying](), list[Footprint]()
        for lying in reversed(table):
            if lying in stirred and self._is_laid_bare(lying, over):
                gone.append(lying)
            else:
                over.append(lying.footprint)
        for lying in gone:
            lying.footprint.shifted(-self._corner).paint(self._seen.unlike, 0, grow=2)
        self._has_lifted = bool(gone)
        return gone

    def expect(self, pushed: Sequence[Rabbit], vacated: Sequence[Footprint]) -> None:
        """Puts rabbits that have moved in their new places, so that their print is not taken for balloons."""
        seen, self._pushed = self._seen, list(vacated)
        for rabbit in pushed:
            rabbit.portrait.paint(seen.before, seen.unlike, seen.now, rabbit.pictured.shifted(-self._corner))
            self._pushed.append(rabbit.footprint)

    def exchanges(
        self, table: Sequence[Lying], stirred: Sequence[Lying], shape: Footprint, patience: int
    ) -> tuple[list[Balloon], list[Lying]]:
        """The balloons that are new, and those of `stirred` that can no longer be seen."""
        arrived, seen_again = [], []
        for balloon in new_balloons(self._seen, shape, self._palette, patience):
            balloon = replace(balloon, footprint=balloon.footprint.shifted(self._corner))
            known = next((one for one in table if one.color == balloon.color and balloon.is_at(one.footprint)), None)
            if known is None:
                arrived.append(balloon)
            elif balloon.credit > SOUND_CREDIT:
                known.footprint, known.hidden = balloon.footprint, False
                seen_again.append(known)
        unsure = [lying for lying in stirred if lying not in seen_again]
        missing = self._missing(table, unsure, [one for one in arrived if one.credit > SOUND_CREDIT])
        weak = [one for one in arrived if one.credit <= SOUND_CREDIT]
        if missing or self._pushed or self._has_lifted or not self._explain_all(arrived):
            arrived = [one for one in arrived if one not in weak]
        return arrived, missing

    def _explain_all(self, arrived: Sequence[Balloon]) -> bool:
        left = (self._seen.unlike > 1).view(np.uint8)
        changed = np.count_nonzero(left)
        for balloon in arrived:
            balloon.footprint.shifted(-self._corner).paint(left, 0, grow=0.2 * balloon.footprint.radius)
        return bool(np.count_nonzero(left) < UNEXPLAINED * changed)

    def _missing(self, table: Sequence[Lying], unsure: Sequence[Lying], arrived: Sequence[Balloon]) -> list[Lying]:
        missing, over = [], [balloon.footprint for balloon in arrived]
        for lying in reversed(table):
            if lying in unsure and not self._stays(lying, over):
                missing.append(lying)
            else:
                over.append(lying.footprint)
        return missing

    def _local(self, lying: Lying, over: Sequence[Footprint]) -> tuple[Footprint, list[Footprint]]:
        near = [other.shifted(-self._corner) for other in over if other.is_near(lying.footprint)]
        return lying.footprint.shifted(-self._corner), near

    def _is_laid_bare(self, lying: Lying, over: Sequence[Footprint]) -> bool:
        seen, (footprint, near) = self._seen, self._local(lying, over)
        points = footprint.inside(INSIDE)
        visible = uncovered(points, near, 0.1)
        changed = visible & (sample(seen.unlike, points) > 1)
        if changed.sum() < max(0.1 * len(points), 2 * UNDISTURBED * visible.sum()):
            return False
        now = sample(seen.now, points)
        from_under = tone_steps(now, np.minimum(lying.under * seen.light, 255))
        limit = np.minimum(NEARER * tone_steps(now, sample(seen.before, points)), SAME_TONE)
        return bool((from_under < limit)[changed].mean() > LAID_BARE)

    def _stays(self, lying: Lying, over: Sequence[Footprint]) -> bool:
        seen, (footprint, near) = self._seen, self._local(lying, over)
        share = seen.changed_share(footprint, near)
        if share is None or (share < UNDISTURBED and not any(map(lying.footprint.is_near, self._pushed))):
            return True
        balloon = read_balloon(seen, snap(footprint, seen.now, over=near), self._palette, near)
        if balloon is None or balloon.color != lying.color:
            return False
        if balloon.edge < SAME_EDGE * clearness(footprint, seen.before).mean():
            return False
        lying.footprint, lying.hidden = balloon.footprint.shifted(self._corner), False
        return True
