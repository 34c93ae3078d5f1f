"""Puts a doubt into words."""

from referee.games import GAMES
from referee.language import listed, tr, tr_later
from referee.rules.log import Doubt
from referee.rules.reasons import Reason
from referee.rules.state import State
from referee.rules.words import capital, cell_name

TROUBLES = {
    Reason.GAP: tr_later("The camera saw nothing for {seconds:.1f} seconds."),
    Reason.FROZEN: tr_later("The picture froze: check the camera, please."),
    Reason.DARK: tr_later("Too dark: more light, please."),
    Reason.GRAINY: tr_later("Too grainy: more light, please."),
    Reason.BLURRED: tr_later("The picture is blurred: check the focus, please."),
    Reason.SMEARED: tr_later("The picture is breaking up: check the camera's cable or Wi-Fi, please."),
    Reason.COLORLESS: tr_later("The picture has no colour: more light, please."),
    Reason.COVERED: tr_later("Something is in the way: move it, please."),
    Reason.HAND: tr_later("A hand is in the way: hands off the table, please."),
    Reason.WRONG_BOX: tr_later("This is not the calibrated box: see Check my table in the menu, please."),
    Reason.RESTLESS: tr_later("Something keeps moving: hold still, please."),
    Reason.LOST: tr_later("The game is out of the picture: point the camera at it, please."),
    Reason.UNEXPLAINED: tr_later("Something changed that the referee cannot make out."),
    Reason.SHAKY: tr_later("The camera keeps moving: prop it up, please."),
}
"""Why the table cannot be seen, and the remedy."""
UNKNOWN_TROUBLE = tr_later("I cannot see the whole table.")

QUESTIONS = {
    Reason.RESTARTED: tr_later("The referee had to start again. Does the scoreboard match the table?"),
    Reason.PHOTO_SKIPPED: tr_later("Photo {photo} could not be read. Does the scoreboard match the table?"),
    Reason.PHOTO_MISSING: tr_later(
        "Without {photo}, a throw may have gone unseen. Does the scoreboard match the game?"
    ),
    Reason.WORDED: "{text}",
}


def what_to_look_at(doubt: Doubt, state: State) -> str:
    """For players who have no screen."""
    words = GAMES[state.setup.game].words
    return tr(look, **doubt.values) if (look := words.looks.get(doubt.reason)) else words.what_to_count(doubt, state)


def question(doubt: Doubt) -> str:
    for words in (game.words for game in GAMES.values() if doubt.reason in game.words.questions):
        return capital(tr(words.questions[doubt.reason], **words.blanks(doubt)))
    if doubt.reason in QUESTIONS:
        return tr(QUESTIONS[doubt.reason], **doubt.values)
    trouble = tr(TROUBLES[doubt.reason], **doubt.values)
    if isinstance(crates := doubt.values.get("crates"), tuple):
        return f"{trouble} {tr('Are the stacks right in {crates}?', crates=listed(crates))}"
    if doubt.cell:
        return f"{trouble} {tr('Is {crate} right on the scoreboard?', crate=cell_name(doubt.cell))}"
    return f"{trouble} {tr('Does the scoreboard match the table?')}"


def trouble_text(reason: Reason) -> str:
    """For a trouble that is still going on, and so has no length yet."""
    return tr("The camera is missing pictures.") if reason == Reason.GAP else tr(TROUBLES.get(reason, UNKNOWN_TROUBLE))
