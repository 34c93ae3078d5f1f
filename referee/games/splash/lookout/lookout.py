"""Keeps the rabbits in view, frame by frame, and hands on what flies and what has come to rest."""

from dataclasses import dataclass, replace

import numpy as np

from referee.games.splash.detection.palette import Palette
from referee.games.splash.detection.survey import Surveyor
from referee.games.splash.lookout.hands import Hides, arm_line, what_it_hides
from referee.games.splash.lookout.regions import RegionSorter, photo_regions
from referee.games.splash.registration.alignment import Move, mapped
from referee.games.splash.registration.camera_move import lie_still
from referee.games.splash.registration.layout import GONE, Layout
from referee.games.splash.registration.spots import DISTURBED, Regions, share
from referee.imaging.arrays import Floats, Image, Mask, Points
from referee.rules.reasons import Reason
from referee.sources.frame import Frame
from referee.vision.glance.monitor import LONG_AGO, Activity
from referee.vision.glance.noise import smoothed
from referee.vision.glance.thumbnail import Scale
from referee.vision.lookout import Look
from referee.vision.unread import HAND_SECONDS
from referee.vision.watcher import Region

# Pixels across a balloon in the thumbnail. The whole table is watched, and fewer would lose one that is edge on.
BALLOON_PIXELS = 6.2
# The play area reaches this many rabbit radii beyond the rabbits' centres.
AREA_RADII = 4
# A frame that comes within this many seconds of the last one watched is passed over: one throw at a time is slow.
STEP_SECONDS = 0.035
# The same while an arm is in the play area and nothing small moves. At worst, a flight is seen a frame late.
HAND_STEP_SECONDS = 0.07
# What is over the rabbits for fewer seconds than this may be a balloon that flies close to the lens.
REACH_SECONDS = 0.22
# What still hides a rabbit after this many more photos is no hand. Photos count as a second each.
HAND_PHOTOS = 1
# While much has changed, the rabbits are asked once in this many seconds whether the camera has moved.
KNOCK_SECONDS = 0.3
# If the rabbits go and more than this share of the picture changes, it is the camera that was covered or turned away.
MOST_CHANGED = 0.5

TABLE = frozenset({"table"})


@dataclass(frozen=True, eq=False)
class CloseUp:
    picture: Image
    """All of it, since the light is measured on the whole table."""
    regions: Regions | None
    """None if it cannot be compared with the last close-up."""
    move: Move | None
    """The camera's, since the last close-up."""
    to_table: Floats
    """The homography from its pixels to balloon widths from the rabbits' middle. It follows the camera."""
    palette: Palette
    """Lessons change it during play."""
    is_photo: bool
    starts_round: bool


@dataclass(frozen=True, eq=False)
class TableLook(Look[CloseUp]):
    flyers: Points | None = None
    """Where things of a balloon's size move, on the table."""
    arm: Points | None = None
    """On the table, two points along the arm that is in the play area, from its hand towards its shoulder."""
    has_arm: bool = False
    """Anywhere in the play area."""
    motion: Floats | None = None
    """The homography from the last close-up's pixels to this frame's."""


class SplashLookout:
    def __init__(self, surveyor: Surveyor) -> None:
        self._surveyor = surveyor
        self.new_round()

    def new_round(self) -> None:
        self._place: _Place | None = None
        self._starts_round, self._is_taken_away = True, False

    def find(self, frame: Frame) -> Reason | None:
        if self._place and self._place.is_found_in(frame):
            return None
        finder, picture = self._surveyor.rabbits, smoothed(frame.image)
        if not finder.are_enough(rabbits := finder.find(picture)):
            return Reason.LOST
        self._place, self._is_taken_away = _Place(self._surveyor, Layout.of(finder, rabbits, picture), picture), False
        return None

    def watch(self, frame: Frame) -> TableLook | Reason | None:
        assert self._place, "the game was found"
        look = self._place.watch(frame)
        if not (isinstance(look, TableLook) and (close_up := look.close_up)):
            return look
        if close_up.regions and not self._surveyor.rabbits.are_enough(self._place.layout.rabbits):
            self._place, self._is_taken_away = None, bool(close_up.regions.settled.mean() < MOST_CHANGED)
            return Reason.LOST
        starts_round, self._starts_round = self._starts_round, False
        return replace(look, close_up=replace(close_up, starts_round=starts_round))

    def is_taken_away(self, frame: Frame) -> bool:
        return self._is_taken_away


