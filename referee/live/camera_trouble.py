"""Whether the referee can see the table at all, and what to say when that changes."""

from referee.live.view_timer import ViewTimer

# With no frame for this long, nothing is known about the table.
BLIND_SECONDS = 2.0
# Longer than a passing shadow or a lamp being switched.
DARK_SECONDS = 2.0


class CameraTrouble:
    def __init__(self, *, recording: bool) -> None:
        """A `recording` that ends is no lost camera."""
        self._recording = recording
        self._frame_came: float | None = None
        self._trouble: str | None = None

    def note_frame(self, now: float) -> None:
        self._frame_came = now

    def is_seeing(self, now: float) -> bool:
        return self._frame_came is not None and now - self._frame_came < BLIND_SECONDS

    def news(self, view_timer: ViewTimer, now: float) -> str | None:
        """The name of the phrase to say, once, when trouble starts or ends."""
        before, self._trouble = self._trouble, None
        if self._frame_came is not None and not self.is_seeing(now) and not self._recording:
            self._trouble = "camera_lost"
        elif view_timer.has_been("dark", DARK_SECONDS):
            self._trouble = "too_dark"
        return None if self._trouble == before else self._trouble or "camera_back"
