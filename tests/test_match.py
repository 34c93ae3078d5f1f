import numpy as np
import pytest

from referee.errors import RefereeError
from referee.game_json import game_json
from referee.games import agree
from referee.match import Match, play
from referee.rules.log import Answer, Doubt, Finished, Insert, Landed, Missed, Retract, Thrown
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from referee.vision.watcher import Sighting, View

SETUP = Setup("kiwis", ("pink", "blue"))
PINK = Landed((0, 0), "pink")


class Scripted:
    view = View()

    def __init__(self, script):
        self.script = script

    def see(self, frame, believed):
        return [each if isinstance(each, Sighting) else Sighting(each) for each in self.script.get(frame.index, ())]

    def new_round(self):
        pass


def frames(count, **details):
    return [Frame(np.zeros((2, 2, 3), np.uint8), index, index / 10, **details) for index in range(count)]


def test_the_end_of_a_recording_ends_the_game_on_its_last_frame():
    *_, last = play(frames(5), SETUP, Scripted({2: [PINK]}))
    judged = game_json(last.match.ruling)

    assert (judged["events"][0]["frame"], judged["events"][0]["time"], judged["result"]["frame"]) == (2, 0.2, 4)


def test_a_damaged_recording_is_finished_before_the_damage_is_named():
    def damaged():
        yield from frames(3)
        raise RefereeError("cut short")

    steps = []
    with pytest.raises(RefereeError, match="cut short"):
        steps.extend(play(damaged(), SETUP, Scripted({1: [PINK]})))
    assert steps[-1].match.ruling.outcome.winners == ("pink",)


@pytest.mark.parametrize(("later", "rounds"), [([PINK], 2), ([], 1)])
def test_a_cleared_table_starts_another_round_only_if_something_is_launched(later, rounds):
    script = {1: [PINK], 2: [Finished("cleared")], 4: later}

    assert len({step.match for step in play(frames(6), SETUP, Scripted(script))}) == rounds


def test_a_doubtful_call_and_one_that_the_rules_question_each_get_a_doubt():
    script = {0: [Sighting(PINK, 0.6, Doubt(message="Pink?"))], 1: [Missed("pink")] * 9, 2: [PINK]}
    *_, last = play(frames(3), SETUP, Scripted(script))

    assert [(doubt["about"], doubt["frame"]) for doubt in game_json(last.match.ruling)["doubts"]] == [(1, 0), (12, 2)]


@pytest.mark.parametrize(("lost", "doubts"), [(0.2, 0), (0.8, 1)])
def test_a_gap_long_enough_to_hide_a_landing_is_a_doubt(lost, doubts):
    match = Match(SETUP, Scripted({0: [PINK]}))
    match.see(frames(1)[0])
    match.see(frames(2, lost=lost)[1])

    assert len(match.ruling.doubts) == doubts


@pytest.mark.parametrize(
    "correction",
    [
        Retract(7),
        Answer(1, True),
        Insert(PINK, 7),
        Insert(Landed((4, 0), "pink")),
        Insert(Landed((0, 0), "green")),
        Insert(Thrown("pink")),
    ],
)
def test_an_impossible_correction_is_refused_and_not_logged(correction):
    match = Match(SETUP, Scripted({0: [PINK]}))
    match.see(frames(1)[0])

    with pytest.raises(RefereeError):
        match.correct(correction)
    assert len(match.log) == 1


def test_colours_are_spelled_as_in_the_calibration_whatever_their_case_or_accents():
    assert agree(Setup("kiwis", ("GRÜN", " Blue")), ["grün", "blue"]).players == ("grün", "blue")
    with pytest.raises(RefereeError, match="no colour called 'teal'"):
        agree(Setup("kiwis", ("teal", "blue")), ["grün", "blue"])
