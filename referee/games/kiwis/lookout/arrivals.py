"""Which flights ended in a crate."""

from collections.abc import Iterator

import numpy as np

from referee.games.kiwis.lookout.crate_map import CrateMap
from referee.games.kiwis.registration.plan import Cell
from referee.games.kiwis.tracking.evidence import Arrival
from referee.imaging.arrays import Floats, Points
from referee.imaging.grid import Grid
from referee.vision.glance.flights import Flight

# A flight can be followed only if frames come at least this often.
LONGEST_STEP_SECONDS = 0.055
# In crates: a shorter trail is a kiwi that slid or toppled.
SHORTEST_FLIGHT = 1.3
# In crates from a crate's middle: a flight that is last seen within this has ended there.
END_OF_FLIGHT = 0.55
# In crates from the grid: a launch is first seen at least this far out.
OUTSIDE = 0.7
# In crates from a crate's middle: a kiwi that skids to rest there is within this in its flight's last two frames.
SKID_REACH = 0.45
# In areas of a kiwi: this much moves in each of those frames. Kiwis that it only shook in passing move far less.
SKID_AREA = 0.3
# In crates a second: a kiwi that skids has slowed to this.
SKID_SPEED = 11
# A kiwi that skids was `SHORTEST_FLIGHT` away within this time, or else it has rolled there.
SKID_SECONDS = 0.25


class Approach:
    """One flight, as seen from one crate."""

    def __init__(self, flight: Flight, places: Points, cell: Cell) -> None:
        self.flight, self._places, self._times = flight, places, np.array(flight.times)
        self._distances: Floats = np.abs(places - 0.5 - cell[::-1]).max(axis=1)
        self._is_long = np.linalg.norm(places - places[-1], axis=1).max() >= SHORTEST_FLIGHT

    @property
    def has_ended_here(self) -> bool:
        return bool(self._is_long and self._distances[-1] <= END_OF_FLIGHT)

    @property
    def nearness(self) -> float:
        """1 if it was last seen within a crate of here, and a half if it only passed as close."""
        return 1.0 if self._distances[-1] < 1 else 0.5 if self._distances.min() < 1 else 0.0

    def arrival(self, grid: Grid) -> Arrival:
        places, times, distances = self._places, self._times, self._distances
        skids = ((distances < SKID_REACH) & (np.array(self.flight.areas) > SKID_AREA))[-2:].all()
        is_slow = np.hypot(*(places[-1] - places[-2])) < SKID_SPEED * (times[-1] - times[-2])
        is_direct = (distances[times > times[-1] - SKID_SECONDS] > SHORTEST_FLIGHT).any()
        outside = np.maximum(-places, places - (grid.cols, grid.rows)).max()
        x, y = places[-1].round(3).tolist()
        return Arrival(x, y, bool(skids and is_slow and is_direct), bool(outside > OUTSIDE))


def approaches(crates: CrateMap, cell: Cell, since: float) -> Iterator[Approach]:
    """The flights since a crate began to move."""
    for flight in crates.monitor.flights.recent if crates.monitor.step <= LONGEST_STEP_SECONDS else ():
        if flight.times[-1] > since - LONGEST_STEP_SECONDS:
            yield Approach(flight, crates.in_crates(np.array(flight.places)), cell)
