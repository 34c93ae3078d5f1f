"""The cheap look that every frame gets: what moves, what differs from how the table last lay, and what is hidden."""

from collections import deque
from dataclasses import dataclass, replace

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Image, Mask, Points
from referee.imaging.light import shading_between
from referee.rules.reasons import Reason
from referee.sources.frame import Frame
from referee.vision.glance.arms import EDGE_PIXELS, SMALLEST_ARM, arms_in, covered
from referee.vision.glance.flights import SMALLEST_AREA, Flights
from referee.vision.glance.noise import TOO_GRAINY, Noise, light_between
from referee.vision.glance.picture_health import Focus, Freeze, defect_of, is_smeared
from referee.vision.glance.steadying import Steadier
from referee.vision.glance.thumbnail import Scale, patches, window_around
from referee.vision.glance.turning import turn_between, turned_pixels
from referee.vision.unread import HIDING_SECONDS

# Longer than a bounce, shorter than the gap between two shots at one place.
REST_SECONDS = 0.095
# A piece crosses the play area and lands in as little as this.
FLIGHT_SECONDS = 0.15
# A share of the picture. No piece or arm changes so much between two frames: a knock, a lamp or a torn frame does.
UPHEAVAL = 0.2
# A torn frame is followed by a whole one within this long.
TORN_SECONDS = 0.07
# How often the noise, the shadows, the focus and the camera's place are measured while little happens.
MEASURE_SECONDS = 0.4
# How often arms are looked for while much has changed: a few times in the quickest reach.
ARM_SECONDS = 0.09
# An arm is still while less than this share of it moves.
STILL_SHARE = 0.02
# Whatever has reached in and then kept still for this long may be a thing that was put down.
PARKED_SECONDS = 1.5
# In widths of a piece: a change of brightness that is broader than this is a shadow.
SHADOW_WIDTH = 2.0
# In widths of a piece: beyond this, steadying could lock on to the wrong part of a pattern.
FARTHEST_DRIFT = 0.6
# In widths of a piece: the picture is steadied by the play area and this margin, which holds a box's outer walls.
ANCHOR_MARGIN = 0.7
# In widths of a piece: what moves this near to a piece's old place is taken for the same piece.
NEAR = 0.3
# A stand that has been jolted rings for about this long, so the camera is followed on every frame meanwhile.
TREMBLING_SECONDS = 1.0
# A camera that moves more often than this between two measurements is trembling.
TREMBLES = 2
# A noisy close-up is the mean of up to this many frames, which halves the noise.
FRAMES_AVERAGED = 4
# In levels of 255: a thumbnail that is nowhere this far from the last one analysed shows only noise.
IDLE_LEVELS = 7
# While nothing moves or reaches in, the measurements are repeated only this often.
STILL_MEASURE_SECONDS = 2.0
# Once nothing has moved for this long, frames are put off. By then every landing has been called.
QUIET_SECONDS = 0.6
# They are put off for at most this long, which is less than the quickest flight and its rest.
PUT_OFF_SECONDS = 0.21
# In areas of a piece: at least this much must have come unseen for a held picture to count as a freeze.
UNSEEN_AREA = 1 / 3
# Seconds: the time of what has not happened yet.
LONG_AGO = -1e12


@dataclass(frozen=True, eq=False)
class Activity:
    """Masks have a value for each pixel of the steadied thumbnail."""

    moved: Mask
    """Since the frame before."""
    excess: Floats
    """The difference from how the table last lay. Above 1 it is more than noise and light can do."""
    changed: Mask
    """Where `excess` is above 1."""
    arms: Mask
    """Whatever reaches in from outside, with a margin around it."""
    is_parked: bool
    """The arms have kept so still that they may be things, or a place that an arm has left."""
    may_be_knocked: bool
    """So much has changed that the game should look for its landmarks."""
    lapse: tuple[Reason, float] | None = None
    """It has only now turned out that nothing was seen, for this reason and since this time."""


