"""Reports one round: turns what the reader finds into sightings, given what the game already holds."""

from math import inf

from referee.games.kiwis.blind_spells import DISTURBANCES
from referee.games.kiwis.box_reader import BoxReader, Findings
from referee.games.kiwis.calls import calls_for, grounds_for
from referee.games.kiwis.clearing import Clearing
from referee.games.kiwis.overlay import kiwi_mark
from referee.games.kiwis.rules import KiwiState
from referee.games.kiwis.uncalibrated.recoloring import Recoloring
from referee.games.kiwis.wins import LONGEST_WAIT_SECONDS, Timed, WinGuard
from referee.rules.log import Askew, Doubt, Finished, Landed, Missed, Reached
from referee.rules.reasons import Reason
from referee.rules.setup import KIWIS_EACH
from referee.sources.frame import Frame
from referee.vision.unread import OVERDUE_SECONDS
from referee.vision.watcher import Region, Sighting


class RoundReport:
    def __init__(self, reader: BoxReader, leftovers: bool) -> None:
        """With `leftovers`, whatever is in the box belongs to the last round, and nothing counts until it is empty."""
        self._reader, self._guard, self.leftovers = reader, WinGuard(), leftovers
        self._recoloring = Recoloring(reader.known)
        self._clearing = Clearing(reader.scene)
        self._warned_of_burials = self._ended = False

    @property
    def box_is_empty(self) -> bool:
        scene = self._reader.scene
        return not (scene.tops or scene.askew or scene.unseen)

    def report(self, frame: Frame, findings: Findings, state: KiwiState) -> list[Sighting]:
        reader = self._reader
        self._clearing.see(findings, frame.time)
        if not (reader.has_arm or reader.unread.since) and self.box_is_empty:
            self.leftovers = False
            if _had_kiwis(state) or (state.may_be_practice and state.pieces_lying and self._clearing.began):
                return self._found_empty(frame, findings.doubt, state)
            self._clearing = Clearing(reader.scene)
        if self.leftovers or self._ended:
            return []
        if self._clearing.is_overtaken and _had_kiwis(state):
            return self.end(frame)
        known, last_moved, timed = reader.known, reader.schedule.last_moved, []
        known.expect(state.setup.only_colors, len(state.launched) == 1 and state.launched.total() > KIWIS_EACH)
        for change, call in calls_for(findings, state, reader.place.grid):
            is_tidying = change.cell in findings.handled and (state.outcome or self._clearing.is_under_way)
            if is_tidying and not isinstance(call.what, Doubt):
                continue
            self._recoloring.note(call, change.disc.face)
            timed.append(Timed(call, last_moved[change.cell]))
        deadline = inf if frame.still else frame.time - LONGEST_WAIT_SECONDS
        unsure = [cell for cell, top in reader.scene.tops.items() if known.is_unsure_of(top.face)]
        since = reader.unread.since | dict.fromkeys(unsure, -inf)
        unclear = {cell: (began, last_moved[cell]) for cell, began in since.items()}
        # Until the old calls have been mended, the state cannot tell whether a new one wins.
        sightings = list(self._recoloring.mendings(state))
        sightings += self._guard.release(timed, state, unclear, deadline)
        reader.schedule.is_hurried = self._guard.is_waiting
        overdue = reader.unread.overdue(frame.time) if state.has_begun and not state.outcome else None
        doubt = findings.doubt or overdue or self._burials(frame, sightings, state, bool(findings.first_sight))
        if doubt:
            sightings.append(Sighting(doubt, 0.5, focus=reader.place.area))
        if reader.has_arm and state.has_begun and not (state.warned or state.outcome):
            sightings.append(Sighting(Reached(), focus=reader.place.area))
        for disc in findings.misses:
            if state.kiwis_left(disc.color) and self._clearing.began is None:
                mark = kiwi_mark(reader.place.grid, disc)
                focus = Region.around(mark.outline, 0.3 * reader.place.grid.pitch)
                sightings.append(Sighting(Missed(disc.color), 1 - disc.misfit, None, focus, (mark,), grounds_for(disc)))
                self._recoloring.note(sightings[-1], disc.face)
        return sightings

    def end(self, frame: Frame) -> list[Sighting]:
        """Ends the round as it lay before the clearing began."""
        if self._ended:
            return []
        self._ended = True
        began = self._clearing.began
        return [Sighting(Finished("cleared", None if began is None else frame.time - began))]

    def _found_empty(self, frame: Frame, doubt: Doubt | None, state: KiwiState) -> list[Sighting]:
        """If the box was cleared while the camera saw nothing for long, the game may have gone on before that."""
        seconds = doubt.values.get("seconds") if doubt and doubt.reason not in DISTURBANCES else None
        if not (doubt and isinstance(seconds, float) and seconds > OVERDUE_SECONDS) or state.outcome or self._ended:
            return self.end(frame)
        self._ended = True
        return [Sighting(doubt, 0.5), Sighting(Finished("cleared"))]

    def _burials(self, frame: Frame, sightings: list[Sighting], state: KiwiState, first_sight: bool) -> Doubt | None:
        """Kiwis that arrive between two pictures can bury one another, so the points are not to be trusted."""
        seen = [sighting.what for sighting in sightings]
        launched = sum(isinstance(what, Askew) or (isinstance(what, Landed) and not what.fell) for what in seen)
        were_there = first_sight and launched and not state.has_begun
        if self._warned_of_burials or not (were_there or (launched > 1 and (frame.still or first_sight))):
            return None
        self._warned_of_burials = True
        return Doubt(Reason.ALREADY_THERE if were_there else Reason.SEVERAL_AT_ONCE)


def _had_kiwis(state: KiwiState) -> bool:
    """One kiwi that vanishes was taken out; more were tipped out. Those that the players entered were never seen."""
    seen = (event.call for event in state.events if event.call.by == "camera")
    return sum(isinstance(call.what, Landed | Askew) for call in seen) > 1
