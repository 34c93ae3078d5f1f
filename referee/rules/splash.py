"""Splish Splash Catapult: turns, hits and collected balloons."""

from collections import Counter

from referee.rules.log import Finished, Flipped, Observation, Remark, Skipped, Thrown
from referee.rules.reasons import Refusal
from referee.rules.setup import Setup
from referee.rules.state import Call, Event, Outcome, State

UNNAMED_PLAYERS = ("Player 1", "Player 2")


class SplashState(State):
    player_range = range(2, 6)
    players_are_colors = False

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.throws: dict[int, Thrown] = {}
        self.lying: dict[int, str] = {}
        """The colour that is up on each balloon that lies around the rabbits, by the id of its throw."""
        self.last_won: dict[int, str] = {}
        """Those that the last throw won, which may not have been picked up yet."""
        self.collected: Counter[str] = Counter()
        self.turns_taken = 0

    def apply(self, call: Call) -> None:
        player = self.turn
        match call.what:
            case Skipped():
                self.turns_taken += 1
                self.events.append(Event(call, {"player": player}))
            case Thrown() as thrown if not self.all_launched:
                self.turns_taken += 1
                owed = self._settle(call.id, thrown)
                self.collected[player] += owed
                facts = {"player": player, "hit": owed > 0, "collected": owed}
                self.events.append(Event(call, facts))
            case Flipped(throw, color) if self.lying.get(throw, color) != color:
                self.events.append(Event(call, {"was": self.lying[throw]}))
                self.lying[throw] = color
            case Remark():
                self.events.append(Event(call))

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

    def refusal(self, what: Observation) -> Refusal | None:
        if isinstance(what, Thrown) and what.hit and what.color is None:
            return Refusal.HIT_WITHOUT_COLOR
        return None if isinstance(what, Thrown | Skipped | Finished) else Refusal.OTHER_GAME

    def board(self) -> dict[str, object]:
        return {
            "loose": dict(self.loose),
            "balloons_left": self.setup.balloons - self.thrown,
            "hint": self.best_colors(),
        }

    @property
    def players(self) -> tuple[str, ...]:
        return self.setup.players or UNNAMED_PLAYERS

    @property
    def turn(self) -> str:
        return self.players[(self.setup.first + self.turns_taken) % len(self.players)]

    @property
    def has_begun(self) -> bool:
        return self.thrown > 0

    @property
    def share_unlaunched(self) -> float:
        return (self.setup.balloons - self.thrown) / self.setup.balloons
