"""The kiwi tracker and the ledger, on evidence that is written by hand."""

from dataclasses import replace
from itertools import count
from math import inf

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fixtures.refit.logged import Rerun
from referee.games.kiwis.report.blind_spells import BlindSpells
from referee.games.kiwis.report.wins import WinGuard
from referee.games.kiwis.tracking import TRACKING
from referee.games.kiwis.tracking.evidence import Arrival, Crate, Disturbed, Evidence, Link, Rim, Sight
from referee.match import Match
from referee.rules.log import Answer, Finished, Insert, Replace, Retract
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.vision.odds import Odds

A1, B1, A2, B2, D4 = (0, 0), (0, 1), (1, 0), (1, 1), (3, 3)
# These tests are of the reasoning, and must not depend on the last fit.
USUAL = Odds({cue: cue.usual for cue in TRACKING.cues})
LEANS, UNCLEAR = -12.0, -1.5
UNTOUCHED = Link(shoved=11, toppled=4.5, is_legible=True, is_unmoved=True)
IN_THE_AIR = {"red": {"red": 0.6, "blue": -2.5}, "blue": {"blue": 0.6, "red": -2.5}, None: {}}
ANOTHER = Link(shoved=-2, toppled=0, other_face=2, turned=2)


class Box:
    def __init__(self, mode="classic"):
        setup = Setup("kiwis", ("red", "blue"), mode)
        self.watcher = Rerun(TRACKING.tracker(TRACKING.model(setup), USUAL))
        self.match, self.guard, self._ids = Match(setup, self.watcher), WinGuard(), count(1)

    def sight(self, color, cell, **more):
        return Sight(next(self._ids), cell, cell[1] + 0.5, cell[0] + 0.5, color, **more)

    def see(self, *sights, flights=(), crate=None, cell=None, **more):
        self.match.frame += 30
        time = self.match.time = self.match.frame / 30
        cell = cell or sights[-1].cell
        crates = (Crate(cell, time, is_filmed=True, **crate or {}),)
        arrivals = tuple(Arrival(cell[1] + 0.5, cell[0] + 0.5, colors=IN_THE_AIR[color]) for color in flights)
        self.watcher.tracker.update(Evidence(time, crates, sights, arrivals=arrivals, **more))
        self.guard.lay_still = {(one.cell, one.color) for one in more.get("glimpses", ())}
        self.report()

    def report(self):
        beliefs, state = self.watcher.tracker.beliefs(), self.match.ruling.believed
        heaps = dict.fromkeys(self.watcher.tracker.world.heaps, -inf)
        news = self.guard.news(self.watcher._ledger, beliefs, state, heaps, inf)
        self.match.write([sighting for _, sighting in news])

    def land(self, color, cell, **more):
        self.see(sight := self.sight(color, cell, **more), flights=[None])
        return sight

    def stack(self, cell):
        return [kiwi.color for kiwi in self.match.ruling.believed.stacks.get(cell, [])]

    @property
    def doubts(self):
        return [(asked.doubt.reason, asked.doubt.cell) for asked in self.match.ruling.doubts]

    @property
    def mendings(self):
        return [type(one.what) for one in self.match.log if isinstance(one.what, Answer | Insert | Replace | Retract)]


@pytest.fixture
def box():
    return Box()


@pytest.mark.parametrize(("link", "flights", "stack"), [(UNTOUCHED, [], ["red"]), (ANOTHER, ["red"], ["red", "red"])])
def test_a_colour_on_itself_is_told_from_a_shaken_kiwi(box, link, flights, stack):
    top = box.land("red", B2)
    changed = 0.05 if link is UNTOUCHED else 0.8
    box.see(
        box.sight("red", B2, links={top.id: link}, changed=changed), flights=flights, disturbed=(Disturbed(top.id),)
    )

    assert (box.stack(B2), box.doubts) == (stack, [])


def test_leaners_that_go_as_a_flat_kiwi_comes_lie_under_it(box):
    leaners = box.land("blue", B2, flatness=LEANS), box.land("blue", B2, flatness=LEANS)
    assert box.stack(B2) == []

    top = box.sight("red", B2)
    gone = tuple(Disturbed(one.id, -3, (top.id,)) for one in leaners)
    box.see(top, flights=["red"], disturbed=gone, crate={"rims": {"blue": Rim(0.1, 2)}})

    assert box.stack(B2) == ["blue", "blue", "red"]
    assert box.match.ruling.state.launched == {"red": 1, "blue": 2}


