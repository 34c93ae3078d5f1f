"""The rules in a few sentences, for the loudspeaker and for the pictures on the scoreboard."""

from typing import NamedTuple

from referee.language import tr
from referee.rules.setup import Setup


class Rule(NamedTuple):
    picture: str
    """Its name among the game's drawings on the scoreboard."""
    text: str


def how_to_play(setup: Setup) -> list[Rule]:
    return _kiwis(setup) if setup.game == "kiwis" else _splash()


def _kiwis(setup: Setup) -> list[Rule]:
    flat = Rule("flat", tr("Only a kiwi that lies flat counts."))
    if setup.relaunch:
        hands = Rule("hands", tr("If you miss the box, try again. Keep your hands out of it."))
    else:
        hands = Rule("hands", tr("Each kiwi flies once. Keep your hands out of the box."))
    if setup.mode == "turns":
        launch = Rule("launch", tr("Pick a colour, and take turns to launch a kiwi into the box."))
        points = Rule("stack", tr("At the end, whoever has most kiwis in a crate gets a point for it."))
        return [launch, flat, points, hands]
    if "square" not in setup.win:
        group = Rule("line", tr("Four of yours on top, in a line, win at once."))
    elif set(setup.win) == {"square"}:
        group = Rule("square", tr("Four of yours on top, in a square, win at once."))
    else:
        group = Rule("square", tr("Four of yours on top, in a square or a line, win at once."))
    launch = Rule("launch", tr("Pick a colour, and all launch your kiwis into the box."))
    points = Rule("stack", tr("If nobody gets four, the kiwi on top wins its whole stack."))
    return [launch, flat, group, points, hands]


def _splash() -> list[Rule]:
    return [
        Rule("start", tr("Whoever last had a water fight starts.")),
        Rule("pick", tr("Take turns. Pick a balloon without looking at its back, and launch it at the rabbits.")),
        Rule("hit", tr("If it touches a rabbit, take it, and every balloon of that colour that lies around.")),
        Rule("win", tr("If not, leave it lying. Most balloons wins.")),
    ]
