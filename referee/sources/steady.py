"""What every camera does alike: settle, hold exposure and colour, and settle again when the room's light changes.

Left to itself a camera reacts to every arm over the table, and the whole picture changes with it.
"""

import logging
import statistics
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from typing import Protocol

import cv2
import numpy as np

from referee.imaging.arrays import Floats
from referee.imaging.quality import BURNT_LEVEL
from referee.sources.frame import USUAL_REDUCTION, Frame

log = logging.getLogger(__name__)

# Fifteen frames or more at any usable rate: a camera that is silent for this long has stopped.
STALL_SECONDS = 2.0

# The automatics take some frames to begin, so they are given at least this long.
LEAST_SETTLE_SECONDS = 1.0
# In a busy room they never finish, so they are given at most this long.
MOST_SETTLE_SECONDS = 3.0
# They have settled once the mean colour has moved by less than this share...
STEADY_DRIFT = 0.02
# ...in this long.
STEADY_SECONDS = 0.4
# New values wait behind the queued buffers; libcamera's own tests allow them this long.
HOLD_SECONDS = 1.0

# Pixel values 1.4 times higher or lower mean about twice or half the light. The vision follows anything smaller.
LIGHT_CHANGE = 1.4
# A picture that was bright already cannot get 1.4 times brighter: it burns out instead, over this much more of it.
BURNT_SHARE = 0.25
# Added to pixel values before dividing them, so that noise in a dark room is no change of light.
NOISE_LEVEL = 8.0
# Longer than the hand that is held over the table as the ready signal.
CHANGE_SECONDS = 3.0
# A flashing light must not keep the camera hunting.
LEAST_HOLD_SECONDS = 10.0
# How often the light is judged: many times in `CHANGE_SECONDS`.
LOOK_SECONDS = 0.25
# The columns and rows of pixels by which light is judged. They are as many after a picture turns or changes size.
SAMPLED = (40, 24)

# Holding may round the exposure a little. A larger jump means that the camera did not keep the values it had.
HOLD_JUMP = 1.3
# One jump may be a lamp switched at that instant; two in a row are the camera.
HOLD_ATTEMPTS = 2
# The usual time between two pictures is the median of this many.
GAPS_TIMED = 15
# In usual times between two pictures: a longer wait is no jitter, and has lost one.
LATE = 1.5


class Camera(Protocol):
    """An open camera whose automatics are running."""

    def read(self) -> Frame:
        """The newest unread picture, with any index. Raises `RefereeError` after `STALL_SECONDS` without one."""
        ...

    def hold(self) -> None:
        """Fixes exposure, white balance and focus as they are now, as far as this camera can."""
        ...

    def is_held(self) -> bool:
        """Whether the last picture is known to have been taken with the fixed values."""
        ...

    def let_go(self) -> None:
        """Hands exposure and white balance back to the automatics."""
        ...


def flicker_period(mains_hz: int) -> float:
    """Seconds. A lamp brightens twice in each cycle, and an exposure of whole periods sees no flicker."""
    return 1 / (2 * mains_hz)


def steady_frames(camera: Camera, *, settled: bool = False) -> Iterator[Frame]:
    """The camera's pictures from the moment it has first settled, or at once if it has `settled` already."""
    return numbered(_shots(camera, settled))


def numbered(shots: Iterable[Frame]) -> Iterator[Frame]:
    """Whatever is longer than the usual time between two pictures was lost."""
    gaps: deque[float] = deque(maxlen=GAPS_TIMED)
    previous = None
    for index, shot in enumerate(shots):
        lost = 0.0
        if previous is not None:
            gaps.append(shot.time - previous)
            usual = statistics.median_low(gaps)
            lost = gaps[-1] - usual if gaps[-1] > LATE * usual else 0.0
        previous = shot.time
        yield shot.again(index, shot.time).after(lost)


def _shots(camera: Camera, settled: bool) -> Iterator[Frame]:
    """Only the first settling is kept from the game: later ones must not hide a landing."""
    alike = not settled and _unseen(_settle_and_hold(camera))
    while True:
        for _ in range(HOLD_ATTEMPTS):
            if not alike:
                camera.let_go()
                alike = yield from _settle_and_hold(camera)
        if not (alike or camera.is_held()):
            break
        yield from _until_the_light_changes(camera)
        log.info("The light has changed; the camera is settling again.")
        alike = False
    log.info("This camera cannot hold its exposure, so it stays automatic.")
    camera.let_go()
    while True:
        yield camera.read()


def _unseen(shots: Generator[Frame, None, bool]) -> bool:
    try:
        while True:
            next(shots)
    except StopIteration as end:
        return bool(end.value)


def _settle_and_hold(camera: Camera) -> Generator[Frame, None, bool]:
    """Returns whether the picture looks the same held as it did settled."""
    settled = yield from _settle(camera)
    camera.hold()
    first = shot = camera.read()
    yield shot
    while not camera.is_held() and shot.time - first.time < HOLD_SECONDS:
        shot = camera.read()
        yield shot
    return _ratio(_mean_color(settled), _mean_color(shot)) < HOLD_JUMP


def _settle(camera: Camera) -> Generator[Frame, None, Frame]:
    first = steady_from = shot = camera.read()
    yield shot
    while (waited := shot.time - first.time) < MOST_SETTLE_SECONDS:
        if waited >= LEAST_SETTLE_SECONDS and shot.time - steady_from.time >= STEADY_SECONDS:
            break
        shot = camera.read()
        yield shot
        if _ratio(_mean_color(steady_from), _mean_color(shot)) > 1 + STEADY_DRIFT:
            steady_from = shot
    return shot


def _until_the_light_changes(camera: Camera) -> Iterator[Frame]:
    """Compares with the picture as it was held, not with an ideal, so a room that stays dark is settled on once."""
    first = shot = camera.read()
    yield shot
    held, looked, last_alike = _samples(first), first.time, first.time
    while shot.time - last_alike < CHANGE_SECONDS or shot.time - first.time < LEAST_HOLD_SECONDS:
        shot = camera.read()
        yield shot
        if shot.time - looked >= LOOK_SECONDS:
            looked = shot.time
            if not _is_other_light(held, _samples(shot)):
                last_alike = shot.time


def _is_other_light(held: Floats, now: Floats) -> bool:
    """The median ignores an arm or a box, which cover less than half of the picture."""
    change = np.median((now + NOISE_LEVEL) / (held + NOISE_LEVEL), axis=0)
    burnt = np.mean(now >= BURNT_LEVEL) - np.mean(held >= BURNT_LEVEL)
    return bool(max(change.max(), 1 / change.min()) > LIGHT_CHANGE or burnt > BURNT_SHARE)


def _samples(shot: Frame) -> Floats:
    samples = cv2.resize(shot.reduced(USUAL_REDUCTION), SAMPLED, interpolation=cv2.INTER_NEAREST)
    return samples.reshape(-1, 3).astype(np.float32)


def _mean_color(shot: Frame) -> Floats:
    color: Floats = _samples(shot).mean(axis=0) + NOISE_LEVEL
    return color


def _ratio(one: Floats, other: Floats) -> float:
    return float(np.maximum(one / other, other / one).max())
