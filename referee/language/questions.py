"""Puts a doubt into words."""

from referee.games.kiwis.rules import KiwiState
from referee.language import color_name, listed, tr, tr_later
from referee.language.sentences import balloons_in_words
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
    Reason.ALREADY_THERE: tr_later(
        "There were kiwis in the box already, and some may be buried. Are the stacks right?"
    ),
    Reason.SEVERAL_AT_ONCE: tr_later(
        "Several kiwis landed between two pictures, and some may be buried. Are the stacks right?"
    ),
    Reason.PHOTO_MISSING: tr_later(
        "Without {photo}, a throw may have gone unseen. Does the scoreboard match the game?"
    ),
    Reason.KIWI_COLOR: tr_later("Is the new kiwi in {crate} {color} rather than {rival}?"),
    Reason.ANOTHER_KIWI: tr_later("Did another {color} kiwi land in {crate}?"),
    Reason.POSTURE: tr_later("Is the {color} kiwi in {crate} lying flat?"),
    Reason.LEANING: tr_later("Is the {color} kiwi at {crate} leaning, or on a wall?"),
    Reason.FELL_UNDER: tr_later("Did the {color} kiwi fall flat in {crate}, under the {rival} one?"),
    Reason.TAKEN_OUT: tr_later("The {color} kiwi has gone from {crate}. Should it still count?"),
    Reason.UNDER_HAND: tr_later("A hand was over {crate}. Did the {color} kiwi land there by itself?"),
    Reason.NONE_LEFT: tr_later("{color} had no kiwis left. Did another {color} kiwi really land in {crate}?"),
    Reason.GROUP_UNCLEAR: tr_later("{crate} was not seen clearly. Is a {color} kiwi lying flat on top there?"),
    Reason.TOUCHING: tr_later("Is the {color} balloon touching a rabbit?"),
    Reason.CLEAR: tr_later("Is the {color} balloon clear of every rabbit?"),
    Reason.BALLOON_COLOR: tr_later("Is that balloon {color}, and not {rival}?"),
    Reason.THROWN: tr_later("Did somebody just throw the {color} balloon?"),
    Reason.PUT_DOWN: tr_later("Was the {color} balloon thrown, and not put down by hand?"),
    Reason.FLEW_OFF: tr_later("Did a balloon just fly off the table?"),
    Reason.ORDER: tr_later("Several balloons came at once. Was the order {order}?"),
    Reason.UNSEEN_HIT: tr_later("{balloons} went. Did a throw of that colour hit a rabbit between two photos?"),
    Reason.PICKED_UP: tr_later("The {color} balloon was picked up. Did it touch a rabbit?"),
    Reason.LEFT_LYING: tr_later("The {color} balloon was left lying. Did it miss every rabbit?"),
    Reason.FLIPPED: tr_later("Was a {rival} balloon knocked over, so that it is {color} now?"),
    Reason.ONE_TOO_MANY: tr_later(
        "One balloon too many came, so a throw was taken back. Does the scoreboard match the game?"
    ),
    Reason.BALLOONS_EARLY: tr_later(
        "{balloons} landed before the camera was watching. Does the scoreboard match the game?"
    ),
    Reason.BALLOONS_MISSING: tr_later("The camera cannot see {balloons}. Does the scoreboard match the game?"),
    Reason.RABBITS_MISSING: tr_later("The camera sees only {count} of the {expected} rabbits. Is that all there are?"),
}


LOOKS = {
    Reason.POSTURE: tr_later("see whether the {color} kiwi lies flat."),
    Reason.LEANING: tr_later("see whether the {color} kiwi lies flat."),
    Reason.KIWI_COLOR: tr_later("see whether that kiwi is {color} or {rival}."),
    Reason.GROUP_UNCLEAR: tr_later("see whether all four {color} kiwis lie flat on top."),
    Reason.UNDER_HAND: tr_later("a hand was in the way, so you decide whether the {color} kiwi flew in."),
    Reason.TAKEN_OUT: tr_later("a {color} kiwi has left the box, so you decide whether it counts."),
    Reason.NONE_LEFT: tr_later("count the {color} kiwis."),
    Reason.TOUCHING: tr_later("you decide whether the {color} balloon touched a rabbit."),
    Reason.CLEAR: tr_later("you decide whether the {color} balloon touched a rabbit."),
}
"""What to look at, for players who have no screen."""


def what_to_look_at(doubt: Doubt, state: State) -> str:
    """Small children cannot find a crate by its letter and number, so a stack is named by the kiwi on top."""
    if doubt.reason == Reason.WORDED:
        return doubt.message
    if not isinstance(state, KiwiState):
        return tr(LOOKS[doubt.reason], **doubt.values) if doubt.reason in LOOKS else tr("count your balloons.")
    if doubt.reason in LOOKS:
        return tr(LOOKS[doubt.reason], **doubt.values)
    if doubt.cell and (top := state.top(doubt.cell)):
        return tr("count the stack under the {color} kiwi.", color=top)
    is_group_win = state.outcome is not None and bool(state.outcome.cells)
    return tr("you decide who had four first.") if is_group_win else tr("count the stacks yourselves.")


def question(doubt: Doubt) -> str:
    if doubt.reason == Reason.WORDED:
        return doubt.message
    crate = doubt.cell and cell_name(doubt.cell)
    words = {**doubt.values, "crate": crate}
    if isinstance(colors := words.get("colors"), tuple):
        words |= {"balloons": balloons_in_words(colors), "order": tr(", then ").join(map(color_name, colors))}
    if doubt.reason in QUESTIONS:
        return capital(tr(QUESTIONS[doubt.reason], **words))
    if isinstance(crates := words.get("crates"), tuple):
        return f"{tr(TROUBLES[doubt.reason], **words)} {tr('Are the stacks right in {crates}?', crates=listed(crates))}"
    check = tr("Is {crate} right on the scoreboard?", **words) if crate else tr("Does the scoreboard match the table?")
    return f"{tr(TROUBLES[doubt.reason], **words)} {check}"


def trouble_text(reason: Reason) -> str:
    """For a trouble that is still going on, and so has no length yet."""
    return tr("The camera is missing pictures.") if reason == Reason.GAP else tr(TROUBLES.get(reason, UNKNOWN_TROUBLE))
