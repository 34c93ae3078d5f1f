"""Explains what changed in the box. Kiwis are conserved: each one that was there has stayed, moved, fallen or left,
and only what none of them accounts for has come. Whole explanations are weighed against each other.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from referee.games.kiwis import sameness
from referee.games.kiwis.crate_map import FLOWN_IN
from referee.games.kiwis.detection.detector import Detector
from referee.games.kiwis.detection.faces import apart
from referee.games.kiwis.detection.fitting import Disc
from referee.games.kiwis.detection.outlines import flat_poses
from referee.games.kiwis.registration.plan import Cell
from referee.games.kiwis.waiting import Detections
from referee.imaging.arrays import Floats
from referee.vision.assignment import Assignment

# Logarithms of odds, against its having left. A kiwi that is no longer askew usually shows nearby, or lies under a
# newcomer in the crate that it had its foot in. From the top of a wall it can as well have flown off.
STAYS_IN_SIGHT, UNDER_ITS_CRATE, UNDER_ANOTHER_CRATE, UNDER_A_FAR_CRATE = 6.0, 4.0, -0.5, -3.0
# Two kiwis that slide down one wall can end up squarely one on the other, so no sign of the first counts this at most.
WELL_HIDDEN = -1.5
# One newcomer in three has the colour of the kiwi that it knocks flat.
ITS_OWN_COLOR = -1.1
# Beneath a kiwi that has just come to lie askew, what has changed was struck by it, and seldom came with it.
TWO_AT_ONCE = -4.0
# Between two photos a kiwi has usually been launched.
UNFILMED = 0.7
# A flat kiwi is seldom lifted off its stack. If it has gone and one of its colour leans there, it was knocked up.
LIFTED, KNOCKED_UP = -4.0, 1.0
# What newly peeps out from under a newcomer is likelier to have been shoved there than to have come with it, and
# with less than this lead it may be of any colour.
SHOVED_UNDER, UNCLEAR_LEAD = 1.0, 0.4


@dataclass(frozen=True, eq=False)
class Change:
    kind: Literal["came", "moved", "fell", "buried", "rose", "left"]
    """A kiwi that was askew `fell` flat, or was `buried` as it did. One that `rose` was taken for flat before."""
    cell: Cell
    disc: Disc
    chance: float
    before: Disc | None = None
    """The same kiwi as it was, or else the top that it may have been."""


class Tracker:
    def __init__(self, detector: Detector, found: Detections, flights: Mapping[Cell, float]) -> None:
        """`flights` has the logarithm of the odds that a flight ended in each crate."""
        self._detector, self._found, self._scene = detector, found, detector.scene
        scene, old = self._scene, self._scene.tops
        self._tops = {cell: top for cell, top in found.tops.items() if cell in found.read and top is not old.get(cell)}
        self._under = {cell: disc for cell, disc in found.under.items() if cell in self._tops}
        self._askew = [disc for disc in found.askew if disc not in scene.askew]
        self._gone = [disc for disc in scene.askew if disc not in found.askew]
        self._covered = {cell: old[cell] for cell in (self._tops.keys() | found.bare & found.read) & old.keys()}
        self._flights = {cell: flights.get(cell, UNFILMED) for cell in self._tops}
        # A kiwi that has newly come to lie askew accounts for the flights that ended beneath it.
        gained = Counter(disc.color for disc in self._askew) - Counter(disc.color for disc in self._gone)
        for disc in (disc for disc in self._askew if disc.color in gained):
            self._flights |= dict.fromkeys(scene.crates_under(disc), TWO_AT_ONCE)
        # So can one that stands on its edge, too steeply to be made out.
        self._flights |= dict.fromkeys(found.overhung, TWO_AT_ONCE)
        # So may whatever has come to show beside a top.
        for cell in found.cluttered & self._flights.keys():
            self._flights[cell] = min(self._flights[cell], 0)
        self._stayed: dict[Cell, float] = {}
        """The logarithm of the odds that each crate's top is still the same kiwi."""
        self._story = Assignment[Disc, Disc | Cell]()
        """Each old kiwi's partner is the new reading that it has become, or the crate in which it is buried."""

    def track(self) -> list[Change]:
        """In the order of the stacks. The scene is brought up to date."""
        for cell, top in self._covered.items():
            self._weigh_top(cell, top)
        for kiwi in self._gone:
            self._weigh_fall(kiwi)
        for cell, disc in self._under.items():
            self._weigh_under(cell, disc)
        changes = list(self._changes())
        for change in changes:
            stack, disc = self._scene.stacks[change.cell], change.disc
            if change.kind == "rose" or (change.kind == "left" and disc in stack):
                stack.pop()
            elif change.kind == "moved" and change.before in stack:
                stack[-1] = disc
            elif change.kind == "buried" or (change.kind != "left" and disc not in self._askew):
                stack.append(disc)
        for cell in self._covered.keys() - self._tops.keys():
            self._scene.stacks[cell].clear()
        self._scene.askew = self._found.askew
        found, detector = self._found, self._detector
        self._scene.settle(found.read, detector.picture, detector.difference.settled, found.unexplained)
        return changes

    def _weigh_top(self, cell: Cell, before: Disc) -> None:
        for disc in self._askew if cell in self._found.bare else ():
            if disc.color == before.color and cell in self._scene.crates_under(disc):
                self._story.allow(before, disc, KNOCKED_UP)
        if (now := self._tops.get(cell)) is None:
            return
        flight = self._flights[cell]
        if sameness.likeness(now, before) > sameness.LEGIBLE:
            flight = min(flight, FLOWN_IN)
        # A kiwi that slid uncovers what it lay on, whereas one that was landed on still peeps out from beneath.
        # That shows little if what it lay on has its colour.
        peeps = self._lies_there(before, self._beside(cell, now))
        if any(lower.color == before.color for lower in self._scene.stacks[cell][-2:-1]):
            peeps = min(peeps, peeps / 3)
        self._stayed[cell] = self._same(now, before, cell, sameness.SHOVES) - peeps - flight
        self._story.allow(before, now, self._stayed[cell])
        for lower in self._scene.stacks[cell][-2:-1]:
            if sameness.lies_at(now, lower):
                self._story.allow(lower, now, self._same(now, lower, cell, sameness.SHOVES) + LIFTED)

    def _weigh_fall(self, kiwi: Disc) -> None:
        for cell, now in [*self._tops.items(), *((None, disc) for disc in self._askew)]:
            if now.color == kiwi.color:
                odds = STAYS_IN_SIGHT + max(
                    self._same(now, kiwi, cell, sameness.FALLS), -2 * min(kiwi.squash, 0.7) ** 2
                )
                flight = min(self._flights[cell], FLOWN_IN) / 3 if cell else 0
                self._story.allow(kiwi, now, odds - flight - apart(now.pose, kiwi.pose) ** 2)
        for cell in self._scene.around(self._scene.nearest_crate(kiwi)) & self._tops.keys():
            if not (cell in self._under and _is_alike(self._under[cell], kiwi)):
                # It can hardly get under a top that has only been shaken.
                self._story.allow(kiwi, cell, self._odds_of_a_burial(kiwi, cell) - max(0, self._stayed.get(cell, 0)))

    def _weigh_under(self, cell: Cell, now: Disc) -> None:
        stack, shown = self._scene.stacks[cell], self._beside(cell, self._tops[cell])
        around, is_glimpsed = shown * self._beside(cell, now), now in self._found.glimpsed
        for kiwi in self._gone:
            if _is_alike(now, kiwi):
                self._story.allow(kiwi, now, UNDER_ITS_CRATE + STAYS_IN_SIGHT)
        for top in stack[-1:]:
            if _is_alike(now, top):
                is_another = is_glimpsed and now.face is not top.face and not sameness.lies_at(now, top, 0.1)
                self._story.allow(top, now, SHOVED_UNDER - 2 * is_another - min(self._lies_there(top, around), 2) / 2)
            # One from lower down can be laid bare where it was, but cannot be shoved over the old top.
            is_higher = is_glimpsed or self._lies_there(top, shown - around) < -2
            for kiwi in stack[:-1]:
                if _is_alike(now, kiwi) and (sameness.lies_at(now, kiwi, 0.12) or not is_higher):
                    self._story.allow(kiwi, now, SHOVED_UNDER)

    def _odds_of_a_burial(self, kiwi: Disc, cell: Cell) -> float:
        top, detector = self._tops[cell], self._detector
        radius = float(top.pose[2])
        poses = flat_poses(detector.view.centre_of(cell, 0.8), [radius], 0.03, max(0.03, 0.48 - radius))
        sight = self._beside(cell, top, 1.06) * self._beside(cell, self._under.get(cell, top), 1.06)
        peeps = sameness.odds_of_lying_under(kiwi, poses, detector.picture, self._scene, sight)
        had_its_foot_in = np.abs(kiwi.pose[:2] - 0.5 - cell[::-1]).max() < (0.42 if kiwi.squash > 0.9 else 0.52)
        if had_its_foot_in:
            return UNDER_ITS_CRATE + (peeps + ITS_OWN_COLOR if kiwi.color == top.color else max(peeps, WELL_HIDDEN))
        is_beside = cell in self._scene.crates_under(kiwi, 1.2) and kiwi.cell in self._scene.crates
        return peeps + (UNDER_ANOTHER_CRATE if is_beside else UNDER_A_FAR_CRATE)

    def _changes(self) -> Iterator[Change]:
        story, tops, crate_of = self._story, self._tops, self._scene.nearest_crate
        for cell, disc in self._under.items():
            if (owner := story.owner_of(disc)) is None:
                yield Change("came", cell, disc, 1.0)
            elif owner in self._gone:
                yield Change("buried", cell, replace(disc, face=owner.face), story.chance(owner, disc), tops[cell])
        for kiwi in self._gone:
            if isinstance(crate := story.partner_of(kiwi), tuple):
                yield Change("buried", crate, kiwi, story.chance(kiwi, crate), tops[crate])
            elif crate is None:
                buried, crate = max(((story.chance(kiwi, cell), cell) for cell in tops), default=(0, crate_of(kiwi)))
                yield Change("left", crate, kiwi, 1 - buried, tops.get(crate))
        for cell in sorted(tops.keys() | self._covered.keys()):
            now, top = tops.get(cell), self._covered.get(cell)
            owner = story.owner_of(now) if now else None
            is_uncovered = owner is not top and owner in self._scene.stacks[cell]
            if top and (is_uncovered or not (now or story.partner_of(top))):
                yield Change("left", cell, top, 1.0)
            if now and owner and owner not in self._gone:
                yield Change("moved", cell, now, story.chance(owner, now), owner)
            elif now:
                yield Change("fell" if owner else "came", cell, now, 1 - story.chance(top, now) if top else 1.0, top)
        for disc in self._askew:
            if (owner := story.owner_of(disc)) is None or owner in self._gone:
                yield Change("moved" if owner else "came", crate_of(disc), disc, 1.0, owner)
            else:
                yield Change(
                    "rose", next(cell for cell, top in self._covered.items() if top is owner), disc, 1.0, owner
                )

    def _same(self, now: Disc, before: Disc, cell: Cell | None, moves: sameness.Moves) -> float:
        return sameness.odds_of_the_same(now, before, self._detector.picture, self._detector.sight(cell), moves)

    def _beside(self, cell: Cell, top: Disc, berth: float = 1.0) -> Floats:
        return self._detector.sight(cell) * self._detector.picture.sight(behind=[top.pose], berth=berth)

    def _lies_there(self, kiwi: Disc, sight: Floats) -> float:
        return sameness.odds_of_lying_there(kiwi, self._detector.picture, self._detector.difference.settled, sight)


def _is_alike(disc: Disc, before: Disc) -> bool:
    return disc.color == before.color or disc.lead < UNCLEAR_LEAD
