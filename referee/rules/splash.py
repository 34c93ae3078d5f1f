"""Splish Splash Catapult: turns, hits and collected balloons."""

from collections import Counter

from referee.rules.log import Finished, Observation, Skipped, Thrown
from referee.rules.setup import Setup
from referee.rules.state import Call, Event, Outcome, State
from referee.rules.words import capital, counted

UNNAMED_PLAYERS = ("Player 1", "Player 2")


class SplashState(State):
    player_range = range(2, 6)
    players_are_colors = False

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.loose: Counter[str] = Counter()
        """The balloons that lie around the rabbits, by the colour that is up."""
        self.collected: Counter[str] = Counter()
        self.thrown = 0
        self.turns_taken = 0

    def apply(self, call: Call) -> None:
        player = self.turn
        match call.what:
            case Skipped():
                self.turns_taken += 1
                self.events.append(Event(call, f"{capital(player)} skips a turn.", {"player": player}))
            case Thrown(color, hit) if not self.all_launched:
                self.turns_taken += 1
                self.thrown += 1
                owed = self._settle(color, hit)
                self.collected[player] += owed
                facts = {"player": player, "hit": owed > 0, "collected": owed}
                self.events.append(Event(call, _throw_in_words(player, color, owed), facts))

    def _settle(self, color: str | None, hit: bool) -> int:
        """A hit takes the balloon and every loose one of its colour. A miss stays where it is."""
        if color is None:
            return 0
        self.loose[color] += 1
        return self.loose.pop(color) if hit else 0

    def decided(self, frame: int) -> Outcome | None:
        return self.on_points(frame) if self.all_launched else None

    def scores(self) -> dict[str, int]:
        return {player: self.collected[player] for player in self.players}

    def unit(self, score: int) -> str:
        return counted(score, "balloon")

    def best_colors(self) -> list[str]:
        """The rulebook's hint: the colours that a hit would pay most for now."""
        most = max(self.loose.values(), default=0)
        return [color for color, count in self.loose.items() if count == most]

    def refusal(self, what: Observation) -> str | None:
        if isinstance(what, Thrown) and what.hit and what.color is None:
            return "A balloon that left the table cannot be a hit; give its colour."
        return None if isinstance(what, Thrown | Skipped | Finished) else "Enter a throw or a skipped turn."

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


def _throw_in_words(player: str, color: str | None, owed: int) -> str:
    if color is None:
        return f"{capital(player)} misses the table."
    if owed:
        return f"{capital(player)} hits a rabbit and takes {counted(owed, f'{color} balloon')}."
    return f"{capital(player)} misses with {color}."
