"""What every game's rules provide: a state that takes calls one moment at a time."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal, TypeVar

from referee.rules.log import Author, Doubt, Finished, Launch, Observation, Remark, Skipped
from referee.rules.reasons import Refusal
from referee.rules.setup import Setup
from referee.rules.words import Cell

# With more of the pieces left than this, a quiet spell is only a break, and clearing the table gives the round up.
MOST_UNLAUNCHED = 1 / 3
# Shots that are cleared away with more of the pieces left than this were practice.
PRACTICE_UNLAUNCHED = 2 / 3


@dataclass(frozen=True)
class Call:
    """An observation that stands after the corrections."""

    id: int
    frame: int
    time: float
    what: Observation
    confidence: float = 1.0
    by: Author = "camera"
    together: bool = False
    """It belongs to the moment of the call before it."""
    first_called: Observation | None = None
    """What it was before any correction."""


@dataclass(frozen=True)
class Event:
    """A call with what the rules made of it."""

    call: Call
    facts: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    winners: tuple[str, ...]
    reason: Literal["square", "line", "points"]
    frame: int
    scores: Mapping[str, int] | None = None
    cells: tuple[Cell, ...] = ()
    """The winning groups."""
    unconfirmed: bool = False
    """The table went quiet with pieces unaccounted for, so there may be more to come."""


GameState = TypeVar("GameState", bound="State")


class State(ABC):
    """A game so far. It is built by playing the calls in order, and only read after that."""

    player_range: ClassVar[range]
    players_are_colors: ClassVar[bool]
    pieces_stay: ClassVar[bool]
    """Nothing is collected during play, so a table that looks as it did before has seen no launch meanwhile."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.events: list[Event] = []
        self.outcome: Outcome | None = None
        self.overruled: Sequence[Observation] = ()
        """The calls that the players withdrew, changed or added: where the table may not look like the state."""

    def play(self, moment: Sequence[Call]) -> None:
        """Applies all the calls of one frame, and only then looks for a winner."""
        for call in moment:
            if isinstance(call.what, Remark):
                self.events.append(Event(call))
            else:
                self.apply(call)
        frame = moment[-1].frame
        if not self.has_ended and any(isinstance(call.what, Launch | Skipped | Finished) for call in moment):
            self.outcome = None
        self.outcome = self.outcome or self.decided(frame)
        for call in moment:
            if isinstance(call.what, Finished) and not self.has_ended:
                self.outcome = self._ended_by(call.what, frame)

    @property
    def has_ended(self) -> bool:
        """Whether there is an outcome that no further launch can change."""
        return self.outcome is not None and not self.outcome.unconfirmed

    @property
    def all_launched(self) -> bool:
        return self.share_unlaunched == 0

    @property
    def is_far_from_over(self) -> bool:
        return self.share_unlaunched > MOST_UNLAUNCHED

    @property
    def may_be_practice(self) -> bool:
        """Whether the shots so far would leave no trace if they were cleared away."""
        is_won = self.outcome is not None and bool(self.outcome.winners)
        return not is_won and self.is_far_from_over and self.share_unlaunched > PRACTICE_UNLAUNCHED

    def _ended_by(self, finished: Finished, frame: int) -> Outcome:
        if self.all_launched or not self.has_begun:
            return self.on_points(frame)
        if finished.cause == "abandoned" or (finished.cause == "cleared" and self.is_far_from_over):
            return Outcome((), "points", frame, self.scores())
        return replace(self.on_points(frame), unconfirmed=finished.provisional)

    def on_points(self, frame: int) -> Outcome:
        """Most points wins, and equal scores share the win. Nobody wins a game in which nothing was launched."""
        scores = self.scores()
        best = max(scores.values(), default=0)
        winners = tuple(player for player, score in scores.items() if score == best) if self.has_begun else ()
        return Outcome(winners, "points", frame, scores)

    def objection(self, what: Observation) -> Doubt | None:
        """The question that the rules raise if the camera reports this next."""
        return None

    def is_cleared_by(self, remark: Remark) -> bool:
        """Whether what the camera takes for a mistake in collecting is practice being cleared away."""
        return False

    def hidden_by(self, doubt: Doubt) -> list[Observation] | None:
        """The calls of which one may have gone unseen, or None if there is no telling what this doubt hides."""
        return None

    @abstractmethod
    def refusal(self, what: Observation) -> Refusal | None:
        """Why the players cannot enter this call in this game."""

    @abstractmethod
    def apply(self, call: Call) -> None: ...

    @abstractmethod
    def decided(self, frame: int) -> Outcome | None:
        """The outcome, if the calls so far end the game by themselves."""

    @abstractmethod
    def scores(self) -> dict[str, int]:
        """Every player's points if the game ended now."""

    @abstractmethod
    def board(self) -> dict[str, object]:
        """This game's own keys in the game's JSON."""

    @property
    @abstractmethod
    def players(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def turn(self) -> str | None:
        """Who launches next, or None where everyone launches at once."""

    @property
    @abstractmethod
    def has_begun(self) -> bool:
        """Whether any piece has been launched."""

    @property
    @abstractmethod
    def pieces_lying(self) -> int:
        """How many launched pieces should lie in the play area."""

    @property
    @abstractmethod
    def share_unlaunched(self) -> float:
        """Of all the game's pieces, from 0 to 1."""