def test_a_kiwi_that_was_covered_before_it_rested_is_known_from_a_glimpse(box):
    glimpse, top = box.sight("blue", B2), box.sight("red", B2)
    covered = Disturbed(glimpse.id, 0, (top.id,), looked_flat=1)
    box.see(top, flights=["blue", "red"], glimpses=(glimpse,), disturbed=(covered,))

    assert box.stack(B2) == ["blue", "red"]


@pytest.mark.parametrize("is_glimpsed", [True, False])
def test_a_kiwi_that_was_seen_lying_still_wins_though_another_covers_it_at_once(box, is_glimpsed):
    for cell in (A1, B1, A2):
        box.land("blue", cell)
    glimpse, top = box.sight("blue", B2), box.sight("red", B2)
    seen = {"glimpses": (glimpse,), "disturbed": (Disturbed(glimpse.id, 0, (top.id,), 1),)} if is_glimpsed else {}
    box.see(top, flights=["blue", "red"], crate={"rims": {"blue": Rim(0.12, 3)}}, **seen)
    box.match.frame += 1
    box.report()

    assert box.stack(B2) == ["blue", "red"]
    assert bool(box.match.ruling.outcome) == is_glimpsed


@pytest.mark.parametrize("flown", ["red", "blue"])
def test_the_colour_in_the_air_says_which_kiwi_lies_under_a_rim_that_all_colours_share(box, flown):
    rims = dict.fromkeys(["red", "blue"], Rim(0.12, 3))
    box.see(box.sight("red", B2), flights=[flown, "red"], crate={"rims": rims})

    assert box.stack(B2) == [flown, "red"]


def test_a_kiwi_that_stands_on_its_edge_is_not_called_until_it_falls(box):
    box.see(cell=B2, flights=["blue"], crate={"upright": 1.0})
    assert box.match.ruling.believed.launched == {}

    box.see(box.sight("red", B2), flights=["red"], crate={"rims": {"blue": Rim(0.06, 1)}})
    assert box.stack(B2) == ["blue", "red"]


@pytest.mark.parametrize("is_occupied", [False, True])
def test_flights_that_keep_ending_in_an_empty_crate_are_asked_about_once(box, is_occupied):
    box.land("red", B2 if is_occupied else A1)
    evidence, spells = Evidence(0, (Crate(B2, 0, is_filmed=True),), arrivals=(Arrival(1.5, 1.5),)), BlindSpells()

    asked = [len(spells.miss_landings(evidence, box.watcher.tracker.world)) for _ in range(4)]
    assert asked == [0, 0, not is_occupied, 0]


def test_doubts_in_many_crates_do_not_crowd_one_another_out():
    box = Box("turns")
    for number in range(8):
        box.land("red", divmod(number, 4), flatness=UNCLEAR)

    chances = [belief.chance for belief in box.watcher.tracker.beliefs()]
    assert chances == pytest.approx([chances[0]] * 8) and chances[0] < 0.9


@pytest.mark.parametrize(("rim", "stack"), [(Rim(0.12, 3), ["blue", "red"]), (Rim(0, -2), ["red"])])
def test_a_rim_that_peeps_out_gives_away_a_kiwi_that_nobody_saw_land(box, rim, stack):
    box.see(box.sight("red", B2), flights=[None, "red"], crate={"rims": {"blue": rim, "red": Rim(0, -2)}})

    assert (box.stack(B2), box.doubts) == (stack, [])


def test_a_colour_that_has_launched_all_its_kiwis_loses_a_close_call():
    box = Box("turns")
    for number in range(10):
        box.land("red", divmod(number, 4))
    box.land("red", D4, rival="blue", color_odds=1)

    assert box.stack(D4) == ["blue"]


@pytest.mark.parametrize(("flatness", "stack"), [(12, ["red"]), (LEANS, [])])
def test_a_later_picture_settles_a_question(box, flatness, stack):
    first = box.land("red", B2, flatness=UNCLEAR)
    assert [cell for _, cell in box.doubts] == [B2]

    again = box.sight("red", B2, flatness=flatness, links={first.id: UNTOUCHED}, changed=0.05)
    box.see(again, disturbed=(Disturbed(first.id),))
    again = box.sight("red", B2, flatness=flatness, links={again.id: UNTOUCHED}, changed=0.05)
    box.see(again, disturbed=(Disturbed(again.id - 1),))

    assert (box.stack(B2), box.doubts) == (stack, [])


