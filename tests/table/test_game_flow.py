"""Play with no screen, on a simulated clock."""

from dataclasses import replace

import pytest

from referee.errors import RefereeError
from referee.rules.log import (
    Answer,
    Askew,
    Doubt,
    Finished,
    Insert,
    Landed,
    Missed,
    Remark,
    Replace,
    Retract,
    Seated,
    Thrown,
    TurnOf,
)
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from referee.table.game_tables import Tables
from referee.table.screen import glance
from referee.vision.watcher import Sighting, View
from tests.rules.games import hit, miss
from tests.table.scripted import BARE, HAND, IN_USE, PICTURE, PINK_SQUARE, scripted_tables

KIWIS = Setup("kiwis", ("pink", "blue"))
SPLASH = Setup("splash", ("Ana", "Bo", "Cy"), balloons=3)


def signal(room, table):
    table.view = BARE
    room.wait(1.5)
    table.view = HAND
    room.wait(2.3)
    table.view = BARE
    room.wait(3.2)


def test_a_whole_game_needs_no_screen_and_no_signal(room):
    room.wait(1.5)
    first_rule, *_, invitation = room.heard()
    assert first_rule == "Pick a colour, and all launch your kiwis into the box."
    room.box.show(Landed((2, 1), "blue"), Finished("cleared"))
    room.wait(1)
    assert (room.flow.round, room.history()) == (None, [])
    room.box.show(Landed((3, 3), "green"), *PINK_SQUARE)
    room.wait(1)
    assert room.said[-1].urgent
    room.box.view = BARE
    room.wait(3)
    assert room.heard() == [
        *("Here we go! Blue is in the box.", "That was practice."),
        *("Here we go! Green is in the box.", "Pink joins!", "Pink needs one more!", "Flying kiwis! Pink wins."),
        invitation,
    ]
    assert room.history() == ["Flying kiwis! Pink wins."]


def test_the_signal_adds_a_countdown_and_keeps_the_watchers_picture_of_the_bare_table(room):
    room.wait(1.5)
    room.heard()
    room.box.new_round = pytest.fail
    signal(room, room.box)
    assert (room.flow.phase, room.heard()) == ("playing", ["Three, two, one, launch!"])


def test_practice_gives_the_scoreboard_back_to_the_last_game_and_keeps_the_names_that_were_typed(room):
    room.flow.start(KIWIS)
    room.box.show(*PINK_SQUARE, Finished("cleared"))
    room.wait(1)
    room.flow.start(replace(KIWIS, names={"pink": "Mia"}))
    room.box.show(PINK_SQUARE[0], Finished("cleared"))
    room.wait(1)
    assert (room.flow.round.id, room.flow.upcoming.names) == (1, {"pink": "Mia"})
    assert room.history() == ["Flying kiwis! Pink wins."]


@pytest.mark.parametrize(("throws", "is_kept"), [([miss("red")], False), ([hit("blue"), miss("red")], True)])
def test_picking_up_every_balloon_ends_practice_unless_it_could_be_a_hit_that_was_missed(room, throws, is_kept):
    room.flow.use(Tables({"splash": room.tables["splash"]}))
    room.rabbits.show(*throws, Remark(reason=Reason.PUT_BACK, values={"colors": ("red",)}))
    room.wait(1)
    assert (room.flow.phase, len(room.history())) == (("playing", 1) if is_kept else ("waiting", 0))


def test_kiwis_that_are_put_away_in_the_box_or_laid_beside_it_start_nothing(room):
    room.box.show(Missed("blue"))
    room.wait(6)
    room.box.show(*(replace(kiwi, under_hand=True) for kiwi in PINK_SQUARE * 2), *PINK_SQUARE)
    room.wait(2)
    assert (room.flow.round, room.heard()) == (None, ["Empty the box, please."])


def test_a_first_shot_that_missed_or_came_under_a_hand_belongs_to_the_round(room):
    room.box.show(Missed("blue"), replace(PINK_SQUARE[0], under_hand=True), PINK_SQUARE[1])
    room.wait(1)
    assert room.ruling.state.launched == {"blue": 1, "pink": 2}


