import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.benchmark.evaluation.scoring import score, summary
from referee.benchmark.evaluation.truth import TrueGame
from referee.games import GAMES
from referee.rules.log import Doubt, Entry, Finished, Landed, Thrown
from referee.rules.reasons import Reason
from referee.rules.ruling import judge
from referee.rules.setup import Setup

FPS = 30
SQUARE = [(100 * number, Landed(cell, "pink")) for number, cell in enumerate([(0, 0), (0, 1), (1, 0), (1, 1)], 1)]
PINK_WINS = {"winners": ["pink"], "reason": "square", "frame": 400}
ON_POINTS = {"winners": ["pink"], "reason": "points"}


def ruling(calls, game="kiwis", players=("pink", "blue")):
    entries = [*calls, (9999, Finished())]
    log = [Entry(id, frame, frame / FPS, what) for id, (frame, what) in enumerate(entries, 1)]
    return judge(GAMES[game].rules, Setup(game, players), log)


def truth(landings, result=PINK_WINS):
    events = [{"frame": frame, "cell": kiwi.cell, "color": kiwi.color} for frame, kiwi in landings]
    return TrueGame(events=events, result=result)


@pytest.mark.parametrize(
    ("late", "fps", "right"),
    [(-5, FPS, False), (-4, FPS, True), (30, FPS, True), (31, FPS, False), (0, None, True), (1, None, False)],
)
def test_a_call_counts_only_inside_the_window(late, fps, right):
    scored = score(ruling([(frame + late, kiwi) for frame, kiwi in SQUARE]), truth(SQUARE), fps)
    assert (scored.verdict_right, scored.false_win, len(scored.wrong)) == (right, not right, 0 if right else 8)


@pytest.mark.parametrize(("early", "right"), [(14, True), (15, False)])
def test_a_call_and_a_win_count_from_when_the_piece_is_down(early, right):
    events = [{"frame": frame, "down": frame - 10, "cell": kiwi.cell, "color": kiwi.color} for frame, kiwi in SQUARE]
    true = TrueGame(events=events, result=PINK_WINS | {"down": 390})
    scored = score(ruling([(frame - early, kiwi) for frame, kiwi in SQUARE]), true, FPS)
    assert (scored.verdict_right, not scored.wrong) == (right, right)


@pytest.mark.parametrize(("doubts", "outright"), [([], 1), ([(350, Doubt(Reason.FROZEN))], 0)])
def test_a_wrong_winner_counts_only_if_announced_outright(doubts, outright):
    said = ruling([*SQUARE[:3], *doubts, SQUARE[3]])
    scores = [score(said, truth(SQUARE, ON_POINTS | {"winners": [winner]}), FPS) for winner in ("blue", "pink")]
    assert [summary([one])["wrong_winners"] for one in scores] == [outright, 0]
    assert [summary([one])["right_winners"] for one in scores] == [0, 1]
    assert [summary([one])["right_winners_outright"] for one in scores] == [0, outright]


def test_calls_are_counted_by_their_confidence():
    confidences = zip(SQUARE, (0.6, 0.7, 0.9, 1.0), strict=True)
    log = [Entry(id, frame, frame / FPS, kiwi, sure) for id, ((frame, kiwi), sure) in enumerate(confidences, 1)]
    said = judge(GAMES["kiwis"].rules, Setup("kiwis", ("pink", "blue")), log)
    bands = summary([score(said, truth(SQUARE[1:]), FPS)])["by_confidence"]
    assert bands[0] == {"from": 0.5, "to": 0.75, "calls": 2, "right": 1, "mean": 0.65}
    assert [(band["from"], band["calls"], band["right"]) for band in bands[1:]] == [(0.9, 1, 1), (0.99, 1, 1)]


def test_delays_are_those_of_the_right_calls():
    calls = [(frame + late, kiwi) for (frame, kiwi), late in zip(SQUARE, (-3, 3, 9, 6), strict=True)]
    scored = score(ruling(calls), truth(SQUARE), FPS)
    assert scored.delays == pytest.approx((0, 0.1, 0.3, 0.2))
    assert (summary([scored])["p95_delay_ms"], summary([scored])["slowest_win_ms"]) == (200, 200)


def test_a_misread_colour_is_one_wrong_call():
    scored = score(ruling([*SQUARE[:3], (401, Landed((1, 1), "blue"))]), truth(SQUARE), FPS)
    assert [(wrong.true.color, wrong.said.color) for wrong in scored.wrong] == [("pink", "blue")]
    assert summary([scored])["accuracy"] == 0.75 and not scored.verdict_right and not scored.false_win