def test_what_the_players_have_ruled_is_not_mended(box):
    first = box.land("red", B2, flatness=UNCLEAR + 1)
    box.match.correct(Answer(box.match.ruling.doubts[0].id, yes=True))
    box.see(box.sight("red", B2, flatness=LEANS, links={first.id: UNTOUCHED}), disturbed=(Disturbed(first.id),))

    assert box.stack(B2) == ["red"]


@pytest.mark.parametrize(("flatness", "asked"), [(8, []), (0.25, [(Reason.POSTURE, B2)])])
def test_a_win_is_a_question_only_if_another_winner_is_not_ruled_out(box, flatness, asked):
    box.land("red", B2, flatness=flatness)
    assert box.doubts == []
    for cell in (A1, B1, A2):
        box.land("red", cell)

    assert box.match.ruling.outcome.winners == ("red",)
    assert (box.doubts, box.match.ruling.provisional) == (asked, bool(asked))


@pytest.mark.parametrize("is_covered", [False, True])
def test_a_group_that_a_mended_call_completes_stays_a_question(box, is_covered):
    misread = box.land("blue", A1)
    for cell in (B1, A2, B2):
        box.land("red", cell)
    if is_covered:
        box.land("blue", B2)
    box.see(cell=D4, recolored=(replace(misread, color="red"),))
    box.land("blue", D4)

    assert (box.match.ruling.outcome.winners, box.match.ruling.provisional) == (("red",), True)


@pytest.mark.parametrize("leaners", [2, 3])
def test_a_group_with_a_kiwi_under_a_heap_of_leaners_is_a_question(box, leaners):
    box.land("red", B2, flatness=12)
    for _ in range(leaners):
        box.land("blue", B2, flatness=LEANS)
    for cell in (A1, B1, A2):
        box.land("red", cell)

    assert box.doubts == [(Reason.GROUP_UNCLEAR, B2)] * (leaners - 2)


def test_an_unsure_kiwi_that_cannot_change_the_winner_leaves_the_points_outright(box):
    box.land("blue", D4, flatness=UNCLEAR)
    for cell in (A1, B1, A2):
        box.land("red", cell)
    box.match.finish(Finished("asked"))

    assert box.doubts and box.match.ruling.outcome.winners == ("red",) and not box.match.ruling.provisional


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(["red", "blue"]), st.sampled_from([A1, B1]), st.floats(-8, 8)), max_size=8))
def test_whatever_it_mends_the_log_ends_as_the_likeliest_story_has_it(landings):
    box, tops = Box("turns"), {}
    for color, cell, flatness in landings:
        sight = box.sight(color, cell, flatness=flatness)
        box.see(sight, flights=[color], disturbed=(Disturbed(tops[cell], 0, (sight.id,)),) if cell in tops else ())
        tops[cell] = sight.id

    calls = sorted(box.watcher.tracker.world.calls.items())
    for cell in (A1, B1):
        assert box.stack(cell) == [call.color for _, call in calls if call.type == "landed" and call.cell == cell]
    assert all(0 < belief.chance <= 1 for belief in box.watcher.tracker.beliefs())


CELLS, ODDS = st.sampled_from([A1, B1, A2]), st.floats(-9, 9)
SIGHTS = st.lists(st.tuples(st.sampled_from(["red", "blue"]), CELLS, ODDS, ODDS), max_size=2)


@settings(max_examples=40)
@given(st.lists(st.tuples(SIGHTS, SIGHTS, st.sets(CELLS), st.booleans(), ODDS), max_size=6))
def test_no_evidence_leaves_it_without_a_story_or_counts_a_kiwi_twice(readings):
    box, earlier = Box("turns"), []
    for time, (seen, glimpsed, read, is_handled, stays) in enumerate(readings):
        sights, glimpses = (
            tuple(
                box.sight(color, cell, flatness=flat, links={id: Link(same, same) for id in earlier[-2:]})
                for color, cell, flat, same in some
            )
            for some in (seen, glimpsed)
        )
        earlier += [one.id for one in glimpses]
        crates = tuple(Crate(cell, time, is_bare=stays < -8, is_handled=is_handled) for cell in sorted(read))
        disturbed, restless = tuple(Disturbed(id, stays) for id in earlier), tuple({A1, B1, A2} - read)
        box.match.frame = time
        box.match.write(box.watcher.weigh(Evidence(time, crates, sights, disturbed, (), glimpses, restless)))
        earlier += [one.id for one in sights]

    called = [piece for piece in box.watcher.tracker.world.pieces if piece.calls]
    assert box.match.ruling.believed.launched.total() == len(called)
