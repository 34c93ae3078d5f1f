"""Play with no screen, on a simulated clock."""

import pytest

from referee.errors import RefereeError
from referee.live.game_tables import Tables
from referee.rules.log import Answer, Doubt, Insert, Landed, Missed, Replace, Thrown
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.vision.watcher import Sighting, View
from tests.live.scripted import BARE, HAND, IN_USE, PINK_SQUARE, scripted_tables

KIWIS = Setup("kiwis", ("pink", "blue"))
SPLASH = Setup("splash", ("Ana", "Bo", "Cy"), balloons=3)


def signal(room, table):
    table.view = BARE
    room.wait(1.5)
    table.view = HAND
    room.wait(2.3)
    table.view = BARE
    room.wait(3.2)


def test_a_whole_game_needs_no_screen(room):
    room.wait(1.5)
    room.box.show(Landed((2, 1), "blue"))
    room.wait(1)
    assert room.flow.round is None
    signal(room, room.box)
    room.box.show(*PINK_SQUARE)
    room.wait(1)
    assert room.said[-1].urgent
    assert room.ruling.state.scores() == {"pink": 4}
    room.box.view = BARE
    room.wait(3)
    invitation = "Flying Kiwis! Hold your hand over the box to start."
    assert room.heard() == [
        invitation,
        "Practice: blue is in!",
        "Three, two, one, launch!",
        "Pink needs one more!",
        "Flying kiwis! Pink wins.",
        invitation,
    ]


@pytest.mark.parametrize(("before", "seconds"), [(BARE, 1.5), (IN_USE, 5)], ids=["passing", "tidying"])
def test_a_hand_that_passes_or_tidies_up_starts_nothing(room, before, seconds):
    room.box.view = before
    room.wait(2)
    room.box.view = HAND
    room.wait(seconds)
    room.box.view = BARE
    room.wait(5)
    assert room.flow.round is None


def test_the_button_waits_for_practice_shots_to_be_cleared(room):
    room.box.show(Landed((0, 0), "pink"))
    room.wait(1)
    room.flow.ready(KIWIS)
    room.wait(5)
    assert (room.flow.round, room.heard()) == (None, ["Empty the box, please."])
    room.box.view = BARE
    room.wait(4.5)
    assert (room.flow.phase, room.ruling.state.events) == ("playing", [])


def test_a_shot_during_the_countdown_is_not_scored(room):
    room.wait(1)
    room.flow.ready(KIWIS)
    room.box.show(Landed((0, 0), "pink"))
    room.wait(5)
    assert (room.flow.round, room.heard()[-1]) == (None, "Empty the box, please.")
    room.box.view = BARE
    room.wait(4.5)
    assert (room.flow.phase, room.ruling.state.events) == ("playing", [])


def test_splash_is_called_throw_by_throw_and_the_next_player_starts_the_next_game(room):
    room.flow.start(SPLASH)
    room.rabbits.show(Thrown("red"), Thrown("red", hit=True), Thrown("blue", hit=True))
    room.wait(1)
    assert room.heard() == [
        *("Launch!", "Ana, your turn.", "Good try!", "Now you, Bo."),
        *("Splash! Bo, take 2 red balloons.", "Cy is next.", "Splash! Cy, take your blue balloon."),
        *("Cy has one balloon.", "Bo has 2 balloons.", "Bo wins!"),
    ]
    room.rabbits.view = BARE
    room.wait(1.5)
    signal(room, room.rabbits)
    assert room.heard()[-1] == "Bo, your turn."


def test_the_other_game_is_recognised_when_this_one_leaves_the_table(room):
    room.rabbits.set_up = True
    room.wait(10)
    assert room.flow.table.game == "kiwis"
    room.box.view = View("searching")
    room.wait(6)
    assert room.heard()[-1] == "Splish splash! Hold your hand over the rabbits to start."


def test_a_lost_camera_is_announced_and_is_no_quiet_spell(room):
    room.flow.start(KIWIS)
    room.box.show(Landed((0, 0), "pink"))
    room.wait(1)
    room.wait(120, camera=False)
    room.wait(2)
    assert room.ruling.outcome is None
    assert room.heard()[1:] == ["I cannot see. Please wait.", "I can see again."]


def test_a_trouble_is_said_once_and_so_is_its_end_however_it_flickers(room):
    room.flow.start(KIWIS)
    for trouble, seconds in [(Reason.COVERED, 1), (None, 3), *[(Reason.GRAINY, 3), (None, 1), (Reason.FROZEN, 1)] * 3]:
        room.box.view = View("watching", trouble=trouble)
        room.wait(seconds)
    assert (room.flow.trouble, room.heard()[1:]) == (Reason.FROZEN, ["Too grainy: more light, please."])
    for trouble in (None, Reason.GRAINY, None, Reason.GAP):
        room.box.view = View("watching", trouble=trouble)
        room.wait(3)
        assert room.flow.trouble == trouble
    assert room.heard() == ["I can see again.", "The camera is missing pictures."]


