"""Times what the watcher sees: a hand held still to start, a table that has been cleared, a room gone dark."""

from referee.vision.watcher import View

READY_SECONDS = 2.0
# A waving hand drops out of single frames.
HAND_GAP_SECONDS = 0.3


class ViewTimer:
    def __init__(self, now: float) -> None:
        self.view = View()
        self._since = self._now = now
        self._bare = self.saw_pieces = False
        self._hand: tuple[float, float] | None = None
        """When the present hand came over a bare table, and when it was last seen."""

    def see(self, view: View, now: float) -> None:
        if (view.status, view.clear) != (self.view.status, self.view.clear):
            self._since = now
        self.view, self._now = view, now
        self.saw_pieces |= view.status == "watching" and not view.clear
        if view.status == "hand":
            if self._bare:
                self._hand = (self._hand[0] if self._hand else now, now)
        elif self._hand is None or now - self._hand[1] > HAND_GAP_SECONDS:
            self._hand, self._bare = None, view.status == "watching" and view.clear

    @property
    def held(self) -> float:
        """How much of the ready signal has been given, from 0 to 1. A hand that came to tidy up gives none."""
        return min(1.0, (self._hand[1] - self._hand[0]) / READY_SECONDS) if self._hand else 0.0

    def has_been(self, status: str, seconds: float) -> bool:
        return self.view.status == status and self._now - self._since >= seconds

    def clear_for(self, seconds: float) -> bool:
        return self.view.clear and self.has_been("watching", seconds)
