"""Mends the calls of kiwis whose faces have turned out to be another player's."""

from collections.abc import Iterator, Set
from dataclasses import dataclass, replace

from referee.games.kiwis.calibration.known_faces import KnownFaces
from referee.games.kiwis.detection.faces import Face
from referee.games.kiwis.registration.plan import Cell
from referee.games.kiwis.rules import KiwiState
from referee.rules.log import Askew, Doubt, Landed, Missed, Replace
from referee.rules.reasons import Reason
from referee.rules.ruling import SURE
from referee.vision.watcher import Sighting

# The confidence of a mended call that is also a question.
UNSURE = 0.6


@dataclass(eq=False)
class _Called:
    call: Landed | Askew | Missed
    face: Face
    sighting: Sighting


class Recoloring:
    def __init__(self, known: KnownFaces) -> None:
        self._known = known
        self._called: list[_Called] = []

    def note(self, sighting: Sighting, face: Face) -> None:
        call = sighting.what.call if isinstance(sighting.what, Replace) else sighting.what
        if self._known.learning and isinstance(call, Landed | Askew | Missed):
            self._called.append(_Called(call, face, sighting))

    def mendings(self, state: KiwiState) -> Iterator[Sighting]:
        """A call that has been withdrawn or replaced since is left alone."""
        if not (stale := [each for each in self._called if each.call.color != each.face.color]):
            return
        ids = {id(event.call.what): event.call.id for event in state.events}
        standing = [each for each in stale if id(each.call) in ids]
        tops = {stack[-1].id for stack in state.stacks.values()}
        mended = {each: replace(each.call, color=each.face.color) for each in standing}
        on_top = [call for each, call in mended.items() if isinstance(call, Landed) and ids[id(each.call)] in tops]
        group = state.won_with(on_top)
        for each, call in mended.items():
            mending, doubt = Replace(ids[id(each.call)], call), each.sighting.doubt
            if doubt and doubt.reason != Reason.KIWI_COLOR:
                yield Sighting(mending, each.sighting.confidence, _recolored(doubt, call.color))
            elif doubt := self._doubt_of(call, each.face, group):
                yield Sighting(mending, UNSURE, doubt)
            else:
                yield Sighting(mending, max(each.sighting.confidence, SURE))
            each.call = call

    def _doubt_of(self, call: Landed | Askew | Missed, face: Face, group: Set[Cell]) -> Doubt | None:
        if not isinstance(call, Landed):
            return None
        if rival := self._known.rivals.get(face):
            values = {"color": call.color, "rival": rival}
            return Doubt(Reason.KIWI_COLOR, call.cell, instead=replace(call, color=rival), values=values)
        return Doubt(Reason.GROUP_UNCLEAR, call.cell, values={"color": call.color}) if call.cell in group else None


def _recolored(doubt: Doubt, color: str) -> Doubt:
    instead = replace(doubt.instead, color=color) if isinstance(doubt.instead, Landed | Askew) else doubt.instead
    return replace(doubt, instead=instead, values={**doubt.values, "color": color})
