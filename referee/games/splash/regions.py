"""Sorts the changes on an open table, which has no crates to go by, into patches at rest, patches astir, and arms."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

import cv2
import numpy as np

from referee.imaging.arrays import Image, Mask, Points
from referee.imaging.light import BLACK_LIFT
from referee.sources.frame import Frame
from referee.vision.glance.arms import arms_in
from referee.vision.glance.monitor import LONG_AGO, SHADOW_WIDTH, Activity, Monitor, relit
from referee.vision.glance.noise import Noise, grain_of, smoothed
from referee.vision.glance.picture_health import Focus
from referee.vision.glance.thumbnail import Scale

# In areas of a piece: the least change that is read, and the least if it is barely more than noise.
SPECK, FAINT = 0.15, 0.7
# No more than this much of a piece at rest seems to move when the stand trembles.
TREMOR = 0.1
# An arm that stirs moves more than this, and the specks of noise in a large patch do not.
STIR = 1.0
# A piece in the air shows more than this much of itself in at least two frames, and specks of noise do not.
FLYER = 0.4
# What has come to rest waits this long for whatever else one throw has set moving.
TOGETHER_SECONDS = 0.5
# What reaches in for less than this may be a piece that flies close to the lens, and fingertips linger as long.
REACH_SECONDS = 0.22
# What has reached in and paused is looked at this often, and may have been put down when it has kept still that long.
LOOK_SECONDS, LEFT_SECONDS = 0.3, 0.5
# A picture that is out of line by less than this is read as it is.
ASTRAY_PIXELS = 0.7


class Hides(Enum):
    """What something that has reached in does to the game's landmarks."""

    NONE_UNDER_IT = auto()
    """They show through it, so it is light."""
    NONE = auto()
    SOME = auto()
    ALL = auto()


@dataclass(frozen=True, eq=False)
class Regions:
    """Masks of the thumbnail."""

    settled: Mask
    """To be read now."""
    busy: Mask
    """Moving, waiting for what moves, or under an arm."""
    arms: Mask
    handled: Mask
    """An arm has been there, and the table has not looked as it did since."""

    @property
    def accepted(self) -> Mask:
        """What to take as the table's own look from now on. An arm's shadow lies well beyond the arm."""
        return self.settled if self.arms.any() else ~self.busy


def photo_regions(before: Image, photo: Frame, scale: Scale, middle: Points, look: Callable[[Mask], Hides]) -> Regions:
    """Only what reaches the `middle` and hides a landmark is an arm.

    What hides none is a shadow, and further out it is as often where two views do not join up.
    """
    now = photo.tones(scale.factor)
    expected, noise = relit(Frame(before, 0, 0).tones(scale.factor), now, SHADOW_WIDTH * scale.piece), Noise(now)
    noise.measure(now, expected)
    changed, inside = _joined(noise.excess(now, expected) > 1, scale), scale.mask(middle, now.shape)
    arms = _Patches(arms_in(now, expected, changed, scale.grown(inside, 4), scale)).touching(inside)
    arms = _Patches(changed | arms).touching(arms)
    if arms.any() and look(arms) in (Hides.NONE, Hides.NONE_UNDER_IT):
        arms = np.zeros_like(arms)
    return Regions(changed & ~arms, arms, arms, np.zeros_like(arms))


