"""Sorts the changes on an open table, which has no crates to go by, into patches at rest, patches astir, and arms."""

from collections.abc import Callable

import cv2
import numpy as np

from referee.games.splash.lookout.hands import Hides
from referee.games.splash.registration.spots import SPOT_MARGIN, Regions
from referee.imaging.arrays import Floats, Image, Mask, Points
from referee.imaging.light import BLACK_LIFT
from referee.sources.frame import Frame
from referee.vision.glance.arms import EDGE_PIXELS, arms_in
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
# In areas of a balloon: a catapult and the place that it has left are no larger. An arm is, or crosses the rim.
LARGEST_THING = 12.0
# In balloon widths: changes that come within twice this of each other are one patch.
JOINING_MARGIN = 0.15
# In balloon widths: the table is not read this near to what moves.
BUSY_MARGIN = 0.2
# In balloon widths: in a photo, an arm reaches at least this far beyond the rabbits.
ARM_LENGTH = 4
# What has come to rest waits this many seconds for whatever else one throw has set moving.
TOGETHER_SECONDS = 0.5
# Outside the play area, no place is read again within this many seconds: a catapult that is being aimed creeps.
REREAD_SECONDS = 1.0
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
    changed, inside = _joined(_Patches(noise.excess(now, expected) > 1), scale), scale.mask(middle, now.shape)
    arms = patches(arms_in(now, expected, changed, scale.grown(inside, ARM_LENGTH), scale), 0, inside)
    arms = patches(changed | arms, 0, arms)
    if arms.any() and look(arms) in (Hides.NONE, Hides.NONE_UNDER_IT):
        arms = np.zeros_like(arms)
    return Regions(scale, changed & ~arms, arms, arms, np.zeros_like(arms))


class RegionSorter:
    def __init__(self, frame: Frame, area: Points, scale: Scale) -> None:
        self.monitor, self._focus = Monitor(frame, area, scale, is_cautious=True), Focus()
        self.monitor.follows_flights = False
        self._handled = self._nothing = np.zeros_like(self.monitor.area)
        self._rim = ~self._nothing
        self._rim[EDGE_PIXELS:-EDGE_PIXELS, EDGE_PIXELS:-EDGE_PIXELS] = False
        self._read_at = np.full(self._rim.shape, LONG_AGO)
        self._looked_at = LONG_AGO
        self.is_blurred(frame)

    def sort(self, activity: Activity, frame: Frame, look: Callable[[Mask], Hides]) -> tuple[Regions, Points]:
        """Also gives the pixels where something of a balloon's size moves, and is joined to nothing larger."""
        changed, time, scale, nothing = activity.changed, frame.time, self.monitor.scale, self._nothing
        self._handled, area = self._handled & changed, scale.piece_area
        excess = activity.excess[changed]
        if len(excess) < SPECK * area or excess.sum() < FAINT * area:
            return Regions(scale, nothing, nothing, nothing, self._handled), np.zeros((0, 2))
        pieces, moving = _Patches(changed), self.monitor.moving(time) & changed
        flyers = scale.to_frame(pieces.middles(pieces.have(activity.moved, SPECK * area), LARGEST_FLYER * area))
        joined = _joined(pieces, scale)
        parts = _Patches(joined | activity.arms)
        astir = parts.have(moving, TREMOR * area)
        large = arms = parts.have(activity.arms)
        if large.any():
            self._handled = self._handled | (parts.mask(large) & changed)
            arms = self._arms(activity, parts, joined, time, look)
        just_read = parts.have(self._read_at > time - REREAD_SECONDS, parts.areas / 2)
        busy = parts.mask(astir | arms | (just_read & ~parts.have(self.monitor.area)))
        if (settled := joined & ~busy).any():
            has_waited = ~parts.have(self.monitor.last_moved > time - TOGETHER_SECONDS) & parts.have(settled)
            if (np.any(astir & ~large) and not has_waited.any()) or self.is_blurred(frame):
                settled, busy = nothing, busy | settled
            else:
                busy = scale.grown(busy | moving, BUSY_MARGIN) & ~settled
                self._read_at[scale.grown(settled, SPOT_MARGIN)] = time
        return Regions(scale, settled, busy, parts.mask(arms), self._handled), flyers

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
        self, activity: Activity, parts: "_Patches", joined: Mask, time: float, look: Callable[[Mask], Hides]
    ) -> Mask:
        """Which parts are arms: not light, a thing, the place that an arm has left, or a lid over everything."""
        monitor, changed, area = self.monitor, activity.changed, self.monitor.scale.piece_area
        arms = parts.have(activity.arms) & (parts.have(self._rim) | parts.have(changed, LARGEST_THING * area))
        paused = arms & ~parts.have(changed & monitor.moving(time), STIR * area)
        if paused.any() and time - self._looked_at > LOOK_SECONDS:
            still = parts.mask(paused) & joined
            self._looked_at, hides = time, look(still) if still.any() else Hides.NONE
            if hides == Hides.NONE_UNDER_IT:
                self._handled, arms = self._handled & ~still, arms & ~paused
            elif hides == Hides.NONE or (hides == Hides.ALL and activity.is_parked):
                arms &= parts.have(changed & (monitor.last_moved > time - PUT_DOWN_SECONDS), STIR * area)
        return arms


class _Patches:
    """The connected parts of a mask. Some are chosen by an array with a truth value for each."""

    def __init__(self, mask: Mask) -> None:
        self._count, labels = cv2.connectedComponents(mask.view(np.uint8))
        self._shape, self._pixels = mask.shape, np.flatnonzero(mask)
        self._labels = labels.take(self._pixels).astype(np.intp)
        self.areas = np.bincount(self._labels, minlength=self._count)

    def have(self, mask: Mask, least: float | Floats = 0) -> Mask:
        """Those that share more than `least` pixels with a mask."""
        return np.bincount(self._labels, mask.take(self._pixels), self._count) > least

    def mask(self, chosen: Mask) -> Mask:
        mask = np.zeros(self._shape, bool)
        mask.put(self._pixels, chosen.take(self._labels))
        return mask

    def middles(self, chosen: Mask, largest: float) -> Points:
        """Of those that have fewer pixels than the `largest`."""
        if not (chosen := chosen & (self.areas < largest)).any():
            return np.zeros((0, 2))
        y, x = (np.bincount(self._labels, along)[chosen] for along in np.divmod(self._pixels, self._shape[1]))
        return np.column_stack([x, y]) / self.areas[chosen, None]


def _slid(image: Image, x: int, y: int) -> Image:
    """The picture that has this pixel in its corner, at a quarter of the cost of a warp."""
    left, top, right, bottom = (max(0, side) for side in (-x, -y, x, y))
    kept = image[bottom : image.shape[0] - top, right : image.shape[1] - left]
    return cv2.copyMakeBorder(kept, top, bottom, left, right, cv2.BORDER_REPLICATE)


def _joined(changes: _Patches, scale: Scale) -> Mask:
    """The changes without specks, and joined up where they are near each other."""
    return scale.grown(changes.mask(changes.areas > SPECK * scale.piece_area), JOINING_MARGIN)
