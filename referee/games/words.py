"""What is written about a game. These are the sentences that suit any; each game adds its own."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, Generic, NamedTuple

from referee.language import listed, tr, tr_count
from referee.rules.log import Doubt, Observation, Reached, Remark, Seated, Skipped, TurnOf
from referee.rules.reasons import Reason, Refusal
from referee.rules.setup import Setup
from referee.rules.state import Event, GameState
from referee.rules.words import capital, cell_name
from referee.vision.watcher import Grounds


class Rule(NamedTuple):
    picture: str
    """Its name among the drawings of the game's board view."""
    text: str


class Feats(NamedTuple):
    """What a child did in one round that is worth telling at home."""

    good_shots: int = 0
    best: int = 0
    """The size of their finest moment, such as a stack or a haul."""


class Words(ABC, Generic[GameState]):
    sought: ClassVar[str]
    """What has to be in view before anything can be called."""
    winning_cry: ClassVar[str] = ""
    """It comes before the name of whoever wins at an instant."""
    questions: ClassVar[Mapping[Reason, str]] = {}
    looks: ClassVar[Mapping[Reason, str]] = {}
    """For the questions that can be put without a screen: what the players should look at."""

    @abstractmethod
    def how_to_play(self, setup: Setup) -> list[Rule]: ...

    @abstractmethod
    def explanation(self, state: GameState) -> Iterator[str]:
        """For a game that was won: how it was played, and where the win came from."""

    @abstractmethod
    def what_to_count(self, doubt: Doubt, state: GameState) -> str:
        """What the players should do about a doubt that is not among `looks`."""

    def player(self, setup: Setup, player: str) -> str:
        return capital(setup.names.get(player) or self.unnamed(player))

    def unnamed(self, player: str) -> str:
        return player

    def score(self, count: int) -> str:
        return tr_count("{count} point", "{count} points", count)

    def prize(self, count: int) -> str:
        return tr_count("with {count} point", "with {count} points", count)

    def total(self, state: GameState, player: str, parts: Sequence[str]) -> str:
        score = self.score(state.scores()[player])
        total = tr("{player} has {score}", player=self.player(state.setup, player), score=score)
        return f"{total}: {listed(parts)}." if parts else f"{total}."

    def event(self, event: Event, setup: Setup) -> str:
        match event.call.what:
            case Reached():
                return tr("Hands away from the box, please.")
            case Skipped():
                return tr("{player} skips a turn.", player=self.player(setup, str(event.facts["player"])))
            case Seated(count):
                return tr("{count} are playing.", count=count)
            case TurnOf(player):
                return tr("It is {player}’s turn.", player=self.player(setup, player))
            case Remark(values={"text": str(text)}):
                return text
        return ""

    def measurement(self, call: Observation) -> str:
        """What the camera measured for a call, if that helps to judge it."""
        return ""

    def lie(self, chance: float, grounds: Grounds) -> Iterator[str]:
        """Why the piece was taken to lie as it was called."""
        yield from ()

    def blanks(self, doubt: Doubt) -> dict[str, object]:
        """What its question may refer to."""
        return {**doubt.values, "crate": doubt.cell and cell_name(doubt.cell)}

    def refusal(self, refusal: Refusal, what: Observation, state: GameState) -> str:
        if refusal == Refusal.PLAYER_COUNT:
            return tr("Choose {fewest} to {most} players.", fewest=state.player_range[0], most=state.player_range[-1])
        return tr("That player is not taking turns; choose one who is.")

    def feats(self, state: GameState, player: str) -> Feats:
        return Feats()

    def praise(self, name: str, feats: Feats) -> str:
        """For the best feat of a party, or if that is 0, for a child's good shots in all."""
        return tr("{name} joined in and had a go. Well done!", name=name)
