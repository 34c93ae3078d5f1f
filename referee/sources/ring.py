"""The few frames that wait between a camera and the analysis. It has no thread or clock of its own."""

from referee.sources.frame import Frame

# A second at 30 frames a second: enough for a slow computer to ride out several landings at once. A late call is
# better than a lost flight.
CAPACITY = 30


class Ring:
    """First in, first out. When full it drops the frame that leaves the shortest gap.

    A burst of slow analysis therefore thins the pictures evenly, where dropping the oldest would leave one long blind
    spell. The newest frame is never dropped, and the frame after a dropped one says so in `lost`.
    """

    def __init__(self, capacity: int = CAPACITY) -> None:
        self.capacity = capacity
        self.dropped = 0
        self._frames: list[Frame] = []

    def __len__(self) -> int:
        return len(self._frames)

    def put(self, frame: Frame) -> None:
        self._frames.append(frame)
        if len(self._frames) > self.capacity:
            position = min(range(self.capacity), key=self._lost_without)
            self._frames[position + 1] = self._frames[position + 1].after(self._lost_without(position))
            del self._frames[position]
            self.dropped += 1

    def take(self) -> Frame | None:
        return self._frames.pop(0) if self._frames else None

    def clear(self) -> None:
        self._frames.clear()

    def _lost_without(self, position: int) -> float:
        frame, following = self._frames[position : position + 2]
        return frame.lost + max(following.time - frame.time, following.lost)
