"""Whether the referee can see the table, and when that is worth saying."""

from typing import Literal, TypeAlias

from referee.rules.reasons import Reason
from referee.vision.watcher import View

Trouble: TypeAlias = Reason | Literal["no_camera"]

# With no frame for this long, nothing is known about the table.
BLIND_SECONDS = 2.0
# Longer than a passing shadow, a lamp being switched, or a hand that collects a balloon.
LASTING_SECONDS = 2.0
# A trouble that comes and goes is one trouble.
OVER_SECONDS = 1.5
# The same trouble is not said again this soon after it ended.
REPEAT_SECONDS = 30.0


class CameraTrouble:
    def __init__(self, *, recording: bool) -> None:
        """A `recording` that ends is no lost camera."""
        self._recording = recording
        self._frame_came: float | None = None
        self._began: float | None = None
        self._last_seen = 0.0
        self._said: Trouble | None = None
        self._ended: dict[Trouble, float] = {}
        self.trouble: Trouble | None = None
        """What to show."""

    def note_frame(self, now: float) -> None:
        self._frame_came = now

    def is_seeing(self, now: float) -> bool:
        return self._frame_came is not None and now - self._frame_came < BLIND_SECONDS

    def news(self, view: View, now: float, *, playing: bool) -> Trouble | Literal["over"] | None:
        """What to say: once when a trouble starts in play, and once when it is over."""
        self._follow(self._present(view, now, playing), now)
        if self._said and not self.trouble:
            self._ended[self._said], self._said = now, None
            return "over" if playing else None
        is_new = self.trouble and now - self._ended.get(self.trouble, -REPEAT_SECONDS) >= REPEAT_SECONDS
        if playing and is_new and not self._said:
            self._said = self.trouble
            return self.trouble
        return None

    def _present(self, view: View, now: float, playing: bool) -> Trouble | None:
        if not self.is_seeing(now):
            return None if self._frame_came is None or self._recording else "no_camera"
        if view.status == "dark":
            return Reason.DARK
        # Between rounds, hands give the start signal and tidy up, and the game may have been put away.
        is_expected = view.status == "hand" or view.trouble in (Reason.HAND, Reason.LOST, Reason.RESTLESS)
        return None if is_expected and not playing else view.trouble

    def _follow(self, present: Trouble | None, now: float) -> None:
        if present:
            self._began, self._last_seen = now if self._began is None else self._began, now
            if present == "no_camera" or now - self._began >= LASTING_SECONDS:
                self.trouble = present
        elif not self.trouble or now - self._last_seen >= OVER_SECONDS:
            self._began = self.trouble = None
