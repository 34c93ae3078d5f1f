"""What a game's log holds: observations, doubts and corrections. Everything else is worked out from them.

The `type` and the field names are the saved format. Add to them; never rename one.
"""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from referee.rules.reasons import Reason, Values
from referee.rules.words import Cell


@dataclass(frozen=True)
class BoxSeen:
    """The size of the crate grid as it lies in this game."""

    rows: int
    cols: int
    type: Literal["box"] = "box"


@dataclass(frozen=True)
class Landed:
    """A kiwi lies flat in a crate."""

    cell: Cell
    color: str
    fell: bool = False
    """It had been launched earlier, and was leaning or on the walls."""
    under_hand: bool = False
    type: Literal["landed"] = "landed"


@dataclass(frozen=True)
class Askew:
    """A kiwi came to rest leaning in a crate, or lying across the walls beside it."""

    cell: Cell
    color: str
    type: Literal["askew"] = "askew"


@dataclass(frozen=True)
class Missed:
    """A kiwi came to rest outside the box."""

    color: str
    type: Literal["missed"] = "missed"


@dataclass(frozen=True)
class Thrown:
    """A balloon came to rest. It has no colour if it left the table."""

    color: str | None
    hit: bool = False
    gap: float | None = None
    """From its outline to the nearest rabbit's, as a fraction of a balloon's width; negative where they overlap."""
    type: Literal["thrown"] = "thrown"


@dataclass(frozen=True)
class Flipped:
    """The loose balloon of the throw with this id was knocked over, and now has this colour up."""

    throw: int
    color: str
    type: Literal["flipped"] = "flipped"


@dataclass(frozen=True)
class Taken:
    """The loose balloon of the throw with this id was taken by mistake and not put back, so nobody can win it."""

    throw: int
    type: Literal["taken"] = "taken"


@dataclass(frozen=True)
class Skipped:
    """A player passes the turn without a throw."""

    type: Literal["skipped"] = "skipped"


@dataclass(frozen=True)
class Seated:
    """This many take turns from here on. Players are added after the last, or the last ones leave."""

    count: int
    type: Literal["seated"] = "seated"


@dataclass(frozen=True)
class TurnOf:
    """This player throws next, whoever threw last."""

    player: str
    type: Literal["turn"] = "turn"


@dataclass(frozen=True)
class Reached:
    """An arm came over the box."""

    type: Literal["reached"] = "reached"


@dataclass(frozen=True)
class Remark:
    """Something to tell the players that changes no score, such as a balloon left lying."""

    reason: Reason
    values: Values = field(default_factory=dict)
    type: Literal["remark"] = "remark"


@dataclass(frozen=True)
class Finished:
    """The round is over, so the points are counted."""

    cause: Literal["asked", "launched", "quiet", "cleared", "recording", "abandoned"] = "asked"
    unsettled: float | None = None
    """For how many seconds the table was being cleared. What the camera reported meanwhile does not count."""
    provisional: bool = False
    """If pieces are unaccounted for, the next launch reopens the round and the next `Finished` confirms it."""
    type: Literal["finished"] = "finished"

    @property
    def frees_the_table(self) -> bool:
        return self.cause in ("cleared", "abandoned")


Launch: TypeAlias = Landed | Askew | Missed | Thrown
Observation: TypeAlias = BoxSeen | Launch | Flipped | Taken | Skipped | Seated | TurnOf | Reached | Remark | Finished


@dataclass(frozen=True)
class Doubt:
    """A question that is answered yes or no.

    With `about`, the referee made that call: no replaces it with `instead`, or withdraws it. With `instead` alone,
    the referee held that call back: yes makes it. With neither, something may have gone unseen, such as buried kiwis.
    """

    reason: Reason
    cell: Cell | None = None
    about: int | None = None
    instead: Observation | None = None
    values: Values = field(default_factory=dict)
    after: int | None = None
    """Where a call that was held back belongs, as for an `Insert`."""
    type: Literal["doubt"] = "doubt"

    @property
    def best_answer(self) -> bool:
        """The answer that leaves the game as the referee called it."""
        return self.about is not None or self.instead is None


@dataclass(frozen=True)
class Retract:
    id: int
    type: Literal["retract"] = "retract"


@dataclass(frozen=True)
class Replace:
    id: int
    call: Observation
    type: Literal["replace"] = "replace"


@dataclass(frozen=True)
class Insert:
    """Adds a call after the one with this id: 0 is the start of the game, and no id is now."""

    call: Observation
    id: int | None = None
    together: bool = False
    """It came in the same moment as that call, so nobody can have won between the two."""
    type: Literal["insert"] = "insert"


@dataclass(frozen=True)
class Answer:
    id: int
    yes: bool
    type: Literal["answer"] = "answer"


@dataclass(frozen=True)
class Undo:
    """The entry with this id counts as never written."""

    id: int
    type: Literal["undo"] = "undo"


Correction: TypeAlias = Retract | Replace | Insert | Answer | Undo
Author: TypeAlias = Literal["camera", "players"]


@dataclass(frozen=True)
class Entry:
    """One line of the log. Ids count from 1, and `time` is seconds since the game began."""

    id: int
    frame: int
    time: float
    what: Observation | Doubt | Correction
    confidence: float = 1.0
    by: Author = "camera"

    @property
    def is_a_sighted_launch(self) -> bool:
        return self.by == "camera" and isinstance(
            self.what.call if isinstance(self.what, Insert) else self.what, Launch
        )


def gist(call: Observation) -> Observation:
    """Without the details that change no score, and that the players need not hear of."""
    if isinstance(call, Landed):
        return Landed(call.cell, call.color)
    return Thrown(call.color, call.hit) if isinstance(call, Thrown) else call
