"""Whether a picture can be read at all, whatever it shows."""

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Mask
from referee.rules.reasons import Reason
from referee.sources.frame import Frame

# The mean level, out of 255, below which there is too little light to tell colours apart.
DARK = 14
# No pixel of a monochrome picture is this many levels from grey, even through a codec. Printed card is.
GREY = 10
# A picture with less than this share of its usual detail is out of focus. A camera that hunts finds its focus within
# that long, and after that a blurred picture is read as it is.
IN_FOCUS, FOCUS_SECONDS = 0.35, 2.0
# In fewer than this share of a thumbnail's pixels does a repeated frame differ, even through a codec.
REPEATED = 0.005
# Frames that repeat for the first time may have hidden a landing. For the second, a camera with noise has stopped.
HELD_SECONDS, STOPPED_SECONDS = 0.5, 2.0
# At fewer frames a second than this allows, a piece can arrive with no sight of its flight.
LONGEST_STEP_SECONDS = 0.1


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

    def is_awaited(self, picture: Floats, area: Mask, time: float) -> bool:
        """Whether a thumbnail is to be passed over because a sharper one may follow."""
        detail = cv2.mean(cv2.Laplacian(cv2.extractChannel(picture, 0), -1) ** 2, area.view(np.uint8))[0]
        if detail < IN_FOCUS * self._usual:
            self._blurred_since = time if self._blurred_since is None else self._blurred_since
            if time - self._blurred_since < FOCUS_SECONDS:
                return True
            self._usual = detail
        self._usual, self._blurred_since = self._usual + 0.2 * (detail - self._usual) if self._usual else detail, None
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

    def is_certain(self, frame: Frame, thumbnail: Image) -> bool:
        last, self._last, self.ended = self._last, (frame, thumbnail), None
        if last is None or frame.repeats(last[0]) or frame.time - last[0].time > LONGEST_STEP_SECONDS:
            self._since, self._run = frame.time, 0
            return False
        if cv2.countNonZero(cv2.absdiff(thumbnail, last[1]).reshape(1, -1)) < REPEATED * thumbnail.size:
            self._run += 1
            return frame.time - self._since > STOPPED_SECONDS and self._frames > 10 * (self._repeats + 1)
        self.ended = self._since if frame.time - self._since > HELD_SECONDS else None
        self._frames, self._repeats = self._frames + 1, self._repeats + self._run
        self._since, self._run = frame.time, 0
        return False