class Monitor:
    """Watches one place of the camera. After a knock, or for each photo, make another."""

    def __init__(self, frame: Frame, area: Points, piece_width: float | Scale, is_cautious: bool = False) -> None:
        """`area` outlines where the game is played, and `frame` is taken as how the table lies.

        If it `is_cautious`, anything large that reaches in is an arm at once, even a sharp shadow.
        """
        self._is_cautious = is_cautious
        self.scale = scale = piece_width if isinstance(piece_width, Scale) else Scale.for_pieces(piece_width)
        self._settled = self._expected = self._previous = self._last = picture = frame.tones(scale.factor)
        self.area = scale.mask(area, picture.shape)
        self.last_moved: Floats = np.full(self.area.shape, LONG_AGO)
        self.noise, self.flights = Noise(picture), Flights(scale)
        self.follows_flights = True
        self._steadier = Steadier(picture, scale.grown(self.area, ANCHOR_MARGIN))
        self._enlarge = np.vstack([np.column_stack([scale.factor * np.eye(2), scale.to_frame(np.zeros(2))]), [0, 0, 1]])
        self._shrink = np.linalg.inv(self._enlarge)
        self._focus, self._freeze = Focus(), Freeze()
        self._analysed: Image | None = None
        self._put_off: list[Frame] = []
        self._frames: deque[Frame] = deque([frame], FRAMES_AVERAGED)
        self._intruders = self._nothing = np.zeros(self.area.shape, bool)
        excess = np.zeros(self.area.shape, np.float32)
        self._activity = Activity(self._nothing, excess, excess > 1, self._nothing, False, False)
        self._measured = self._trembled = self._sought_arms = self._arms_moved = self._stirred = LONG_AGO
        self._lately = deque([(frame.time, picture, self._nothing)])
        self._trembles = 0
        self._upheaval_since: float | None = None
        self._thawed: tuple[float, Mask] | None = None
        self._shown, self.step = frame.time, 0.0
        self.turn: Floats | None = None
        """If the picture is lost because it has turned: the homography from the last frame that could be read."""
        self.interrupted_at = frame.time
        """The latest frame before which a whole flight can have gone unseen."""

    def see(self, frame: Frame) -> Activity | Reason | None:
        """Why the frame cannot be read, if it cannot. None for one that is passed over, since a later one will tell.

        On a quiet table, most frames are put off, and are analysed only if the next that is not shows a change.
        """
        last = self._put_off[-1] if self._put_off else self._frames[-1]
        is_quiet = self._analysed is not None and frame.time - self._stirred > QUIET_SECONDS
        is_next_in_time = 2 * frame.time - last.time - self._shown < PUT_OFF_SECONDS
        if self.follows_flights and is_quiet and is_next_in_time and not frame.lost:
            self._put_off.append(frame)
            return None
        put_off, self._put_off = self._put_off, []
        if is_still := self._is_still(frame):
            self._frames.extend(put_off)
            self._shown, put_off = last.time if put_off else self._shown, []
        earlier = [seen for seen in map(self._analyse, put_off) if isinstance(seen, Activity)]
        latest = self._analyse(frame, is_still)
        for seen in earlier:
            if isinstance(latest, Activity):
                latest = replace(latest, moved=latest.moved | seen.moved, lapse=latest.lapse or seen.lapse)
        return latest

    def _analyse(self, frame: Frame, is_still: bool = False) -> Activity | Reason | None:
        thumbnail, time = frame.reduced(self.scale.factor), frame.time
        last_shown, self._shown = self._shown, time
        if thumbnail.shape[:2] != self.area.shape:
            self._has_turned(frame)
            return Reason.LOST
        if defect := defect_of(thumbnail):
            return defect
        if self._freeze.is_certain(frame, thumbnail, time - last_shown):
            return Reason.FROZEN
        if is_still and time - self._measured <= (MEASURE_SECONDS if self._intruders.any() else STILL_MEASURE_SECONDS):
            self._frames.append(frame)
            return replace(self._activity, moved=self._nothing, lapse=None)
        placed, self._analysed = (self._steadier.motion, self._steadier.drift), None
        picture, moved = self._steadied(frame)
        is_busy, is_upheaval = self._is_much(moved), bool(np.count_nonzero(moved) > UPHEAVAL * moved.size)
        if is_busy and (fault := self._fault_in(frame)):
            self._steadier.motion, self._steadier.drift = placed
            return fault
        last, self._last = self._last, picture
        if self._may_be_torn(is_upheaval, time):
            self._steadier.motion, self._steadier.drift = placed
            return None
        if is_due := is_upheaval or time - self._measured > MEASURE_SECONDS:
            out_of_view = min(round(self._steadier.drift), EDGE_PIXELS)
            self.noise.measure(picture, last if is_upheaval else self._previous, self._trembles > TREMBLES, out_of_view)
            self._measured, self._trembles = time, 0
            moved = self.noise.changed(picture, self._previous)
        self.step, self._previous = time - self._frames[-1].time, picture
        if self.step > FLIGHT_SECONDS:
            self.interrupted_at = time
        self._frames.append(frame)
        self._add_creeping(moved, picture, time)
        if self.noise.usual_limit > TOO_GRAINY and not is_upheaval:
            return Reason.GRAINY
        if is_moving := bool(np.count_nonzero(moved)):
            self.last_moved[moved] = self._stirred = time
        if is_due or time - self._stirred < 2 * REST_SECONDS + self.step:
            if (is_due or is_busy or self._focus.is_lost) and self._is_blurred(picture, time):
                return Reason.BLURRED
            self._activity = self._compare(picture, moved, time, is_due)
            if is_moving and self.follows_flights:
                flying = moved & self._activity.changed & ~self._activity.arms
                self.flights.follow(flying, picture, self._expected, time, self.step)
        self._analysed = thumbnail
        lapse = (Reason.GAP, last_shown) if time - last_shown > HIDING_SECONDS else self._thaw(moved)
        return replace(self._activity, moved=moved, lapse=lapse)

    def moving(self, time: float) -> Mask:
        """What has not come to rest."""
        return self.last_moved > time - REST_SECONDS

    def accept(self, where: Mask) -> None:
        """Takes these parts of the latest frame as how the table lies."""
        # The rest is brought into the same light, or the seams would pass for a pattern.
        lit = cv2.add(self._expected, light_between(self._previous, self._expected))
        self._settled = self._expected = cv2.copyTo(self._previous, where.view(np.uint8), lit)
        self._activity.excess[where] = self._activity.changed[where] = 0
        self._steadier.refer_to(self._settled)

    @property
    def motion(self) -> Floats:
        """The 3×3 matrix from the first frame's pixels to the latest one's."""
        motion: Floats = self._enlarge @ self._steadier.motion @ self._shrink
        return motion

    @property
    def is_adrift(self) -> bool:
        """Whether the camera has moved so far that it is time for another monitor."""
        return self._steadier.drift > FARTHEST_DRIFT * self.scale.piece

    def close_up(self, factor: int, since: float) -> Image:
        """The latest frame, reduced by `factor`. If it is noisy, it is averaged with those from `since` on."""
        frames = [frame for frame in self._frames if frame.time >= since]
        if self.noise.is_slight or len(frames) < 2:
            return self._frames[-1].reduced(factor)
        total = sum(frame.reduced(factor).astype(np.uint16) for frame in frames)
        return cv2.convertScaleAbs(np.asarray(total), alpha=1 / len(frames))

    def _is_much(self, mask: Mask) -> bool:
        """Whether it is more than pieces account for."""
        return bool(np.count_nonzero(mask) > SMALLEST_ARM * self.scale.piece_area)

    def _may_be_torn(self, is_upheaval: bool, time: float) -> bool:
        if not is_upheaval or self._upheaval_since is None:
            self._upheaval_since = time if is_upheaval else None
        return self._upheaval_since is not None and time - self._upheaval_since < TORN_SECONDS

    def _fault_in(self, frame: Frame) -> Reason | None:
        factor = self.scale.factor
        if is_smeared(frame.reduced(factor), self._frames[-1].reduced(factor), self.area):
            return Reason.SMEARED
        return Reason.LOST if self._has_turned(frame) else None

    def _has_turned(self, frame: Frame) -> bool:
        last = self._frames[-1]
        if quarters := turn_between(last.reduced(self.scale.factor), frame.reduced(self.scale.factor)):
            self.turn = turned_pixels(last.image, frame.image, quarters)
        return bool(quarters)

    def _steadied(self, frame: Frame) -> tuple[Floats, Mask]:
        """The thumbnail and what has moved in it. The camera's place is measured only if it may have changed."""
        tones, time = frame.tones(self.scale.factor), frame.time
        if time - self._trembled > TREMBLING_SECONDS and time - self._measured < MEASURE_SECONDS:
            picture, moved = self._moved_in(frame)
            if not (self._is_much(moved) and self._follow_camera(tones, time)):
                return picture, moved
        else:
            self._follow_camera(tones, time)
        return self._moved_in(frame)

    def _follow_camera(self, tones: Floats, time: float) -> bool:
        if has_moved := self._steadier.follow(tones):
            self._trembled = time
            self._trembles += self._steadier.was_jolted
        return has_moved

    def _is_still(self, frame: Frame) -> bool:
        """Whether all had come to rest, and no more than a speck has moved since the last frame that was analysed."""
        if self._analysed is None or self._thawed or self._stirred >= self._shown - 2 * REST_SECONDS:
            return False
        if (thumbnail := frame.reduced(self.scale.factor)).shape != self._analysed.shape:
            return False
        if cv2.norm(thumbnail, self._analysed, cv2.NORM_INF) < IDLE_LEVELS:
            return True
        if self._trembles or self._steadier.was_jolted:
            return False
        return bool(np.count_nonzero(self._moved_in(frame)[1]) < SMALLEST_AREA * self.scale.piece_area)

    def _moved_in(self, frame: Frame) -> tuple[Floats, Mask]:
        picture = self._steadier.steadied(frame.tones(self.scale.factor))
        return picture, self.noise.changed(picture, self._previous)

    def _compare(self, picture: Floats, moved: Mask, time: float, is_due: bool) -> Activity:
        scale, before, arms = self.scale, self._activity, self._activity.arms
        excess = self.noise.excess(picture, self._expected)
        if not self._is_much(changed := excess > 1):
            arms = self._intruders = self._nothing
        elif is_due or time - self._sought_arms > ARM_SECONDS:
            if arms.any():  # Or a shadow that was once taken for an arm would stay one.
                arms = arms & covered(picture, self._expected, scale)
            self._sought_arms, self._expected = time, relit(self._settled, picture, SHADOW_WIDTH * scale.piece, arms)
            excess = self.noise.excess(picture, self._expected)
            changed, earlier = excess > 1, self._intruders
            arms = self._intruders = arms_in(picture, self._expected, changed, self.area, scale, self._is_cautious)
            if arms.any() and not self._is_cautious:
                # A piece that flies close to the lens is as large as a hand, but is gone by the next look.
                arms = patches(arms, 0, patches(arms & earlier, SMALLEST_ARM * scale.piece_area))
        if not before.arms.any() or np.count_nonzero(moved & arms) > STILL_SHARE * np.count_nonzero(arms):
            self._arms_moved = time
        is_upset = bool(np.count_nonzero(changed & self.area) > UPHEAVAL * np.count_nonzero(self.area))
        # In a sudden storm of grain no landmark would be found, and the table is not lost for that.
        may_be_knocked = (self.is_adrift or is_upset) and self.noise.usual_limit <= TOO_GRAINY
        return Activity(moved, excess, changed, arms, time - self._arms_moved > PARKED_SECONDS, may_be_knocked)

    def _is_blurred(self, picture: Floats, time: float) -> bool:
        """A play area that has lost its detail by being covered or taken away differs in its broad shapes too."""
        if not self._focus.is_awaited(picture, self.area, time):
            return False
        now, before = (cv2.blur(each, (round(self.scale.piece),) * 2) for each in (picture, self._expected))
        return bool(np.mean(self.noise.excess(now, before)[self.area] > 1) < UPHEAVAL)

    def _add_creeping(self, moved: Mask, picture: Floats, time: float) -> None:
        """Adds what is about to count as at rest, and has only been moving too slowly to show between two frames."""
        self._lately.append((time, picture, moved))
        while len(self._lately) > 1 and self._lately[1][0] <= time - REST_SECONDS:
            self._lately.popleft()
        then, earlier, moved_then = self._lately[0]
        if len(self._lately) > 2 and (window := window_around(moved_then, round(self.scale.piece / 2))):
            is_still = self.last_moved[window] <= then
            near = self.scale.grown(moved_then[window] & is_still, NEAR) & is_still
            moved[window] |= near & self.noise.changed(picture, earlier, window)

    def _thaw(self, moved: Mask) -> tuple[Reason, float] | None:
        """A freeze shows in the second frame after it: something came with the first, and is already at rest."""
        ended = self._freeze.ended if self.step < HIDING_SECONDS else None  # Or it was blind for another reason.
        thawed, self._thawed = self._thawed, None if ended is None else (ended, moved)
        if thawed is None:
            return None
        since, jumped = thawed
        appeared = jumped & self._activity.changed & ~self.scale.grown(moved, NEAR)
        return (Reason.FROZEN, since) if np.count_nonzero(appeared) > UNSEEN_AREA * self.scale.piece_area else None


def relit(before: Floats, now: Floats, reach: float, ignored: Mask | None = None) -> Floats:
    """One picture of tones under the broad shadows and the overall tint of another."""
    lit: Floats = cv2.add(before, light_between(now, before))
    brightness = now[..., 0] - lit[..., 0]
    if ignored is not None:
        brightness[ignored] = 0
    lit[..., 0] += shading_between(brightness, reach)
    return lit
