"""Follows the box through one round: waits for rest, crate by crate, and then has it read and tracked."""

from dataclasses import dataclass, field, replace

import numpy as np

from referee.games.kiwis.blind_spells import BlindSpells
from referee.games.kiwis.calibration.known_faces import KnownFaces
from referee.games.kiwis.crate_map import CrateMap
from referee.games.kiwis.detection.detector import Detector
from referee.games.kiwis.detection.fitting import Disc
from referee.games.kiwis.detection.misses import Misses
from referee.games.kiwis.hands import FalseArms
from referee.games.kiwis.overlay import notes_on
from referee.games.kiwis.registration.place import BoxPlace
from referee.games.kiwis.registration.plan import Cell
from referee.games.kiwis.rules import KiwiState
from referee.games.kiwis.scene import BoxScene
from referee.games.kiwis.schedule import Schedule
from referee.games.kiwis.tracking import Change, Tracker
from referee.imaging.arrays import Image
from referee.rules.log import Doubt
from referee.rules.reasons import Reason
from referee.sources.frame import Frame
from referee.vision.glance.monitor import LONG_AGO, Activity, Monitor
from referee.vision.trace import Note, Trace
from referee.vision.unread import Unread

# How often the box's place is checked while it looks knocked and while it seems to stand still, and how often the
# table around it is looked over.
KNOCK_SECONDS, STANDING_SECONDS, TABLE_SECONDS = 0.25, 2.0, 0.3
# Shares of a crate in the thumbnail: under an arm, and changed though nothing was seen to move.
COVERED, CREPT = 0.08, 0.1
# In crates: the thumbnails are watched afresh when the box is this far from where they have it.
KNOCKED = 0.07


@dataclass
class Findings:
    """What one frame showed."""

    changes: list[Change] = field(default_factory=list)
    odds: dict[Disc, float] = field(default_factory=dict)
    first_sight: set[Cell] = field(default_factory=set)
    """The crates that had not been read before."""
    handled: set[Cell] = field(default_factory=set)
    """The crates read now that an arm has covered since they were last read."""
    misses: list[Disc] = field(default_factory=list)
    doubt: Doubt | None = None
    trouble: Reason | None = None
    """Why the frame could not be read at all."""
    trace: Trace = field(default_factory=Trace)


