"""Reports a round of Flying Kiwis: gives the tracker each reading's evidence, and says what follows."""

from collections.abc import Hashable, Iterator, Sequence, Set
from dataclasses import replace
from math import inf

from referee.games.kiwis.overlay import Exhibit, crate_region, kiwi_mark, wall_marks
from referee.games.kiwis.reader import Findings
from referee.games.kiwis.report.blind_spells import DISTURBANCES, BlindSpells
from referee.games.kiwis.report.clearing import Clearing
from referee.games.kiwis.report.known_calls import KnownCalls
from referee.games.kiwis.report.wins import WinGuard
from referee.games.kiwis.rules import KiwiState
from referee.games.kiwis.tracking import TRACKING
from referee.games.kiwis.tracking.model import KiwiModel
from referee.games.kiwis.tracking.world import Lie, Piece
from referee.rules.log import Askew, BoxSeen, Doubt, Finished, Landed, Missed, Reached, Replace
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.rules.state import State
from referee.rules.words import Cell
from referee.vision.ledger import Ledger
from referee.vision.life_cycle import EVEN_CHANCE, Seen
from referee.vision.trace import Note, Trace
from referee.vision.tracking import Key
from referee.vision.unread import OVERDUE_SECONDS, Unread
from referee.vision.watcher import Mark, Region, Rival, Sighting

BY_HAND = (Reason.HAND, Reason.COVERED)


