"""Reports one round: turns what the lookout sees into sightings, given what the game already holds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf

from referee.rules.kiwis import KiwiState
from referee.rules.log import Askew, Doubt, Finished, Landed, Missed, Reached
from referee.sources.frame import Frame
from referee.vision.kiwis.calls import Caller, Finding
from referee.vision.kiwis.lookout import Look, Lookout
from referee.vision.kiwis.marks import crate_region, kiwi_mark
from referee.vision.kiwis.wins import LONGEST_WAIT_SECONDS, Timed, WinGuard
from referee.vision.watcher import Region, Sighting

# Kiwis that are taken out or handled with shorter pauses than this belong to one clearing of the box.
CLEARING_PAUSE_SECONDS = 6.0


class Reporter:
    def __init__(self, lookout: Lookout, leftovers: bool) -> None:
        """With `leftovers`, whatever is in the box belongs to the last round, and nothing counts until it is empty."""
        self._lookout, self._caller, self._guard = lookout, Caller(lookout.scene), WinGuard()
        self._unseen = set(lookout.scene.crates)
        self._handling: tuple[float, float] | None = None
        """When the latest spell of handling began, and when it was last seen."""
        self._was_blind = self._warned_of_burials = self._ended = False
        self.leftovers = leftovers

    @property
    def box_is_empty(self) -> bool:
        return not (self._lookout.scene.tops or self._lookout.scene.askew or self._unseen)

    def note_blindness(self) -> None:
        self._was_blind = True

    def report(self, frame: Frame, look: Look, state: KiwiState) -> list[Sighting]:
        first_sight = self._unseen & look.changes.read
        self._unseen -= first_sight
        if self.box_is_empty and not self._lookout.is_moving:
            self.leftovers = False
            if _had_kiwis(state):
                return self.end(frame)
        if self.leftovers or self._ended:
            return []
        findings = list(self._findings(look, state, first_sight))
        if any(finding.handled for finding in findings):
            self._note_handling(frame.time)
        timed = [Timed(finding, self._lookout.stirring.last_moved[finding.cell]) for finding in findings]
        deadline = inf if frame.still else frame.time - LONGEST_WAIT_SECONDS
        sightings = [self._placed(each) for each in self._guard.release(timed, state, self._lookout.unread, deadline)]
        sightings += self._burial_warning(frame, sightings, state, bool(first_sight))
        self._was_blind &= self._lookout.is_moving
        if self._lookout.arm is not None and state.has_begun and not (state.warned or state.outcome):
            sightings.append(Sighting(Reached(), focus=self._lookout.view.area))
        return sightings + list(self._misses(look, state))

    def end(self, frame: Frame) -> list[Sighting]:
        """Ends the round as it lay before the clearing began."""
        if self._ended:
            return []
        self._ended = True
        began, latest = self._handling or (frame.time, -inf)
        unsettled = frame.time - began if frame.time - latest < CLEARING_PAUSE_SECONDS else None
        return [Sighting(Finished("cleared", unsettled))]

    def _note_handling(self, time: float) -> None:
        began, latest = self._handling or (time, time)
        self._handling = (began if time - latest < CLEARING_PAUSE_SECONDS else time, time)

    def _findings(self, look: Look, state: KiwiState, first_sight: set[tuple[int, int]]) -> Iterator[Finding]:
        changes = look.changes
        if first_sight:
            first = [each for each in changes.arrivals if each.cell in first_sight]
            yield from self._caller.first_sight(replace(changes, arrivals=first), state)
            changes = replace(changes, arrivals=[each for each in changes.arrivals if each not in first], askew=[])
        if changes.read:
            yield from self._caller.calls(changes, state, look.handled)

    def _misses(self, look: Look, state: KiwiState) -> Iterator[Sighting]:
        for disc in look.misses:
            if state.kiwis_left(disc.color):
                mark = kiwi_mark(self._lookout.view.grid, disc)
                focus = Region.around(mark.outline, 0.3 * self._lookout.view.grid.pitch)
                yield Sighting(Missed(disc.color), 1 - disc.misfit, focus=focus, marks=(mark,))

    def _burial_warning(
        self, frame: Frame, sightings: Sequence[Sighting], state: KiwiState, first_sight: bool
    ) -> list[Sighting]:
        """Kiwis that arrive unseen can bury one another, so the points are not to be trusted."""
        seen = [sighting.what for sighting in sightings]
        launched = sum(isinstance(what, Askew) or (isinstance(what, Landed) and not what.fell) for what in seen)
        if self._warned_of_burials or not launched:
            return []
        if first_sight and not state.has_begun:
            message = "There were kiwis in the box already, and some may be buried. Are the stacks right?"
        elif launched > 1 and (frame.still or first_sight or self._was_blind):
            message = "Several kiwis landed between two pictures, and some may be buried. Are the stacks right?"
        else:
            return []
        self._warned_of_burials = True
        return [Sighting(Doubt(message=message), 0.5, focus=self._lookout.view.area)]

    def _placed(self, finding: Finding) -> Sighting:
        grid = self._lookout.view.grid
        marks = (kiwi_mark(grid, finding.disc),) if finding.disc else ()
        return Sighting(finding.what, finding.confidence, finding.doubt, crate_region(grid, finding.cell), marks)


def _had_kiwis(state: KiwiState) -> bool:
    """One kiwi that vanishes was taken out; more were tipped out. Those that the players entered were never seen."""
    seen = (event.call for event in state.events if event.call.by == "camera")
    return sum(isinstance(call.what, Landed | Askew) for call in seen) > 1
