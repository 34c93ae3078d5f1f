"""The kiwis' house rules, and how they carry over from round to round."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from referee.errors import tr_error
from referee.games.kiwis.rules import KiwiState
from referee.games.options import Options
from referee.rules.corrections import corrected
from referee.rules.log import Correction, Entry, Finished, Insert, Landed, Retract
from referee.rules.setup import SHAPES, Setup
from referee.rules.words import Cell, cell_name


class KiwiOptions(Options[KiwiState]):
    def check(self, setup: Setup) -> None:
        if not setup.win or not set(setup.win) <= set(SHAPES):
            raise tr_error(
                "These winning shapes make no game", "choose one or more of {shapes}.", shapes=", ".join(SHAPES)
            )

    def piece_counts(self, setup: Setup) -> Collection[int]:
        return setup.kiwis.values()

    def respelled(self, setup: Setup, spelled: Callable[[str], str]) -> Setup:
        return replace(setup, kiwis={spelled(color): count for color, count in setup.kiwis.items()})

    def unwinnable(self, setup: Setup) -> Setup:
        return replace(setup, mode="turns")

    def once_more(self, last: KiwiState, colors: Collection[str]) -> Setup:
        """Where all launch at once, whoever launches plays, under the name that they had."""
        setup = last.setup
        if colors and not {*setup.players, *setup.names} <= set(colors):
            return Setup(setup.game)
        if setup.mode == "classic" or len(last.players) not in last.player_range:
            return replace(setup, players=(), first=0)
        return replace(setup, players=last.players, first=(setup.first + 1) % len(last.players))

    def restack(
        self, state: KiwiState, log: Sequence[Entry], cell: Cell, *, higher: bool, color: str | None
    ) -> Correction:
        """It leaves every top, and so every group, as it was seen."""
        if cell not in state.stacks:
            return super().restack(state, log, cell, higher=higher, color=color)
        if state.outcome and state.outcome.cells:
            raise tr_error("A group of four won this game, so the heights change nothing", "leave them as they are.")
        return (_buried if higher else _unburied)(state, log, cell, color)


def _buried(state: KiwiState, log: Sequence[Entry], cell: Cell, color: str | None) -> Correction:
    """Taking turns, its colour counts, and it goes to the bottom.

    In the classic game only the height counts, and a kiwi of another colour could complete a group that never was; so
    it is booked as one more of the colour on top.
    """
    if state.setup.mode == "turns":
        if color not in state.players:
            choices = ", ".join(state.players)
            raise tr_error("Say whose the buried kiwi is", "choose from {choices}.", choices=choices)
        return Insert(Landed(cell, color), 0)
    top = state.stacks[cell][-1]
    moment = next(calls for calls in corrected(log).moments() if any(call.id == top.id for call in calls))
    last = next(call for call in reversed(moment) if not isinstance(call.what, Finished))
    return Insert(Landed(cell, top.color), last.id)


def _unburied(state: KiwiState, log: Sequence[Entry], cell: Cell, color: str | None) -> Correction:
    """A kiwi that was filled in goes first, or else the lowest one; of `color`, if that is given."""
    stack = state.stacks[cell]
    filled_in = [kiwi for kiwi in stack[1:] if log[kiwi.id - 1].by == "players"]
    candidates = [kiwi for kiwi in (*filled_in, *stack[:-1]) if color in (None, kiwi.color)]
    if not candidates:
        raise tr_error(
            "No such kiwi is buried in {crates}", "only buried kiwis can be taken out here.", crates=cell_name(cell)
        )
    return Retract(candidates[0].id)
