"""Says why a game ended as it did: how it was played, and the winning group or where each point came from."""

from collections.abc import Iterator

from referee.games.kiwis.rules import KiwiState, majority_points, stack_points
from referee.games.splash.rules import SplashState
from referee.language import listed, tr, tr_later
from referee.language.sentences import player_name, score_in_words
from referee.rules.log import Thrown
from referee.rules.setup import Shape
from referee.rules.state import State
from referee.rules.words import cell_name

SHAPES: dict[Shape, str] = {
    "square": tr_later("a square"),
    "line": tr_later("a row or column"),
    "diagonal": tr_later("a diagonal"),
}


def explanation(state: State) -> list[str]:
    if not (state.outcome and state.outcome.winners):
        return []
    if isinstance(state, KiwiState):
        return list(_groups(state) if state.outcome.cells else _crates(state))
    return list(_hits(state)) if isinstance(state, SplashState) else []


def _groups(state: KiwiState) -> Iterator[str]:
    shapes = tr(", or ").join(tr(SHAPES[shape]) for shape in state.setup.win)
    yield tr("Played all at once: the first on top in {shapes} wins.", shapes=shapes)
    for group in state.groups():
        (top, left), (bottom, right) = group.cells[0], group.cells[-1]
        shape = tr("a row") if top == bottom else tr("a column") if left == right else tr(SHAPES[group.shape])
        crates = listed([cell_name(cell) for cell in group.cells])
        player = player_name(state.setup, group.color)
        yield tr("{player} is on top in {shape}: {crates}.", player=player, shape=shape, crates=crates)


def _crates(state: KiwiState) -> Iterator[str]:
    if state.setup.mode == "classic":
        count = stack_points
        yield tr("Played all at once, and nobody made a group. A crate gives whoever is on top a point for each kiwi.")
    else:
        count = majority_points
        yield tr("Played in turns. A crate gives one point to whoever has most kiwis in it, and a tie gives none.")
    points = {cell: count([[kiwi.color for kiwi in state.stacks[cell]]]) for cell in sorted(state.stacks)}
    for player in state.players:
        yield _sum(
            state,
            player,
            [
                tr("{count} from {crate}", count=paid[player], crate=cell_name(cell))
                for cell, paid in points.items()
                if paid[player]
            ],
        )


def _hits(state: SplashState) -> Iterator[str]:
    yield tr("Played in turns. A hit takes its balloon and every loose one of that colour, and most balloons wins.")
    throws = [(event.call.what.color, event.facts) for event in state.events if isinstance(event.call.what, Thrown)]
    for player in state.players:
        hits = [
            tr("{count} {color} from throw {number}", count=facts["collected"], color=color, number=number)
            for number, (color, facts) in enumerate(throws, 1)
            if facts["player"] == player and facts["collected"]
        ]
        yield _sum(state, player, hits)


def _sum(state: State, player: str, parts: list[str]) -> str:
    score = score_in_words(state, state.scores()[player])
    total = tr("{player} has {score}", player=player_name(state.setup, player), score=score)
    return f"{total}: {listed(parts)}." if parts else f"{total}."