class RegionSorter:
    def __init__(self, frame: Frame, area: Points, scale: Scale) -> None:
        self.monitor, self._focus = Monitor(frame, area, scale, is_cautious=True), Focus()
        self._handled = self._nothing = np.zeros_like(self.monitor.area)
        self.is_blurred(frame)
        self._looked_at = self._unsettled_at = self.reached_at = self.clear_at = LONG_AGO
        """When a hand was last in the play area, and when there last was none."""

    def sort(self, activity: Activity, frame: Frame, look: Callable[[Mask], Hides]) -> Regions:
        monitor, changed, time = self.monitor, activity.changed, frame.time
        settled = busy = arms = self._nothing
        excess, piece = activity.excess[changed], monitor.scale.piece_area
        if len(excess) >= SPECK * piece and excess.sum() >= FAINT * piece:
            joined, moving = _joined(changed, monitor.scale), monitor.moving(time) & changed
            touching = _Patches(joined | activity.arms).touching
            arms = self._arms(activity, touching, moving, time, look) if activity.arms.any() else arms
            busy = arms | touching(moving, TREMOR * piece)
            settled = joined & ~busy
        self._handled = (self._handled | arms) & changed
        self.clear_at = self.clear_at if np.any(arms & monitor.area) else time
        self.reached_at = time if time - self.clear_at > REACH_SECONDS else self.reached_at
        is_early = np.any(busy & ~arms) and time - self._unsettled_at <= TOGETHER_SECONDS
        if settled.any() and (is_early or self.is_blurred(frame)):
            return Regions(self._nothing, busy | settled, arms, self._handled)
        self._unsettled_at = time
        if settled.any():
            # A last rattle is not another flight.
            monitor.flights.recent = monitor.flights.recent if np.any(busy & ~arms) else []
            busy = monitor.scale.grown(busy | (monitor.moving(time) & changed), 0.2) & ~settled
        return Regions(settled, busy, arms, self._handled)

    def aloft(self, regions: Regions, time: float) -> Iterator[tuple[float, float]]:
        """For all but fingers that moves in this frame: since when, and how many pixels it has come into play."""
        for flight in self.monitor.flights.recent if time - self.reached_at > REACH_SECONDS else ():
            x, y = (flight.places[-1] // self.monitor.scale.factor).astype(int)
            if flight.times[-1] == time and not regions.arms[y, x]:
                is_flying = self.monitor.area[y, x] and sum(area > FLYER for area in flight.areas) > 1
                yield flight.times[0], flight.span if is_flying else 0.0

    def picture(self, where: Mask) -> Image:
        """The best picture of a part that is at rest, moved back to where the camera first was."""
        if grain_of(image := self.monitor.close_up(1, np.inf)):
            image = smoothed(self.monitor.close_up(1, float(self.monitor.last_moved[where].max())))
        motion, size = self.monitor.motion[:2].copy(), image.shape[1::-1]
        places = np.array([[0.25], [0.5], [0.75]]) * size
        shifts = places @ motion[:, :2].T + motion[:, 2] - places
        if np.abs(shifts).max() < ASTRAY_PIXELS:
            return image
        # The middle moves by whole pixels, which keeps it sharp.
        whole = np.rint(shifts[1])
        if np.abs(shifts - whole).max() < ASTRAY_PIXELS:
            return _slid(image, *whole.astype(int).tolist())
        motion[:, 2] += whole - shifts[1]
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, motion, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def is_blurred(self, frame: Frame) -> bool:
        """A blur that hardly shows in the thumbnail still closes the gap between two pieces."""
        small = frame.reduced(max(1, self.monitor.scale.factor // 2))
        picture = cv2.log(cv2.transform(small.astype(np.float32), np.array([[1, 1, 1, 3 * BLACK_LIFT]])))
        return self._focus.is_awaited(picture, np.ones(picture.shape[:2], bool), frame.time)

    def _arms(
        self,
        activity: Activity,
        touching: Callable[..., Mask],
        moving: Mask,
        time: float,
        look: Callable[[Mask], Hides],
    ) -> Mask:
        """Leaves out light, things that were put down, the place that an arm has left, and a lid over everything."""
        arms, least = touching(activity.arms), STIR * self.monitor.scale.piece_area
        if time - self._looked_at <= LOOK_SECONDS or not (paused := arms & ~touching(moving, least)).any():
            return arms
        changed = paused & _joined(activity.changed, self.monitor.scale)
        self._looked_at, hides = time, look(changed) if changed.any() else Hides.NONE
        if hides == Hides.NONE_UNDER_IT:
            self._handled = self._handled & ~paused
            return arms & ~paused
        if hides == Hides.NONE or (hides == Hides.ALL and activity.is_parked):
            return arms & touching(activity.changed & (self.monitor.last_moved > time - LEFT_SECONDS), least)
        return arms


class _Patches:
    def __init__(self, mask: Mask) -> None:
        self._count, labels = cv2.connectedComponents(mask.view(np.uint8))
        self._labels = np.asarray(labels, np.intp)

    def touching(self, mask: Mask, least: float = 0) -> Mask:
        wanted = np.bincount(self._labels[mask], minlength=self._count) > least
        wanted[0] = False
        return wanted.take(self._labels) if wanted.any() else np.zeros_like(mask)


def _slid(image: Image, x: int, y: int) -> Image:
    """The picture that has this pixel in its corner, at a quarter of the cost of a warp."""
    left, top, right, bottom = (max(0, side) for side in (-x, -y, x, y))
    kept = image[bottom : image.shape[0] - top, right : image.shape[1] - left]
    return cv2.copyMakeBorder(kept, top, bottom, left, right, cv2.BORDER_REPLICATE)


def _joined(changed: Mask, scale: Scale) -> Mask:
    """The changes without specks, and joined up where they are near each other."""
    return scale.grown(_Patches(changed).touching(changed, SPECK * scale.piece_area), 0.15)
