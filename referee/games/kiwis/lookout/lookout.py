"""Keeps the box in view through knocks and arms, and takes a close-up when a crate has come to rest."""

from collections.abc import Callable, Set
from dataclasses import replace

import numpy as np

from referee.games.kiwis.calibration.taught import Taught
from referee.games.kiwis.lookout.arrivals import LONGEST_STEP_SECONDS
from referee.games.kiwis.lookout.close_up import CloseUp
from referee.games.kiwis.lookout.crate_map import CrateMap
from referee.games.kiwis.lookout.glimpses import LEAST_AREA
from referee.games.kiwis.lookout.hands import FalseArms, FirstHand, is_reached_into
from referee.games.kiwis.lookout.schedule import Schedule
from referee.games.kiwis.lookout.spots import TablePhotos, cut_out
from referee.games.kiwis.registration.box import Box, upright_turns
from referee.games.kiwis.registration.place import BoxPlace
from referee.games.kiwis.registration.plan import Cell, cells, reduced
from referee.games.kiwis.tracking.evidence import Crate
from referee.imaging.arrays import Image, Points
from referee.rules.reasons import Reason
from referee.sources.frame import Frame
from referee.vision.glance.monitor import LONG_AGO, PARKED_SECONDS, REST_SECONDS, Activity
from referee.vision.lookout import Look

# The box's place is checked this often while it looks knocked.
KNOCK_SECONDS = 0.25
# It is checked this often while it seems to stand still.
STANDING_SECONDS = 2.0
# The table around it is looked over this often.
TABLE_SECONDS = 0.3
# A crate is covered when an arm lies over this share of it.
COVERED = 0.08
# A kiwi leaves the corners of its crate as they were, so it changes less than this share.
FULLY_CHANGED = 0.9
# When so many crates are fully changed, something may have been put in the way.
MANY_CRATES = 3
# A crate is read when this share of it has changed, though nothing was seen to move.
SLOW_CHANGE = 0.1
# In crates: the thumbnails are watched afresh when the box is this far from where they have it.
KNOCKED = 0.07


class BoxLookout:
    def __init__(self, box_in: Callable[[Image], Box | None], radius: float, taught: Callable[[], Taught]) -> None:
        """`box_in` gives the empty box: the calibrated one, or else the one in a round's first picture."""
        self._box_in, self._radius, self._taught = box_in, radius, taught
        self._last: BoxPlace | None = None
        self.new_round()

    def new_round(self) -> None:
        self._round: _RoundLookout | None = None
        self._first_hand = FirstHand()

    def find(self, frame: Frame) -> Reason | None:
        if self._round:
            return None if self._round.regain(frame) else Reason.LOST
        if self._first_hand.is_still_there(frame):
            return Reason.HAND
        if (place := self._locate(frame)) is None:
            return Reason.LOST
        if not (place.box.is_itself(place.box.picture(frame.image, place.grid)) or self._taught().box_confirmed):
            return Reason.WRONG_BOX
        self._last = place
        if self._first_hand.is_over(place, frame):
            return Reason.HAND
        self._round = _RoundLookout(place, frame, self._radius, self._taught)
        return None

    def watch(self, frame: Frame) -> Look[CloseUp] | Reason | None:
        assert self._round
        return self._round.see_photo(frame) if frame.still else self._round.see_video(frame)

    def is_taken_away(self, frame: Frame) -> bool:
        return self._round is not None and self._round.is_lifted(frame)

    def _locate(self, frame: Frame) -> BoxPlace | None:
        """Where the box last was is tried first."""
        last = self._last
        if last and not frame.still and last.search(frame.image) and upright_turns(last.grid) == 0:
            return BoxPlace(last.box, frame.image, last.grid)
        placing = box.landmarks.find(frame.image) if (box := self._box_in(frame.image)) else None
        return BoxPlace(box, frame.image, placing.grid) if box and placing else None


