"""Keeps a round's log in step with what the tracker believes: it makes calls, asks, and mends both, for any game."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from referee.rules.log import Answer, Doubt, Insert, Observation, Replace, Retract
from referee.rules.ruling import SURE, WINNER_RISK
from referee.vision.tracking import Belief, Key, Tracker
from referee.vision.watcher import Receipt, Rival, Sighting

# A question is withdrawn when later evidence makes the call this likely. It is above `SURE`, so that none flickers.
SETTLED = 1 - WINNER_RISK
# A story that is less likely than this is not played through the rules.
NEGLIGIBLE = 0.003


@dataclass
class _Line:
    """What the log has been told about one key."""

    call: Observation | None = None
    called: Receipt = field(default_factory=Receipt)
    asked: Receipt = field(default_factory=Receipt)
    """It has a `doubt_id` while a question is open."""

    @property
    def id(self) -> int | None:
        return self.called.id


class Ledger:
    def __init__(self, tracker: Tracker[Any, Any]) -> None:
        self._tracker, self._model = tracker, tracker.model
        self._lines: dict[Key, _Line] = {}

    def id_of(self, key: Key) -> int | None:
        """The log's id of the call that stands for this key."""
        return self._lines[key].id if key in self._lines else None

    @property
    def calls(self) -> dict[Key, Observation]:
        return {key: line.call for key, line in self._lines.items() if line.call}

    def has_called(self, key: Key) -> bool:
        return key in self._lines and self._lines[key].call is not None

    def adopt(self, key: Key, call: Observation, id: int | None = None) -> None:
        """Takes a call as made without writing it: the log has it already, or must not have it."""
        self._lines[key] = _Line(call, Receipt(id))

    def news(self, beliefs: Iterable[Belief]) -> list[tuple[Key, Sighting]]:
        """Give it all the tracker's beliefs, or all up to some key. The sightings are to be written in this order."""
        listed = {belief.key: belief for belief in beliefs}
        forgotten = {key: Belief(key, None, 1.0, None) for key in self._lines}
        news = [(key, one) for key, belief in sorted((forgotten | listed).items()) for one in self._mend(belief)]
        # Of two calls that are inserted after the same one, the later must be written first.
        late = [each for each in news if isinstance(each[1].what, Insert)]
        return [*reversed(late), *(each for each in news if each not in late)]

    def rivals(self) -> list[Rival]:
        """The other stories, each as the questions on which it differs from the log."""
        rivals = []
        for chance, world in self._tracker.chances()[1:]:
            if chance > NEGLIGIBLE:
                calls = self._model.calls(world)
                keys = sorted(self._lines.keys() | calls.keys())
                rivals.append(Rival(chance, tuple(one for key in keys for one in self._differ(key, calls.get(key)))))
        return rivals

    def _mend(self, belief: Belief) -> Iterator[Sighting]:
        key, call, chance, rival = belief
        line = self._lines.setdefault(key, _Line())
        was, question = line.call, line.asked.doubt_id
        if call == was and (chance < SETTLED if question else chance >= SURE):
            return
        if question and (was is None or call == was):
            yield Sighting(Answer(question, yes=was is not None), chance)
        if call is None and line.id:
            yield Sighting(Retract(line.id), chance)
        line.call, line.asked = call, Receipt()
        if call is None or was is None:
            line.called = line.asked if call else Receipt()
        doubt = self._question(key, call, rival) if chance < SURE else None
        if call and was is None:
            what = Insert(call, self._id_before(key)) if self._is_late(key) else call
            yield Sighting(what, chance, doubt, receipt=line.asked)
        elif call and call != was and line.id:
            yield Sighting(Replace(line.id, call), chance, doubt, receipt=line.asked)
        elif doubt and (line.id or call is None):
            after = self._id_before(key) if call is None and self._is_late(key) else None
            yield Sighting(replace(doubt, about=line.id, after=after), chance, receipt=line.asked)

    def _differ(self, key: Key, rival: Observation | None) -> Iterator[Sighting]:
        line = self._lines.setdefault(key, _Line())
        if self._gist(rival) == self._gist(line.call) or (line.call and not line.id):
            return
        if doubt := self._question(key, line.call, rival):
            # The receipt of a call keeps that call's id.
            line.asked = Receipt(doubt_id=line.asked.doubt_id)
            after = None if line.id else self._id_before(key)
            yield Sighting(replace(doubt, about=line.id, after=after), receipt=line.asked)

    def _question(self, key: Key, call: Observation | None, rival: Observation | None) -> Doubt | None:
        doubt = self._model.question(key, call, rival)
        return doubt and replace(doubt, instead=rival)

    def _is_late(self, key: Key) -> bool:
        return any(other > key and line.id for other, line in self._lines.items())

    def _id_before(self, key: Key) -> int:
        earlier = [(other, line.id) for other, line in self._lines.items() if other < key and line.id]
        return max(earlier)[1] if earlier else 0

    def _gist(self, call: Observation | None) -> Hashable:
        return call and self._model.gist(call)
