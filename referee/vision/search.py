"""Decides when to search the whole picture for the game, which takes long on a Pi."""

import cv2
import numpy as np

from referee.imaging.arrays import Floats
from referee.rules.reasons import Reason
from referee.sources.frame import Frame
from referee.vision.glance.monitor import LONG_AGO, REST_SECONDS
from referee.vision.glance.noise import Noise
from referee.vision.glance.picture_health import defect_of
from referee.vision.glance.thumbnail import Scale

# A search waits for a calm picture, since a camera's first frames are dark or torn. It is then repeated this often.
CALM_SECONDS = 0.5
# It is repeated this often if the picture never becomes calm.
RESTLESS_SECONDS = 1.5
# More than this share of a picture moves if it is not calm.
RESTLESS = 0.1
# The share of the picture that must have changed since a search failed, for another to be worth its time.
CHANGED = 0.02
# In tones: the light of a calm picture changes by less than this between frames.
STEADY_LIGHT = 0.01
# Until the game is found, the thumbnail is scaled as if this many pieces spanned the picture's height.
PIECES_ACROSS = 6
# A webcam begins with the pictures that were left in its buffers when it was last used: usually four, and up to this.
STALE_FRAMES = 8


class CameraStart:
    """A bare table in a camera's first frames can be watched at once. Pieces in them may be from another day."""

    def __init__(self) -> None:
        self._frames_left, self._is_waiting = STALE_FRAMES + 1, False

    def passes_over(self, frame: Frame) -> bool:
        self._frames_left = 0 if frame.still else max(0, self._frames_left - 1)
        return self._is_waiting and self._frames_left > 0

    @property
    def lets_all_through(self) -> bool:
        """Whether a first frame has come, and none is being passed over."""
        return self._frames_left <= (0 if self._is_waiting else STALE_FRAMES)

    def distrusts(self) -> bool:
        """For a first sight of the table that shows pieces. If so, the frames that may be stale are passed over."""
        self._is_waiting = self._frames_left > 0
        return self._is_waiting


class SearchTimer:
    def __init__(self) -> None:
        self.trouble = Reason.LOST
        """Why the game is not in view."""
        self._previous: Floats | None = None
        self._searched: Floats | None = None
        self._searched_at = self._stirred_at = LONG_AGO

    def repeat(self) -> None:
        """Has the next search made even if the picture stays as it is."""
        self._searched = None

    def is_due(self, frame: Frame) -> bool:
        scale = Scale.for_pieces(len(frame.reduced(8)) * 8 / PIECES_ACROSS)
        self.trouble = defect_of(frame.reduced(scale.factor)) or Reason.LOST
        if frame.still or self.trouble != Reason.LOST:
            self._previous = None
            return self.trouble == Reason.LOST
        previous, picture = self._previous, frame.tones(scale.factor)
        self._previous, noise = picture, Noise(picture)
        if previous is None or previous.shape != picture.shape:
            self._searched, self._searched_at, self._stirred_at = None, frame.time - CALM_SECONDS, frame.time
            return False
        noise.measure(picture, previous)
        is_lit_alike = abs(cv2.mean(picture)[0] - cv2.mean(previous)[0]) < STEADY_LIGHT
        if not is_lit_alike or np.mean(noise.changed(picture, previous)) > RESTLESS:
            self._stirred_at = frame.time
        interval = CALM_SECONDS if frame.time - self._stirred_at > REST_SECONDS else RESTLESS_SECONDS
        if frame.time - self._searched_at < interval:
            return False
        self._searched_at = frame.time
        if self._searched is not None and np.mean(noise.changed(picture, self._searched)) < CHANGED:
            return False
        self._searched = picture
        return True
