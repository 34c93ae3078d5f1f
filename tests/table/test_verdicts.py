from dataclasses import replace

import pytest

from referee.rules.log import Answer, Askew, Doubt, Entry, Insert, Landed, Missed, Replace, Retract, Thrown, Undo
from referee.rules.reasons import Reason
from referee.table.verdicts import verdicts

RED, ORANGE, LEANING = Landed((0, 0), "red"), Landed((0, 0), "orange"), Askew((0, 0), "red")
COLOR = Doubt(Reason.KIWI_COLOR, about=1, instead=ORANGE)
POSTURE = Doubt(Reason.POSTURE, about=1, instead=LEANING)
ANOTHER_BALLOON = Doubt(Reason.THROWN, about=1, instead=Thrown("blue"))

CASES = {
    "colour": ([RED], [Replace(1, ORANGE)], [(2, "orange", None)]),
    "flat": ([LEANING], [Replace(1, RED)], [(2, "red", True)]),
    "not flat": ([RED], [Replace(1, LEANING)], [(2, "red", False)]),
    "both": ([LEANING], [Replace(1, RED), Replace(1, ORANGE)], [(2, "red", True), (3, "orange", None)]),
    "yes": ([RED, COLOR], [Answer(2, True)], [(3, "red", None)]),
    "no": ([RED, COLOR], [Answer(2, False)], [(3, "orange", None)]),
    "posture asked": ([RED, POSTURE], [Answer(2, False)], [(3, "red", False)]),
    "balloon": ([Thrown("red")], [Replace(1, Thrown("blue", hit=True))], [(2, "blue", None)]),
    "second undone": ([RED], [Replace(1, ORANGE), Replace(1, Landed((0, 0), "x")), Undo(3)], [(2, "orange", None)]),
    "undone": ([RED], [Replace(1, ORANGE), Undo(2)], []),
    "changed back": ([RED], [Replace(1, ORANGE), Replace(1, RED)], []),
    "withdrawn afterwards": ([RED], [Replace(1, ORANGE), Retract(1)], []),
    "never happened": ([RED], [Retract(1)], []),
    "wrong crate": ([RED], [Replace(1, replace(RED, cell=(1, 1)))], []),
    "wrong crate and colour": ([RED], [Replace(1, replace(ORANGE, cell=(1, 1)))], []),
    "missed": ([RED], [Replace(1, Missed("orange"))], []),
    "a leaner's colour": ([LEANING], [Replace(1, Askew((0, 0), "orange"))], []),
    "the players' own": ([], [Insert(RED), Replace(1, ORANGE)], []),
    "the camera's own": ([RED, Replace(1, ORANGE)], [], []),
    "nobody answered": ([RED, COLOR, Answer(2, True)], [], []),
    "another question": ([RED, Doubt(Reason.ANOTHER_KIWI, about=1)], [Answer(2, True)], []),
    "another balloon": ([Thrown("red"), ANOTHER_BALLOON], [Answer(2, False)], []),
    "hit or miss": ([Thrown("red")], [Replace(1, Thrown("red", hit=True))], []),
    "off the table": ([Thrown("red")], [Replace(1, Thrown(None))], []),
}


@pytest.mark.parametrize(("camera", "players", "expected"), CASES.values(), ids=CASES)
def test_what_a_correction_says_of_a_pieces_look(camera, players, expected):
    said = [*((what, "camera") for what in camera), *((what, "players") for what in players)]
    log = [Entry(id, 0, 0.0, what, by=by) for id, (what, by) in enumerate(said, 1)]
    assert sorted(verdicts(log).values(), key=lambda verdict: verdict.entry) == expected
