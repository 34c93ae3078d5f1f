"""Quiet spells, pauses, and rounds that are given up."""

import pytest

from referee.games.sentences import announcement
from referee.records.evidence.history import wins
from referee.rules.log import Doubt, Finished, Landed, Missed, Thrown
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from tests.rules.games import hit, miss
from tests.table.scripted import BARE, HAND

SPLASH = Setup("splash", ("Ana", "Bo"), balloons=6)
FOUR_THROWS = (miss("red"), hit("red"), miss("blue"), miss("blue"))


def winners_in_the_tally(room):
    return [one["name"] for one in wins(map(room.flow.games.load, room.flow.games.ids())) if one["wins"]]


def play(room, *throws):
    room.flow.start(SPLASH)
    room.rabbits.show(*throws)
    room.wait(1)
    room.heard()


def test_with_over_a_third_unlaunched_the_referee_prompts_once_and_waits(room):
    play(room, *FOUR_THROWS[:3])
    room.wait(120)
    assert (room.ruling.outcome, room.heard()) == (None, ["Are you still playing? I will wait."])


def test_a_launch_cancels_the_warning(room):
    room.flow.start(Setup("kiwis", ("pink", "blue"), kiwis={"pink": 2, "blue": 2}))
    room.wait(60)
    room.box.show(Landed((0, 0), "pink"), Missed("pink"), Missed("blue"))
    room.wait(50)
    assert room.heard() == ["Launch!", "Any more shots? I will count the points in 20 seconds."]
    room.box.show(Landed((0, 0), "blue"))
    room.wait(1)
    assert (room.flow.current.timer.closes, room.ruling.outcome) == (None, None)


def test_a_quiet_end_is_provisional_and_the_next_launch_reopens_the_round(room):
    play(room, *FOUR_THROWS)
    room.wait(67)
    assert (announcement(room.ruling), winners_in_the_tally(room)) == ("Did Bo win with 2 balloons?", [])
    assert room.heard()[-1] == "In the lead: Bo. Play on, or clear the table to finish."
    room.restart()
    room.rabbits.show(hit("blue"))
    room.wait(1)
    assert (room.ruling.outcome, room.flow.phase) == (None, "playing")
    assert "Splash! Ana, take 3 blue balloons." in room.heard()


@pytest.mark.parametrize("how", ["finish", "clear", "new game, then clear"])
def test_a_quiet_end_is_confirmed_by(room, how):
    play(room, *FOUR_THROWS)
    room.wait(67)
    if how == "finish":
        room.flow.finish()
    elif how != "clear":
        room.flow.ready()
    room.rabbits.view = BARE
    room.wait(1.5)
    assert (announcement(room.ruling), winners_in_the_tally(room)) == ("Bo wins with 2 balloons.", ["Bo"])
    room.flow.undo()
    assert (room.flow.phase, winners_in_the_tally(room)) == ("over", [])


def test_a_table_that_was_bare_all_along_confirms_nothing_until_the_ready_signal(room):
    play(room, miss("red"), hit("red"), Thrown(None), Thrown(None))
    room.rabbits.view = BARE
    room.wait(90)
    assert (room.ruling.provisional, room.flow.phase) == (True, "over")
    room.rabbits.view = HAND
    room.wait(2.5)
    assert winners_in_the_tally(room) == ["Bo"]


@pytest.mark.parametrize(("throws", "winners"), [(3, []), (4, ["Bo"])])
def test_clearing_the_table_with_over_a_third_unlaunched_abandons_the_round(room, throws, winners):
    play(room, *FOUR_THROWS[:throws], Finished("cleared"))
    assert (room.flow.phase, room.ruling.provisional, winners_in_the_tally(room)) == ("waiting", False, winners)


@pytest.mark.parametrize("how", ["ready", "start"])
def test_a_round_that_is_given_up_for_another_is_nobodys_win_even_after_a_restart(room, how):
    play(room, *FOUR_THROWS)
    getattr(room.flow, how)(SPLASH)
    room.restart()
    room.rabbits.view = BARE
    room.wait(60)
    assert winners_in_the_tally(room) == []


def test_a_pause_stops_every_timer_through_a_restart_but_a_launch_still_counts(room):
    play(room, *FOUR_THROWS, Doubt(Reason.FLEW_OFF, instead=Thrown(None)))
    room.flow.pause(True)
    room.wait(60)
    room.restart()
    room.rabbits.show(miss("red"))
    room.wait(60)
    assert (room.ruling.outcome, room.ruling.state.thrown, room.ruling.doubts[0].id) == (None, 5, 5)
    room.flow.pause(False)
    room.wait(60)
    assert room.ruling.outcome is None
    room.wait(7)
    assert room.flow.current.unconfirmed
