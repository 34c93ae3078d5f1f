"""What is worth saying about a game's play, as the names of phrases. These suit any game; each adds its own."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, Literal, TypeAlias

from referee.rules.log import Observation, Reached, Skipped
from referee.rules.state import Event, GameState

Effect: TypeAlias = Literal["plop", "splash", "boing", "tick", "whoosh", "fanfare"]

# The score is told when these shares of the pieces are left.
SCORE_SHARES = (2 / 3, 1 / 3)


@dataclass(frozen=True)
class Comment:
    """With no phrase it is only an effect, or takes back a line on its topic. `SpokenLine` explains the last three."""

    phrase: str = ""
    who: Sequence[str] = ()
    words: Mapping[str, object] = field(default_factory=dict)
    effect: Effect | None = None
    aside: bool = False
    topic: str = ""


class Commentator(Generic[GameState]):
    foreseen: ClassVar[Sequence[str]] = ("turn",)
    """The phrases about one player that may have to be said at an instant's notice, the most pressing first."""

    def on_call(self, event: Event, state: GameState) -> Iterator[Comment]:
        match event.call.what:
            case Skipped():
                yield Comment("skipped", [str(event.facts["player"])])
            case Reached():
                yield Comment("hands_away")
                if not state.is_far_from_over:
                    yield Comment("or_finish")

    def on_late_call(self, event: Event, state: GameState) -> Iterator[Comment]:
        """For one that the camera has put in before later ones."""
        return self.on_call(event, state)

    def on_mending(self, was: Observation, now: Event | None, state: GameState) -> Iterator[Comment]:
        """For a call that the camera has changed or withdrawn."""
        yield Comment("mended")

    def on_practice(self, call: Observation) -> Iterator[Comment]:
        """For a shot that tries a calibration out."""
        yield from ()

    def cheers(self, before: GameState, after: GameState, events: Sequence[Event]) -> Iterator[Comment]:
        """They follow the calls, while play goes on."""
        yield from ()

    def prospects(self, before: GameState, after: GameState) -> Iterator[Comment]:
        """They follow whose turn it is."""
        is_due = any(before.share_unlaunched > share >= after.share_unlaunched for share in SCORE_SHARES)
        ranked, aside = Counter(after.scores()).most_common(2), after.turn is None
        if is_due and len(ranked) > 1 and ranked[0][1]:
            (leader, most), (_, next_most) = ranked
            leads = Comment("leads", [leader], {"count": most, "next": next_most}, aside=aside)
            yield leads if most > next_most else Comment("level", aside=aside)
