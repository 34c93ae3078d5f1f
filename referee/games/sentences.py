"""Puts the rules' calls, results and refusals into words."""

from referee.games import GAMES
from referee.language import listed, tr
from referee.rules.log import Observation
from referee.rules.reasons import Refusal
from referee.rules.ruling import Ruling
from referee.rules.setup import Setup
from referee.rules.state import Event, State


def player_name(setup: Setup, player: str) -> str:
    """The name that they gave, or else their colour or their number."""
    return GAMES[setup.game].words.player(setup, player)


def event_text(event: Event, setup: Setup) -> str:
    return GAMES[setup.game].words.event(event, setup)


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
    alone, own = len(outcome.winners) == 1, GAMES[state.setup.game].words
    if outcome.scores is None:
        if asking:
            return tr("Did {winners} win?", **words) if alone else tr("Did {winners} share the win?", **words)
        verdict = tr("{winners} wins.", **words) if alone else tr("{winners} share the win.", **words)
        return f"{tr(own.winning_cry)} {verdict}" if own.winning_cry else verdict
    words["prize"] = own.prize(outcome.scores[outcome.winners[0]])
    if alone:
        return tr("Did {winners} win {prize}?", **words) if asking else tr("{winners} wins {prize}.", **words)
    if asking:
        return tr("Did {winners} share the win {prize} each?", **words)
    return tr("{winners} share the win {prize} each.", **words)


def explanation(state: State) -> list[str]:
    """Why a game ended as it did."""
    return list(GAMES[state.setup.game].words.explanation(state)) if state.outcome and state.outcome.winners else []


def refusal_text(refusal: Refusal, what: Observation, state: State) -> str:
    return GAMES[state.setup.game].words.refusal(refusal, what, state)
