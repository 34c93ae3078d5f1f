"""Puts a doubt into words."""

from referee.rules.log import Doubt
from referee.rules.reasons import Reason
from referee.rules.words import balloons_in_words, capital, cell_name

TROUBLES = {
    Reason.GAP: "The camera saw nothing for {seconds:.1f} seconds.",
    Reason.FROZEN: "The picture froze: check the camera, please.",
    Reason.DARK: "Too dark: more light, please.",
    Reason.GRAINY: "Too grainy: more light, please.",
    Reason.BLURRED: "The picture is blurred: check the focus, please.",
    Reason.COLORLESS: "The picture has no colour: more light, please.",
    Reason.COVERED: "Something is in the way: move it, please.",
    Reason.HAND: "A hand is in the way: hands off the table, please.",
    Reason.WRONG_BOX: "This is not the calibrated box: calibrate again, please.",
    Reason.RESTLESS: "Something keeps moving: hold still, please.",
    Reason.LOST: "The game is out of the picture: point the camera at it, please.",
    Reason.UNEXPLAINED: "Something changed that the referee cannot make out.",
    Reason.SHAKY: "The camera keeps moving: prop it up, please.",
}
"""Why the table cannot be seen, and the remedy."""

QUESTIONS = {
    Reason.RESTARTED: "The referee had to start again. Does the scoreboard match the table?",
    Reason.PHOTO_SKIPPED: "Photo {photo} could not be read. Does the scoreboard match the table?",
    Reason.ALREADY_THERE: "There were kiwis in the box already, and some may be buried. Are the stacks right?",
    Reason.SEVERAL_AT_ONCE: "Several kiwis landed between two pictures, and some may be buried. Are the stacks right?",
    Reason.PHOTO_MISSING: "Without {photo}, a throw may have gone unseen. Does the scoreboard match the game?",
    Reason.KIWI_COLOR: "Is the new kiwi in {crate} {color} rather than {rival}?",
    Reason.ANOTHER_KIWI: "Did another {color} kiwi land in {crate}?",
    Reason.POSTURE: "Is the {color} kiwi in {crate} lying flat?",
    Reason.LEANING: "Is the {color} kiwi at {crate} leaning, or on a wall?",
    Reason.FELL: "Did the {color} kiwi that lay askew fall flat in {crate}?",
    Reason.FELL_UNDER: "Did the {color} kiwi fall flat in {crate}, under the {rival} one?",
    Reason.TAKEN_OUT: "The {color} kiwi has gone from {crate}. Should it still count?",
    Reason.UNDER_HAND: "A hand was over {crate}. Did the {color} kiwi land there by itself?",
    Reason.NONE_LEFT: "{color} had no kiwis left. Did another {color} kiwi really land in {crate}?",
    Reason.GROUP_UNCLEAR: "{crate} was not seen clearly. Is a {color} kiwi lying flat on top there?",
    Reason.TOUCHING: "Is the {color} balloon touching a rabbit?",
    Reason.CLEAR: "Is the {color} balloon clear of every rabbit?",
    Reason.BALLOON_COLOR: "Is that balloon {color}, and not {rival}?",
    Reason.THROWN: "Did somebody just throw the {color} balloon?",
    Reason.PUT_DOWN: "Was the {color} balloon thrown, and not put down by hand?",
    Reason.FLEW_OFF: "Did a balloon just fly off the table?",
    Reason.ORDER: "Several balloons came at once. Was the order {order}?",
    Reason.UNSEEN_HIT: "{balloons} went. Did a throw of that colour hit a rabbit between two photos?",
    Reason.PICKED_UP: "The {color} balloon was picked up. Did it touch a rabbit?",
    Reason.LEFT_LYING: "The {color} balloon was left lying. Did it miss every rabbit?",
    Reason.FLIPPED: "Was a {rival} balloon knocked over, so that it is {color} now?",
    Reason.ONE_TOO_MANY: "One balloon too many came, so a throw was taken back. Does the scoreboard match the game?",
    Reason.BALLOONS_EARLY: "{balloons} landed before the camera was watching. Does the scoreboard match the game?",
    Reason.BALLOONS_MISSING: "The camera cannot see {balloons}. Does the scoreboard match the game?",
    Reason.RABBITS_MISSING: "The camera sees only {count} of the {expected} rabbits. Is that all there are?",
}


def question(doubt: Doubt) -> str:
    if doubt.reason == Reason.WORDED:
        return doubt.message
    crate = cell_name(doubt.cell) if doubt.cell else None
    words = {**doubt.values, "crate": crate}
    if isinstance(colors := words.get("colors"), tuple):
        words |= {"balloons": balloons_in_words(colors), "order": ", then ".join(colors)}
    check = f"Is {crate} right on the scoreboard?" if crate else "Does the scoreboard match the table?"
    return capital((QUESTIONS.get(doubt.reason) or f"{TROUBLES[doubt.reason]} {check}").format_map(words))
