"""Follows a game of Splish Splash Catapult: a cheap look at every frame, and a close one where something settled."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from calibration.splash.alignment import mapped
from referee.rules.log import Doubt
from referee.rules.reasons import Reason
from referee.rules.splash import SplashState
from referee.rules.state import State
from referee.sources.frame import Frame
from referee.vision.core.arms import arms_in
from referee.vision.core.monitor import LONG_AGO, SHADOW_WIDTH, Activity, Monitor, relit
from referee.vision.core.noise import Noise, smoothed
from referee.vision.core.picture_health import STOPPED_SECONDS, defect_of
from referee.vision.core.search import SearchTimer
from referee.vision.core.thumbnail import patches
from referee.vision.core.trace import Trace
from referee.vision.core.unread import Unread
from referee.vision.splash.calls import is_in_play, without_heaps
from referee.vision.splash.detection import Balloon
from referee.vision.splash.overlay import came_note, left_note, table_marks
from referee.vision.splash.registration import lie_still
from referee.vision.splash.reporting import LIKELIER, Reporter
from referee.vision.splash.scene import DISTURBED, Scene
from referee.vision.splash.survey import Surveyor
from referee.vision.splash.tracking import Launch, Sight, Track, Tracker
from referee.vision.watcher import Mark, Region, Sighting, View

# A photo counts as this long after the one before, which is past every wait for a bounce or a hand.
STILL_SECONDS = 4.5
# How often the rabbits are asked whether the camera has moved, and for how long pictures of another size are tried.
KNOCK_SECONDS, LOST_SECONDS = 0.3, 5.0
# What has come to rest waits this long for whatever else one throw has set moving.
TOGETHER_SECONDS = 0.5
# Picking up has ended this long after the hands have gone.
HANDS_GONE_SECONDS = 1.0
# What reaches in for less than this may be a balloon that flies close to the lens.
REACH_SECONDS = 0.22
# What has reached in and kept still for this long, and hides no rabbit, is read as a part of the table.
LEFT_SECONDS = 0.5
# A balloon can hit and be collected in this long.
TURN_SECONDS = 1.5
# In areas of a balloon, the least change that is read; in its widths, how far a thrown one is seen to travel.
SPECK, THROW = 0.15, 2.0

TABLE = ("table",)


class SplashWatcher:
    def __init__(self, surveyor: Surveyor) -> None:
        self._surveyor, self._search, self._tracker = surveyor, SearchTimer(), Tracker()
        self._scene: Scene | None = None
        self._monitor: Monitor | None = None
        self.view, self._trace = View(), Trace()
        self._clock: float | None = None
        self._time = 0.0
        self._located_at = self._peered_at = self._seen_at = self._reached_at = self._clear_at = self._unsettled_at = (
            LONG_AGO
        )
        self._handled: Mask = np.zeros((), bool)
        """Where an arm has been, and the table has not looked as it did since."""
        self.new_round()

    def new_round(self) -> None:
        self._tracker.new_round()
        self._reporter: Reporter | None = None
        self._unread = Unread[str]()
        self._is_reviewed, self._are_rabbits_counted = True, False

    def see(self, frame: Frame, believed: State) -> Sequence[Sighting]:
        assert isinstance(believed, SplashState)
        elapsed = 0.0 if self._clock is None else max(0.0, frame.time - self._clock)
        self._time, self._clock = self._time + (STILL_SECONDS if frame.still else elapsed), frame.time
        self._reporter = reporter = self._reporter or Reporter(self._tracker, believed)
        reporter.believe(believed)
        self._trace = Trace()
        if self._scene is None:
            sightings = list(self._find_rabbits(frame, reporter))
        else:
            sightings = list((self._see_photo if frame.still else self._see_video)(self._scene, frame, reporter))
        if scene := self._scene:
            sightings += self._afterwards(scene, frame, reporter, believed)
        if believed.has_begun and not believed.has_ended and (doubt := self._unread.overdue(self._time)):
            sightings.append(Sighting(doubt, LIKELIER))
        self.view = replace(self.view, trouble=self._unread.trouble(self._time), trace=self._trace)
        return sightings

    def marks(self, believed: State) -> Sequence[Mark]:
        if not (self._scene and self._reporter and isinstance(believed, SplashState)):
            return []
        self._reporter.believe(believed)
        marks = table_marks(self._scene.rabbit_places(), self._tracker.on_table(), believed)
        motion = self._monitor.motion if self._monitor else np.eye(3)
        return [replace(mark, outline=mapped(motion, mark.outline)) for mark in marks]

    def _find_rabbits(self, frame: Frame, reporter: Reporter) -> Iterator[Sighting]:
        """Looks for the rabbits, and reads the table around them with no history."""
        finder = self._surveyor.rabbits
        if not (
            self._search.is_due(frame) and finder.are_enough(rabbits := finder.find(image := smoothed(frame.image)))
        ):
            self._blind(self._search.trouble, frame)
            return
        rabbits, balloons, table = self._surveyor.survey(image, rabbits, hurry=not frame.still)
        self._scene = scene = Scene(self._surveyor, image, rabbits, balloons, table)
        self._monitor, self._seen_at, places = None, self._time, scene.rabbit_places()
        self._tracker.tracks, self._tracker.open = [], []
        thrown = without_heaps([one for one in balloons if is_in_play(one.footprint, places)], places)
        came = [Track(one, self._time, Sight.FOUND, one in thrown) for one in reversed(balloons)]
        yield from reporter.report(came, self._time, places) or reporter.missing()
        yield from self._caught_up(news=False)
        self._trace.notes += map(came_note, came)
        self.view = View("watching", self._is_clear(scene), area=scene.area)
        if not frame.still:
            self._start_monitor(scene, frame)

    def _see_photo(self, scene: Scene, frame: Frame, reporter: Reporter) -> Iterator[Sighting]:
        self._monitor = None
        if defect := defect_of(frame.reduced(scene.scale.factor)):
            self._blind(defect, frame)
        elif not self._line_up(scene, frame):
            self._blind(Reason.LOST, frame)
        else:
            scale, now = scene.scale, scene.scale.tones(frame)
            expected = relit(scale.tones(Frame(scene.picture, 0, 0)), now, SHADOW_WIDTH * scale.piece)
            (noise := Noise(now)).measure(now, expected)
            changed = self._patches(scene, noise.excess(now, expected) > 1)
            arms = arms_in(now, expected, changed, scale.mask(_corners(scene.area), now.shape), scale)
            centres = np.array([place.centre for place in scene.rabbit_places()])
            # Away from the rabbits, what looks like an arm is as often where two views do not join up.
            arms = patches(arms, 0, scale.mask(_corners(Region.around(centres)), now.shape))
            arms, self._handled = arms | patches(changed, 0, arms), np.zeros_like(changed)
            self._tracker.launches.append(Launch(self._time, self._time, cost=-1))
            yield from self._read(scene, frame.image, changed & ~arms, arms, reporter, Sight.PHOTO)
            if arms.any():
                self._unread.hide(TABLE, Reason.HAND, self._time)
            else:
                yield from self._caught_up(news=False)
            self._set_view(scene, arms, np.zeros_like(arms))

    def _see_video(self, scene: Scene, frame: Frame, reporter: Reporter) -> Iterator[Sighting]:
        monitor = self._monitor or self._start_monitor(scene, frame)
        activity, time = monitor.see(frame), self._time
        if time - self._located_at > KNOCK_SECONDS and self._looks_knocked(scene, activity):
            self._located_at, is_resized = time, activity == Reason.LOST
            is_steady = not is_resized and lie_still(scene.rabbits, _steadied(frame.image, monitor.motion))
            if not is_steady and self._follow_camera(scene, frame, far=is_resized):
                self._start_monitor(scene, frame)
                self._unread.hide(TABLE, Reason.SHAKY, time)
                return
        if not isinstance(activity, Activity):
            if activity:
                self._blind(activity, frame)
            return
        self._seen_at, changed = time, activity.changed
        if activity.lapse:
            self._unread.hide(TABLE, activity.lapse[0], time, since=time - (frame.time - activity.lapse[1]))
        settled = busy = arms = np.zeros_like(changed)
        if np.count_nonzero(changed) >= SPECK * scene.scale.piece_area:
            settled, busy, arms = self._sorted(scene, monitor, activity, frame)
        self._handled = (self._handled | arms) & changed
        self._trace.layers = {"motion": activity.moved, "unread": settled | busy, "covered": arms}
        has_hands = bool(np.any(arms & monitor.area))
        if has_hands:
            self._unread.hide(TABLE, Reason.COVERED if activity.is_parked else Reason.HAND, time)
        self._follow_flights(scene, monitor, frame, arms, has_hands)
        is_due = settled.any() and (not np.any(busy & ~arms) or time - self._unsettled_at > TOGETHER_SECONDS)
        self._unsettled_at = self._unsettled_at if settled.any() else time
        news = False
        if is_due:
            now = _steadied(monitor.close_up(1, float(monitor.last_moved[settled].max())), monitor.motion)
            busy = busy | (monitor.moving(frame.time) & changed & ~settled)
            yield from self._read(scene, now, settled, scene.scale.grown(busy, 0.2) & ~settled, reporter, Sight.WATCHED)
            monitor.accept(~scene.scale.grown(busy, 0.2) | settled)
            self._unsettled_at, news = time, any(track.since == time for track in self._tracker.open)
        if not has_hands and (np.any(busy & monitor.area) or (settled.any() and not is_due)):
            self._unread.stir(TABLE, time)
        elif not has_hands:
            yield from self._caught_up(news)
        self._set_view(scene, arms, busy & monitor.area)

    def _follow_flights(self, scene: Scene, monitor: Monitor, frame: Frame, arms: Mask, has_hands: bool) -> None:
        """Fingers that come and go are of a balloon's size too."""
        time = self._time
        self._clear_at = self._clear_at if has_hands else time
        if time - self._clear_at > REACH_SECONDS:
            self._reached_at = time
            self._tracker.see_hand(self._clear_at)
        for flight in monitor.flights.recent if time - self._reached_at > REACH_SECONDS else ():
            x, y = (flight.places[-1] // scene.scale.factor).astype(int)
            if flight.times[-1] == frame.time and not arms[y, x]:
                self._tracker.see_motion(time, flight.span > THROW * scene.width)

    @staticmethod
    def _looks_knocked(scene: Scene, activity: Activity | Reason | None) -> bool:
        if not isinstance(activity, Activity):
            return activity == Reason.LOST
        if np.count_nonzero(changed := activity.changed) < len(scene.rabbits) * scene.scale.piece_area / 2:
            return False
        return (
            sum(scene.share(changed, place) < DISTURBED for place in scene.rabbit_places()) <= len(scene.rabbits) // 4
        )

    def _sorted(self, scene: Scene, monitor: Monitor, activity: Activity, frame: Frame) -> tuple[Mask, Mask, Mask]:
        """The patches of change that have come to rest, those that move or touch an arm, and the arms."""
        changed, moving = self._patches(scene, activity.changed), monitor.moving(frame.time) & activity.changed
        arms = activity.arms | patches(changed, 0, activity.arms) if activity.arms.any() else activity.arms
        if arms.any() and self._time - self._peered_at > KNOCK_SECONDS:
            paused = arms & ~patches(arms, 0, moving)
            left = paused & ~patches(arms, 0, activity.changed & (monitor.last_moved > frame.time - LEFT_SECONDS))
            if paused.any():
                self._peered_at, now = self._time, smoothed(_steadied(frame.image, monitor.motion))
                shown, hidden = scene.rabbits_under(now, paused & changed)
                if shown > 1 and not hidden:  # light
                    arms, self._handled = arms & ~paused, self._handled & ~paused
                elif not hidden or (activity.is_parked and hidden == len(scene.rabbits)):  # a thing, or a lid
                    arms = arms & ~left
        busy = arms | patches(changed, 0, moving)
        return changed & ~busy, busy, arms

    @staticmethod
    def _patches(scene: Scene, changed: Mask) -> Mask:
        """The changes without specks, and joined up where they are near each other."""
        return scene.scale.grown(patches(changed, SPECK * scene.scale.piece_area), 0.15)

    def _read(
        self, scene: Scene, now: Image, settled: Mask, busy: Mask, reporter: Reporter, sight: Sight
    ) -> Iterator[Sighting]:
        table = {track.balloon: track for track in self._tracker.on_table()}
        change, places = scene.read(smoothed(now), settled, busy, list(table)), scene.rabbit_places()
        if not self._surveyor.rabbits.are_enough(scene.rabbits):
            self._scene, self._search = None, SearchTimer()
            # With most of the picture changed, it is the camera that was covered or turned away.
            yield from reporter.finish() if settled.mean() < 0.5 else ()
            return

        def is_handled(balloon: Balloon) -> bool:
            return scene.share(self._handled, balloon.footprint) > 0.3

        was_blind = self._unread.hidden_by(TABLE[0]) not in (None, Reason.HAND)
        for balloon, track in table.items():
            if balloon in change.left:
                track.left_at, track.vacancy = self._time, max(track.vacancy, change.left[balloon])
                track.is_taken, self._is_reviewed = sight == Sight.PHOTO or was_blind or is_handled(balloon), False
            elif track.left_at is None and not (busy.any() and scene.share(busy, balloon.footprint)):
                track.seen_at = self._time
        came = [
            Track(one, self._time, Sight.UNDER_HAND if is_handled(one) else sight, is_in_play(one.footprint, places))
            for one in reversed(change.came)
        ]
        yield from reporter.report(came, self._time, places)
        self._trace.notes += [*(left_note(table[balloon]) for balloon in change.left), *map(came_note, came)]

    def _afterwards(self, scene: Scene, frame: Frame, reporter: Reporter, believed: State) -> Iterator[Sighting]:
        if not self._is_reviewed and self._time - self._reached_at >= HANDS_GONE_SECONDS:
            self._is_reviewed = True
            yield from reporter.review(frame.still)
        yield from reporter.lost_throws(self._time, scene.rabbit_places())
        # A hit on a rabbit that cannot be found would be called a miss.
        if believed.has_begun and not self._are_rabbits_counted:
            self._are_rabbits_counted, count, expected = True, len(scene.rabbits), believed.setup.rabbits
            if count < expected:
                yield Sighting(Doubt(Reason.RABBITS_MISSING, values={"count": count, "expected": expected}), LIKELIER)

    def _blind(self, reason: Reason, frame: Frame) -> None:
        unnoticed = STILL_SECONDS if frame.still else STOPPED_SECONDS * (reason == Reason.FROZEN)
        self.view = View("dark" if reason == Reason.DARK else "searching", area=self.view.area)
        if self._scene or (self._reporter and self._reporter.has_begun):
            self._unread.hide(TABLE, reason, self._time, since=self._time - unnoticed)
        if reason == Reason.LOST and self._scene and self._time - self._seen_at > LOST_SECONDS:
            self._scene, self._search = None, SearchTimer()

    def _caught_up(self, news: bool) -> Iterator[Sighting]:
        """A long blind spell can hide a whole turn and leave the table as it was."""
        self._seen_at = self._time
        news = news or self._unread.trouble(self._time, TURN_SECONDS) is not None
        if (doubt := self._unread.read(TABLE, TABLE if news else ())) and self._reporter and self._reporter.has_begun:
            yield Sighting(doubt, LIKELIER)

    def _line_up(self, scene: Scene, photo: Frame) -> bool:
        is_same_size = scene.picture.shape == photo.image.shape
        is_steady = is_same_size and lie_still(scene.rabbits, photo.image)
        return is_steady or self._follow_camera(scene, photo, far=True) or is_same_size

    def _follow_camera(self, scene: Scene, frame: Frame, far: bool) -> bool:
        if move := scene.follow_camera(smoothed(frame.image), far):
            for track in self._tracker.tracks:
                track.balloon = replace(track.balloon, footprint=track.balloon.footprint.carried(move.points))
        return move is not None

    def _start_monitor(self, scene: Scene, frame: Frame) -> Monitor:
        self._monitor = Monitor(replace(frame, image=scene.picture), _corners(scene.area), scene.scale, wary=True)
        self._handled = np.zeros_like(self._monitor.area)
        return self._monitor

    def _is_clear(self, scene: Scene) -> bool:
        """Whether the play area holds no balloon that may have been thrown."""
        left, top, right, bottom = scene.area
        thrown = (track for track in self._tracker.on_table() if track.sight != Sight.UNDER_HAND or track.id)
        return not any(left <= x < right and top <= y < bottom for x, y in (t.balloon.footprint.centre for t in thrown))

    def _set_view(self, scene: Scene, arms: Mask, busy: Mask) -> None:
        if self._scene is None:
            self.view = View()
            return
        hand = arms.any() and any(scene.share(arms, place) > DISTURBED for place in scene.rabbit_places())
        self.view = View("hand" if hand else "watching", self._is_clear(scene), bool(busy.any()), scene.area)


def _corners(region: Region) -> Floats:
    return np.take(region, [[0, 1], [2, 1], [2, 3], [0, 3]])


def _steadied(image: Image, motion: Floats) -> Image:
    """Moved back to where the camera first was. Its middle moves by whole pixels, which keeps it sharp."""
    middle = np.array([image.shape[1::-1]]) / 2
    shift = mapped(motion, middle)[0] - middle[0]
    if np.abs(mapped(motion, middle * [[0.5], [1.5]]) - middle * [[0.5], [1.5]]).max() < 0.7:
        return image
    back = np.column_stack([motion[:2, :2], motion[:2, 2] + np.rint(shift) - shift])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, back, image.shape[1::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
