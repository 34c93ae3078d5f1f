import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from referee.errors import RefereeError
from referee.games.kiwis.options import KiwiOptions
from referee.match import Match
from referee.rules.log import Entry, Finished, Landed
from referee.rules.setup import Setup
from tests.table.scripted import PINK_SQUARE, ScriptedTable

PLAYERS = ("pink", "blue")
CELLS = st.tuples(st.integers(0, 1), st.integers(0, 2))


def bury(match, cell, color=None, higher=True):
    match.correct(KiwiOptions().restack(match.ruling.state, match.log, cell, higher=higher, color=color))


def unbury(match, cell, color=None):
    bury(match, cell, color, higher=False)


def finished(landings, mode="classic", a_frame=1):
    seen = [*landings, Finished("recording")]
    log = [Entry(n + 1, min(n, len(landings) - 1) // a_frame, 0.0, what) for n, what in enumerate(seen)]
    return Match(Setup("kiwis", PLAYERS, mode), ScriptedTable("kiwis"), log)


def tops_and_heights(match):
    return {cell: (stack[-1].color, len(stack)) for cell, stack in match.ruling.state.stacks.items()}


@given(
    st.lists(
        st.builds(Landed, CELLS, st.sampled_from(PLAYERS), st.just(False), st.just(False)), min_size=1, max_size=12
    ),
    st.sampled_from([1, 3, 99]),
    st.lists(st.tuples(CELLS, st.booleans(), st.sampled_from(PLAYERS)), max_size=8),
)
def test_heights_change_the_points_and_never_a_top_or_a_group(landings, a_frame, changes):
    match = finished(landings, a_frame=a_frame)
    assume(match.ruling.outcome.reason == "points")
    expected = tops_and_heights(match)
    for cell, higher, color in changes:
        top, height = expected.get(cell, (None, 0))
        if height >= (1 if higher else 2):
            bury(match, cell, color) if higher else unbury(match, cell)
            expected[cell] = (top, height + (1 if higher else -1))
    assert tops_and_heights(match) == expected
    assert match.ruling.outcome.scores == {one: sum(n for top, n in expected.values() if top == one) for one in PLAYERS}


def test_taking_turns_a_buried_kiwi_counts_for_its_own_colour():
    match = finished([Landed((0, 0), "pink")], "turns")
    for _ in range(2):
        bury(match, (0, 0), "blue")
    assert (match.ruling.outcome.winners, tops_and_heights(match)) == (("blue",), {(0, 0): ("pink", 3)})
    unbury(match, (0, 0), "blue")
    assert match.ruling.outcome.scores == {"pink": 0, "blue": 0}
    for change, color in [(unbury, "pink"), (bury, "green"), (bury, None)]:
        with pytest.raises(RefereeError):
            change(match, (0, 0), color)


def test_an_empty_crate_and_a_game_won_by_a_group_are_refused():
    with pytest.raises(RefereeError, match="no stack"):
        bury(finished(PINK_SQUARE[:1]), (3, 3))
    with pytest.raises(RefereeError, match="group of four"):
        bury(finished(PINK_SQUARE), (0, 0))
