"""Notices a balloon that flies through the picture and never comes to rest in it."""

import numpy as np

from calibration.arrays import Points

# A balloon in the air covers at least this many of its radii, in at most that many seconds.
FLIGHT_RADII, FLIGHT_SECONDS = 5.0, 0.5
# A balloon that is going to stay in view has stopped rolling this long after it was last seen moving.
LANDING_SECONDS = 1.0


class Flights:
    def __init__(self) -> None:
        self._glimpses: list[tuple[float, Points]] = []
        self._flew_at: float | None = None

    def has_flown_off(self, time: float, flying: Points, radius: float) -> bool:
        """Takes the pixels where something a balloon's size is moving. True once for each flight that left nothing."""
        self._glimpses = [(then, place) for then, place in self._glimpses if time - then < FLIGHT_SECONDS]
        if len(flying) == 1:
            is_far = any(np.hypot(*(flying[0] - place)) > FLIGHT_RADII * radius for _, place in self._glimpses)
            if is_far or self._flew_at is not None:
                self._flew_at = time
            self._glimpses.append((time, flying[0]))
        if self._flew_at is None or time - self._flew_at < LANDING_SECONDS:
            return False
        self.forget()
        return True

    def forget(self) -> None:
        """Whatever was moving has been accounted for."""
        self._glimpses, self._flew_at = [], None
