"""Which flights ended in a crate."""

from collections.abc import Iterator, Sequence

import numpy as np

from referee.games.kiwis.lookout.close_up import Flown
from referee.games.kiwis.lookout.crate_map import CrateMap
from referee.games.kiwis.registration.plan import Cell
from referee.games.kiwis.tracking.evidence import Arrival
from referee.imaging.arrays import Floats, Points
from referee.vision.glance.flights import Flight

# A flight can be followed only if frames come at least this often.
LONGEST_STEP_SECONDS = 0.055
# In crates: a shorter trail is a kiwi that slid or toppled.
SHORTEST_FLIGHT = 0.6
# A flight's last blobs are scraps, so its end is a mean in which each counts this much less than the next.
FADING = 0.4
# In crates from a crate's middle: a flight that is last seen within this has ended there.
END_OF_FLIGHT = 0.55
# In crates: a kiwi that only rattles stays within this of its flight's end.
RATTLING = 0.45
# In areas of a kiwi, times seconds: so much moves while one rattles to rest. One that bounces on moves far less.
SETTLING = 0.13
# A kiwi that is lost from sight as it bounces shows again within this many seconds.
BOUNCE_SECONDS = 0.2
# In crates: it is then within this.
BOUNCE_REACH = 1.6
# A kiwi's colour is read from so many frames before it reaches its last place, and from all those after.
COLOR_FRAMES = 2


class Approach:
    """One flight, as seen from one crate."""

    def __init__(self, flight: Flight, crates: CrateMap, cell: Cell) -> None:
        self.flight, self._places = tuple(flight), crates.in_crates(np.array([blob.place for blob in flight]))
        weights = [blob.area * FADING**age for age, blob in enumerate(reversed(flight))]
        self._end: Points = np.average(self._places[::-1], axis=0, weights=weights)
        self._nearest = float(np.abs(self._places - 0.5 - cell[::-1]).max(axis=1).min())
        self._ends_at = float(np.abs(self._end - 0.5 - cell[::-1]).max())
        self._from_its_end: Floats = np.linalg.norm(self._places - self._end, axis=1)
        self._is_long = self._from_its_end.max() >= SHORTEST_FLIGHT

    @property
    def has_ended_here(self) -> bool:
        return bool(self._is_long and self._ends_at <= END_OF_FLIGHT)

    @property
    def nearness(self) -> float:
        """1 if it was last seen within a crate of here, and a half if it only passed as close."""
        return 1.0 if self._ends_at < 1 else 0.5 if self._nearest < 1 else 0.0

    def flown(self, others: Sequence["Approach"], step: float) -> Flown:
        times, _, areas, tones, behind = map(np.array, zip(*self.flight, strict=True))
        came = np.flatnonzero(self._from_its_end > RATTLING)[-1] + 1
        x, y = self._end.round(3).tolist()
        arrival = Arrival(
            x,
            y,
            settled=round(min(1, float(areas[came:].sum() * step / SETTLING)), 2),
            bounced=any(other._goes_on_from(self._end, times[-1], step) for other in others if other is not self),
        )
        last = slice(max(0, came - COLOR_FRAMES), None)
        return Flown(arrival, *(np.average(each[last], axis=0, weights=areas[last]) for each in (tones, behind)))

    def _goes_on_from(self, place: Points, time: float, step: float) -> bool:
        is_soon = -2 * step <= self.flight[0].time - time <= BOUNCE_SECONDS
        return bool(self._is_long and is_soon and np.linalg.norm(self._places[0] - place) < BOUNCE_REACH)


def approaches(crates: CrateMap, cell: Cell, since: float) -> Iterator[Approach]:
    """The flights since a crate began to move."""
    for flight in crates.monitor.flights.recent if crates.monitor.step <= LONGEST_STEP_SECONDS else ():
        if flight[-1].time > since - LONGEST_STEP_SECONDS:
            yield Approach(flight, crates, cell)
