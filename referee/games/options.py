"""What a game makes of a set-up. These are the answers for a game that has no options of its own."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import Generic

from referee.errors import tr_error
from referee.rules.log import Correction, Entry
from referee.rules.setup import Setup
from referee.rules.state import GameState
from referee.rules.words import Cell


class Options(Generic[GameState]):
    def check(self, setup: Setup) -> None:
        """Refuses house rules that make no game."""

    def piece_counts(self, setup: Setup) -> Collection[int]:
        """Those that the players may change."""
        return ()

    def respelled(self, setup: Setup, spelled: Callable[[str], str]) -> Setup:
        """With each colour that its options name as the calibration spells it."""
        return setup

    def unwinnable(self, setup: Setup) -> Setup:
        """For watching the table between rounds, when whatever lies there must not end the match."""
        return setup

    def for_newcomers(self, last: Setup) -> Setup:
        """What is still true of the last set-up when other people come to the table."""
        return Setup(last.game)

    def once_more(self, last: GameState, colors: Collection[str]) -> Setup:
        """For the same people, with the next one starting. `colors` are the calibration's, if there is one."""
        return replace(last.setup, first=(last.setup.first + 1) % max(1, len(last.setup.players)))

    def seats(self, count: int, state: GameState) -> tuple[str, ...]:
        """Who takes turns, for a game whose rules accept a call of `Seated`."""
        return state.players[:count]

    def is_a_guess(self, state: GameState) -> bool:
        """Whether nobody has said who plays, so that their number is only the referee's guess."""
        return False

    def restack(
        self, state: GameState, log: Sequence[Entry], cell: Cell, *, higher: bool, color: str | None
    ) -> Correction:
        """Adds or takes away a buried piece, which no photo can show."""
        raise tr_error("There is no stack there", "choose a crate with a piece in it.")
