"""Follows a game of Splish Splash Catapult: a cheap look at every frame, and a close one where something settled."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from calibration.arrays import Image, Mask
from calibration.splash.contrast import shrunk
from calibration.splash.look import Look
from referee.rules.log import Doubt, Thrown
from referee.rules.reasons import Reason
from referee.rules.state import State
from referee.sources.frame import Frame
from referee.vision.motion import Focus, Motion, is_dark
from referee.vision.splash.activity import Stirring, grown
from referee.vision.splash.balloons import GOOD_CREDIT
from referee.vision.splash.flights import Flights
from referee.vision.splash.lull import Lull
from referee.vision.splash.rabbits import RabbitFinder
from referee.vision.splash.scene import DISTURBED, THUMBNAIL, Scene
from referee.vision.splash.survey import survey
from referee.vision.splash.umpire import LIKELIER, Moment, Umpire
from referee.vision.watcher import Mark, Sighting, View

# A photo counts as this long after the one before, which is past every short wait below.
STILL_SECONDS = 2.5
# While the rabbits are missing, they are looked for when the picture has changed and then been calm, but no more
# often than this, since nothing else costs as much. A picture that is never calm is searched that often.
SEARCH_SECONDS, RESTLESS_SEARCH_SECONDS = 1.0, 3.0
# How often the camera's position is checked while the rabbits all look disturbed.
KNOCK_SECONDS = 0.3
# Pictures of another size in which the rabbits cannot be found are passed over for this long: one photo.
LOST_SECONDS = 3.0
# What reaches in from outside and then keeps this share of its shape for that long has been put down.
SAME_SHAPE, PARKED_SECONDS = 0.85, 2.0
# A hand's shadow and fingertips have left the picture this long after the hand, and picking up has ended after that.
CALM_SECONDS, HANDS_GONE_SECONDS = 0.4, 1.0
# A camera that has moved this many times in that long is being held, and then rest cannot be told from flight.
MOST_KNOCKS, KNOCKS_SECONDS = 8, 5.0
# The picture that changes are counted from is renewed when the light is off by this share anywhere.
LIGHT_DRIFT = 0.12

NEVER = -np.inf


class SplashWatcher:
    def __init__(self, look: Look, finder: RabbitFinder) -> None:
        self._look, self._finder = look, finder
        self._scene: Scene | None = None
        self._view = View()
        self._motion = Motion(THUMBNAIL[::-1])
        self._flights = Flights()
        self._clock: float | None = None
        self._time = 0.0
        self._searched_at = self._located_at = self._followed_at = self._hand_at = self._reached_at = NEVER
        self._focus, self._lull = Focus(), Lull()
        self._knocks: deque[float] = deque(maxlen=MOST_KNOCKS)
        self._arms: Mask | None = None
        self._arms_since = 0.0
        self.new_round()

    @property
    def view(self) -> View:
        return self._view

    def new_round(self) -> None:
        self._umpire = Umpire()
        self._is_reviewed, self._are_rabbits_counted, self._seemed_steady = True, False, True

    def see(self, frame: Frame, believed: State) -> Sequence[Sighting]:
        elapsed = 0.0 if self._clock is None else max(0.0, frame.time - self._clock)
        self._time, self._clock = self._time + (STILL_SECONDS if frame.still else elapsed), frame.time
        self._umpire.ledger.believe(believed)
        if self._lull.goes_on(frame):
            return ()
        scene, image = self._scene, frame.image
        cells = scene.activity.cells_of(image) if scene else shrunk(image, THUMBNAIL)
        if is_dark(cells):
            self._view = View("dark", area=self._view.area)
            return ()
        if scene is None:
            return self._search(frame, cells)
        stirring = self._stirring(scene, frame, cells)
        if stirring is None:
            self._view = View("searching")
            return self._lose_sight() if self._time - self._followed_at > LOST_SECONDS else []
        self._followed_at = self._time
        sightings = [*self._watch(scene, frame, stirring), *self._count_rabbits(believed), *self._unsteady(believed)]
        if not (frame.still or stirring.busy.any() or stirring.settled.any()):
            self._lull.begin(frame)
        return sightings

    def marks(self, believed: State) -> Sequence[Mark]:
        if self._scene is None:
            return []
        self._umpire.ledger.believe(believed)
        marks = [Mark(rabbit.points) for rabbit in self._scene.rabbit_places()]
        for lying in self._scene.balloons:
            if call := self._umpire.ledger.call_of(lying):
                marks.append(Mark(lying.footprint.points, call.color, "hit" if call.hit else ""))
        return marks

    def _search(self, frame: Frame, thumbnail: Image) -> list[Sighting]:
        """Looks for the rabbits, and reads the table around them with no history."""
        self._view = View("searching")
        self._motion.accept(self._motion.compare(thumbnail), self._time)
        moved_at, waited = float(self._motion.last_moved.max()), self._time - self._searched_at
        patience = SEARCH_SECONDS if self._time - moved_at > CALM_SECONDS else RESTLESS_SEARCH_SECONDS
        if not frame.still and (waited < patience or moved_at < self._searched_at - CALM_SECONDS):
            return []
        self._searched_at = self._time
        rabbits = self._finder.find(frame.image)
        if not self._finder.are_enough(rabbits):
            return []
        rabbits, balloons = survey(frame.image, self._look, self._finder, rabbits, hurry=not frame.still)
        self._followed_at = self._time
        self._scene = scene = Scene(self._look, self._finder, frame.image, rabbits)
        # A false throw would put every later turn out, so a poor balloon counts only if the game is missing one.
        loose = self._umpire.ledger.loose.values()
        balloons = [balloon for balloon in balloons if balloon.credit > GOOD_CREDIT or balloon.color in loose]
        sightings = self._umpire.take_stock(balloons, self._moment(scene, frame))
        self._view = View("watching", scene.is_clear(), area=scene.area)
        return sightings

    def _lose_sight(self) -> list[Sighting]:
        self._scene, self._view, self._searched_at = None, View("searching"), NEVER
        return []

    def _stirring(self, scene: Scene, frame: Frame, cells: Image) -> Stirring | None:
        """What differs in this frame, after following the camera if it has moved. None if it cannot be followed."""
        is_resized = scene.picture.shape != frame.image.shape
        stirring = None if is_resized or frame.still else scene.activity.see(cells, self._time, at_rest=False)
        if stirring and (self._time - self._located_at < KNOCK_SECONDS or not scene.looks_knocked(stirring)):
            return stirring
        self._located_at = self._time
        if scene.follow_camera(frame.image, self._umpire.lifted(), far=stirring is None):
            self._arms, stirring, cells = None, None, scene.activity.cells_of(frame.image)
            self._flights.forget()
            self._knocks.append(self._time)
        elif is_resized:
            return None
        return stirring or scene.activity.see(cells, self._time, frame.still)

    def _watch(self, scene: Scene, frame: Frame, stirring: Stirring) -> list[Sighting]:
        if is_parked := self._is_parked(scene, stirring, frame.image):
            stirring = stirring.at_rest()
        sightings, has_arms = [], bool(stirring.arms.any())
        if has_arms:
            self._hand_at = self._time
            self._reached_at = self._time if scene.area_in_cells().cut_from(stirring.arms).any() else self._reached_at
        is_calm = is_parked or (not stirring.busy.any() and self._time - self._hand_at > CALM_SECONDS)
        if stirring.settled.any():
            stirring = scene.without_half_seen_rabbits(stirring)
        if stirring.settled.any():
            if frame.still or not self._focus.is_awaited(scene.is_blurred(frame.image), self._time):
                sightings = self._read(scene, frame, stirring, is_parked, is_calm)
        elif is_calm and (frame.still or np.abs(scene.activity.light - 1).max() > LIGHT_DRIFT):
            scene.accept(frame.image)
        if self._scene is None:
            return sightings
        if frame.still and scene.activity.is_from_elsewhere:
            scene.accept_around(frame.image, stirring.busy)
        if not self._is_reviewed and self._time - self._reached_at >= HANDS_GONE_SECONDS:
            self._is_reviewed = True
            sightings += self._umpire.review(self._moment(scene, frame))
        self._view = self._view_of(scene, stirring, has_arms)
        return sightings + self._flown_off(scene, stirring)

    def _is_parked(self, scene: Scene, stirring: Stirring, image: Image) -> bool:
        """Whether what looks like an arm has kept still for too long to be one, and hides no rabbit."""
        arms, before = stirring.arms, self._arms
        if not arms.any():
            self._arms = None
            return False
        if before is None or np.count_nonzero(arms & before) < SAME_SHAPE * np.count_nonzero(arms | before):
            self._arms, self._arms_since = arms, self._time
        if self._time - self._arms_since < PARKED_SECONDS:
            return False
        self._arms_since = self._time
        under = [rabbit for rabbit in scene.rabbits if scene.activity.share(arms, rabbit.footprint) > DISTURBED]
        return len(under) == len(scene.rabbits) or all(rabbit.followed(image, scene.footprints()) for rabbit in under)

    def _read(self, scene: Scene, frame: Frame, stirring: Stirring, is_parked: bool, is_calm: bool) -> list[Sighting]:
        upheaval = scene.follow_rabbits(frame.image, stirring)
        if not self._finder.are_enough(scene.rabbits):
            # With most of the picture changed, it is the camera that was covered or turned away.
            return self._lose_sight() + (self._umpire.finish() if stirring.changed.mean() < 0.5 else [])
        arrived, gone = scene.compare(frame.image, stirring, upheaval, is_parked)
        handled = [one for one in arrived if scene.activity.share(scene.activity.handled, one.footprint) > 0.5]
        scene.accept(frame.image, None if is_calm else grown(stirring.settled, 1) & ~stirring.busy)
        if arrived or gone or upheaval.pushed:
            self._flights.forget()
        now = self._moment(scene, frame)
        self._umpire.lift(gone, now)
        self._is_reviewed &= not gone
        return self._umpire.land(arrived, [] if is_parked or frame.still else handled, now)

    def _flown_off(self, scene: Scene, stirring: Stirring) -> list[Sighting]:
        if self._view.status == "hand":
            self._flights.forget()
        elif self._flights.has_flown_off(self._time, stirring.flying, scene.shape.radius):
            doubt = Doubt(Reason.FLEW_OFF, instead=Thrown(None))
            return [] if self._umpire.ledger.is_decided else [Sighting(doubt, 1 - LIKELIER)]
        return []

    def _count_rabbits(self, believed: State) -> list[Sighting]:
        """Once a round, asks about a rabbit that cannot be found, since a hit on it would be called a miss."""
        if self._scene is None or self._are_rabbits_counted or not believed.has_begun:
            return []
        self._are_rabbits_counted, count = True, len(self._scene.rabbits)
        if count >= believed.setup.rabbits:
            return []
        return [
            Sighting(
                Doubt(Reason.RABBITS_MISSING, values={"count": count, "expected": believed.setup.rabbits}), LIKELIER
            )
        ]

    def _unsteady(self, believed: State) -> list[Sighting]:
        is_held = len(self._knocks) == MOST_KNOCKS and self._time - self._knocks[0] < KNOCKS_SECONDS
        if not (is_held and self._seemed_steady and believed.has_begun):
            return []
        self._seemed_steady = False
        return [Sighting(Doubt(Reason.SHAKY), LIKELIER)]

    def _moment(self, scene: Scene, frame: Frame) -> Moment:
        return Moment(scene.balloons, scene.rabbit_places(), self._time, frame.still)

    def _view_of(self, scene: Scene, stirring: Stirring, has_arms: bool) -> View:
        share = scene.activity.share
        hand = has_arms and any(share(stirring.arms, rabbit) > DISTURBED for rabbit in scene.rabbit_places())
        moving = bool(stirring.busy.any() and scene.area_in_cells().cut_from(stirring.busy).any())
        return View("hand" if hand else "watching", scene.is_clear(), moving, scene.area)