class BoxReader:
    def __init__(self, place: BoxPlace, known: KnownFaces, frame: Frame) -> None:
        self.place, self.known, self.scene, self.misses = place, known, BoxScene(place.box), Misses(place)
        self.unread = Unread[Cell]()
        self.schedule = Schedule(self.scene, self.unread)
        self.has_arm = False
        self._blind_spells = BlindSpells(self.unread, len(self.scene.crates))
        self._false_arms = FalseArms(place, self.scene)
        self._checked = self._looked_around = LONG_AGO
        self.restart(frame)

    def restart(self, frame: Frame) -> None:
        """The box has just been found in this frame."""
        self._map = None if frame.still else CrateMap(frame, self.place, self.known.radius)
        self._motion, self._checked = np.eye(3), frame.time
        self.unread.stir(self.scene.crates, frame.time)
        self.schedule.restart()
        if not (frame.still or self.scene.unseen):  # In mid-play, a kiwi may be in the air.
            self.schedule.last_moved = dict.fromkeys(self.scene.crates, frame.time)

    @property
    def is_moving(self) -> bool:
        """A crate that makes no sense does not hold the round up for ever."""
        return self.has_arm or any(self.unread.hidden_by(cell) != Reason.UNEXPLAINED for cell in self.unread.since)

    def is_lifted(self, frame: Frame) -> bool:
        """Whether the box has gone from a table that is otherwise in view as it was."""
        activity = self._map.monitor.see(frame) if self._map else None
        return self._map is not None and isinstance(activity, Activity) and self._map.is_lifted(activity)

    def read(self, frame: Frame, state: KiwiState) -> Findings:
        if frame.still:
            self._map, self.has_arm = None, False
            small = frame.reduced(self.place.factor)
            findings = self._read(frame, small, set(self.scene.crates), set(), set(), state)
            findings.misses = self.misses.find(small, self.known.fitter, self.misses.spots_in_photo(small))
            return findings
        if self._map is None:
            self.restart(frame)
        crates = self._map
        assert crates
        activity = crates.monitor.see(frame)
        if crates.monitor.turn is not None:
            self._follow(crates.monitor)
            self.place.turn(crates.monitor.turn, frame.image)
            self.restart(frame)
            return Findings()
        if not isinstance(activity, Activity):
            return Findings(trouble=activity)
        if activity.lapse:
            self.unread.hide(self.scene.crates, activity.lapse[0], frame.time, activity.lapse[1])
        if self._false_arms.is_false(frame, crates.over(activity.arms, COVERED)):
            activity = replace(activity, arms=np.zeros_like(activity.arms), is_parked=False)
        findings = self._watch(frame, crates, activity, state)
        if frame.lost and crates.has_lost_a_flight(activity, self.scene.tops) and not state.outcome:
            findings.doubt = findings.doubt or self._blind_spells.lose_flights(crates.monitor.step)
        layers = {"motion": activity.moved, "covered": activity.arms}
        findings.trace.layers = layers | {"unread": crates.mask(self.unread.since)} if self.unread.since else layers
        return findings

    def _watch(self, frame: Frame, crates: CrateMap, activity: Activity, state: KiwiState) -> Findings:
        time, unread, monitor, schedule = frame.time, self.unread, crates.monitor, self.schedule
        stirred = crates.touched(activity.moved)
        schedule.last_moved |= dict.fromkeys(stirred, time)
        covered, is_parked = crates.over(activity.arms, COVERED), activity.is_parked
        self.has_arm = bool(covered)
        unread.stir(stirred | crates.over(activity.changed, CREPT), time)
        unread.hide(covered, Reason.COVERED if is_parked else Reason.HAND, time)
        if activity.may_be_knocked and time - self._checked > KNOCK_SECONDS and not (covered and is_parked):
            self._follow(monitor)
            if not self._check_place(frame, crates, activity):
                return Findings(trouble=Reason.LOST)
            if self._map is not crates:
                return Findings()
        at_rest = schedule.at_rest(time)
        crates.note_glimpses(unread.since.keys() - at_rest - covered, frame, activity)
        at_rest -= set() if is_parked else covered
        findings = Findings()
        schedule.weigh_flights(at_rest, covered, crates, activity)
        if due := schedule.due(time, at_rest, crates, activity):
            self._follow(monitor)
            needs_a_check = self.place.was_carried or time - self._checked > STANDING_SECONDS
            if needs_a_check and time > self._checked and not self._check_place(frame, crates, activity):
                return Findings(trouble=Reason.LOST)
            close_up = monitor.close_up(self.place.factor, max(schedule.last_moved[cell] for cell in due))
            findings = self._read(frame, close_up, at_rest, covered, schedule.searched_in_vain(due), state)
            if self._map is crates:
                monitor.accept(crates.mask(at_rest - unread.since.keys()))
        if time - self._looked_around > TABLE_SECONDS and self._map is crates:
            self._looked_around = time
            is_covered = not covered.isdisjoint(schedule.put_off)
            if (spots := crates.settle_table(activity, time, is_covered)) and not self.scene.unseen:
                self._follow(monitor)
                findings.misses = self.misses.find(frame.reduced(self.place.factor), self.known.fitter, spots)
        return findings

    def _follow(self, monitor: Monitor) -> None:
        motion = monitor.motion
        self.place.carry(motion @ np.linalg.inv(self._motion))
        self._motion = motion

    def _check_place(self, frame: Frame, crates: CrateMap, activity: Activity) -> bool:
        self._checked = frame.time
        if not self.place.check(frame):
            return crates.is_partly_as_before(activity)
        if crates.displacement(self.place.grid) > KNOCKED:
            self.restart(frame)
        return True

    def _read(
        self,
        frame: Frame,
        close_up: Image,
        at_rest: set[Cell],
        covered: set[Cell],
        in_vain: set[Cell],
        state: KiwiState,
    ) -> Findings:
        scene, unread, time, flights = self.scene, self.unread, frame.time, dict(self.schedule.flights)
        detector = Detector(scene, self.known, self.place.picture(close_up), self.place.viewpoint)
        stirred = at_rest if frame.still else at_rest & unread.since.keys()
        struck = {cell for cell, odds in flights.items() if odds > 0}
        found = detector.detect(at_rest, stirred, struck, covered, in_vain)
        for cell in found.read:
            if self._map and (glimpse := self._map.glimpse_of(cell, scene.box.plan)):
                detector.look_back(cell, self.place.earlier(glimpse[0].reduced(self.place.factor)), glimpse[1])
        first_sight = scene.unseen & found.read
        handled = {cell for cell in found.read if unread.hidden_by(cell) in (Reason.HAND, Reason.COVERED)}
        changes = Tracker(detector, found, flights).track()
        self.place.colors.renew(change.cell for change in changes)
        doubt = self._blind_spells.doubt(changes, state)
        unread.read(found.read)
        unread.stir(at_rest - found.read, time)
        for cell in found.unexplained:
            reason = unread.hidden_by(cell)
            unread.hide([cell], Reason.UNEXPLAINED if reason in (None, Reason.GAP) else reason, time)
        self.schedule.note_reading(time, at_rest - in_vain, found.read, found.awaited)
        if found.read == scene.crates:
            self.place.refresh(frame)
        notes = notes_on(found, changes, self.place.grid)
        notes += [Note("tracking", "flight", {"cell": cell}) for cell in sorted(struck)]
        return Findings(changes, found.odds, first_sight, handled, doubt=doubt, trace=Trace(notes))
