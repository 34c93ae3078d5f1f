"""Splish Splash Catapult: turns, hits and collected balloons."""

from collections import Counter
from collections.abc import Sequence

from referee.rules.log import Finished, Flipped, Observation, Remark, Seated, Skipped, Taken, Thrown, TurnOf
from referee.rules.reasons import Reason, Refusal
from referee.rules.setup import Setup
from referee.rules.state import Call, Event, Outcome, State

UNNAMED_PLAYERS = ("Player 1", "Player 2", "Player 3", "Player 4", "Player 5")


class SplashState(State):
    player_range = range(2, 6)
    players_are_colors = False
    pieces_stay = False

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.throws: dict[int, Thrown] = {}
        self.lying: dict[int, str] = {}
        """The colour that is up on each balloon that lies around the rabbits, by the id of its throw."""
        self.last_won: dict[int, str] = {}
        """Those that the last throw won, which may not have been picked up yet."""
        self.collected: Counter[str] = Counter()
        self.seats = setup.players or UNNAMED_PLAYERS[: self.player_range[0]]
        """Those who take turns now, in order."""
        self._place = setup.first % len(self.seats)

    def apply(self, call: Call) -> None:
        player = self.turn
        if isinstance(call.what, Skipped | Thrown):
            self._place %= len(self.seats)
        match call.what:
            case Seated(count):
                self._seat(count)
                self.events.append(Event(call))
            case TurnOf(next_player) if next_player in self.seats:
                self._place = self.seats.index(next_player)
                self.events.append(Event(call))
            case Skipped():
                self._place += 1
                self.events.append(Event(call, {"player": player}))
            case Thrown() as thrown if not self.all_launched:
                self._place += 1
                owed = self._settle(call.id, thrown)
                self.collected[player] += owed
                facts = {"player": player, "hit": owed > 0, "collected": owed}
                self.events.append(Event(call, facts))
            case Flipped(throw, color) if self.lying.get(throw, color) != color:
                self.events.append(Event(call, {"was": self.lying[throw]}))
                self.lying[throw] = color
            case Taken(throw):
                self.lying.pop(throw, None)

    def _seat(self, count: int) -> None:
        """A newcomer throws next if the last in the order has just thrown."""
        self.seats = seats_for(count, self.seats)
        if self._place >= count:
            self._place = 0

    def _settle(self, id: int, thrown: Thrown) -> int:
        """A hit takes the balloon and every loose one of its colour. A miss stays where it is."""
        self.throws[id] = thrown
        if thrown.color is not None:
            self.lying[id] = thrown.color
        self.last_won = {key: color for key, color in self.lying.items() if thrown.hit and color == thrown.color}
        self.lying = {key: color for key, color in self.lying.items() if key not in self.last_won}
        return len(self.last_won)

    @property
    def loose(self) -> Counter[str]:
        return Counter(self.lying.values())

    @property
    def thrown(self) -> int:
        return len(self.throws)

    def decided(self, frame: int) -> Outcome | None:
        return self.on_points(frame) if self.all_launched else None

    def scores(self) -> dict[str, int]:
        return {player: self.collected[player] for player in self.players}

    def best_colors(self) -> list[str]:
        """The rulebook's hint: the colours that a hit would pay most for now."""
        most = max(self.loose.values(), default=0)
        return [color for color, count in self.loose.items() if count == most]

    def is_cleared_by(self, remark: Remark) -> bool:
        """Balloons of one colour may have been taken for a hit that was called a miss, which must lose no score."""
        taken = remark.values.get("colors")
        if remark.reason != Reason.PUT_BACK or not isinstance(taken, tuple) or Counter(taken) != self.loose:
            return False
        return self.may_be_practice and (len(self.loose) > 1 or not self.collected.total())

    def refusal(self, what: Observation) -> Refusal | None:
        if isinstance(what, Thrown) and what.hit and what.color is None:
            return Refusal.HIT_WITHOUT_COLOR
        if isinstance(what, Seated) and what.count not in self.player_range:
            return Refusal.PLAYER_COUNT
        if isinstance(what, TurnOf) and what.player not in self.seats:
            return Refusal.NO_SUCH_PLAYER
        return None if isinstance(what, Thrown | Skipped | Seated | TurnOf | Finished) else Refusal.OTHER_GAME

    def board(self) -> dict[str, object]:
        return {
            "loose": dict(self.loose),
            "balloons_left": self.setup.balloons - self.thrown,
            "hint": self.best_colors(),
            "seats": list(self.seats),
        }

    @property
    def players(self) -> tuple[str, ...]:
        """One who has left keeps the balloons that they won."""
        return (*self.seats, *(player for player in +self.collected if player not in self.seats))

    @property
    def turn(self) -> str:
        return self.seats[self._place % len(self.seats)]

    @property
    def has_begun(self) -> bool:
        return self.thrown > 0

    @property
    def pieces_lying(self) -> int:
        return len(self.lying)

    @property
    def share_unlaunched(self) -> float:
        return (self.setup.balloons - self.thrown) / self.setup.balloons


def seats_for(count: int, seats: Sequence[str]) -> tuple[str, ...]:
    """The first of `seats`, followed by as many numbered players as it takes."""
    numbered = (*UNNAMED_PLAYERS[len(seats) :], *UNNAMED_PLAYERS)
    return tuple(dict.fromkeys((*seats, *numbered)))[:count]
