"""Which throw each balloon on the table belongs to, and what it means when one comes or goes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from calibration.splash.outline import Footprint
from referee.rules.log import Doubt, Finished, Remark, Thrown
from referee.rules.state import State
from referee.rules.words import counted, listed
from referee.vision.splash.balloons import SAME_PLACE, Balloon
from referee.vision.splash.calls import call_throw, is_in_play
from referee.vision.splash.spot import Lying
from referee.vision.watcher import Sighting

# A balloon that is knocked along comes to rest within this long of being missed; one in a hand, within that long.
SLIDE_SECONDS, CARRY_SECONDS = 1.0, 15.0
# Between two photos, a balloon that turns up within this many radii of where one of its colour was has slid there.
SLIDE_RADII = 4.0
# With this many taken that nobody had won, and none left, the table has been cleared and not picked wrongly.
CLEARING = 3
UNSURE = 0.6


@dataclass(frozen=True, eq=False)
class Arrival:
    balloon: Balloon
    by_hand: bool
    """It appeared from under a hand."""


@dataclass(eq=False)
class _Lifted:
    lying: Lying
    time: float
    mentioned: bool = False


class Ledger:
    def __init__(self) -> None:
        self._believed: State | None = None
        self._standing: dict[int, Thrown] = {}
        self._loose: dict[int, str] = {}
        self._reported: dict[Lying, Thrown] = {}
        self._calls: dict[Lying, int] = {}
        self._lifted: list[_Lifted] = []
        self._forgotten: set[Lying] = set()
        self._finished = False

    def believe(self, believed: State) -> None:
        """Learns the ids of its own calls, and takes on the players' corrections."""
        if believed is self._believed:
            return
        self._believed, self._loose = believed, {}
        self._standing = {e.call.id: e.call.what for e in believed.events if isinstance(e.call.what, Thrown)}
        for id, thrown in self._standing.items():
            if thrown.hit:
                self._loose = {other: color for other, color in self._loose.items() if color != thrown.color}
            elif thrown.color:
                self._loose[id] = thrown.color
            self._calls.update({lying: id for lying, reported in self._reported.items() if reported is thrown})

    def call_of(self, lying: Lying) -> Thrown | None:
        """The throw that put it there. A supply, a pile and a withdrawn call have none."""
        return self._standing.get(self._calls.get(lying, 0))

    def take_stock(self, seen: Sequence[Balloon], table: list[Lying], rabbits: Sequence[Footprint]) -> list[Sighting]:
        """Starts from a picture with no history, and reports how it differs from what is believed."""
        self._calls, self._lifted, unseen = {}, [], []
        last = max(self._standing, key=list(self._standing).index, default=0)
        for balloon in sorted(seen, key=lambda balloon: min(map(balloon.footprint.distance, rabbits))):
            table.append(lying := Lying.of(balloon))
            if id := self._unclaimed(balloon.color):
                self._calls[lying] = id
            elif last and self._standing[last].hit and self._standing[last].color == balloon.color:
                self._calls[lying] = last
            elif is_in_play(balloon.footprint, rabbits):
                unseen.append((lying, balloon))
        missing = [color for id, color in self._loose.items() if id not in self._calls.values()]
        sightings = self._throws(unseen, rabbits)
        if unseen:
            what = f"{counted(len(unseen), 'balloon')} landed before the camera was watching"
            sightings.append(Sighting(Doubt(f"{what}. Does the scoreboard match the game?"), UNSURE))
        elif missing:
            sightings.append(
                Sighting(
                    Doubt(f"The camera cannot see {_in_words(missing)}. Does the scoreboard match the game?"), UNSURE
                )
            )
        return sightings

    def lift(self, gone: Sequence[Lying], time: float) -> None:
        self._lifted = [one for one in self._lifted if time - one.time < CARRY_SECONDS or self._is_loose(one.lying)]
        self._lifted += [_Lifted(lying, time) for lying in gone]

    def land(
        self, arrivals: Sequence[Arrival], table: list[Lying], rabbits: Sequence[Footprint], time: float, still: bool
    ) -> list[Sighting]:
        """Puts the arrivals on the table, and calls those that were thrown."""
        fresh = list(arrivals)
        while pairs := [
            (a, lifted) for a in fresh for lifted in self._lifted if self._is_same(a, lifted, rabbits, time, still)
        ]:
            arrival, lifted = min(pairs, key=lambda pair: pair[0].balloon.footprint.distance(pair[1].lying.footprint))
            self._put_back(lifted, arrival.balloon, table)
            fresh.remove(arrival)
        thrown, placed = [], []
        for arrival in reversed(fresh):
            table.append(lying := Lying.of(arrival.balloon))
            if arrival.by_hand:
                placed += self._placed(lying, arrival.balloon, rabbits, time)
            else:
                thrown.append((lying, arrival.balloon))
        if not thrown:
            return placed
        remarks = [*self.review(table, still=False), *self._left_behind(table)]
        self._lifted = [one for one in self._lifted if self._is_loose(one.lying) or time - one.time < CARRY_SECONDS]
        calls = self._throws(thrown, rabbits)
        if len(calls) > 1 and any(isinstance(call.what, Thrown) and call.what.hit for call in calls):
            colors = listed([call.what.color or "" for call in calls if isinstance(call.what, Thrown)])
            calls.append(Sighting(Doubt(f"Several balloons landed at once. Was the order {colors}?"), UNSURE))
        return [*(one for one in remarks if isinstance(one.what, Remark)), *placed, *calls]

    def review(self, table: Sequence[Lying], still: bool) -> list[Sighting]:
        """What to say of the balloons that were picked up, once the hands have gone."""
        believed, wrong = self._believed, [one for one in self._lifted if self._is_loose(one.lying)]
        if believed is None or not believed.has_begun or self._finished:
            return []
        unsaid = [one for one in wrong if not one.mentioned]
        colors = [self._loose[self._calls[one.lying]] for one in unsaid]
        for one in unsaid:
            one.mentioned = True
        none_left = not any(self._is_loose(lying) for lying in table)
        if believed.outcome:
            return self.finish() if not any(self.call_of(lying) for lying in table) else []
        if not unsaid:
            return []
        if none_left and len(wrong) >= CLEARING and len({one.lying.color for one in wrong}) > 1:
            return self.finish()
        words = _in_words(colors)
        if still and len(set(colors)) == 1 and len(colors) == Counter(self._loose.values())[colors[0]]:
            question = (
                f"{words.capitalize()} left the table. Did a {colors[0]} balloon hit a rabbit between two photos?"
            )
            return [Sighting(Doubt(question, instead=Thrown(colors[0], hit=True)), UNSURE)]
        return [Sighting(Remark(f"Put back {words} that nobody has won."))]

    def finish(self) -> list[Sighting]:
        if self._finished or not (self._believed and self._believed.has_begun):
            return []
        self._finished = True
        return [Sighting(Finished("cleared"))]

    def carried(self) -> list[Lying]:
        """The balloons that are off the table but may come back to their places."""
        return [one.lying for one in self._lifted]

    def _is_loose(self, lying: Lying) -> bool:
        return self._calls.get(lying) in self._loose

    def _unclaimed(self, color: str) -> int | None:
        """A loose balloon of this colour that is believed in and has not been seen."""
        return next((id for id, its in self._loose.items() if its == color and id not in self._calls.values()), None)

    def _is_same(
        self, arrival: Arrival, lifted: _Lifted, rabbits: Sequence[Footprint], time: float, still: bool
    ) -> bool:
        """Whether an arrival is a balloon that was hidden, knocked along, moved by hand or put on a pile."""
        footprint, lying, away = arrival.balloon.footprint, lifted.lying, time - lifted.time
        if arrival.balloon.color != lying.color:
            return False
        radii, is_loose = footprint.distance(lying.footprint) / footprint.radius, self._is_loose(lying)
        if radii < SAME_PLACE and (is_loose or away == 0):
            return True
        if arrival.by_hand:
            return is_loose or away < CARRY_SECONDS
        if still and self.call_of(lying) and not is_loose:
            return away == 0 and not is_in_play(footprint, rabbits)
        if still and is_loose and lifted.mentioned:
            return False
        return away < SLIDE_SECONDS and (radii < SLIDE_RADII or is_loose)

    def _put_back(self, lifted: _Lifted, balloon: Balloon, table: list[Lying]) -> None:
        lying, footprint = lifted.lying, balloon.footprint
        if not self._is_loose(lying) and footprint.distance(lying.footprint) > SLIDE_RADII * footprint.radius:
            lying = Lying.of(balloon)
        lying.footprint, lying.under, lying.hidden = footprint, balloon.under, False
        table.append(lying)
        self._lifted.remove(lifted)

    def _placed(self, lying: Lying, balloon: Balloon, rabbits: Sequence[Footprint], time: float) -> list[Sighting]:
        """A balloon that came from under a hand was put there, or landed while the hand was in the way."""
        if id := self._unclaimed(lying.color):
            self._calls[lying] = id
            return []
        if not is_in_play(lying.footprint, rabbits):
            return []
        self._reported[lying], call = call_throw(balloon, rabbits)
        question = f"Was the {lying.color} balloon thrown, and not put down by hand?"
        if (
            any(time - one.time < CARRY_SECONDS and self.call_of(one.lying) for one in self._lifted)
            or not self._standing
        ):
            return [
                replace(call, what=Doubt(question, instead=self._reported[lying]), confidence=1 - UNSURE, doubt=None)
            ]
        return [replace(call, confidence=UNSURE * call.confidence, doubt=Doubt(question))]

    def _throws(self, thrown: Sequence[tuple[Lying, Balloon]], rabbits: Sequence[Footprint]) -> list[Sighting]:
        """The calls, with hits last: a hit is collected before anybody throws again."""
        calls = []
        for lying, balloon in thrown:
            self._reported[lying], call = call_throw(balloon, rabbits)
            calls.append((self._reported[lying].hit, call))
        return [call for _, call in sorted(calls, key=lambda pair: pair[0])]

    def _left_behind(self, table: Sequence[Lying]) -> list[Sighting]:
        left = {lying: call for lying in table if (call := self.call_of(lying)) and not self._is_loose(lying)}
        colors = [call.color for lying, call in left.items() if call.color and lying not in self._forgotten]
        self._forgotten.update(left)
        if not colors or (self._believed and self._believed.outcome):
            return []
        return [Sighting(Remark(f"Pick up {_in_words(colors)} that somebody has already won."))]


def _in_words(colors: Sequence[str]) -> str:
    return listed([counted(count, f"{color} balloon") for color, count in Counter(colors).items()])