class KiwiReport:
    def __init__(self) -> None:
        self._has_leftovers = False
        """What is in the box belongs to the last round, and nothing counts until it is empty."""
        self.new_round()

    def new_round(self) -> None:
        self._model = KiwiModel(Setup("kiwis"))
        self._tracker = TRACKING.tracker(self._model, TRACKING.odds)
        self._ledger, self._guard, self._known_calls = Ledger(self._tracker), WinGuard(), KnownCalls()
        self._clearing, self._blind_spells = Clearing(), BlindSpells()
        self._latest: Findings | None = None
        self._exhibits: dict[int, Exhibit] = {}
        self._handled: Set[Cell] = set()
        self._has_ended = self._has_warned_of_burials = False

    @property
    def is_clear(self) -> bool:
        return self._latest is not None and self._latest.is_empty

    def rivals(self) -> Sequence[Rival]:
        return self._ledger.rivals()

    def report(self, seen: Seen[Findings], unread: Unread[Hashable], believed: State, trace: Trace) -> list[Sighting]:
        assert isinstance(believed, KiwiState)
        time, is_photo, look, findings = seen
        sightings = list(self._box_size(findings, believed))
        doubts = self._weigh(findings, unread, believed, trace) if findings else []
        pending = unread.since.keys() - (findings.read if findings else set())
        if self.is_clear and not (look.covered or pending):
            self._has_leftovers = False
            if _had_kiwis(believed) or (believed.may_be_practice and believed.pieces_lying and self._clearing.began):
                return self._found_empty(time, doubts, believed)
            self._clearing = Clearing()
        if self._has_leftovers or self._has_ended:
            return sightings
        if self._clearing.is_overtaken and _had_kiwis(believed):
            return self._finish(time)
        self._guard.see(time, look.moving)
        if self._latest and (findings or self._guard.is_waiting):
            hidden = {cell for cell in pending if unread.hidden_by(cell) or self._guard.is_moving(cell, time)}
            unsure = self._tracker.world.heaps.union(self._latest.unsure)
            unclear = {cell: unread.since[cell] for cell in hidden} | dict.fromkeys(unsure, -inf)
            calls = self._calls(unclear, inf if is_photo else time, believed)
            doubts += self._burials(calls, findings, is_photo, believed) if findings and not doubts else []
            sightings += calls
        if look.lost_seconds and not believed.outcome and not look.moving.isdisjoint(believed.stacks):
            doubts += self._blind_spells.lose_flights(look.lost_seconds)
        sightings += [Sighting(doubt, EVEN_CHANCE, focus=look.area) for doubt in doubts]
        if look.covered and believed.has_begun and not (believed.warned or believed.outcome):
            sightings.append(Sighting(Reached(), focus=look.area))
        return sightings

    def end(self, time: float) -> list[Sighting]:
        self._has_leftovers = True
        return self._finish(time)

    def marks(self, believed: State) -> Sequence[Mark]:
        if not (self._latest and isinstance(believed, KiwiState)):
            return ()
        grid = self._latest.grid
        misses = (one for one in self._exhibits.values() if one.label == "miss")
        marks = wall_marks(grid)
        for pose, cell, label, grounds in (*self._latest.exhibits.values(), *misses):
            if label:
                marks.append(kiwi_mark(grid, pose, grounds.color, label))
            elif cell in believed.stacks:
                marks.append(kiwi_mark(grid, pose, believed.top(cell), str(len(believed.stacks[cell]))))
        return marks

    def _box_size(self, findings: Findings | None, state: KiwiState) -> Iterator[Sighting]:
        if findings and not self._latest and (findings.grid.rows, findings.grid.cols) != (state.rows, state.cols):
            yield Sighting(BoxSeen(findings.grid.rows, findings.grid.cols))

    def _weigh(self, findings: Findings, unread: Unread[Hashable], state: KiwiState, trace: Trace) -> list[Doubt]:
        """Has the tracker explain a reading. Returns the questions about what has left, and what went unseen."""
        evidence, earlier = findings.evidence, self._tracker.world.calls
        self._handled = {cell for cell in findings.read if unread.hidden_by(cell) in BY_HAND}
        crates = tuple(replace(crate, is_handled=crate.cell in self._handled) for crate in evidence.crates)
        self._latest, self._model.setup = findings, state.setup
        self._exhibits |= findings.exhibits
        self._guard.lay_still = {(one.cell, one.color) for one in evidence.glimpses if one.flatness > 0}
        if not (crates or evidence.misses or evidence.recolored):
            return []
        trace.evidence.append(evidence := replace(evidence, crates=crates))
        self._tracker.update(evidence)
        world = self._tracker.world
        came = [call for key, call in world.calls.items() if key not in earlier and not isinstance(call, Missed)]
        left = [
            piece for piece in world.pieces if piece.lie == Lie.GONE and piece.calls and piece.since == evidence.time
        ]
        trace.notes += [Note("tracking", call.type, {"color": call.color, "cell": call.cell}) for call in came]
        trace.notes += [Note("tracking", "left", {"color": piece.color, "cell": piece.cell}) for piece in left]
        in_sight = sum(one.label != "miss" for one in findings.exhibits.values())
        self._clearing.see(
            evidence.time, [call.cell for call in came], {one.cell for one in left}, self._handled, in_sight
        )
        self._known_calls.see(findings.first_sight, state)
        unseen = self._blind_spells.doubts(came, [piece.cell for piece in left], unread, state)
        unseen += self._blind_spells.miss_landings(evidence, world) if findings.learned else []
        return [*self._taken_out(left, state), *unseen]

    def _taken_out(self, left: Sequence[Piece], state: KiwiState) -> Iterator[Doubt]:
        calls = self._tracker.world.calls
        for cell in sorted({piece.cell for piece in left if isinstance(calls[piece.calls[-1]], Landed)}):
            if stack := state.stacks.get(cell):
                yield Doubt(Reason.TAKEN_OUT, cell, stack[-1].id, values={"color": stack[-1].color})

    def _calls(self, unclear: dict[Hashable, float], time: float, state: KiwiState) -> list[Sighting]:
        is_tidying = state.outcome or self._clearing.is_under_way
        was_taught = self._latest and self._latest.evidence.recolored and not self._latest.learned
        sightings = []
        for key, sighting in self._guard.news(self._ledger, self._tracker.beliefs(), state, unclear, time):
            if isinstance(sighting.what, Missed):
                is_wanted = self._clearing.began is None and bool(state.kiwis_left(sighting.what.color))
            else:
                is_wanted = not (is_tidying and key[1:3] in self._handled)
            # A lesson holds from the next landing on. The owner has not asked for other calls to be changed.
            is_wanted &= not (was_taught and isinstance(sighting.what, Replace))
            if is_wanted and (news := self._known_calls.sifted(sighting, state)):
                sightings.append(self._with_its_picture(key, news))
        return sightings

    def _with_its_picture(self, key: Key, sighting: Sighting) -> Sighting:
        assert self._latest
        grid, cell = self._latest.grid, (int(key[1]), int(key[2]))
        sight = next((piece.sight for piece in self._tracker.world.pieces if key in piece.calls), 0)
        if not (exhibit := self._exhibits.get(sight)):
            return replace(sighting, focus=crate_region(grid, cell))
        mark = kiwi_mark(grid, exhibit.pose, exhibit.grounds.color)
        x, y = mark.outline.mean(axis=0).tolist()
        grounds = replace(exhibit.grounds, centre=(x, y) if sight in self._latest.exhibits else None)
        if isinstance(sighting.what, Missed):
            return replace(sighting, focus=Region.around(mark.outline, grid.pitch / 3), marks=(mark,), grounds=grounds)
        asked = sighting.what if isinstance(sighting.what, Doubt) else sighting.doubt
        if asked and asked.reason == Reason.ANOTHER_KIWI:
            is_called = asked.instead is None
            grounds = replace(grounds, new_chance=sighting.confidence if is_called else 1 - sighting.confidence)
        return replace(sighting, focus=crate_region(grid, cell), marks=(mark,), grounds=grounds)

    def _burials(self, calls: Sequence[Sighting], findings: Findings, is_photo: bool, state: KiwiState) -> list[Doubt]:
        """Kiwis that arrive between two pictures can bury one another, so the points are not to be trusted."""
        seen = [sighting.what for sighting in calls]
        launched = sum(isinstance(what, Askew) or (isinstance(what, Landed) and not what.fell) for what in seen)
        were_there = findings.first_sight and launched and not state.has_begun
        if self._has_warned_of_burials or not (were_there or (launched > 1 and (is_photo or findings.first_sight))):
            return []
        self._has_warned_of_burials = True
        return [Doubt(Reason.ALREADY_THERE if were_there else Reason.SEVERAL_AT_ONCE)]

    def _finish(self, time: float) -> list[Sighting]:
        """Ends the round as it lay before the clearing began."""
        if self._has_ended:
            return []
        self._has_ended, began = True, self._clearing.began
        return [Sighting(Finished("cleared", None if began is None else time - began))]

    def _found_empty(self, time: float, doubts: Sequence[Doubt], state: KiwiState) -> list[Sighting]:
        """If the box was cleared while the camera saw nothing for long, the game may have gone on before that."""
        for doubt in doubts if not (state.outcome or self._has_ended) else ():
            seconds = doubt.values.get("seconds")
            if doubt.reason not in DISTURBANCES and isinstance(seconds, float) and seconds > OVERDUE_SECONDS:
                self._has_ended = True
                return [Sighting(doubt, EVEN_CHANCE), Sighting(Finished("cleared"))]
        return self._finish(time)


def _had_kiwis(state: KiwiState) -> bool:
    """One kiwi that vanishes was taken out; more were tipped out. Those that the players entered were never seen."""
    seen = (event.call for event in state.events if event.call.by == "camera")
    return sum(isinstance(call.what, Landed | Askew) for call in seen) > 1