class _RoundLookout:
    def __init__(self, place: BoxPlace, frame: Frame, radius: float, taught: Callable[[], Taught]) -> None:
        self._place, self._radius, self._taught = place, radius, taught
        self._cells = frozenset(cells(place.grid))
        self._schedule, self._false_arms, self._photos = Schedule(), FalseArms(place), TablePhotos()
        self._is_first, self._looked_around = True, LONG_AGO
        self._restart(frame)

    def regain(self, frame: Frame) -> bool:
        if is_found := self._place.search(frame.image):
            self._restart(frame)
        return is_found

    def is_lifted(self, frame: Frame) -> bool:
        activity = self._map.monitor.see(frame) if self._map else None
        return self._map is not None and isinstance(activity, Activity) and self._map.is_lifted(activity)

    def see_photo(self, frame: Frame) -> Look[CloseUp]:
        place, small = self._place, frame.reduced(self._place.factor)
        stirred = {cell: Crate(cell, frame.time, is_filmed=False) for cell in self._cells}
        spots = self._photos.spots(small, reduced(place.grid, place.factor), self._radius)
        close_up = replace(self._close_up(frame, spots), drawn=place.draw(small), at_rest=self._cells, stirred=stirred)
        self._refresh(frame)
        return Look(place.area, self._cells, stirred=self._cells, close_up=close_up)

    def see_video(self, frame: Frame) -> Look[CloseUp] | Reason | None:
        crates = self._map or self._restart(frame)
        assert crates
        activity = crates.monitor.see(frame)
        if crates.monitor.turn is not None:
            self._follow(crates)
            self._place.turn(crates.monitor.turn, frame.image)
            self._restart(frame)
            return None
        if isinstance(activity, Reason) or (activity and activity.lapse):
            self._schedule.note(frame.time, set(), self._cells, set())
        if not isinstance(activity, Activity):
            return activity
        activity = self._with_true_arms(frame, crates, activity)
        covered, moved = crates.over(activity.arms, COVERED), crates.touched(activity.moved)
        self._schedule.note(frame.time, moved, crates.over(activity.changed, SLOW_CHANGE), covered)
        has_moved_on = activity.may_be_knocked and frame.time - self._checked > KNOCK_SECONDS
        if has_moved_on and not (covered and activity.is_parked) and not self._check_place(frame, crates, activity):
            return Reason.LOST
        stirred, layers = frozenset(self._schedule.unread), {"motion": activity.moved, "covered": activity.arms}
        look: Look[CloseUp] = Look(
            self._place.area,
            self._cells,
            moving=moved,
            stirred=stirred,
            covered=covered,
            is_parked=activity.is_parked,
            lapse=activity.lapse,
            lost_seconds=crates.monitor.step if frame.lost and crates.monitor.step > LONGEST_STEP_SECONDS else 0,
            layers=layers | {"unread": crates.mask(stirred)} if stirred else layers,
        )
        return self._with_close_up(look, frame, crates, activity, covered) if self._map is crates else look

    def _with_true_arms(self, frame: Frame, crates: CrateMap, activity: Activity) -> Activity:
        """Whatever hides the walls counts as an arm, however it came, and nothing else does."""
        hidden = set() if activity.arms.any() else crates.over(activity.changed, FULLY_CHANGED)
        if len(hidden) >= MANY_CRATES and crates.is_partly_as_before(activity):  # A knock changes every crate.
            is_parked = not (crates.monitor.last_moved > frame.time - PARKED_SECONDS)[crates.mask(hidden)].any()
            activity = replace(activity, arms=crates.mask(hidden), is_parked=is_parked)
        if self._false_arms.is_false(frame, crates.over(activity.arms, COVERED)):
            return replace(activity, arms=np.zeros_like(activity.arms), is_parked=False)
        return activity

    def _with_close_up(
        self, look: Look[CloseUp], frame: Frame, crates: CrateMap, activity: Activity, covered: Set[Cell]
    ) -> Look[CloseUp] | Reason:
        schedule, time, close_up = self._schedule, frame.time, None
        moving, scale = schedule.moving(time), crates.monitor.scale
        for cell in moving - covered:
            if crates.area(cell, activity.changed) >= LEAST_AREA:
                still = crates.pixels(cell, activity.changed) & ~crates.pixels(cell, activity.moved)
                tones = crates.pixels(cell, frame.tones(scale.factor))
                schedule.unread[cell].glimpses.see(frame, tones, still, scale.piece_area)
        at_rest = self._cells - moving - (set() if activity.is_parked else covered)
        unchanged = schedule.drop_unchanged(at_rest, crates, activity)
        if schedule.is_due(time, at_rest, crates, activity):
            self._follow(crates)
            needs_a_check = self._place.was_carried or time - self._checked > STANDING_SECONDS
            if needs_a_check and time > self._checked and not self._check_place(frame, crates, activity):
                return Reason.LOST
            close_up = self._of_the_crates(frame, crates, at_rest, covered)
        if time - self._looked_around > TABLE_SECONDS and self._map is crates and not self._is_first:
            self._looked_around = time
            if spots := crates.settle_table(activity, time):
                self._follow(crates)
                around = self._close_up(frame, spots)
                close_up = replace(close_up, spots=around.spots) if close_up else around
        return replace(look, unchanged=unchanged, close_up=close_up) if unchanged or close_up else look

    def _of_the_crates(self, frame: Frame, crates: CrateMap, at_rest: Set[Cell], covered: Set[Cell]) -> CloseUp:
        place, unread = self._place, self._schedule.unread
        read = {cell: unread.pop(cell) for cell in sorted(at_rest & unread.keys())}
        ended = {
            id(one.flight[0]): one.flown(crate.flights, crates.monitor.step)
            for crate in read.values()
            if crate.flights
            for one in crate.flights
            if one.has_ended_here
        }
        tones = frame.tones(crates.monitor.scale.factor)
        glimpses = {
            cell: place.draw(glimpse.reduced(place.factor))
            for cell, crate in read.items()
            if (glimpse := crate.glimpses.best(crates.pixels(cell, tones))) and not crate.had_a_hand
        }
        drawn = place.draw(crates.monitor.close_up(place.factor, max(crate.moved_at for crate in read.values())))
        self._false_arms.accept(drawn, at_rest - covered)
        if self._map is crates:
            crates.monitor.accept(crates.mask(at_rest))
        if at_rest == self._cells and not covered:
            self._refresh(frame)
        return replace(
            self._close_up(frame, []),
            drawn=drawn,
            at_rest=at_rest,
            stirred={cell: crate.as_evidence(cell, crates) for cell, crate in read.items()},
            covered=covered,
            flown=list(ended.values()),
            glimpses=glimpses,
        )

    def _close_up(self, frame: Frame, places: list[Points]) -> CloseUp:
        place, is_first, self._is_first = self._place, self._is_first, False
        spots = [cut_out(frame.reduced(place.factor), reduced(place.grid, place.factor), spot) for spot in places]
        return CloseUp(
            frame.time, place.grid, place.viewpoint, self._taught(), place.box if is_first else None, spots=spots
        )

    def _refresh(self, frame: Frame) -> None:
        """Whatever hides the walls must not become one of the landmarks."""
        if not (self._place.is_faint and is_reached_into(self._place, frame)):
            self._place.refresh(frame)

    def _restart(self, frame: Frame) -> CrateMap | None:
        """The box has just been found in this frame. In mid-play, a kiwi may be in the air."""
        self._map = None if frame.still else CrateMap(frame, self._place.grid, self._radius)
        self._motion, self._checked = np.eye(3), frame.time
        self._schedule.restart(self._cells, frame.time, frame.time - 2 * REST_SECONDS * self._is_first)
        return self._map

    def _follow(self, crates: CrateMap) -> None:
        if self._map is crates:
            motion = crates.monitor.motion
            self._place.carry(motion @ np.linalg.inv(self._motion))
            self._motion = motion

    def _check_place(self, frame: Frame, crates: CrateMap, activity: Activity) -> bool:
        self._follow(crates)
        self._checked = frame.time
        if not self._place.check(frame):
            return crates.is_partly_as_before(activity)
        if crates.displacement(self._place.grid) > KNOCKED:
            self._restart(frame)
        return True
