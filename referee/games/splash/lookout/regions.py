"""Sorts the changes on an open table, which has no crates to go by, into patches at rest, patches astir, and arms."""

from collections.abc import Callable

import cv2
import numpy as np

from referee.games.splash.lookout.hands import Hides
from referee.games.splash.registration.spots import Regions
from referee.imaging.arrays import Image, Mask, Points
from referee.imaging.light import BLACK_LIFT
from referee.sources.frame import Frame
from referee.vision.glance.arms import arms_in
from referee.vision.glance.monitor import LONG_AGO, SHADOW_WIDTH, Activity, Monitor, relit
from referee.vision.glance.noise import Noise, grain_of, smoothed
from referee.vision.glance.picture_health import Focus
from referee.vision.glance.thumbnail import Scale, patches

# In areas of a balloon: a smaller change is a speck of noise.
SPECK = 0.15
# In areas of a balloon: the least change that is read if it is barely more than noise.
FAINT = 0.7
# In areas of a balloon: no more of a patch at rest seems to move when the camera's stand trembles.
TREMOR = 0.1
# In areas of a balloon: more of an arm moves when it stirs, and less of a large patch with noise in it.
STIR = 1.0
# In areas of a balloon: one that flies close to the lens, blurred and with its shadow, is no larger.
LARGEST_FLYER = 7.0
# In balloon widths: changes that come within twice this of each other are one patch.
JOINING_MARGIN = 0.15
# In balloon widths: the table is not read this near to what moves.
BUSY_MARGIN = 0.2
# In balloon widths: in a photo, an arm reaches at least this far beyond the rabbits.
ARM_LENGTH = 4
# What has come to rest waits this many seconds for whatever else one throw has set moving.
TOGETHER_SECONDS = 0.5
# What has reached in and paused is looked at closely once in this many seconds.
LOOK_SECONDS = 0.3
# If it hides no rabbit, it is taken for a thing that was put down once it has kept still for this many seconds.
PUT_DOWN_SECONDS = 0.5
# A picture that is out of line by fewer pixels than this is read as it is.
ALIGNED_PIXELS = 0.7


def photo_regions(before: Image, photo: Frame, scale: Scale, middle: Points, look: Callable[[Mask], Hides]) -> Regions:
    """Only what reaches the `middle` and hides a rabbit is an arm.

    What hides none is a shadow, and further out it is as often where two views do not join up.
    """
    now = photo.tones(scale.factor)
    expected, noise = relit(Frame(before, 0, 0).tones(scale.factor), now, SHADOW_WIDTH * scale.piece), Noise(now)
    noise.measure(now, expected)
    changed, inside = _joined(noise.excess(now, expected) > 1, scale), scale.mask(middle, now.shape)
    arms = patches(arms_in(now, expected, changed, scale.grown(inside, ARM_LENGTH), scale), 0, inside)
    arms = patches(changed | arms, 0, arms)
    if arms.any() and look(arms) in (Hides.NONE, Hides.NONE_UNDER_IT):
        arms = np.zeros_like(arms)
    return Regions(scale, changed & ~arms, arms, arms, np.zeros_like(arms))


class RegionSorter:
    def __init__(self, frame: Frame, area: Points, scale: Scale) -> None:
        self.monitor, self._focus = Monitor(frame, area, scale, is_cautious=True), Focus()
        self.monitor.follows_flights = False
        self.monitor.follows_flights = False
        self._handled = self._nothing = np.zeros_like(self.monitor.area)
        self.is_blurred(frame)
        self._looked_at = self._unsettled_at = LONG_AGO

    def sort(self, activity: Activity, frame: Frame, look: Callable[[Mask], Hides]) -> Regions:
        changed, time, scale = activity.changed, frame.time, self.monitor.scale
        settled = busy = arms = moving = self._nothing
        excess = activity.excess[changed]
        if len(excess) >= SPECK * scale.piece_area and excess.sum() >= FAINT * scale.piece_area:
            joined, moving = _joined(changed, scale), self.monitor.moving(time) & changed
            parts = _Patches(joined | activity.arms)
            arms = self._arms(activity, parts, moving, time, look) if activity.arms.any() else arms
            busy = arms | parts.touching(moving, TREMOR * scale.piece_area)
            settled = joined & ~busy
        self._handled = (self._handled | arms) & changed
        is_early = np.any(busy & ~arms) and time - self._unsettled_at <= TOGETHER_SECONDS
        if settled.any() and (is_early or self.is_blurred(frame)):
            return Regions(scale, self._nothing, busy | settled, arms, self._handled)
        self._unsettled_at = time
        if settled.any():
            busy = scale.grown(busy | moving, BUSY_MARGIN) & ~settled
        return Regions(scale, settled, busy, arms, self._handled)

    def flyers(self, activity: Activity) -> Points:
        """The pixels where something of a balloon's size moves, and is joined to nothing larger."""
        scale, moved = self.monitor.scale, activity.moved & activity.changed
        if not moved.any():
            return np.zeros((0, 2))
        count, numbered = cv2.connectedComponents(activity.changed.view(np.uint8))
        rows, columns = np.nonzero(activity.changed)
        labels = numbered[rows, columns]
        area, x, y, moving = (np.bincount(labels, one, count) for one in (None, columns, rows, moved[rows, columns]))
        is_flyer = (moving > SPECK * scale.piece_area) & (area < LARGEST_FLYER * scale.piece_area)
        return scale.to_frame(np.column_stack([x, y])[is_flyer] / area[is_flyer, None])

    def picture(self, where: Mask) -> Image:
        """The best picture of a part that is at rest, moved back to where the camera first was."""
        if grain_of(image := self.monitor.close_up(1, np.inf)):
            image = smoothed(self.monitor.close_up(1, float(self.monitor.last_moved[where].max())))
        motion, size = self.monitor.motion[:2].copy(), image.shape[1::-1]
        places = np.array([[0.25], [0.5], [0.75]]) * size
        shifts = places @ motion[:, :2].T + motion[:, 2] - places
        if np.abs(shifts).max() < ALIGNED_PIXELS:
            return image
        # The middle moves by whole pixels, which keeps it sharp.
        whole = np.rint(shifts[1])
        if np.abs(shifts - whole).max() < ALIGNED_PIXELS:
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
        self, activity: Activity, parts: "_Patches", moving: Mask, time: float, look: Callable[[Mask], Hides]
    ) -> Mask:
        """Leaves out light, things that were put down, the place that an arm has left, and a lid over everything."""
        arms, least = parts.touching(activity.arms), STIR * self.monitor.scale.piece_area
        if time - self._looked_at <= LOOK_SECONDS or not (paused := arms & ~parts.touching(moving, least)).any():
            return arms
        changed = paused & _joined(activity.changed, self.monitor.scale)
        self._looked_at, hides = time, look(changed) if changed.any() else Hides.NONE
        if hides == Hides.NONE_UNDER_IT:
            self._handled = self._handled & ~paused
            return arms & ~paused
        if hides == Hides.NONE or (hides == Hides.ALL and activity.is_parked):
            return arms & parts.touching(activity.changed & (self.monitor.last_moved > time - PUT_DOWN_SECONDS), least)
        return arms


class _Patches:
    def __init__(self, mask: Mask) -> None:
        self._count, labels = cv2.connectedComponents(mask.view(np.uint8))
        self._labels = np.asarray(labels, np.intp)

    def touching(self, mask: Mask, least: float = 0) -> Mask:
        """Those that share more than `least` pixels with a mask."""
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
    return scale.grown(_Patches(changed).touching(changed, SPECK * scale.piece_area), JOINING_MARGIN)
