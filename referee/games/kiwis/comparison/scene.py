"""The kiwis that have been seen in the box, each as it last showed. Which is which is for the tracker to say."""

import math
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

import numpy as np

from referee.games.kiwis.comparison import sameness
from referee.games.kiwis.detection.difference import UNDISTURBED, Difference
from referee.games.kiwis.detection.faces import SHARP, apart
from referee.games.kiwis.detection.fitting import Disc
from referee.games.kiwis.detection.posture import Company, Posture
from referee.games.kiwis.registration.box import Box
from referee.games.kiwis.registration.picture import Picture
from referee.games.kiwis.registration.plan import Cell
from referee.imaging.arrays import Floats

# With less than this share of it in sight, there is no telling whether a kiwi has moved.
LEAST_VISIBLE = 0.12
# With less than this share of it in sight, two readings of a kiwi can differ much.
MOSTLY_VISIBLE = 0.6
# When nothing is known of a crate, its top kiwi may lie on this many others.
TALL_STACK = 4
# In radii: a kiwi whose middle is this far from that of the one below has no support there.
OFF_THE_TOP = 0.95
# Above this chance of lying flat, the tracker keeps no hypothesis in which the kiwi is askew.
PLAINLY_FLAT = 0.99
# Width against length: a leaner that is rounder can sink flat with its print all but in place.
BARELY_ASKEW = 0.8
# In areas of a crate: a change of colour that noise does not make.
LEAST_RECOLORED = 0.01


@dataclass(eq=False)
class Kiwi:
    id: int
    disc: Disc
    cell: Cell
    crates: Set[Cell]
    """Those that it lies over."""
    posture: Posture
    gone_at: float = math.inf
    """When it was found to be there no more."""

    @property
    def is_flat(self) -> bool:
        return self.posture.chance_flat > 0.5

    def overlaps(self, other: "Kiwi", radii: float = 2.0) -> bool:
        return apart(self.disc.pose, other.disc.pose) < radii * self.disc.radius


class Survey(NamedTuple):
    in_front: list[Kiwi]
    """They lie just as they did, and nothing that has moved lay over them."""
    disturbed: list[Kiwi]


@dataclass
class Scene:
    box: Box
    seen: list[Kiwi] = field(default_factory=list)
    """From the back to the front, with those that have gone."""
    _ids: "count[int]" = field(default_factory=lambda: count(1))

    @property
    def kiwis(self) -> list[Kiwi]:
        return [kiwi for kiwi in self.seen if kiwi.gone_at == math.inf]

    def named(self, disc: Disc, posture: Posture) -> Kiwi:
        return Kiwi(next(self._ids), disc, self.box.nearest_crate(disc.pose), self.box.crates_under(disc.pose), posture)

    def top(self, cell: Cell) -> Kiwi | None:
        return next((kiwi for kiwi in reversed(self.kiwis) if kiwi.cell == cell and kiwi.is_flat), None)

    def company(self, disc: Disc, is_first_sight: bool) -> Company:
        cell = self.box.nearest_crate(disc.pose)
        top, beneath = self.top(cell), sum(kiwi.cell == cell for kiwi in self.kiwis)
        is_off_top = top is not None and apart(disc.pose, top.disc.pose) > OFF_THE_TOP * disc.radius
        return Company(TALL_STACK if is_first_sight else beneath, is_off_top)

    def survey(
        self, picture: Picture, change: Difference, changed: Set[Cell], stirred: Set[Cell], struck: Set[Cell]
    ) -> Survey:
        """Checks the kiwis that show in the crates that have changed."""
        survey, over = Survey([], []), list[Kiwi]()
        near = set[Cell]().union(*map(self.box.around, changed | stirred))
        for kiwi in (kiwi for kiwi in reversed(self.kiwis) if kiwi.crates & near):
            in_front = [other for other in over if other.overlaps(kiwi)]
            over.append(kiwi)
            if kiwi.crates & (changed if kiwi.is_flat else changed | stirred) and self._has_moved(
                kiwi, in_front, picture, change, struck
            ):
                survey.disturbed.append(kiwi)
            elif not any(other not in survey.in_front for other in in_front):
                survey.in_front.append(kiwi)
        return survey

    def _has_moved(
        self, kiwi: Kiwi, in_front: Sequence[Kiwi], picture: Picture, change: Difference, struck: Set[Cell]
    ) -> bool:
        """After a flight it takes a second reading to tell, unless too little of the kiwi shows for one to be exact."""
        disc, sight = kiwi.disc, picture.sight(behind=[other.disc.pose for other in in_front])
        visible = visible_share(disc, picture, sight)
        if visible < LEAST_VISIBLE:
            return False
        if kiwi.cell in struck and kiwi.is_flat and visible > MOSTLY_VISIBLE:
            return True
        has_changed = change.share_of(disc.pose, sight) >= UNDISTURBED
        if not has_changed and change.is_only_noise(kiwi.cell):
            return False
        if has_changed and not kiwi.is_flat and disc.squash > BARELY_ASKEW and visible > MOSTLY_VISIBLE:
            return True
        by_its_detail = (
            visible > MOSTLY_VISIBLE or change.area_recolored(sight * picture.sight(kiwi.cell)) > LEAST_RECOLORED
        )
        return not (change.is_only_noise(kiwi.cell) and kiwi.is_flat) and not sameness.is_untouched(
            disc, picture, sight, by_its_detail
        )

    def forget(self, kiwi: Kiwi, time: float) -> None:
        """One that may have been askew can still be somewhere in a heap, so its place is kept."""
        kiwi.gone_at = min(kiwi.gone_at, time)
        if kiwi.posture.chance_flat > PLAINLY_FLAT:
            self.seen.remove(kiwi)

    def add(self, new: Sequence[Kiwi], behind: Iterable[Kiwi]) -> None:
        """`new` is from the back to the front. They go behind those of the old ones that they overlap."""
        front = [old for old in self.seen if old in behind and any(map(old.overlaps, new))]
        self.seen = [*(old for old in self.seen if old not in front), *new, *front]


def visible_share(disc: Disc, picture: Picture, sight: Floats) -> float:
    """The share of a kiwi that is visible now, and was when it was read."""
    (seen,) = SHARP.read(picture.plan, disc.pose[None], sight)
    return float((np.minimum(seen[0], disc.print.seen) * SHARP.areas).sum())
