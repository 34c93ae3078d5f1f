"""Says why a game ended as it did: how it was played, and the winning group or where each point came from."""

from collections.abc import Iterator

from referee.rules.kiwis import KiwiState, majority_points, stack_points
from referee.rules.log import Thrown
from referee.rules.setup import Shape
from referee.rules.splash import SplashState
from referee.rules.state import State
from referee.rules.words import capital, cell_name, listed

SHAPES: dict[Shape, str] = {"square": "a square", "line": "a row or column", "diagonal": "a diagonal"}


def explanation(state: State) -> list[str]:
    if not (state.outcome and state.outcome.winners):
        return []
    if isinstance(state, KiwiState):
        return list(_groups(state) if state.outcome.cells else _crates(state))
    return list(_hits(state)) if isinstance(state, SplashState) else []


def _groups(state: KiwiState) -> Iterator[str]:
    yield f"Played all at once: the first on top in {', or '.join(SHAPES[shape] for shape in state.setup.win)} wins."
    for group in state.groups():
        (top, left), (bottom, right) = group.cells[0], group.cells[-1]
        shape = "a row" if top == bottom else "a column" if left == right else SHAPES[group.shape]
        crates = listed([cell_name(cell) for cell in group.cells])
        yield f"{capital(state.setup.name_of(group.color))} is on top in {shape}: {crates}."


def _crates(state: KiwiState) -> Iterator[str]:
    if state.setup.mode == "classic":
        count = stack_points
        yield "Played all at once, and nobody made a group. A crate gives whoever is on top a point for each kiwi."
    else:
        count = majority_points
        yield "Played in turns. A crate gives one point to whoever has most kiwis in it, and a tie gives none."
    points = {cell: count([[kiwi.color for kiwi in state.stacks[cell]]]) for cell in sorted(state.stacks)}
    for player in state.players:
        yield _sum(
            state, player, [f"{paid[player]} from {cell_name(cell)}" for cell, paid in points.items() if paid[player]]
        )


def _hits(state: SplashState) -> Iterator[str]:
    yield "Played in turns. A hit takes its balloon and every loose one of that colour, and most balloons wins."
    throws = [(event.call.what.color, event.facts) for event in state.events if isinstance(event.call.what, Thrown)]
    for player in state.players:
        hits = [
            f"{facts['collected']} {color} from throw {number}"
            for number, (color, facts) in enumerate(throws, 1)
            if facts["player"] == player and facts["collected"]
        ]
        yield _sum(state, player, hits)


def _sum(state: State, player: str, parts: list[str]) -> str:
    total = f"{capital(state.setup.name_of(player))} has {state.unit(state.scores()[player])}"
    return f"{total}: {listed(parts)}." if parts else f"{total}."
