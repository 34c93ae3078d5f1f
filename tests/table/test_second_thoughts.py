"""What is said and shown when later pictures change the camera's mind."""

import pytest

from referee.records.evidence.timeline import timeline
from referee.rules.log import Answer, Askew, Doubt, Insert, Landed, Missed, Replace, Retract, Seated, Thrown, TurnOf
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.vision.watcher import Sighting
from tests.rules.games import hit, lands, miss
from tests.table.scripted import PINK_SQUARE

KIWIS, SPLASH = Setup("kiwis", ("pink", "blue")), Setup("splash", ("Ana", "Bo", "Cy"))
PINK, SORRY = Landed((0, 0), "pink"), "Sorry, I was wrong."
FLAT = Doubt(Reason.POSTURE, (0, 0), values={"color": "pink"})


def heard_of(room, setup, calls, *mendings):
    room.flow.start(setup)
    table = room.tables[setup.game].table
    table.show(*calls)
    room.wait(2)
    room.heard()
    table.show(*mendings)
    room.wait(1)
    return room.heard()


def told(room):
    return [line.text for item in timeline(room.flow.setup, room.flow.current.match.log) for line in item.lines]


@pytest.mark.parametrize(
    ("call", "mending", "said"),
    [
        (PINK, Replace(1, Landed((0, 0), "blue")), [SORRY, "That kiwi is blue."]),
        (PINK, Replace(1, Landed((0, 1), "pink")), [SORRY, "That pink kiwi is in another crate."]),
        (Askew((0, 0), "pink"), Replace(1, PINK), [SORRY, "One more pink kiwi counts."]),
        (PINK, Retract(1), ["Sorry, I was wrong. That pink one does not count."]),
        (Askew((0, 0), "pink"), Replace(1, Askew((0, 1), "pink")), []),
        (Missed("pink"), Retract(1), []),
        (PINK, Replace(1, Landed((0, 0), "pink", fell=True)), []),
        (Sighting(PINK, 0.6, FLAT), Answer(2, yes=True), []),
    ],
)
def test_a_kiwi_is_mentioned_again_only_if_it_counts_differently(room, call, mending, said):
    assert heard_of(room, KIWIS, [call], mending) == said


@pytest.mark.parametrize(
    ("mending", "said"),
    [
        (Replace(2, Thrown("blue", True, gap=-0.1)), []),
        (Replace(2, miss("blue")), [SORRY, "That was no hit."]),
        (Replace(1, miss("yellow")), [SORRY, "That balloon is yellow."]),
        (Insert(Thrown(None), 1), ["I missed a throw.", "Ana"]),
        (Insert(TurnOf("Cy"), 1), ["That was Cy’s throw.", "Ana"]),
        (Insert(Seated(2), 0), ["I think 2 are playing.", "Ana"]),
    ],
)
def test_a_mended_throw_or_turn_is_said_once_and_then_who_is_next(room, mending, said):
    heard = heard_of(room, SPLASH, [miss("red"), hit("blue")], mending)
    assert len(heard) == len(said) and all(words in line for words, line in zip(said, heard, strict=True))


def test_a_story_that_is_told_afresh_gets_one_sentence_and_a_second_guess_at_the_seats_none(room):
    heard_of(room, Setup("splash"), [miss("red"), miss("blue"), Insert(Seated(3), 0)])
    retold = Insert(Thrown(None), 1), Insert(Thrown(None), 0), Replace(3, Seated(5))
    room.rabbits.see = lambda frame, believed: list(map(Sighting, retold))
    room.wait(0.1)
    missed, turn = room.heard()
    assert missed == "I missed a throw." and "Player 5" in turn


def test_the_history_has_a_late_call_but_not_a_change_that_changes_nothing(room):
    heard_of(room, KIWIS, [PINK], Replace(1, Landed((0, 0), "pink", fell=True)), Insert(Landed((0, 0), "blue"), 0))
    assert told(room) == ["Pink lands in A1.", "Added: Blue lands in A1."]
    assert not room.ruling.believed.overruled


def test_the_camera_does_not_overrule_the_number_of_players_that_they_gave(room):
    room.flow.start(Setup("splash"))
    room.flow.seat(Seated(4), from_the_start=True)
    room.rabbits.show(Insert(Seated(3), 0))
    room.wait(1)
    assert len(room.ruling.state.players) == 4


def test_only_a_question_that_can_change_the_winner_is_spoken_and_a_withdrawn_one_is_taken_back(room):
    aside = Sighting(*lands("blue", "D4"), 0.6, Doubt(Reason.POSTURE, (3, 3), values={"color": "blue"}))
    heard = heard_of(room, KIWIS, [aside, *PINK_SQUARE[1:]], Sighting(PINK, 0.6, FLAT))
    assert heard == ["I think Pink wins.", "Too close for me: see whether the pink kiwi lies flat."]
    room.box.show(Answer(7, yes=True))
    room.wait(1)
    assert [line.text for line in room.said if line.topic == "doubt"] == [""]
    assert room.heard() == ["Flying kiwis! Pink wins."]
