"""Picks a launch out of all that moves, and follows it. Lengths are in balloon widths from the rabbits' middle."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

# In widths a second: a balloon in the air is faster, and a catapult that is passed round is mostly slower.
SLOWEST = 12.0
# In widths a second: faster than a catapult throws.
FASTEST = 110.0
# In the air, its velocity changes by less than this share from one frame to the next.
STEADINESS = 0.5
# In radians: unless it nears the rabbits' middle that fast too, it heads at most this far to the side of it.
WIDEST_AIM = 0.9
# In widths: one that is first seen this near to the middle has reached it already, and may head any way.
MIDDLE = 2.5
# A catapult stands about this many widths from the middle.
CATAPULT_DISTANCE = 10.0
# A balloon can be out of sight, edge on or over its own colour, for this many seconds.
UNSEEN_SECONDS = 0.3
# It has stopped bouncing and rolling this many seconds after its launch.
LONGEST_SECONDS = 3.0
# In widths: it is at most this far from where its last place or its velocity puts it, beyond the step itself.
LINK = 1.0
# Each step of a balloon that bounces and slides is at most this many times as long as the next.
SLOWING = 2.0
# A balloon is read within this many seconds of its last movement.
RESTING_SECONDS = 1.0
# In widths: a balloon that rocks or spins on the spot stays this near to where it comes to rest.
ROCKING = 0.5


@dataclass
class Track:
    times: list[float]
    places: list[complex]
    fast: int
    """How many of its first places are on the fast, straight part."""

    @property
    def bearing(self) -> float:
        """Of where its line comes from. Height moves a balloon outwards in the picture, and so leaves that alone."""
        first, heading = self.places[0], self.places[self.fast - 1] - self.places[0]
        return cmath.phase(first - heading / abs(heading) * max(0.0, CATAPULT_DISTANCE - abs(first)))

    @property
    def length(self) -> float:
        return abs(self.places[self.fast - 1] - self.places[0])

    def follow(self, time: float, flyers: Sequence[complex]) -> None:
        wait, last = time - self.times[-1], self.places[-1]
        if not flyers or wait > UNSEEN_SECONDS or time - self.times[0] > LONGEST_SECONDS:
            return
        step = (last - self.places[-2]) * wait / (self.times[-1] - self.times[-2])
        place = min(flyers, key=lambda flyer: abs(flyer - last - step / 2))
        if abs(place - last - step / 2) < LINK + abs(step):
            self.fast += self.fast == len(self.places) and _is_flying(step / wait, (place - last) / wait)
            self.times.append(time)
            self.places.append(place)


class Flyers:
    """What has moved of late."""

    def __init__(self) -> None:
        self._frames: list[tuple[float, Sequence[complex]]] = []

    def see(self, time: float, flyers: Sequence[complex]) -> Track | None:
        """The longest launch that shows in this frame and the two before it that had any flyers."""
        if not flyers:
            return None
        self._frames = [*(one for one in self._frames if 0 < time - one[0] < LONGEST_SECONDS), (time, flyers)]
        times = [when for when, _ in self._frames[-3:]]
        if len(times) < 3 or time - times[0] > UNSEEN_SECONDS:
            return None
        launches = [
            Track(list(times), [first, second, third], 3)
            for first, second, third in product(*(places for _, places in self._frames[-3:]))
            if _is_flying((second - first) / (times[1] - times[0]), (third - second) / (time - times[1]))
            and _is_aimed(first, (third - first) / (time - times[0]))
        ]
        return max(launches, key=lambda track: track.length, default=None)

    def frames_at(self, place: complex) -> int:
        return sum(any(abs(flyer - place) < ROCKING for flyer in flyers) for _, flyers in self._frames)

    def path_to(self, place: complex, time: float) -> tuple[list[complex], float]:
        """Follows back what has come to rest at a place, as far as it was seen to move. It also gives when that was."""
        path, wait, step = [place], RESTING_SECONDS, 0.0
        for when, flyers in reversed(self._frames):
            if time - when > wait:
                break
            nearest = min(flyers, key=lambda flyer: abs(flyer - place))
            if abs(nearest - place) < SLOWING * (LINK + step):
                place, time, step = nearest, when, abs(nearest - place)
                wait = UNSEEN_SECONDS if step > LINK / 2 else wait
                path.append(place)
        return path, time


def _is_aimed(place: complex, velocity: complex) -> bool:
    if abs(place) < MIDDLE:
        return True
    inwards = -velocity * abs(place) / place
    return abs(cmath.phase(inwards)) < WIDEST_AIM or inwards.real > SLOWEST


def _is_flying(before: complex, after: complex) -> bool:
    slower, faster = sorted((abs(before), abs(after)))
    return slower > SLOWEST and faster < FASTEST and abs(after - before) < STEADINESS * faster
