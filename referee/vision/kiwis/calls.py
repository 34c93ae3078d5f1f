"""Turns what changed in the box into calls and doubts."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from calibration.kiwis.fitting import Disc
from referee.rules.kiwis import KiwiState
from referee.rules.log import Askew, Doubt, Landed, Replace, Retract
from referee.rules.words import Cell, cell_name
from referee.vision.kiwis.posture import FAIR_FIT
from referee.vision.kiwis.sameness import is_the_very_same
from referee.vision.kiwis.scene import FAINT, Arrival, Changes, Scene

# Odds of being another kiwi between these are too even to call without asking.
UNSURE = (0.3, 0.7)
# A colour with less lead than this over the next is asked about.
CLEAR_LEAD = 0.25


@dataclass(frozen=True, eq=False)
class Finding:
    """A sighting that is not yet placed in the frame."""

    what: Landed | Askew | Doubt | Retract | Replace
    cell: Cell
    disc: Disc | None = None
    confidence: float = 1.0
    doubt: Doubt | None = None
    handled: bool = False
    """It is the work of a hand, or of a box being tipped."""


class Caller:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._buried: dict[Cell, list[Disc]] = defaultdict(list)

    def first_sight(self, changes: Changes, state: KiwiState) -> Iterator[Finding]:
        """What the box holds that the state does not, other than where the players have overruled the camera."""
        loose = [kiwi.color for kiwi in state.askew]
        for disc in changes.askew:
            if disc.color in loose:
                loose.remove(disc.color)
            else:
                yield self._askew(disc)
        overruled = {(call.cell, call.color) for call in state.overruled if isinstance(call, Landed)}
        for arrival in changes.arrivals:
            cell, color = arrival.cell, arrival.disc.color
            if color == state.top(cell) or (cell, color) in overruled:
                continue
            if (cell, state.top(cell)) in overruled and any(kiwi.color == color for kiwi in state.stacks[cell]):
                continue
            if fell := color in loose:
                loose.remove(color)
            yield _landing(arrival, fell=fell, under_hand=False)

    def calls(self, changes: Changes, state: KiwiState, handled: Collection[Cell]) -> Iterator[Finding]:
        """`handled` are the crates that a hand has covered since they were last read."""
        new = []
        for arrival in [self._beside_a_fall(each, changes) for each in changes.arrivals]:
            if arrival.odds <= 0.5:
                yield from self._second_look(arrival, state)
            elif self._is_uncovered(arrival):
                yield from _taken_out(arrival.cell, state)
            else:
                new.append(arrival)
                self._buried[arrival.cell] += [arrival.covered] if arrival.covered else []
        for cell in changes.emptied:
            self._buried.pop(cell, None)
            yield from _taken_out(cell, state)
        askew = list(changes.askew)
        for disc in changes.fallen:
            yield from self._fall(disc, new, askew, changes, handled)
        for arrival in new:
            yield _landing(arrival, fell=False, under_hand=arrival.cell in handled)
        yield from map(self._askew, askew)

    def _beside_a_fall(self, arrival: Arrival, changes: Changes) -> Arrival:
        """A kiwi that is no longer askew went somewhere, so faint signs of a new top there count for more."""
        for disc in changes.fallen:
            within_reach = self._scene.within_reach(disc)
            nearby = [each for each in changes.arrivals if each.cell in within_reach]
            its_color = [each for each in nearby if each.disc.color == disc.color]
            likeliest = [max(group, key=lambda each: each.odds) for group in (nearby, its_color) if group]
            if arrival in likeliest and arrival.odds > FAINT:
                return replace(arrival, odds=max(arrival.odds, UNSURE[1]))
        return arrival

    def _fall(
        self, disc: Disc, new: list[Arrival], askew: list[Disc], changes: Changes, handled: Collection[Cell]
    ) -> Iterator[Finding]:
        """Where a kiwi that was askew has gone. Takes it out of `new` or `askew` if it is one of them."""
        within_reach = self._scene.within_reach(disc)
        nearby = sorted(
            (each for each in new if each.cell in within_reach), key=lambda each: _distance(disc, each.cell)
        )
        in_sight = [each for each in nearby if each.disc.color == disc.color]
        if in_sight:
            itself = min(in_sight, key=lambda each: (each.disc.face is not disc.face, -_distance(disc, each.cell)))
            new.remove(itself)
            yield _landing(itself, fell=True, under_hand=itself.cell in handled)
        elif shifted := self._scene.shifted(disc, askew):
            askew.remove(shifted)
        elif nearby:
            cell = nearby[0].cell
            question = (
                f"Did the {disc.color} kiwi fall flat in {cell_name(cell)}, under the {nearby[0].disc.color} one?"
            )
            # A kiwi that leans has its foot in a crate; one that lay on the walls could as well have flown off.
            sure = disc.squash < 0.9 and len(nearby) == 1
            what = Landed(cell, disc.color, fell=True, under_hand=cell in handled)
            yield Finding(what, cell, disc, 0.9 if sure else 0.6, None if sure else Doubt(message=question, cell=cell))
        elif not within_reach & set(handled):
            cell = self._nearest_crate(disc)
            question = f"Did the {disc.color} kiwi that lay askew fall flat in {cell_name(cell)}?"
            yield Finding(
                Doubt(message=question, cell=cell, instead=Landed(cell, disc.color, fell=True)),
                cell,
                disc,
                0.5,
                handled=True,
            )

    def _second_look(self, arrival: Arrival, state: KiwiState) -> Iterator[Finding]:
        """The kiwi that was on top, probably. Its colour is mended if it is clearer now."""
        cell, disc, before = arrival.cell, arrival.disc, arrival.covered
        if before and before.color != disc.color and state.top(cell) == before.color:
            was, mended = Landed(cell, before.color), Landed(cell, disc.color)
            doubt = Doubt(message=f"Is the kiwi on top in {cell_name(cell)} {disc.color}?", cell=cell, instead=was)
            sure = disc.lead > 2 * CLEAR_LEAD
            yield Finding(
                Replace(state.stacks[cell][-1].id, mended), cell, disc, _confidence(disc), None if sure else doubt
            )
        elif arrival.odds > UNSURE[0]:
            yield Finding(
                Doubt(message=_second_kiwi(arrival), cell=cell, instead=Landed(cell, disc.color)),
                cell,
                disc,
                arrival.odds,
            )

    def _is_uncovered(self, arrival: Arrival) -> bool:
        """Whether the top is the very kiwi that lay beneath, in the same place and turned the same way."""
        disc, beneath = arrival.disc, self._buried[arrival.cell]
        uncovered = bool(beneath) and arrival.covered is not None and is_the_very_same(disc, beneath[-1])
        if uncovered:
            beneath.pop()
        return uncovered

    def _askew(self, disc: Disc) -> Finding:
        cell = self._nearest_crate(disc)
        return Finding(Askew(cell, disc.color), cell, disc, _confidence(disc))

    def _nearest_crate(self, disc: Disc) -> Cell:
        return min(sorted(self._scene.crates_under(disc)), key=lambda cell: _distance(disc, cell))


def _landing(arrival: Arrival, fell: bool, under_hand: bool) -> Finding:
    cell, disc = arrival.cell, arrival.disc
    what, doubt = Landed(cell, disc.color, fell, under_hand), None
    if disc.rival and disc.lead < CLEAR_LEAD:
        question = f"Is the new kiwi in {cell_name(cell)} {disc.color} rather than {disc.rival}?"
        doubt = Doubt(message=question, cell=cell, instead=replace(what, color=disc.rival))
    elif arrival.odds < UNSURE[1] and not fell:
        doubt = Doubt(message=_second_kiwi(arrival), cell=cell)
    return Finding(what, cell, disc, min(arrival.odds, _confidence(disc)), doubt, under_hand)


def _taken_out(cell: Cell, state: KiwiState) -> Iterator[Finding]:
    if cell in state.stacks:
        kiwi = state.stacks[cell][-1]
        question = f"The {kiwi.color} kiwi has gone from {cell_name(cell)}. Should it still count?"
        yield Finding(Doubt(message=question, cell=cell, about=kiwi.id), cell, None, 0.5, handled=True)


def _second_kiwi(arrival: Arrival) -> str:
    again = arrival.covered and arrival.covered.color == arrival.disc.color
    return f"Did a {'second ' if again else ''}{arrival.disc.color} kiwi land in {cell_name(arrival.cell)}?"


def _confidence(disc: Disc) -> float:
    return float(np.clip(min(0.5 + disc.lead, 1 - 0.4 * disc.misfit / FAIR_FIT), 0.3, 1))


def _distance(disc: Disc, cell: Cell) -> float:
    return float(np.hypot(disc.pose[0] - cell[1] - 0.5, disc.pose[1] - cell[0] - 0.5))
