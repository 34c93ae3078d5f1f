"""Applies a log's corrections, leaving the calls that stand and the doubts that are open."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from referee.rules.log import Answer, Doubt, Entry, Finished, Insert, Observation, Replace, Retract, Seated, Undo
from referee.rules.state import Call


@dataclass(frozen=True)
class OpenDoubt:
    id: int
    frame: int
    time: float
    doubt: Doubt
    confidence: float = 1.0
    """That the referee is right, as far as the camera can tell."""


@dataclass
class Corrected:
    order: list[int] = field(default_factory=list)
    """Ids in playing order. Withdrawn calls and doubts keep their places, so that a call can go in after them."""
    calls: dict[int, Call] = field(default_factory=dict)
    doubts: dict[int, OpenDoubt] = field(default_factory=dict)
    settled: set[int] = field(default_factory=set)
    """The calls that the players have ruled on, which the camera may no longer change."""

    def moments(self) -> Iterator[list[Call]]:
        """The standing calls in order: the camera's by frame, and each of the players' by itself."""
        moment, key = list[Call](), None
        for call in (self.calls[id] for id in self.order if id in self.calls):
            own_key = key if call.together else (call.frame, call.by == "players" and call.id)
            if moment and own_key != key:
                yield moment
                moment = []
            moment.append(call)
            key = own_key
        if moment:
            yield moment

    def take(self, entry: Entry) -> None:
        match entry.what:
            case Doubt():
                self._place(entry.id, entry.what.after)
                if entry.what.about is None or entry.what.about in self.calls.keys() - self.settled:
                    self.doubts[entry.id] = OpenDoubt(entry.id, entry.frame, entry.time, entry.what, entry.confidence)
            case Retract(id):
                self._change(id, None, entry)
            case Replace(id, what):
                self._change(id, what, entry)
            case Insert(what, after, together):
                self._place(entry.id, after)
                if isinstance(what, Seated) and after == 0:  # It has been so all along, whatever was said before.
                    earlier = {id for id, call in self.calls.items() if isinstance(call.what, Seated)}
                    if entry.by == "camera" and earlier & self.settled:
                        return
                    self.calls = {id: call for id, call in self.calls.items() if id not in earlier}
                self._make(entry.id, what, entry, together)
            case Answer(id, yes) if id in self.doubts:
                self._answer(self.doubts.pop(id), yes, entry)
            case Answer() | Undo():
                pass
            case what:
                if isinstance(what, Finished) and what.unsettled is not None:
                    self._forget_since(entry.time - what.unsettled - 1e-6)
                self.order.append(entry.id)
                self._make(entry.id, what, entry)

    def _place(self, id: int, after: int | None) -> None:
        place = 0 if after == 0 else self.order.index(after) + 1 if after in self.order else len(self.order)
        self.order.insert(place, id)

    def _forget_since(self, time: float) -> None:
        self.calls = {id: call for id, call in self.calls.items() if call.time < time or id in self.settled}
        self.doubts = {id: asked for id, asked in self.doubts.items() if asked.time < time}

    def _make(self, id: int, what: Observation, entry: Entry, together: bool = False) -> None:
        self.calls[id] = Call(id, entry.frame, entry.time, what, entry.confidence, entry.by, together, what)
        if entry.by == "players":
            self.settled.add(id)

    def _change(self, id: int, what: Observation | None, entry: Entry) -> None:
        if id not in self.calls or (entry.by == "camera" and id in self.settled):
            return
        if what is None:
            del self.calls[id]
        else:
            self.calls[id] = replace(self.calls[id], what=what, confidence=entry.confidence)
        if entry.by == "players":
            self.settled.add(id)
        self.doubts = {key: other for key, other in self.doubts.items() if other.doubt.about != id}

    def _answer(self, asked: OpenDoubt, yes: bool, entry: Entry) -> None:
        doubt = asked.doubt
        if doubt.about in self.calls:
            self._change(doubt.about, self.calls[doubt.about].what if yes else doubt.instead, entry)
        elif yes and doubt.instead:
            self.calls[asked.id] = Call(asked.id, asked.frame, asked.time, doubt.instead, entry.confidence)
            self.settled.add(asked.id)


def in_force(log: Sequence[Entry]) -> list[Entry]:
    """The entries that have not been undone."""
    undone = {entry.what.id for entry in log if isinstance(entry.what, Undo)}
    return [entry for entry in log if entry.id not in undone and not isinstance(entry.what, Undo)]


def corrected(log: Sequence[Entry]) -> Corrected:
    result = Corrected()
    for entry in in_force(log):
        result.take(entry)
    return result


def overruled(log: Sequence[Entry], calls: Corrected) -> list[Observation]:
    """The camera's calls that the players withdrew or changed, and the players' own."""
    undone = {entry.what.id for entry in log if isinstance(entry.what, Undo)}
    found: list[Observation] = []
    for entry in log:
        standing = calls.calls.get(entry.id)
        called = entry.what.call if isinstance(entry.what, Insert) else entry.what
        if isinstance(entry.what, Insert) and entry.by == "players":
            found += [standing.what] if standing else []
        elif isinstance(called, Observation) and entry.id in undone | calls.settled:
            found += [] if standing and standing.what == called else [called]
    return found