def test_start_now_keeps_the_buried_kiwis_that_it_has_shown(room):
    room.box.show(Landed((0, 0), "blue"), Landed((0, 0), "pink"))
    room.wait(1)
    room.flow.ready(KIWIS)
    room.box.show(Landed((0, 0), "pink"))
    room.wait(1)
    assert room.flow.phase == "clearing"
    room.flow.start(room.flow.upcoming)
    assert (room.ruling.state.scores(), room.history()) == ({"pink": 3, "blue": 0}, [None])


def test_a_colour_that_was_not_named_joins_and_the_next_round_waits_for_nobody(room):
    room.flow.start(replace(KIWIS, names={"pink": "Mia"}))
    room.box.show(Landed((3, 3), "green"), *PINK_SQUARE, Finished("cleared"))
    room.wait(1)
    assert ("Green joins!" in room.heard(), room.ruling.state.players) == (True, ("pink", "blue", "green"))
    assert (room.flow.upcoming.players, room.flow.upcoming.names) == ((), {"pink": "Mia"})


@pytest.mark.parametrize("how", ["waiting", "switched off"])
@pytest.mark.parametrize(("minutes", "is_kept"), [(9, True), (11, False)])
def test_a_familys_names_and_rules_lapse_when_the_table_is_idle(clocks, room, how, minutes, is_kept):
    room.flow.start(Setup("kiwis", ("pink", "blue"), win=("square",), names={"pink": "Mia"}, relaunch=True))
    room.box.show(*PINK_SQUARE, Finished("cleared"))
    room.wait(1)
    room.box.view = BARE
    if how == "waiting":
        room.wait(2)
        room.heard()
        room.wait(minutes * 60, step=15)
        assert room.heard() == []
        room.box.view = HAND
    else:
        clocks.let_pass(minutes * 60)
        room.restart()
    room.wait(1.5)
    upcoming, is_taught = room.flow.upcoming, "Only a kiwi that lies flat counts." in room.heard()
    assert [bool(upcoming.names), upcoming.relaunch, upcoming.win == ("square",), not is_taught] == [is_kept] * 4


def test_two_players_cannot_share_a_name(room):
    for names in ({"pink": "Mia", "blue": " mia"}, {"pink": "Blue"}):
        with pytest.raises(RefereeError, match="listed twice"):
            room.flow.start(replace(KIWIS, names=names))


@pytest.mark.parametrize(("from_the_start", "scores"), [(True, [0, 0, 3]), (False, [3, 0, 0])])
def test_splash_says_how_many_it_takes_the_players_for_and_can_be_told_in_mid_game(room, from_the_start, scores):
    room.flow.use(Tables({"splash": room.tables["splash"]}))
    room.wait(1.5)
    assert "I think 2 are playing. If not, tap the number on the scoreboard." in room.heard()
    room.rabbits.show(miss("red"), miss("red"), hit("red"))
    room.wait(1)
    room.flow.seat(Seated(3), from_the_start=from_the_start)
    assert list(room.ruling.state.scores().values()) == scores
    room.heard()
    room.flow.seat(TurnOf("Player 3"))
    (said,) = room.heard()
    assert "Player 3" in said
    room.flow.finish()
    room.rabbits.view = BARE
    room.wait(1.5)
    assert ("Corrected." not in room.heard(), len(room.flow.upcoming.players)) == (True, 3)


def test_a_round_can_be_given_up_and_a_win_ends_a_pause(room):
    room.flow.start(KIWIS)
    room.box.show(PINK_SQUARE[0])
    room.wait(1)
    room.flow.abandon()
    assert (room.flow.phase, room.history()) == ("waiting", ["The game was not finished, so nobody wins."])
    room.flow.start(KIWIS)
    room.flow.pause(True)
    room.box.show(*PINK_SQUARE)
    room.wait(1)
    room.flow.abandon()
    assert (room.flow.current.timer.paused, room.history()[-1]) == (False, "Flying kiwis! Pink wins.")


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
    room.heard()
    room.flow.ready(KIWIS)
    room.wait(5)
    assert (room.flow.round, room.heard()) == (None, ["Empty the box, please."])
    room.box.view = BARE
    room.wait(4.5)
    assert (room.flow.phase, room.ruling.state.events) == ("playing", [])


