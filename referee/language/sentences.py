"""Puts the rules' calls, results and refusals into words."""

from collections import Counter
from collections.abc import Sequence

from referee.games.kiwis.rules import KiwiState
from referee.games.splash.rules import UNNAMED_PLAYERS
from referee.language import color_name, listed, tr, tr_count
from referee.rules.log import (
    Askew,
    Flipped,
    Landed,
    Missed,
    Observation,
    Reached,
    Remark,
    Seated,
    Skipped,
    Thrown,
    TurnOf,
)
from referee.rules.reasons import Reason, Refusal
from referee.rules.ruling import Ruling
from referee.rules.setup import Setup
from referee.rules.state import Event, State
from referee.rules.words import capital, cell_name


def player_name(setup: Setup, player: str) -> str:
    """The name that they gave, or else their colour or their number."""
    if player in setup.names:
        return capital(setup.names[player])
    if player in UNNAMED_PLAYERS:
        return tr("Player {number}", number=UNNAMED_PLAYERS.index(player) + 1)
    return capital(color_name(player) if setup.game == "kiwis" else player)


def balloons_in_words(colors: Sequence[str]) -> str:
    counts = Counter(colors).items()
    return listed([tr_count("{count} {color} balloon", "{count} {color} balloons", n, color=c) for c, n in counts])


def score_in_words(state: State, score: int) -> str:
    if isinstance(state, KiwiState):
        return tr_count("{count} point", "{count} points", score)
    return tr_count("{count} balloon", "{count} balloons", score)


def event_text(event: Event, setup: Setup) -> str:
    what, facts = event.call.what, event.facts
    player = player_name(setup, what.color if isinstance(what, Landed | Askew | Missed) else str(facts.get("player")))
    match what:
        case Landed(cell, color, fell=True):
            return tr("The {color} kiwi falls flat in {crate}.", color=color, crate=cell_name(cell))
        case Landed(cell):
            return tr("{player} lands in {crate}.", player=player, crate=cell_name(cell))
        case Askew(cell, color):
            return tr("The {color} kiwi at {crate} is not lying flat.", color=color, crate=cell_name(cell))
        case Missed():
            return tr("{player} misses the box.", player=player)
        case Reached():
            return tr("Hands away from the box, please.")
        case Skipped():
            return tr("{player} skips a turn.", player=player)
        case Seated(count):
            return tr("{count} are playing.", count=count)
        case TurnOf(next_player):
            return tr("It is {player}’s turn.", player=player_name(setup, next_player))
        case Thrown(None):
            return tr("{player} misses the table.", player=player)
        case Thrown(str(color)) if isinstance(owed := facts["collected"], int) and owed:
            won = balloons_in_words([color] * owed)
            return tr("{player} hits a rabbit and takes {balloons}.", player=player, balloons=won)
        case Thrown(color):
            return tr("{player} misses with {color}.", player=player, color=color)
        case Flipped(_, color):
            return tr("A {old_color} balloon flips over to {color}.", old_color=facts["was"], color=color)
        case Remark(_, Reason.PUT_BACK, {"colors": tuple(colors)}):
            return tr("Put back {balloons} that nobody has won.", balloons=balloons_in_words(colors))
        case Remark(_, Reason.PICK_UP, {"colors": tuple(colors)}):
            return tr("Pick up {balloons} that somebody has already won.", balloons=balloons_in_words(colors))
    return what.message if isinstance(what, Remark) else ""


def event_texts(state: State) -> dict[int, str]:
    return {event.call.id: event_text(event, state.setup) for event in state.events}


def announcement(ruling: Ruling) -> str | None:
    """The result in words: a question, while it is provisional."""
    state, asking = ruling.state, ruling.provisional
    if not (outcome := state.outcome):
        return None
    if not outcome.winners and state.has_begun:
        return tr("The game was not finished, so nobody wins.")
    if not outcome.winners:
        return tr("Was nothing played?") if asking else tr("Nothing was played.")
    words = {"winners": listed([player_name(state.setup, winner) for winner in outcome.winners])}
    alone = len(outcome.winners) == 1
    if outcome.scores is None:
        if asking:
            return tr("Did {winners} win?", **words) if alone else tr("Did {winners} share the win?", **words)
        if alone:
            return tr("Flying kiwis! {winners} wins.", **words)
        return tr("Flying kiwis! {winners} share the win.", **words)
    best = outcome.scores[outcome.winners[0]]
    if isinstance(state, KiwiState):
        words["prize"] = tr_count("with {count} point", "with {count} points", best)
    else:
        words["prize"] = tr_count("with {count} balloon", "with {count} balloons", best)
    if alone:
        return tr("Did {winners} win {prize}?", **words) if asking else tr("{winners} wins {prize}.", **words)
    if asking:
        return tr("Did {winners} share the win {prize} each?", **words)
    return tr("{winners} share the win {prize} each.", **words)


def refusal_text(refusal: Refusal, what: Observation, state: State) -> str:
    match refusal, what, state:
        case Refusal.NOT_PLAYING, Landed(color=color) | Askew(color=color) | Missed(color=color), _:
            others = ", ".join(map(color_name, state.players))
            return capital(tr("{color} is not playing; choose one of {others}.", color=color, others=others))
        case Refusal.NO_SUCH_CRATE, _, KiwiState(rows=rows, cols=cols):
            return tr("There is no such crate; choose one from A1 to {crate}.", crate=cell_name((rows - 1, cols - 1)))
        case Refusal.HIT_WITHOUT_COLOR, _, _:
            return tr("A balloon that left the table cannot be a hit; give its colour.")
        case Refusal.PLAYER_COUNT, _, _:
            fewest, *_, most = state.player_range
            return tr("Choose {fewest} to {most} players.", fewest=fewest, most=most)
        case Refusal.NO_SUCH_PLAYER, _, _:
            return tr("That player is not taking turns; choose one who is.")
        case _, _, KiwiState():
            return tr("Enter a kiwi that landed, lies askew or missed.")
    return tr("Enter a throw or a skipped turn.")
