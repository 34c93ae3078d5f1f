"""Follows a game of Splish Splash Catapult: a cheap look at every frame, and a close one where something settled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calibration.arrays import Image, Mask
from calibration.splash.alignment import refined
from calibration.splash.contrast import shrunk
from calibration.splash.look import Look
from calibration.splash.outline import Footprint
from referee.rules.state import State
from referee.sources.frame import Frame
from referee.vision.motion import is_dark
from referee.vision.splash.activity import Stirring, grown
from referee.vision.splash.ledger import Arrival, Ledger
from referee.vision.splash.rabbits import Rabbit, RabbitFinder, camera_move, zoom_of
from referee.vision.splash.scene import DISTURBED, THUMBNAIL, Scene
from referee.vision.splash.survey import survey
from referee.vision.watcher import Mark, Region, Sighting, View

# A photo counts as this long after the one before: past every short wait, short of a hand's carrying a balloon.
STILL_SECONDS = 2.5
# How often the whole picture is searched for rabbits while they are missing; it is the costliest thing done.
SEARCH_SECONDS = 1.0
# How often the camera's position is checked while the rabbits all look disturbed.
KNOCK_SECONDS = 0.3
# What reaches in from outside and then keeps still for this long has been put down: a catapult, or sunlight.
PARKED_SECONDS = 2.0
# Picking up has ended when no hand has been seen for this long.
HANDS_GONE_SECONDS = 1.0
# A hand's shadow and fingertips have left the picture this long after the hand.
CALM_SECONDS = 0.4
# The picture that changes are counted from is renewed when the light is off by this share anywhere.
LIGHT_DRIFT = 0.12
# Balloons that were there from the start need more credit, since no earlier picture vouches for them.
CREDIT_AT_START = 0.5


class SplashWatcher:
    def __init__(self, look: Look, finder: RabbitFinder) -> None:
        self._look, self._finder = look, finder
        self._scene: Scene | None = None
        self._ledger = Ledger()
        self._view = View()
        self._last_frame: Frame | None = None
        self._time = 0.0
        self._searched_at = self._located_at = self._hand_at = -np.inf
        self._arms: Mask | None = None
        self._arms_since = 0.0
        self._unreviewed = False

    @property
    def view(self) -> View:
        return self._view

    def new_round(self) -> None:
        self._ledger = Ledger()

    def see(self, frame: Frame, believed: State) -> Sequence[Sighting]:
        elapsed = max(0.0, frame.time - self._last_frame.time) if self._last_frame else 0.0
        self._time += STILL_SECONDS if frame.still else elapsed
        self._last_frame = frame
        self._ledger.believe(believed)
        scene = self._scene
        fits = scene is not None and scene.picture.shape == frame.image.shape
        cells = scene.activity.cells_of(frame.image) if scene and fits else shrunk(frame.image, THUMBNAIL)
        if is_dark(cells):
            self._view = View("dark", area=self._view.area)
            return ()
        if scene is None or (not fits and not self._relocate(scene, frame.image)):
            return self._start(frame)
        stirring = scene.activity.see(cells if fits else scene.activity.cells_of(frame.image), self._time, frame.still)
        if fits and self._may_be_knocked(scene, stirring, frame.still) and self._relocate(scene, frame.image):
            stirring = scene.activity.see(scene.activity.cells_of(frame.image), self._time, frame.still)
        return self._watch(scene, frame, stirring)

    def marks(self, believed: State) -> Sequence[Mark]:
        if self._scene is None:
            return []
        self._ledger.believe(believed)
        marks = [Mark(rabbit.footprint.points) for rabbit in self._scene.rabbits]
        for lying in self._scene.balloons:
            if call := self._ledger.call_of(lying):
                marks.append(Mark(lying.footprint.points, call.color, "hit" if call.hit else ""))
        return marks

    def _start(self, frame: Frame) -> list[Sighting]:
        """Looks for the rabbits, and reads the table around them with no history."""
        self._scene, self._view = None, View("searching")
        if self._time - self._searched_at < SEARCH_SECONDS:
            return []
        self._searched_at = self._time
        image = frame.image
        rabbits = self._finder.find(image)
        if not self._finder.are_enough(rabbits):
            return []
        rabbits, balloons = survey(image, self._look, self._finder, rabbits, hurry=not frame.still)
        balloons = [balloon for balloon in balloons if balloon.credit > CREDIT_AT_START]
        self._scene = Scene(self._look, image, rabbits)
        sightings = self._ledger.take_stock(balloons, self._scene.balloons, _outlines(rabbits))
        self._view = View("watching", clear=not self._scene.balloons, area=_area(rabbits))
        return sightings

    def _may_be_knocked(self, scene: Scene, stirring: Stirring, still: bool) -> bool:
        if still:
            return True
        if self._time - self._located_at < KNOCK_SECONDS or not (stirring.busy.any() or stirring.settled.any()):
            return False
        calm = (scene.activity.share(stirring.changed, rabbit.footprint) < DISTURBED for rabbit in scene.rabbits)
        return sum(calm) <= len(scene.rabbits) // 4

    def _relocate(self, scene: Scene, image: Image) -> bool:
        """Follows the camera if the rabbits say that it has moved, and returns whether it had."""
        self._located_at = self._time
        same_size = scene.picture.shape == image.shape
        if same_size and self._finder.lie_still(scene.rabbits, image):
            return False
        found = self._finder.find(image, zoom_of(scene.rabbits) if same_size else None)
        homography = camera_move(scene.rabbits, found)
        if homography is None:
            return False
        move = refined(scene.picture, image, homography)
        scene.carry(move, image)
        for lying in self._ledger.carried():
            lying.footprint = lying.footprint.carried(move.points)
        self._arms, self._view = None, replace(self._view, area=_area(scene.rabbits))
        return True

    def _watch(self, scene: Scene, frame: Frame, stirring: Stirring) -> list[Sighting]:
        parked = self._is_parked(scene, stirring, frame.image)
        if parked:
            nothing = np.zeros_like(stirring.busy)
            stirring = replace(stirring, settled=stirring.settled | stirring.busy, busy=nothing, arms=nothing)
        sightings, has_arms = [], bool(stirring.arms.any())
        if stirring.settled.any():
            stirring = scene.without_half_seen_rabbits(stirring)
        if stirring.settled.any():
            sightings = self._read(scene, frame, stirring, parked)
        elif (frame.still or self._has_light_drifted(scene)) and not stirring.busy.any():
            scene.accept(frame.image)
        if self._scene is None:
            return sightings
        if has_arms:
            self._hand_at = self._time
        elif self._unreviewed and self._time - self._hand_at >= HANDS_GONE_SECONDS:
            self._unreviewed = False
            sightings += self._ledger.review(scene.balloons, frame.still)
        self._view = self._view_of(scene, stirring, has_arms)
        return sightings

    def _has_light_drifted(self, scene: Scene) -> bool:
        return self._time - self._hand_at > CALM_SECONDS and bool(np.abs(scene.activity.light - 1).max() > LIGHT_DRIFT)

    def _is_parked(self, scene: Scene, stirring: Stirring, image: Image) -> bool:
        """Whether what looks like an arm has kept still for too long to be one, and hides no rabbit."""
        arms, before = stirring.arms, self._arms
        if not arms.any():
            self._arms = None
            return False
        if before is None or np.count_nonzero(arms & before) < 0.85 * np.count_nonzero(arms | before):
            self._arms, self._arms_since = arms, self._time
        if self._time - self._arms_since < PARKED_SECONDS:
            return False
        self._arms_since = self._time
        under = [rabbit for rabbit in scene.rabbits if scene.activity.share(arms, rabbit.footprint) > DISTURBED]
        return len(under) == len(scene.rabbits) or all(rabbit.followed(image, scene.footprints()) for rabbit in under)

    def _read(self, scene: Scene, frame: Frame, stirring: Stirring, parked: bool) -> list[Sighting]:
        image, activity = frame.image, scene.activity
        upheaval = scene.follow_rabbits(image, stirring, self._finder)
        if not self._finder.are_enough(scene.rabbits):
            self._scene, self._view = None, View("searching")
            return [] if parked and stirring.changed.mean() > 0.5 else self._ledger.finish()
        changes = scene.compare(image, stirring, upheaval, parked)
        arrived = [balloon.footprint for balloon in changes.arrived]
        scene.measure_rabbits(image, stirring.busy, arrived)
        self._view = replace(self._view, area=_area(scene.rabbits))
        by_hand = [
            not (parked or frame.still) and activity.share(activity.handled, footprint) > 0.5 for footprint in arrived
        ]
        arrivals = [Arrival(*pair) for pair in zip(changes.arrived, by_hand, strict=True)]
        is_calm = not stirring.busy.any() and self._time - self._hand_at > CALM_SECONDS
        scene.accept(image, None if is_calm or parked else grown(stirring.settled, 1) & ~stirring.busy)
        self._ledger.lift(changes.gone, self._time)
        self._unreviewed |= bool(changes.gone)
        return self._ledger.land(arrivals, scene.balloons, _outlines(scene.rabbits), self._time, frame.still)

    def _view_of(self, scene: Scene, stirring: Stirring, has_arms: bool) -> View:
        rabbits, area = _outlines(scene.rabbits), self._view.area
        hand = has_arms and any(scene.activity.share(stirring.arms, rabbit) > DISTURBED for rabbit in rabbits)
        moving = False
        if area and stirring.busy.any():
            moving = bool(Region.around(np.reshape(area, (2, 2)) / scene.activity.cell).cut_from(stirring.busy).any())
        clear = not any(area and _holds(area, lying.footprint) for lying in scene.balloons)
        return View("hand" if hand else "watching", clear, moving, area)


def _outlines(rabbits: Sequence[Rabbit]) -> list[Footprint]:
    return [rabbit.footprint for rabbit in rabbits]


def _area(rabbits: Sequence[Rabbit]) -> Region:
    return Region.around(np.array([rabbit.footprint.centre for rabbit in rabbits]), 4 * rabbits[0].footprint.radius)


def _holds(area: Region, tile: Footprint) -> bool:
    x, y = tile.centre
    return bool(area.left <= x < area.right and area.top <= y < area.bottom)