def test_between_rounds_a_hand_is_no_trouble_and_a_real_one_waits_for_play_to_be_said(room):
    room.box.view = View("hand", trouble=Reason.COVERED)
    room.wait(5)
    assert room.flow.trouble is None
    room.box.view = View("watching", trouble=Reason.WRONG_BOX)
    room.wait(5)
    assert (room.flow.trouble, room.heard()) == (Reason.WRONG_BOX, [])
    room.flow.start(KIWIS)
    room.wait(1)
    assert room.heard() == ["Launch!", "This is not the calibrated box: calibrate again, please."]


def test_the_round_ends_when_every_kiwi_is_accounted_for_unless_that_is_undone(room):
    room.flow.start(Setup("kiwis", ("pink", "blue"), kiwis={"pink": 1, "blue": 1}))
    room.box.show(Landed((0, 0), "pink"), Missed("blue"))
    room.wait(2)
    assert room.ruling.outcome.winners == ("pink",)
    room.flow.undo()
    room.wait(5)
    assert (room.ruling.outcome, room.flow.phase) == (None, "playing")


def test_an_unanswered_doubt_times_out_to_the_best_call(room):
    room.flow.start(KIWIS)
    room.box.show(*PINK_SQUARE[:3], Sighting(PINK_SQUARE[3], doubt=Doubt(message="Is it flat?")))
    room.wait(14)
    assert room.heard()[2:] == ["Wait! Did Pink win?", "Is it flat?"]
    room.wait(2)
    assert room.heard() == ["Is it flat? I say yes.", "Flying kiwis! Pink wins."]
    room.flow.undo()
    assert room.ruling.outcome is None


def test_a_correction_cuts_stale_speech_off_and_the_camera_cannot_overrule_it(room):
    room.flow.start(KIWIS)
    room.box.show(
        *PINK_SQUARE[:3], Sighting(PINK_SQUARE[3], doubt=Doubt(message="Pink?", instead=Landed((1, 1), "blue")))
    )
    room.wait(1)
    room.flow.correct(Answer(5, yes=False))
    assert (room.said[-1].text, room.said[-1].urgent) == ("No winner yet. Play on!", True)
    room.box.show(Replace(4, PINK_SQUARE[3]))
    room.wait(1)
    assert room.ruling.state.top((1, 1)) == "blue"


def test_a_kiwi_added_after_the_end_counts(room):
    room.flow.start(KIWIS)
    room.box.show(Landed((0, 0), "pink"))
    room.wait(1)
    room.flow.finish()
    room.flow.correct(Insert(Landed((0, 0), "BLUE")))
    assert room.ruling.outcome.scores == {"pink": 0, "blue": 2}


def test_nothing_is_said_before_it_is_stored(room):
    room.flow.start(SPLASH)
    stored = []
    room.flow.say = lambda line: stored.append(len(room.flow.games.latest().log))
    room.rabbits.show(Thrown("red"))
    room.wait(1)
    assert set(stored) == {1}


def test_a_full_disk_does_not_stop_the_game_and_the_log_catches_up(room, monkeypatch):
    def full(*_):
        raise RefereeError("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(room.flow.games, "_write", full)
        room.flow.start(KIWIS)
        room.box.show(*PINK_SQUARE[:3])
        room.wait(1)
    assert room.flow.games.problem == "The disk is full."
    room.box.show(PINK_SQUARE[3])
    room.wait(1)
    assert (room.flow.games.problem, len(room.flow.games.latest().log)) == (None, 4)


def test_a_lent_camera_comes_back_by_itself_and_its_absence_is_no_quiet_spell(room):
    room.flow.start(KIWIS)
    room.box.show(PINK_SQUARE[0])
    room.wait(1)
    room.flow.lend_camera(25)
    room.box.show(PINK_SQUARE[1])
    room.wait(24)
    assert len(room.ruling.state.events) == 1
    room.wait(2)
    assert len(room.ruling.state.events) == 2
    assert not room.flow.current.timer.prompted


@pytest.mark.parametrize("game", ["kiwis", "splash"], ids=["changed", "deleted"])
def test_a_round_keeps_its_calibration_and_the_next_has_the_new_one(room, game):
    room.flow.start(KIWIS)
    room.box.show(PINK_SQUARE[0])
    room.wait(1)
    room.flow.use(fresh := Tables({game: scripted_tables()[game]}))
    room.box.show(*PINK_SQUARE[1:])
    room.wait(1)
    assert room.ruling.outcome.winners == ("pink",)
    room.box.view = BARE
    room.wait(2)
    assert room.flow.table is fresh[game]


def test_a_throw_entered_after_the_last_balloon_is_refused_and_leaves_no_trace(room):
    room.flow.start(SPLASH)
    room.rabbits.show(Thrown("red"), Thrown("red"), Thrown("blue"))
    room.wait(1)
    room.flow.correct(Replace(2, Thrown("red", hit=True)))
    with pytest.raises(RefereeError, match="cannot count"):
        room.flow.correct(Insert(Thrown(None)))
    room.flow.undo()
    room.flow.undo()
    assert (room.ruling.outcome, room.ruling.state.thrown) == (None, 2)
