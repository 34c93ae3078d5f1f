import numpy as np
import pytest

from referee.errors import RefereeError
from referee.games import agree
from referee.match import Match, play
from referee.records.game_json import game_json
from referee.rules.log import Answer, Doubt, Finished, Insert, Landed, Missed, Retract, Thrown
from referee.rules.reasons import Reason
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

    def rivals(self):
        return ()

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
    script = {
        0: [Sighting(PINK, 0.6, Doubt(Reason.WORDED, values={"text": "Pink?"}))],
        1: [Missed("pink")] * 9,
        2: [PINK],
    }
    *_, last = play(frames(3), SETUP, Scripted(script))

    assert [(doubt["about"], doubt["frame"]) for doubt in game_json(last.match.ruling)["doubts"]] == [(1, 0), (12, 2)]


def test_a_doubt_that_repeats_an_open_one_is_asked_as_that_one():
    gap, dark = Doubt(Reason.GAP, values={"seconds": 0.6}), Doubt(Reason.DARK, values={"seconds": 4})
    *_, last = play(frames(100), SETUP, Scripted({0: [PINK], 1: [gap], 30: [gap], 60: [dark], 90: [gap]}))

    assert [asked.doubt for asked in last.match.ruling.doubts] == [gap, dark]


@pytest.mark.parametrize(("news", "doubts"), [([], 0), ([PINK], 1)])
def test_a_box_that_is_uncovered_and_just_as_it_was_settles_the_doubt_about_it(news, doubts):
    watcher = Scripted({0: [PINK], 1: [Doubt(Reason.COVERED, values={"seconds": 3})], 2: news})
    match = Match(SETUP, watcher)
    for frame, trouble in zip(frames(4), [None, Reason.COVERED, None, None], strict=True):
        watcher.view = View("watching", trouble=trouble)
        match.see(frame)

    assert len(match.ruling.doubts) == doubts


def test_a_result_that_comes_in_a_gap_says_how_long_that_was():
    watcher = Scripted({0: [PINK]})
    watcher.view = View("watching", trouble=Reason.GAP, unread_seconds=3.6)
    *_, last = play(frames(1), SETUP, watcher)

    assert game_json(last.match.ruling)["doubts"][0]["message"].startswith("The camera saw nothing for 3.6 seconds.")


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