class _Place:
    """One laying of the rabbits. It follows them by itself, and so need not wait for any close reading."""

    def __init__(self, surveyor: Surveyor, layout: Layout, picture: Image) -> None:
        self._balloons, self.layout, self._picture = surveyor.balloons, layout, picture
        to_plane, width = np.linalg.inv(layout.plane.homography), surveyor.balloons.width
        x, y = mapped(to_plane, layout.corners(0)).mean(axis=0)
        self._to_table = np.array([[1, 0, -x], [0, 1, -y], [0, 0, width]]) @ to_plane
        self._move: Move | None = None
        self._is_new, self._checked_at = True, LONG_AGO
        self._covered_since: float | None = None
        self._sorter: RegionSorter | None = None
        self._idle: tuple[Mask, TableLook] | None = None
        """The last look, if it found nothing to do, with the monitor's mask that it holds good for."""
        self._start_watching()

    def is_found_in(self, frame: Frame) -> bool:
        """In a photo of the same size, rabbits that agree on no move of the camera were pushed or are hidden."""
        is_like = frame.still and frame.image.shape == self._picture.shape
        return (is_like and lie_still(self.layout.rabbits, frame.image)) or self._follow_camera(frame, True) or is_like

    def watch(self, frame: Frame) -> TableLook | Reason | None:
        if self._is_new:
            self._is_new = False
            return TableLook(self._area, TABLE, close_up=self._close_up(frame, self._picture, None))
        if frame.still:
            now, self._sorter = smoothed(frame.image), None
            middle = self.layout.corners(0)
            regions = photo_regions(self._picture, frame, self._scale, middle, lambda at: self._hides(at, now, frame))
            return self._look(frame, regions, now)
        if self._move:
            nothing = np.zeros(frame.reduced(self._scale.factor).shape[:2], bool)
            close_up = self._close_up(frame, self._picture, Regions(self._scale, nothing, nothing, nothing, nothing))
            return TableLook(self._area, TABLE, TABLE, lapse=(Reason.SHAKY, frame.time), close_up=close_up)
        return self._watch_video(frame)

    def _start_watching(self) -> None:
        corners = self.layout.corners(AREA_RADII)
        self._width = self._balloons.width_at(self.layout.plane, corners.mean(axis=0))
        # Of a card in the table's colour, only the picture shows in the thumbnail.
        seen = 2 * self._balloons.shape_at(self.layout.plane, corners.mean(axis=0)).radius
        factor = Scale.for_pieces(seen, BALLOON_PIXELS).factor
        self._area, self._scale = Region.around(corners), Scale(factor, self._width / factor)
        self._sorter, self._watched_at, self._step = None, LONG_AGO, STEP_SECONDS

    def _watch_video(self, frame: Frame) -> TableLook | Reason | None:
        time = frame.time
        if 0 <= time - self._watched_at < self._step:
            return None
        if not (sorter := self._sorter) or time < self._watched_at:
            self._checked_at, self._covered_since = LONG_AGO, None
            sorter = RegionSorter(Frame(self._picture, 0, time), self.layout.corners(AREA_RADII), self._scale)
        self._sorter, self._watched_at = sorter, time
        if not isinstance(activity := sorter.monitor.see(frame), Activity):
            return activity
        if self._idle and self._idle[0] is activity.changed and not (activity.lapse or activity.moved.any()):
            return self._idle[1]
        if self._was_knocked(sorter, activity, frame):
            return self.watch(frame)
        regions, flyers = sorter.sort(activity, frame, lambda mask: self._hides(mask, sorter.picture(mask), frame))
        look = self._look(frame, regions, sorter.picture(regions.settled) if regions.settled.any() else None)
        if look.close_up:
            sorter.monitor.accept(regions.accepted)
        is_moving = np.any(regions.busy & ~regions.arms & sorter.monitor.area)
        has_arm = bool(np.any(regions.arms & sorter.monitor.area))
        self._step = HAND_STEP_SECONDS if has_arm and not len(flyers) else STEP_SECONDS
        arm = arm_line(regions.arms, sorter.monitor.area, self._scale) if has_arm else None
        look = replace(
            look,
            moving=TABLE if is_moving else frozenset(),
            stirred=TABLE if is_moving else frozenset(),
            is_parked=activity.is_parked,
            lapse=activity.lapse if activity.lapse and not sorter.is_blurred(frame) else None,
            layers={**look.layers, "motion": activity.moved},
            flyers=mapped(self._to_table, flyers) if len(flyers) else None,
            arm=None if arm is None else mapped(self._to_table, arm),
            has_arm=has_arm,
            motion=sorter.monitor.motion,
        )
        is_idle = not (look.close_up or look.lapse or regions.busy.any() or activity.moved.any())
        self._idle = (activity.changed, look) if is_idle else None
        return look

    def _look(self, frame: Frame, regions: Regions, now: Image | None) -> TableLook:
        """`now` is the picture to be read, if there is one."""
        arms = regions.arms
        is_covered = arms.any() and bool(np.any(share(arms, self._scale, self.layout.faces) > DISTURBED))
        if not is_covered or self._covered_since is None:
            self._covered_since = frame.time if is_covered else None
        return TableLook(
            self._area,
            TABLE,
            covered=TABLE if self._has_hand(frame.time) or (is_covered and frame.still) else frozenset(),
            close_up=None if now is None else self._settle(frame, now, regions),
            layers={"unread": regions.settled | regions.busy, "covered": arms},
        )

    def _settle(self, frame: Frame, now: Image, regions: Regions) -> CloseUp:
        for spot in regions.spots():
            is_short = len(self.layout.rabbits) < len(self.layout.finder.portraits)
            if is_short or any(spot.share_changed(place) > GONE for place in self.layout.places):
                self.layout = self.layout.followed(self._picture, now, spot)
        self._picture = regions.updated(self._picture, now)
        return self._close_up(frame, now, regions)

    def _close_up(self, frame: Frame, picture: Image, regions: Regions | None) -> CloseUp:
        move, self._move = self._move, None
        return CloseUp(picture, regions, move, self._to_table, self._balloons.palette, frame.still, False)

    def _has_hand(self, time: float, seconds: float = REACH_SECONDS) -> bool:
        return self._covered_since is not None and time - self._covered_since > seconds

    def _hides(self, mask: Mask, now: Image, frame: Frame) -> Hides:
        is_overdue = self._has_hand(frame.time, HAND_PHOTOS if frame.still else HAND_SECONDS + 1)
        return what_it_hides(self.layout.rabbits, mask, self._scale, self._picture, now, is_overdue)

    def _was_knocked(self, sorter: RegionSorter, activity: Activity, frame: Frame) -> bool:
        rabbits, changed = self.layout.rabbits, activity.changed
        is_little = np.count_nonzero(changed) < len(rabbits) * self._scale.piece_area / 2
        if is_little or frame.time - self._checked_at <= KNOCK_SECONDS:
            return False
        self._checked_at = frame.time
        if np.sum(share(changed, self._scale, self.layout.faces) < DISTURBED) > len(rabbits) // 4:
            return False
        return not lie_still(rabbits, sorter.picture(sorter.monitor.area)) and self._follow_camera(frame, False)

    def _follow_camera(self, frame: Frame, is_far: bool) -> bool:
        now = smoothed(frame.image)
        if not (move := self.layout.camera_move(self._picture, now, is_far)):
            return False
        self.layout, self._move = self.layout.carried(move, now), move
        self._to_table = self._to_table @ np.linalg.inv(move.homography)
        self._start_watching()
        self._picture = move.filled_picture(self._picture, now, self._width)
        return True
