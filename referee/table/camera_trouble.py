"""Whether the referee can see the table, and if not, why."""

import logging
from collections import deque
from typing import Literal, TypeAlias

from referee.rules.reasons import Reason
from referee.sources.frame import Frame
from referee.vision.watcher import View

log = logging.getLogger(__name__)

Trouble: TypeAlias = Reason | Literal["no_camera"]

# With no frame for this long, nothing is known about the table.
BLIND_SECONDS = 2.0
# Longer than a passing shadow, a lamp being switched, or a hand that collects a piece.
LASTING_SECONDS = 2.0
# A trouble that comes and goes is one trouble.
OVER_SECONDS = 1.5
# A wait for a frame of this many seconds is a stall: a whole flight fits into it.
STALL_SECONDS = 0.4
# This many stalls are a fault of the camera or its connection...
MOST_STALLS = 3
# ...if they come within this many seconds.
STALLING_SECONDS = 60.0


class CameraTrouble:
    def __init__(self, *, recording: bool) -> None:
        """A `recording` that ends is no lost camera."""
        self._recording = recording
        self._frame_came: float | None = None
        self._began: float | None = None
        self._last_seen = 0.0
        self._stalls: deque[float] = deque(maxlen=MOST_STALLS)
        self.trouble: Trouble | None = None
        self.keeps_stalling = False
        """The players cannot help that, so only the owner is told."""

    def note_frame(self, frame: Frame, now: float) -> None:
        self._frame_came = now
        if frame.lost >= STALL_SECONDS and not self.keeps_stalling:
            self._stalls.append(now)
            self.keeps_stalling = len(self._stalls) == MOST_STALLS and now - self._stalls[0] < STALLING_SECONDS
            if self.keeps_stalling:
                log.warning("The camera keeps stalling; check its cable or its Wi-Fi.")

    def is_seeing(self, now: float) -> bool:
        return self._frame_came is not None and now - self._frame_came < BLIND_SECONDS

    def follow(self, view: View, now: float, *, playing: bool) -> None:
        if present := self._present(view, now, playing):
            self._began, self._last_seen = now if self._began is None else self._began, now
            if present == "no_camera" or now - self._began >= LASTING_SECONDS:
                self.trouble = present
        elif not self.trouble or now - self._last_seen >= OVER_SECONDS:
            self._began = self.trouble = None

    def _present(self, view: View, now: float, playing: bool) -> Trouble | None:
        if not self.is_seeing(now):
            return None if self._frame_came is None or self._recording else "no_camera"
        if view.status == "dark":
            return Reason.DARK
        # Between rounds, hands give the start signal and tidy up, and the game may have been put away.
        is_expected = view.status == "hand" or view.trouble in (Reason.HAND, Reason.LOST, Reason.RESTLESS)
        return None if is_expected and not playing else view.trouble
