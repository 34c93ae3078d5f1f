"""Follows the box through one round: waits for rest, crate by crate, and then has it read and tracked."""

from dataclasses import dataclass, field

import numpy as np

from calibration.arrays import Image
from calibration.kiwis.plan import Cell, cells
from referee.rules.log import Doubt
from referee.rules.reasons import Reason
from referee.sources.frame import Frame
from referee.vision.core.monitor import LONG_AGO, REST_SECONDS, Activity, Monitor
from referee.vision.core.trace import Note, Trace
from referee.vision.core.unread import Unread
from referee.vision.kiwis.crate_map import CrateMap
from referee.vision.kiwis.detection import Detector
from referee.vision.kiwis.fitting import Disc
from referee.vision.kiwis.known_faces import KnownFaces
from referee.vision.kiwis.misses import Misses
from referee.vision.kiwis.overlay import notes_on
from referee.vision.kiwis.registration import BoxPlace
from referee.vision.kiwis.scene import BoxScene
from referee.vision.kiwis.tracking import Change, Tracker

# How often the place is checked while the box looks knocked, a crate that made no sense is read again, and the table
# around the box is looked over.
KNOCK_SECONDS, RETRY_SECONDS, TABLE_SECONDS = 0.25, 0.5, 0.3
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
        self.last_moved = dict.fromkeys(cells(place.grid), LONG_AGO)
        self.has_arm = False
        self._checked = self._looked_around = LONG_AGO
        self._retry: dict[Cell, float] = {}
        self.restart(frame)

    def restart(self, frame: Frame) -> None:
        """The box has just been found in this frame."""
        self._map = None if frame.still else CrateMap(frame, self.place, self.known.radius)
        self._motion, self._checked, self._retry = np.eye(3), frame.time, {}
        self.unread.stir(self.scene.crates, frame.time)
        self._wanted = set(self.scene.crates)

    @property
    def is_moving(self) -> bool:
        """A crate that makes no sense does not hold the round up for ever."""
        return self.has_arm or any(self.unread.hidden_by(cell) != Reason.UNEXPLAINED for cell in self.unread.since)

    def is_lifted(self, frame: Frame) -> bool:
        """Whether the box has gone from a table that is otherwise in view as it was."""
        activity = self._map.monitor.see(frame) if self._map else None
        return self._map is not None and isinstance(activity, Activity) and self._map.is_lifted(activity)

    def read(self, frame: Frame) -> Findings:
        if frame.still:
            self._map, self.has_arm = None, False
            small = frame.reduced(self.place.factor)
            findings = self._read(frame, small, set(self.scene.crates), {}, set())
            findings.misses = self.misses.find(small, self.known.fitter, self.misses.spots_in_photo(small))
            return findings
        if self._map is None:
            self.restart(frame)
        assert self._map
        activity = self._map.monitor.see(frame)
        if not isinstance(activity, Activity):
            return Findings(trouble=activity)
        if activity.lapse:
            self.unread.hide(self.scene.crates, activity.lapse[0], frame.time, activity.lapse[1])
        findings = self._watch(frame, self._map, activity)
        layers = {"motion": activity.moved, "covered": activity.arms}
        findings.trace.layers = layers | {"unread": self._map.mask(self.unread.since)} if self.unread.since else layers
        return findings

    def _watch(self, frame: Frame, crates: CrateMap, activity: Activity) -> Findings:
        time, unread, monitor = frame.time, self.unread, crates.monitor
        stirred = crates.touched(activity.moved)
        self.last_moved |= dict.fromkeys(stirred, time)
        covered = crates.over(activity.arms, COVERED)
        self.has_arm = bool(covered)
        unread.stir(stirred | crates.over(activity.changed, CREPT), time)
        unread.hide(covered, Reason.COVERED if activity.is_parked else Reason.HAND, time)
        if activity.may_be_knocked and time - self._checked > KNOCK_SECONDS and not (covered and activity.is_parked):
            if not self._check_place(frame, crates, activity):
                return Findings(trouble=Reason.LOST)
            if self._map is not crates:
                return Findings()
        at_rest = {cell for cell, moved in self.last_moved.items() if time - moved >= REST_SECONDS}
        crates.note_glimpses(unread.since.keys() - at_rest - covered, frame, activity)
        at_rest -= set() if activity.is_parked else covered
        due = {cell for cell in at_rest & unread.since.keys() if self._is_due(cell, time, at_rest)}
        flights = {
            cell: crates.odds_of_a_landing(cell, unread.since[cell], unread.hidden_by(cell) == Reason.HAND)
            for cell in due
        }
        passed = {cell for cell in due - self._wanted if flights[cell] <= 0 and crates.is_as_before(cell, activity)}
        unread.read(passed - covered)
        crates.forget_glimpses(passed)
        findings = Findings()
        if due := due - (passed - covered):
            if time > self._checked and not self._check_place(frame, crates, activity):
                return Findings(trouble=Reason.LOST)
            close_up = monitor.close_up(self.place.factor, max(self.last_moved[cell] for cell in due))
            findings = self._read(frame, close_up, at_rest, flights, covered)
            if self._map is crates:
                monitor.accept(crates.mask(at_rest - unread.since.keys()))
        if time - self._looked_around > TABLE_SECONDS and self._map is crates:
            self._looked_around = time
            if (spots := crates.settle_table(activity, time, bool(covered & self._wanted))) and not self.scene.unseen:
                self._follow(monitor)
                findings.misses = self.misses.find(frame.reduced(self.place.factor), self.known.fitter, spots)
        return findings

    def _is_due(self, cell: Cell, time: float, at_rest: set[Cell]) -> bool:
        """A crate that could not be read is tried again when it or a neighbour has moved since, or after a while."""
        tried = self._retry.get(cell, LONG_AGO)
        rested = (self.last_moved[other] + REST_SECONDS for other in self.scene.around(cell) & at_rest)
        return time - tried > RETRY_SECONDS or any(tried < moment for moment in rested)

    def _follow(self, monitor: Monitor) -> None:
        motion = monitor.motion
        self.place.carry(motion @ np.linalg.inv(self._motion))
        self._motion = motion

    def _check_place(self, frame: Frame, crates: CrateMap, activity: Activity) -> bool:
        self._checked = frame.time
        self._follow(crates.monitor)
        if not self.place.check(frame.image, frame.reduced(self.place.factor)):
            return crates.is_partly_as_before(activity)
        if crates.displacement(self.place.grid) > KNOCKED:
            self.restart(frame)
        return True

    def _read(
        self, frame: Frame, close_up: Image, at_rest: set[Cell], flights: dict[Cell, float], covered: set[Cell]
    ) -> Findings:
        scene, unread, time = self.scene, self.unread, frame.time
        detector = Detector(scene, self.known, self.place.picture(close_up), self.place.viewpoint)
        stirred = at_rest if frame.still else at_rest & unread.since.keys()
        found = detector.detect(at_rest, stirred, {cell for cell, odds in flights.items() if odds > 0}, covered)
        for cell in found.read:
            if self._map and (glimpse := self._map.glimpse_of(cell, scene.box.plan)):
                detector.look_back(cell, self.place.earlier(glimpse[0].reduced(self.place.factor)), glimpse[1])
        first_sight = scene.unseen & found.read
        handled = {cell for cell in found.read if unread.hidden_by(cell) in (Reason.HAND, Reason.COVERED)}
        changes = Tracker(detector, found, flights).track()
        news = {change.cell for change in changes if change.kind != "moved"}
        self.place.colors.renew(change.cell for change in changes)
        doubt = unread.read(found.read, news)
        unread.stir(at_rest - found.read, time)
        for cell in found.unexplained:
            unread.hide([cell], unread.hidden_by(cell) or Reason.UNEXPLAINED, time)
        self._retry = {cell: tried for cell, tried in self._retry.items() if cell not in at_rest}
        self._retry |= dict.fromkeys(at_rest - found.read, time)
        self._wanted = self._wanted - found.read | (at_rest - found.read)
        if found.read == scene.crates:
            self.place.refresh(frame.image, frame.still)
        notes = notes_on(found, changes, self.place.grid)
        notes += [Note("tracking", "flight", {"cell": cell}) for cell, odds in flights.items() if odds > 0]
        return Findings(changes, found.odds, first_sight, handled, doubt=doubt, trace=Trace(notes))
