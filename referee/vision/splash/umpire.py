"""What it means, in one round, when a balloon comes to the table or leaves it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from calibration.splash.outline import Footprint
from referee.rules.log import Doubt, Finished, Remark, Replace, Thrown
from referee.rules.reasons import Reason
from referee.rules.words import counted, listed
from referee.vision.splash.balloons import Balloon
from referee.vision.splash.calls import Throw, is_in_play, measure_throw, without_heaps
from referee.vision.splash.ledger import Ledger
from referee.vision.splash.spot import Lying
from referee.vision.watcher import Sighting

# A balloon that is knocked along comes to rest within this long of being missed; one in a hand, within that long.
SLIDE_SECONDS, CARRY_SECONDS = 1.0, 8.0
# A balloon that turns up within this many radii of where one of its colour has just gone from has slid there.
SLIDE_RADII = 4.0
# With this many taken that nobody had won, and none left, the table has been cleared and not picked wrongly.
CLEARING = 3
# The confidence of a call that is only the likelier of two stories.
LIKELIER = 0.6


@dataclass(frozen=True, eq=False)
class Moment:
    """The table as it is when something has come or gone."""

    table: list[Lying]
    rabbits: Sequence[Footprint]
    time: float
    still: bool


@dataclass(eq=False)
class _Lifted:
    lying: Lying
    time: float
    mentioned: bool = False


class Umpire:
    def __init__(self) -> None:
        self.ledger = Ledger()
        self._lifted: list[_Lifted] = []
        self._latest: tuple[Lying, Throw] | None = None
        self._left_behind: set[Lying] = set()
        self._finished = False

    def take_stock(self, seen: Sequence[Balloon], now: Moment) -> list[Sighting]:
        """Starts from a picture with no history, and reports how it differs from what is believed."""
        self.ledger.forget_table()
        self._lifted, self._latest, unwatched = [], None, []
        thrown = without_heaps([one for one in seen if is_in_play(one.footprint, now.rabbits)], now.rabbits)
        lying = {balloon: Lying.of(balloon) for balloon in reversed(seen)}
        now.table.extend(lying.values())
        for balloon in sorted(seen, key=lambda balloon: min(map(balloon.footprint.distance, now.rabbits))):
            if not self.ledger.claim(lying[balloon], or_won=True) and balloon in thrown:
                unwatched.append((lying[balloon], balloon))
        if unwatched:
            doubt = Doubt(Reason.BALLOONS_EARLY, values={"colors": tuple(one.color for _, one in unwatched)})
        elif missing := [self.ledger.loose[id] for id in self.ledger.unseen()]:
            doubt = Doubt(Reason.BALLOONS_MISSING, values={"colors": tuple(missing)})
        else:
            return []
        return [*(throw.sighting for throw in self._throws(unwatched, now)), Sighting(doubt, LIKELIER)]

    def lift(self, gone: Sequence[Lying], now: Moment) -> None:
        self._lifted = [
            one for one in self._lifted if now.time - one.time < CARRY_SECONDS or self.ledger.is_loose(one.lying)
        ]
        self._lifted += [_Lifted(lying, now.time) for lying in gone]

    def lifted(self) -> list[Lying]:
        """The balloons that are off the table and may come back to their places."""
        return [one.lying for one in self._lifted]

    def land(self, arrived: Sequence[Balloon], by_hand: Sequence[Balloon], now: Moment) -> list[Sighting]:
        """Puts balloons on the table, of which some appeared from under a hand, and calls those that were thrown."""
        thrown, sightings = [], []
        for balloon in reversed(self._strangers(arrived, by_hand, now)):
            now.table.append(lying := Lying.of(balloon))
            if balloon in by_hand:
                sightings += self._from_under_a_hand(lying, balloon, now)
            else:
                thrown.append((lying, balloon))
        if not thrown:
            return sightings
        sightings = [*self._wrongly_taken(replace(now, still=False)), *self._not_taken(now), *sightings]
        throws = self._throws(thrown, now)
        sightings += [throw.sighting for throw in throws]
        if len(throws) > 1 and throws[-1].call.hit:
            order = tuple(str(throw.call.color) for throw in throws)
            sightings.append(Sighting(Doubt(Reason.ORDER, values={"colors": order}), LIKELIER))
        return sightings

    def review(self, now: Moment) -> list[Sighting]:
        """What to say of the balloons that were picked up, once the hands have gone."""
        ledger = self.ledger
        taken = [one.lying for one in self._lifted if ledger.is_loose(one.lying)]
        if not any(map(ledger.is_loose, now.table)):
            # Nobody can take several colours for one hit, however wrong they are about it.
            is_swept = len(taken) >= CLEARING and len({lying.color for lying in taken}) > 1
            if is_swept or (ledger.is_decided and not any(map(ledger.is_won, now.table))):
                return self.finish()
        return self._wrongly_taken(now)

    def finish(self) -> list[Sighting]:
        if self._finished or not self.ledger.has_begun:
            return []
        self._finished = True
        return [Sighting(Finished("cleared"))]

    def _strangers(self, arrived: Sequence[Balloon], by_hand: Sequence[Balloon], now: Moment) -> list[Balloon]:
        """Puts back those that were only hidden or moved, nearest first, and returns the others."""
        left = list(arrived)
        while pairs := [
            (one, was) for one in left for was in self._lifted if self._is_same(one, one in by_hand, was, now)
        ]:
            balloon, was = min(pairs, key=lambda pair: pair[0].footprint.distance(pair[1].lying.footprint))
            lying = was.lying
            if not self.ledger.is_loose(lying) and not _is_slid(balloon, lying):
                lying = Lying.of(balloon)
                lying.put_down = True
            lying.footprint, lying.under, lying.hidden = balloon.footprint, balloon.under, False
            now.table.append(lying)
            self._lifted.remove(was)
            left.remove(balloon)
        return left

    def _is_same(self, balloon: Balloon, by_hand: bool, was: _Lifted, now: Moment) -> bool:
        """Whether a balloon is one that was hidden, knocked along, moved by hand or put on a pile."""
        lying, away, is_loose = was.lying, now.time - was.time, self.ledger.is_loose(was.lying)
        if balloon.color != lying.color:
            return False
        if by_hand:
            return is_loose or away < CARRY_SECONDS
        if balloon.is_at(lying.footprint) and is_loose:
            return True
        if away >= SLIDE_SECONDS:
            return False
        if now.still and self.ledger.is_won(lying):
            return balloon.is_at(lying.footprint) or not is_in_play(balloon.footprint, now.rabbits)
        return is_loose or _is_slid(balloon, lying)

    def _from_under_a_hand(self, lying: Lying, balloon: Balloon, now: Moment) -> list[Sighting]:
        """It was put there, or it landed while the hand was in the way."""
        if self.ledger.claim(lying):
            return []
        lying.put_down = True
        if not is_in_play(lying.footprint, now.rabbits):
            return []
        throw = measure_throw(balloon, now.rabbits)
        self.ledger.expect(lying, throw.call)
        doubt = Doubt(Reason.PUT_DOWN, values={"color": lying.color})
        is_carrying = any(
            now.time - one.time < CARRY_SECONDS and self.ledger.call_of(one.lying) for one in self._lifted
        )
        if is_carrying or not self.ledger.has_begun:
            held_back = replace(doubt, instead=throw.call)
            return [replace(throw.sighting, what=held_back, confidence=1 - LIKELIER, doubt=None)]
        return [replace(throw.sighting, confidence=LIKELIER * throw.sighting.confidence, doubt=doubt)]

    def _throws(self, thrown: Sequence[tuple[Lying, Balloon]], now: Moment) -> list[Throw]:
        """The calls, with hits last: a hit is collected before anybody throws again."""
        measured = [(lying, measure_throw(balloon, now.rabbits)) for lying, balloon in thrown]
        measured.sort(key=lambda pair: pair[1].call.hit)
        for lying, throw in measured:
            self.ledger.expect(lying, throw.call)
            self._latest = lying, throw
        return [throw for _, throw in measured]

    def _wrongly_taken(self, now: Moment) -> list[Sighting]:
        ledger = self.ledger
        unsaid = [one for one in self._lifted if ledger.is_loose(one.lying) and not one.mentioned]
        if not unsaid or self._finished:
            return []
        for one in unsaid:
            one.mentioned = True
        taken = [one.lying for one in unsaid]
        overruled = self._overruled(taken)
        won = self._latest[1].call.color if overruled and self._latest else None
        colors = [call.color for lying in taken if (call := ledger.call_of(lying)) and call.color and call.color != won]
        if not colors or ledger.is_decided:
            return overruled
        if now.still and Counter(ledger.loose.values())[colors[0]] == len(colors) == colors.count(colors[0]):
            return [
                *overruled,
                Sighting(
                    Doubt(Reason.UNSEEN_HIT, instead=Thrown(colors[0], hit=True), values={"colors": tuple(colors)}),
                    1 - LIKELIER,
                ),
            ]
        return [*overruled, Sighting(Remark(f"Put back {_in_words(colors)} that nobody has won."))]

    def _not_taken(self, now: Moment) -> list[Sighting]:
        shown = [lying for lying in now.table if not lying.hidden]
        left = [lying for lying in shown if self.ledger.is_won(lying) and lying not in self._left_behind]
        if overruled := self._overruled(left):
            return overruled
        self._left_behind.update(left)
        colors = [call.color for lying in left if (call := self.ledger.call_of(lying)) and call.color]
        if not colors or self.ledger.is_decided:
            return []
        return [Sighting(Remark(f"Pick up {_in_words(colors)} that somebody has already won."))]

    def _overruled(self, defied: Sequence[Lying]) -> list[Sighting]:
        """Changes the last call if it was close and the players, who can look closer, have played on against it."""
        if self._latest is None:
            return []
        lying, throw = self._latest
        id = self.ledger.id_of(lying)
        if not (
            throw.is_close and lying in defied and id and id == self.ledger.last_id and self.ledger.is_as_called(lying)
        ):
            return []
        other = replace(throw.call, hit=not throw.call.hit)
        doubt = Doubt(
            Reason.PICKED_UP if other.hit else Reason.LEFT_LYING, instead=throw.call, values={"color": lying.color}
        )
        return [Sighting(Replace(id, other), LIKELIER, doubt, throw.sighting.focus)]


def _is_slid(balloon: Balloon, lying: Lying) -> bool:
    return balloon.footprint.distance(lying.footprint) < SLIDE_RADII * balloon.footprint.radius


def _in_words(colors: Sequence[str]) -> str:
    return listed([counted(count, f"{color} balloon") for color, count in Counter(colors).items()])