def test_a_shot_during_the_countdown_starts_the_round(room):
    room.wait(1)
    room.flow.ready(KIWIS)
    room.box.show(Landed((0, 0), "pink"))
    room.wait(0.5)
    assert (room.flow.phase, room.ruling.state.scores()) == ("playing", {"pink": 1, "blue": 0})


def test_splash_is_called_throw_by_throw_and_the_next_player_starts_the_next_game(room):
    room.flow.start(SPLASH)
    room.rabbits.show(Thrown("red"), Thrown("red", hit=True), Thrown("blue", hit=True))
    room.wait(1)
    assert room.heard() == [
        *("Launch!", "Ana, your turn.", "Good try!", "Now you, Bo."),
        *("Splash! Bo, take 2 red balloons.", "Cy is next.", "Here comes the last balloon!"),
        *("So far, Bo is ahead, 2 to 0.", "Splash! Cy, take your blue balloon."),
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
    assert room.heard()[-1] == "The rabbits are ready. Throw when you like!"


def test_a_lost_camera_is_announced_and_is_no_quiet_spell(room):
    room.flow.start(KIWIS)
    room.box.show(Landed((0, 0), "pink"))
    room.wait(1)
    room.wait(120, camera=False)
    room.wait(2)
    assert room.ruling.outcome is None
    assert room.heard()[1:] == ["I cannot see. Please wait.", "I can see again."]


def test_a_trouble_is_said_once_however_it_flickers(room):
    room.flow.start(KIWIS)
    for trouble, seconds in [(Reason.COVERED, 1), (None, 3), *[(Reason.GRAINY, 3), (None, 1), (Reason.FROZEN, 1)] * 3]:
        room.box.view = View("watching", trouble=trouble)
        room.wait(seconds)
    assert (room.flow.trouble, room.heard()[1:]) == (
        Reason.FROZEN,
        ["Please fetch a grown-up. Too grainy: more light, please."],
    )
    for trouble in (None, Reason.GRAINY, None, Reason.GAP):
        room.box.view = View("watching", trouble=trouble)
        room.wait(3)
        assert room.flow.trouble == trouble
    assert room.heard() == []


def test_a_camera_that_keeps_stalling_is_shown_to_the_owner_and_never_spoken_of(room):
    room.flow.start(KIWIS)
    for stalls in range(1, 5):
        room.wait(5)
        room.see(Frame(PICTURE, room.index, room.index / 10, lost=0.5))
        assert glance(room.flow)["stalling"] == (stalls >= 3)
    assert room.heard() == ["Launch!"]


def test_between_rounds_a_hand_is_no_trouble_and_a_real_one_waits_for_play_to_be_said(room):
    room.box.view = View("hand", trouble=Reason.COVERED)
    room.wait(5)
    assert room.flow.trouble is None
    room.box.view = View("watching", trouble=Reason.WRONG_BOX)
    room.wait(5)
    assert (room.flow.trouble, room.heard()) == (Reason.WRONG_BOX, [])
    room.flow.start(KIWIS)
    room.wait(1)
    assert room.heard() == [
        "Launch!",
        "Please fetch a grown-up. This is not the calibrated box: see Check my table in the menu, please.",
    ]


def test_the_round_ends_when_every_kiwi_is_accounted_for_unless_that_is_undone(room):
    room.flow.start(Setup("kiwis", ("pink", "blue"), kiwis={"pink": 1, "blue": 1}))
    room.box.show(Landed((0, 0), "pink"), Missed("blue"))
    room.wait(2)
    assert room.ruling.outcome.winners == ("pink",)
    room.flow.undo()
    room.wait(5)
    assert (room.ruling.outcome, room.flow.phase) == (None, "playing")


def doubtful(call):
    return Sighting(call, doubt=Doubt(Reason.POSTURE, call.cell, values={"color": call.color}))


@pytest.mark.parametrize(("yes", "result"), [(True, "Flying kiwis! Pink wins."), (False, "The game was not")])
def test_only_the_doubt_that_decides_is_said_and_silence_leaves_it_for_the_history(room, yes, result):
    room.flow.start(KIWIS)
    room.box.show(doubtful(Landed((3, 3), "blue")), *PINK_SQUARE[:3], doubtful(PINK_SQUARE[3]))
    room.wait(120, step=5)
    assert room.heard()[2:] == ["I think Pink wins.", "Too close for me: see whether the pink kiwi lies flat."]
    (asked,) = room.ruling.deciding
    room.flow.start(KIWIS)
    assert room.history() == ["Did Pink win?", None]
    room.flow.answer(room.flow.games.load(1), Answer(asked.id, yes))
    assert room.history()[0].startswith(result)
    with pytest.raises(RefereeError, match="no open doubt"):
        room.flow.answer(room.flow.games.load(1), Answer(asked.id, yes))


def test_a_leaner_that_would_win_if_it_were_flat_is_pointed_out_at_once(room):
    room.flow.start(KIWIS)
    leans = Doubt(Reason.LEANING, (1, 1), instead=PINK_SQUARE[3], values={"color": "pink"})
    room.box.show(*PINK_SQUARE[:3], Sighting(Askew((1, 1), "pink"), doubt=leans), Askew((3, 3), "blue"))
    room.wait(1)
    assert room.heard()[2:] == [
        "The pink kiwi is not lying flat. It counts only if it is knocked flat.",
        "Too close for me: see whether the pink kiwi lies flat.",
    ]


def test_a_question_leaves_the_top_of_the_screen_but_stays_open(room):
    room.flow.start(KIWIS)
    room.box.show(doubtful(PINK_SQUARE[0]))
    for seconds, shown in ((29, 2), (2, None)):
        room.wait(seconds)
        assert (glance(room.flow)["question"], len(room.ruling.doubts)) == (shown, 1)


def test_splash_tells_the_best_colour_the_score_and_a_call_that_it_takes_back(room):
    room.flow.start(replace(SPLASH, balloons=15))
    room.rabbits.show(hit("blue"), *[miss("red")] * 4, Retract(5), Replace(4, hit("red")))
    room.wait(1)
    told = [line.text for line in room.said if line.phrase not in ("turn", "miss")]
    assert told[2:] == [
        "3 red balloons are lying there. Hit a rabbit with that colour, and they are yours!",
        "So far, Ana is ahead, 1 to 0.",
        "Sorry, I was wrong. That red one does not count.",
        *("Sorry, I was wrong.", "Splash! Ana, take 3 red balloons."),
    ]


@pytest.mark.parametrize("restarted", [False, True])
def test_once_play_has_stopped_nothing_that_is_done_to_the_table_changes_the_result(room, restarted):
    room.flow.start(KIWIS)
    room.box.show(*PINK_SQUARE)
    room.wait(1 if restarted else 4)
    if restarted:
        room.restart()
    gone = Doubt(Reason.TAKEN_OUT, (0, 0), about=1, values={"color": "pink"})
    room.box.show(gone, Replace(2, Askew((0, 1), "pink")), Retract(3))
    room.wait(1)
    assert room.history() == ["Flying kiwis! Pink wins."]
    room.box.show(Finished("cleared", unsettled=30))
    room.wait(1)
    assert room.history() == ["Flying kiwis! Pink wins."]


def test_a_kiwi_that_is_added_on_top_of_the_winning_one_lies_on_top(room):
    room.flow.start(KIWIS)
    room.box.show(*PINK_SQUARE)
    room.wait(1)
    room.flow.correct(Insert(Landed((1, 1), "blue")))
    assert ([kiwi.color for kiwi in room.ruling.state.stacks[1, 1]], room.flow.phase) == (["pink", "blue"], "playing")


def test_a_correction_cuts_stale_speech_off_and_the_camera_cannot_overrule_it(room):
    room.flow.start(KIWIS)
    room.box.show(
        *PINK_SQUARE[:3],
        Sighting(PINK_SQUARE[3], doubt=Doubt(Reason.WORDED, values={"text": "Pink?"}, instead=Landed((1, 1), "blue"))),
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


def test_the_table_is_looked_at_afresh_after_a_calibration_so_that_its_samples_are_no_launches(room):
    fresh_looks = []
    room.box.new_round = lambda: fresh_looks.append(room.flow.camera_lent)
    room.flow.lend_camera(2)
    room.wait(3)
    assert fresh_looks == [False]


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
