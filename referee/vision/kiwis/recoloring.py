"""Mends the calls of kiwis whose faces have turned out to be another player's."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from calibration.kiwis.faces import Face
from referee.rules.kiwis import KiwiState
from referee.rules.log import Askew, Doubt, Landed, Missed, Replace
from referee.rules.reasons import Reason
from referee.vision.kiwis.known_faces import KnownFaces
from referee.vision.watcher import Sighting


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
            confidence, doubt = each.sighting.confidence, each.sighting.doubt
            doubt = _recolored(doubt, call.color) if doubt and doubt.reason != Reason.KIWI_COLOR else None
            if isinstance(call, Landed) and call.cell in group and not doubt:
                confidence, doubt = 0.6, Doubt(Reason.GROUP_UNCLEAR, call.cell, values={"color": call.color})
            yield Sighting(Replace(ids[id(each.call)], call), confidence, doubt)
            each.call = call


def _recolored(doubt: Doubt, color: str) -> Doubt:
    instead = replace(doubt.instead, color=color) if isinstance(doubt.instead, Landed | Askew) else doubt.instead
    return replace(doubt, instead=instead, values={**doubt.values, "color": color})
