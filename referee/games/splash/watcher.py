"""Follows a game of Splish Splash Catapult: a cheap look at every frame, and a close one where something settled."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from referee.games.splash.calls import is_in_play, without_heaps
from referee.games.splash.detection.patch import DISTURBED
from referee.games.splash.detection.scene import Tabletop
from referee.games.splash.detection.survey import Surveyor
from referee.games.splash.hands import what_it_hides
from referee.games.splash.overlay import notes, table_marks
from referee.games.splash.regions import Hides, Regions, RegionSorter, photo_regions
from referee.games.splash.registration.alignment import mapped
from referee.games.splash.registration.camera_move import lie_still
from referee.games.splash.reporting import LIKELIER, ThrowReporter
from referee.games.splash.rules import SplashState
from referee.games.splash.tracking import BOUNCE_SECONDS, PHOTO, BalloonTracker, Sight, Stay, Toss
from referee.imaging.arrays import Image, Mask
from referee.rules.reasons import Reason
from referee.rules.state import State
from referee.sources.frame import Frame
from referee.vision.glance.arms import SMALLEST_ARM
from referee.vision.glance.bands import Bands
from referee.vision.glance.flights import LONGEST_LINK_SECONDS
from referee.vision.glance.monitor import LONG_AGO, Activity
from referee.vision.glance.noise import smoothed
from referee.vision.glance.picture_health import STOPPED_SECONDS, defect_of
from referee.vision.glance.thumbnail import patches
from referee.vision.search import CameraStart, SearchTimer
from referee.vision.trace import Trace
from referee.vision.unread import HAND_SECONDS, Unread
from referee.vision.watcher import Mark, Rival, Sighting, View

# A photo counts as this long after the one before, which is past every wait for a bounce or a hand.
STILL_SECONDS = 4.5
# A frame that comes sooner than this after the last one watched is passed over: one throw at a time needs only
# fifteen a second, and half of those will do while a hand is at work.
STEP_SECONDS, HAND_STEP_SECONDS = 0.035, 0.11
# How often the rabbits are asked whether the camera has moved, and for how long pictures of another size are tried.
KNOCK_SECONDS, LOST_SECONDS = 0.3, 5.0
# Picking up has ended the first time after the hands have gone. A balloon can hit and be collected in the second.
HANDS_GONE_SECONDS, TURN_SECONDS = 1.0, 1.5
# A balloon that was thrown is seen to travel this many of its widths.
THROW = 2.0
# A balloon was under a hand if this share of it was.
HANDLED = 0.3

TABLE = ("table",)


class SplashWatcher:
    def __init__(self, surveyor: Surveyor) -> None:
        self._surveyor, self._search, self._tracker = surveyor, SearchTimer(), BalloonTracker()
        self._bands, self._start = Bands(), CameraStart()
        self._table: Tabletop | None = None
        self._sorter: RegionSorter | None = None
        self.view, self._trace = View(), Trace()
        self._time, self._clock, self._has_begun = 0.0, np.inf, False
        self._located_at = self._seen_at = self._watched_at = LONG_AGO
        self.new_round()

    def new_round(self) -> None:
        self._tracker.new_round()
        self._reporter, self._unread = ThrowReporter(self._tracker), Unread[str]()
        self._was_blind = False

    def see(self, frame: Frame, believed: State) -> Sequence[Sighting]:
        assert isinstance(believed, SplashState)
        self._time += STILL_SECONDS if frame.still else max(0.0, frame.time - self._clock)
        self._clock, self._trace, frame = frame.time, Trace(), frame.again(frame.index, self._time)
        frame = self._bands.removed_from(frame)
        if self._start.passes_over(frame):
            return []
        self._reporter.believe(believed)
        self._has_begun = believed.has_begun
        see = self._see_photo if frame.still else self._see_video
        sightings = list(see(self._table, frame) if self._table else self._find_rabbits(frame))
        # In a blind spell, a flight would seem to have brought nothing.
        if self._table and not self._unread.blind_spell(*TABLE):
            if not self._sorter or frame.time - self._sorter.reached_at >= HANDS_GONE_SECONDS:
                # What has gone in a long one, as between two photos, may have been won and not wrongly taken.
                sightings += self._reporter.review(frame.still or self._was_blind)
                self._was_blind = False
            sightings += self._reporter.questions(frame.time, self._table.rabbit_places())
        if self._reporter.is_under_way and (doubt := self._unread.overdue(frame.time)):
            sightings.append(Sighting(doubt, LIKELIER))
        spell = self._unread.trouble(frame.time)
        trouble, seconds = (spell.reason, spell.seconds) if spell else (None, 0.0)
        self.view = replace(self.view, trouble=trouble, unread_seconds=seconds, trace=self._trace)
        return sightings

    def rivals(self) -> Sequence[Rival]:
        return ()

    def marks(self, believed: State) -> Sequence[Mark]:
        if not (self._table and isinstance(believed, SplashState)):
            return []
        self._reporter.believe(believed)
        motion = self._sorter.monitor.motion if self._sorter else np.eye(3)
        marks = table_marks(self._table.rabbit_places(), self._tracker.on_table(), believed)
        return [replace(mark, outline=mapped(motion, mark.outline)) for mark in marks]

    def _find_rabbits(self, frame: Frame) -> Iterator[Sighting]:
        """Looks for the rabbits, and reads the table around them with no history."""
        rabbits = self._surveyor.rabbits.find(image := smoothed(frame.image)) if self._search.is_due(frame) else []
        if not self._surveyor.rabbits.are_enough(rabbits):
            return self._go_blind(self._search.trouble, frame)
        rabbits, balloons, bare = self._surveyor.survey(image, rabbits, hurry=not frame.still)
        if balloons and self._start.distrusts():
            self._search = SearchTimer()
            return None
        self._table = table = Tabletop(self._surveyor, image, rabbits, balloons, bare)
        self._sorter, self._tracker.stays, self._tracker.open, places = None, [], [], table.rabbit_places()
        thrown = without_heaps([one for one in balloons if is_in_play(one.footprint, places)], places)
        came = [Stay(one, frame.time, Sight.FOUND, one in thrown) for one in reversed(balloons)]
        yield from self._reporter.report(came, frame.time, places) or self._reporter.missing()
        yield from self._catch_up()
        self._trace.notes += notes([], came)
        self.view = View("watching", self._tracker.is_clear(), area=table.area)

    def _see_photo(self, table: Tabletop, frame: Frame) -> Iterator[Sighting]:
        self._sorter, is_same_size = None, table.picture.shape == frame.image.shape
        if defect := defect_of(frame.reduced(table.scale.factor)):
            return self._go_blind(defect, frame)
        is_steady = is_same_size and lie_still(table.rabbits, frame.image)
        if not (is_steady or self._follow_camera(table, frame, far=True) or is_same_size):
            return self._go_blind(Reason.LOST, frame)
        now = smoothed(frame.image)
        regions = photo_regions(table.picture, frame, table.scale, table.outline(0), partial(self._look, table, now))
        self._tracker.tosses.append(Toss(frame.time, frame.time, PHOTO))
        yield from self._read(table, now, regions, Sight.PHOTO)
        yield from self._take_stock(table, regions, Reason.HAND if regions.arms.any() else None, False)

    def _see_video(self, table: Tabletop, frame: Frame) -> Iterator[Sighting]:
        first = Frame(table.picture, frame.index, frame.time)
        sorter = self._sorter = self._sorter or RegionSorter(first, table.outline(), table.scale)
        if frame.time - self._watched_at < (
            HAND_STEP_SECONDS if sorter.reached_at == self._watched_at else STEP_SECONDS
        ):
            return
        activity, time = sorter.monitor.see(frame), frame.time
        self._watched_at = time
        if self._was_knocked(table, sorter, activity, frame):
            self._sorter = None
            return self._unread.hide(TABLE, Reason.SHAKY, time)
        if not isinstance(activity, Activity):
            return self._go_blind(activity, frame) if activity else None
        if activity.lapse and not sorter.is_blurred(frame):
            self._unread.hide(TABLE, activity.lapse[0], time, since=activity.lapse[1])
        if activity.lapse or time - self._seen_at > LONGEST_LINK_SECONDS:
            self._allow_for_a_flight(activity.lapse[1] if activity.lapse else self._seen_at)
        regions = sorter.sort(activity, frame, lambda mask: self._look(table, sorter.picture(mask), mask))
        self._seen_at, self._trace.layers["motion"] = time, activity.moved
        if sorter.reached_at == time:
            self._tracker.see_hand(sorter.clear_at)
        for since, distance in sorter.aloft(regions, time):
            self._tracker.see_motion(time, distance > THROW * table.width, since)
        if self._has_lost_a_hand(table, regions):
            self._table, self._search = None, SearchTimer()
            return None
        if regions.settled.any():
            yield from self._read(table, sorter.picture(regions.settled), regions, Sight.WATCHED)
            sorter.monitor.accept(regions.accepted)
        hidden = None if sorter.clear_at == time else Reason.COVERED if activity.is_parked else Reason.HAND
        yield from self._take_stock(table, regions, hidden, bool(np.any(regions.busy & sorter.monitor.area)))

    def _has_lost_a_hand(self, table: Tabletop, regions: Regions) -> bool:
        """Whether a hand that was among the rabbits in the first picture has gone. That picture was no bare table."""
        if self._has_begun or not regions.settled.any() or any(one.in_play for one in self._tracker.on_table()):
            return False
        middle = table.scale.mask(table.outline(1), regions.settled.shape)
        return bool(patches(regions.settled & regions.handled, SMALLEST_ARM * table.scale.piece_area, middle).any())

    def _look(self, table: Tabletop, now: Image, mask: Mask) -> Hides:
        return what_it_hides(table, mask, now, is_overdue=self.view.unread_seconds > HAND_SECONDS)

    def _was_knocked(self, table: Tabletop, sorter: RegionSorter, seen: Activity | Reason | None, frame: Frame) -> bool:
        is_resized = seen == Reason.LOST
        if frame.time - self._located_at <= KNOCK_SECONDS:
            return False
        if not (is_resized or (isinstance(seen, Activity) and table.is_all_disturbed(seen.changed))):
            return False
        self._located_at = frame.time
        is_steady = not is_resized and lie_still(table.rabbits, sorter.picture(sorter.monitor.area))
        return not is_steady and self._follow_camera(table, frame, far=is_resized)

    def _follow_camera(self, table: Tabletop, frame: Frame, far: bool) -> bool:
        if move := table.follow_camera(smoothed(frame.image), far):
            for stay in self._tracker.stays:
                stay.balloon = replace(stay.balloon, footprint=stay.balloon.footprint.carried(move.points))
        return move is not None

    def _read(self, table: Tabletop, now: Image, regions: Regions, sight: Sight) -> Iterator[Sighting]:
        stays, time = {stay.balloon: stay for stay in self._tracker.on_table()}, self._time
        change, places = table.read(now, regions, list(stays)), table.rabbit_places()
        if not self._surveyor.rabbits.are_enough(table.rabbits):
            self._table, self._search = None, SearchTimer()
            # With most of the picture changed, it is the camera that was covered or turned away.
            yield from self._reporter.finish() if regions.settled.mean() < 0.5 else ()
            return
        handled = {one for one in (*change.left, *change.came) if table.share(regions.handled, one.footprint) > HANDLED}
        was_unseen = sight == Sight.PHOTO or self._unread.hidden_by(*TABLE) not in (None, Reason.HAND)
        for balloon, stay in stays.items():
            if balloon in change.left:
                stay.left_at, stay.vacancy = time, max(stay.vacancy, change.left[balloon])
                stay.is_taken = was_unseen or balloon in handled
            elif stay.left_at is None and not table.share(regions.busy, balloon.footprint):
                stay.seen_at = time
        came = [
            Stay(one, time, Sight.UNDER_HAND if one in handled else sight, is_in_play(one.footprint, places))
            for one in reversed(change.came)
        ]
        yield from self._reporter.report(came, time, places)
        self._trace.notes += notes([stays[balloon] for balloon in change.left], came)

    def _take_stock(self, table: Tabletop, regions: Regions, hidden: Reason | None, moving: bool) -> Iterator[Sighting]:
        """Keeps count of how long the table has gone unread, and says how it looks."""
        if hidden:
            self._unread.hide(TABLE, hidden, self._time)
        elif moving:
            self._unread.stir(TABLE, self._time)
        else:
            yield from self._catch_up()
        self._trace.layers |= {"unread": regions.settled | regions.busy, "covered": regions.arms}
        hand = hidden and any(table.share(regions.arms, place) > DISTURBED for place in table.rabbit_places())
        view = View("hand" if hand else "watching", self._tracker.is_clear(), moving, table.area)
        self.view = view if self._table else View()

    def _catch_up(self) -> Iterator[Sighting]:
        """What came in a short blind spell still lies there. A long one can hide a whole turn, and leave no trace."""
        self._seen_at, spell = self._time, self._unread.blind_spell(*TABLE)
        if spell and spell.seconds > TURN_SECONDS and self._reporter.is_under_way:
            self._was_blind = True
            if doubt := self._unread.ask(spell):
                yield Sighting(doubt, LIKELIER)
        self._unread.read(TABLE)

    def _allow_for_a_flight(self, since: float) -> None:
        """Nothing was seen `since` then, so a flight may have gone on meanwhile, or begun and ended."""
        tosses = self._tracker.tosses
        if tosses and not tosses[-1].is_over and since - tosses[-1].end < BOUNCE_SECONDS:
            tosses[-1].end = self._time
        else:
            tosses.append(Toss(since, self._time, PHOTO))

    def _go_blind(self, reason: Reason, frame: Frame) -> None:
        unnoticed = STILL_SECONDS if frame.still else STOPPED_SECONDS * (reason == Reason.FROZEN)
        self.view = View("dark" if reason == Reason.DARK else "searching", area=self.view.area)
        if self._table or self._reporter.is_under_way or reason != Reason.LOST:
            self._unread.hide(TABLE, reason, frame.time, since=frame.time - unnoticed)
        if reason == Reason.LOST and self._table and frame.time - self._seen_at > LOST_SECONDS:
            self._table, self._search = None, SearchTimer()
