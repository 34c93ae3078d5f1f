"""Whether a picture can be read at all, whatever it shows."""

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Image, Mask
from referee.rules.reasons import Reason
from referee.sources.frame import Frame

# The mean level, out of 255, below which there is too little light to tell colours apart.
DARK = 14
# No pixel of a monochrome picture is this many levels from grey, even through a codec. Printed card is.
GREY = 10
# A picture with less than this share of its usual detail is out of focus.
IN_FOCUS = 0.35
# A camera that hunts finds its focus within this long. After that a blurred picture is read as it is.
FOCUS_SECONDS = 2.0
# The usual detail moves this share of the way to each new measurement.
FOCUS_RATE = 0.2
# In levels of a thumbnail, on average: a repeated frame differs by less, even through a codec. A still table in a
# compressed video differs by more, every few frames.
REPEATED = 0.0005
# Frames that repeat for this long may have hidden a landing.
HELD_SECONDS = 0.5
# A camera with noise whose frames repeat for this long has stopped.
STOPPED_SECONDS = 2.0
# A camera has noise if it has given this many new frames for each one that it repeated.
NOISY = 10
# At fewer frames a second than this allows, a piece can arrive with no sight of its flight.
LONGEST_STEP_SECONDS = 0.1
# In levels of a thumbnail: from one line to the next, a smear changes by less than this on average.
SMOOTHEST = 0.25
# In levels: from its one end to the other it changes by less than this. The light on the plainest table does more.
MOST_DRIFT = 2.5
# Streaks, and the lines that a smear has replaced, change by more than this from one line to the next.
ROUGH = 0.75
# As a share of the picture.
SMALLEST_SMEAR = 0.08


def is_smeared(thumbnail: Image, before: Image, area: Mask) -> bool:
    """Whether a part of the play area is what a decoder makes of lost data: one line, repeated again and again.

    A phone that is held upright has its lines down the picture. There only streaks count, and not a plain stripe.
    """
    rows = _repeated_rows(thumbnail, before, area)
    if rows is not None and rows.mean() > DARK:  # Black bars frame a picture of another shape.
        return True
    columns = _repeated_rows(cv2.transpose(thumbnail), cv2.transpose(before), area.T)
    return columns is not None and bool(_roughness(cv2.transpose(columns)).mean() > ROUGH)


def _repeated_rows(thumbnail: Image, before: Image, area: Mask) -> Image | None:
    """The longest run of rows that have become all alike, if it is long and crosses the area."""
    is_smooth = _roughness(thumbnail) <= SMOOTHEST
    shortest = max(2, SMALLEST_SMEAR * len(thumbnail))
    if np.count_nonzero(is_smooth) + 1 <= shortest:
        return None
    breaks = np.flatnonzero(np.concatenate([[True], ~is_smooth, [True]]))
    longest = int(np.diff(breaks).argmax())
    run = slice(breaks[longest], breaks[longest + 1])
    rows = thumbnail[run]
    if len(rows) <= shortest or not area[run].any():
        return None
    is_one_line = cv2.absdiff(rows[0], rows[-1]).mean() < MOST_DRIFT
    return rows if is_one_line and _roughness(before[run]).mean() > ROUGH else None


def _roughness(image: Image) -> Floats:
    """How far each row is from the next."""
    rows = image.reshape(len(image), -1)
    return cv2.reduce(cv2.absdiff(rows[1:], rows[:-1]), 1, cv2.REDUCE_AVG, dtype=cv2.CV_32F).ravel()


def defect_of(thumbnail: Image) -> Reason | None:
    if sum(cv2.mean(thumbnail)) / 3 < DARK:
        return Reason.DARK
    if any(abs(blue - green) >= GREY for blue, green, _ in thumbnail[len(thumbnail) // 2, ::8].tolist()):
        return None  # One row usually settles it.
    blue, green, red = (cv2.extractChannel(thumbnail, channel) for channel in range(3))
    is_grey = max(cv2.norm(blue, green, cv2.NORM_INF), cv2.norm(red, green, cv2.NORM_INF)) < GREY
    return Reason.COLORLESS if is_grey else None


class Focus:
    def __init__(self) -> None:
        self._usual = 0.0
        self._blurred_since: float | None = None

    @property
    def is_lost(self) -> bool:
        return self._blurred_since is not None

    def is_awaited(self, picture: Floats, area: Mask, time: float) -> bool:
        """Whether a thumbnail is to be passed over because a sharper one may follow."""
        detail = cv2.mean(cv2.Laplacian(cv2.extractChannel(picture, 0), -1) ** 2, area.view(np.uint8))[0]
        if detail < IN_FOCUS * self._usual:
            self._blurred_since = time if self._blurred_since is None else self._blurred_since
            if time - self._blurred_since < FOCUS_SECONDS:
                return True
            self._usual = detail
        self._usual += FOCUS_RATE * (detail - self._usual) if self._usual else detail
        self._blurred_since = None
        return False


class Freeze:
    """A still table in a compressed video repeats as exactly as a frozen picture does, so a freeze is known for one
    either because the camera always had noise, or afterwards, when pieces are there that nobody saw arrive.
    """

    def __init__(self) -> None:
        self._last: tuple[Frame, Image] | None = None
        self._since = 0.0
        self._frames = self._repeats = self._run = 0
        self.ended: float | None = None
        """If the latest frame was the first new one after a long hold, when that began."""

    def is_certain(self, frame: Frame, thumbnail: Image, step: float) -> bool:
        """`step` is the time since the camera's last frame, which need not have been seen here."""
        last, self._last, self.ended = self._last, (frame, thumbnail), None
        if last is None or frame.repeats(last[0]) or step > LONGEST_STEP_SECONDS:
            self._since, self._run = frame.time, 0
            return False
        if cv2.norm(thumbnail, last[1], cv2.NORM_L1) < REPEATED * thumbnail.size:
            self._run += 1
            return frame.time - self._since > STOPPED_SECONDS and self._frames > NOISY * (self._repeats + 1)
        self.ended = self._since if frame.time - self._since > HELD_SECONDS else None
        self._frames, self._repeats = self._frames + 1, self._repeats + self._run
        self._since, self._run = frame.time, 0
        return False