@pytest.mark.parametrize(
    ("frame", "cell", "silent"), [(900, (1, 1), False), (400, (3, 3), True), (455, None, False), (465, None, True)]
)
def test_a_wrong_verdict_is_silent_unless_a_doubt_points_at_a_wrong_call(frame, cell, silent):
    assert (
        score(
            ruling([*SQUARE[:3], (frame, Doubt(Reason.WORDED, values={"text": "Well?"}, cell=cell))]),
            truth(SQUARE),
            FPS,
        ).silently_wrong
        == silent
    )


@pytest.mark.parametrize(("points", "right"), [(3, True), (4, False)])
def test_a_verdict_on_points_needs_every_score(points, right):
    true = truth(SQUARE[:3], ON_POINTS | {"scores": {"PINK": points, "blue": 0}})
    assert score(ruling(SQUARE[:3]), true, FPS).verdict_right == right


@pytest.mark.parametrize("change", [{}, {"player": "Bo"}, {"hit": False}, {"collected": 2}, {"color": None}])
def test_a_throw_is_right_only_in_every_key(change):
    throw = {"frame": 10, "player": "Al", "color": "red", "hit": True, "collected": 1} | change
    said = ruling([(10, Thrown("red", hit=True))], "splash", ("Al", "Bo"))
    assert len(score(said, TrueGame(events=[throw], result=ON_POINTS), FPS).wrong) == len(change)


@given(st.lists(st.tuples(st.integers(0, 200), st.sampled_from(["pink", "blue"]), st.booleans()), max_size=12))
def test_the_wrong_calls_are_as_many_as_the_landings_left_out(landings):
    calls = [(frame, Landed((0, 0), color), seen) for frame, color, seen in sorted(landings)]
    said = ruling([(frame, kiwi) for frame, kiwi, seen in calls if seen])
    scored = score(said, truth([call[:2] for call in calls], ON_POINTS), FPS)
    assert [wrong.said for wrong in scored.wrong] == [None] * sum(not seen for *_, seen in calls)


@pytest.mark.parametrize(("called", "wrong"), [([], 0), (["pink"], 0), (["blue"], 1), (["pink", "pink"], 1)])
def test_an_arguable_landing_may_be_called_once_or_not_at_all(called, wrong):
    leaner = {"frame": 200, "down": 10, "cell": (0, 0), "color": "pink", "arguable": True}
    said = ruling([(100, Landed((0, 0), color)) for color in called])
    assert len(score(said, TrueGame(events=[leaner], result=ON_POINTS), FPS).wrong) == wrong


def test_an_arguable_landing_does_not_take_the_call_of_a_clear_one():
    clear = {"frame": 100, "down": 90, "cell": (0, 0), "color": "pink", "arguable": False}
    true = TrueGame(events=[clear | {"down": 99, "arguable": True}, clear], result=ON_POINTS)
    assert score(ruling(SQUARE[:1]), true, FPS).wrong == ()


@pytest.mark.parametrize(
    ("called", "wrong"), [([Thrown("red", hit=True)], 0), ([Thrown("red")], 0), ([Thrown("blue")], 1), ([], 1)]
)
def test_an_arguable_throw_must_be_called_but_may_hit_or_miss(called, wrong):
    throw = {"frame": 10, "player": "Al", "color": "red", "hit": False, "collected": 0, "arguable": True}
    said = ruling([(10, thrown) for thrown in called], "splash", ("Al", "Bo"))
    assert len(score(said, TrueGame(events=[throw], result=ON_POINTS), FPS).wrong) == wrong


@pytest.mark.parametrize(
    ("seconds", "thrown", "player", "right"),
    [
        (-3, Thrown(None), "Al", True),
        (-4, Thrown(None), "Al", False),
        (10, Thrown(None), "Al", True),
        (11, Thrown(None), "Al", False),
        (3, Thrown("red"), "Al", True),
        (4, Thrown("red"), "Al", False),
        (0, Thrown("red", hit=True), "Al", False),
        (0, Thrown(None), "Bo", False),
    ],
)
def test_of_a_throw_out_of_view_only_the_turn_is_scored(seconds, thrown, player, right):
    throw = {"frame": 300, "player": player, "color": None, "hit": False, "collected": 0}
    said = ruling([(300 + seconds * FPS, thrown)], "splash", ("Al", "Bo"))
    scored = score(said, TrueGame(events=[throw], result=ON_POINTS), FPS)
    assert (not scored.wrong, scored.delays) == (right, ())


def test_any_fair_result_is_a_right_verdict_and_is_timed_by_its_own_frame():
    blue_wins = {"winners": ["blue"], "reason": "line", "frame": 900}
    true = TrueGame(events=[], result=blue_wins, other_results=[PINK_WINS | {"frame": 394}])
    figures = summary([score(ruling(SQUARE), true, FPS)])
    assert (figures["right_verdicts"], figures["right_winners_outright"], figures["slowest_win_ms"]) == (1, 1, 200)
    assert (figures["false_wins"], figures["wrong_winners"], figures["silently_wrong"]) == (0, 0, 0)
