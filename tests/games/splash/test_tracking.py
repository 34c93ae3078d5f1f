"""Explaining what came and went, with no pictures."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.games.splash.detection.balloons import Balloon
from referee.games.splash.detection.palette import ColorReading
from referee.games.splash.outlines.footprint import RAY_COUNT, Footprint
from referee.games.splash.reporting import ThrowReporter
from referee.games.splash.tracking import BalloonTracker, Sight, Stay
from referee.match import Match
from referee.rules.log import Flipped, Retract
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from referee.vision.watcher import View

RADIUS = 20


def disc(x, y, radius):
    return Footprint(np.ones(RAY_COUNT), np.array([x, y], float), np.eye(2) * radius)


RABBITS = [disc(0, 0, 2 * RADIUS)]


def balloon(color, x, y=0, credit=0.85):
    """So many radii from the rabbit's centre, which it touches within 3."""
    return Balloon(disc(x * RADIUS, y * RADIUS, RADIUS), ColorReading(color, 0.1, "white", 0.5, 0), credit, 0)


class Script:
    """A watcher that is told what it saw."""

    view = View()

    def __init__(self, balloons=30):
        self.tracker, self.time = BalloonTracker(), 0.0
        self.match = Match(Setup("splash", ("ada", "bo"), balloons=balloons), self)

    def new_round(self):
        self.reporter = ThrowReporter(self.tracker)

    def rivals(self):
        return ()

    def see(self, frame, believed):
        self.reporter.believe(believed)
        return [*self.reporter.report(self.came, self.time, RABBITS), *self.reporter.questions(self.time, RABBITS * 7)]

    def read(self, *came, left=(), after=2.0, flight=True):
        self.time += after
        if flight:
            self.tracker.see_motion(self.time - 0.1, is_far=True)
        for stay in self.tracker.on_table():
            if stay.balloon in left:
                stay.left_at, stay.vacancy = self.time, 1.0
        self.came = [Stay(one, self.time, Sight.WATCHED, True) for one in came]
        self.match.see(Frame(np.zeros((1, 1, 3), np.uint8), round(self.time * 15), self.time))
        return came[0] if came else None

    @property
    def throws(self):
        events = (event for event in self.match.ruling.state.events if "collected" in event.facts)
        return [(event.facts["player"], event.call.what.color, event.facts["collected"]) for event in events]

    @property
    def doubts(self):
        return [asked.doubt.reason for asked in self.match.ruling.doubts]


def test_a_balloon_that_is_knocked_against_a_rabbit_is_no_hit():
    game = Script()
    red = game.read(balloon("red", 6))
    game.read(balloon("red", 2.5), balloon("blue", 7), left=[red])
    assert (game.throws, game.doubts) == ([("ada", "red", 0), ("bo", "blue", 0)], [])


def test_a_knocked_balloon_that_stops_first_leaves_the_flight_to_the_thrown_one():
    game = Script()
    red = game.read(balloon("red", 9))
    game.read(balloon("red", 11), left=[red])
    game.read(balloon("blue", 6), after=0.6, flight=False)
    assert (game.throws, game.doubts) == ([("ada", "red", 0), ("bo", "blue", 0)], [])


def test_a_balloon_that_is_knocked_over_is_won_with_its_other_colour():
    game = Script()
    red = game.read(balloon("red", 9))
    game.read(balloon("blue", 10), balloon("green", -8), left=[red])
    game.read(balloon("blue", 2))
    assert game.throws == [("ada", "red", 0), ("bo", "green", 0), ("ada", "blue", 2)]
    assert Flipped(1, "blue") in [entry.what for entry in game.match.log]


def test_two_of_a_colour_that_may_have_changed_places_are_a_question():
    game = Script()
    red = game.read(balloon("red", 4.5))
    game.read(balloon("red", 2.8), balloon("red", 6), left=[red])
    (asked,) = game.match.ruling.doubts
    assert (len(game.throws), asked.doubt.instead.hit) == (2, not game.throws[1][2])


def test_a_call_is_withdrawn_when_its_balloon_turns_out_to_have_lain_elsewhere():
    game = Script()
    red = game.read(balloon("red", 9))
    game.read(balloon("red", 11))
    game.read(balloon("blue", 8), left=[red], after=0.5, flight=False)
    assert game.throws == [("ada", "red", 0), ("bo", "blue", 0)]
    assert Retract(2) in [entry.what for entry in game.match.log]


def test_a_balloon_that_pauses_and_rolls_on_is_called_where_it_stays():
    game = Script()
    paused = game.read(balloon("red", 2))
    game.read(balloon("blue", 7), left=[paused], after=0.5)
    game.read(flight=False)
    assert (game.throws, game.doubts) == ([("ada", "blue", 0)], [])


@pytest.mark.parametrize(("flight", "throws"), [(True, 1), (False, 0)])
def test_a_poor_likeness_is_a_throw_only_at_the_end_of_a_flight(flight, throws):
    game = Script()
    game.read(balloon("red", 6, credit=0.5), flight=flight)
    assert (len(game.throws), game.doubts) == (throws, [])


def test_a_flight_that_goes_on_after_a_call_brings_no_second_balloon():
    game = Script()
    game.read(balloon("red", 2, credit=0.42))
    game.tracker.see_motion(game.time + 0.1, is_far=True, since=game.time - 0.3)
    game.read(balloon("blue", 7), after=0.5, flight=False)
    assert (game.throws, game.doubts) == ([("ada", "blue", 0)], [])


def test_one_balloon_too_many_withdraws_the_least_likely_and_mends_the_turns():
    game = Script(balloons=3)
    for one in (balloon("red", 6), balloon("green", 9, credit=0.42), balloon("blue", -6), balloon("red", 2)):
        game.read(one, after=5)
    assert game.throws == [("ada", "red", 0), ("bo", "blue", 0), ("ada", "red", 2)]
    assert (game.doubts, game.match.ruling.provisional) == ([Reason.ONE_TOO_MANY], True)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from(["red", "blue"]), st.floats(-3, 3), st.booleans()), min_size=2, max_size=6))
def test_each_flight_brings_one_throw_whatever_it_shoves(turns):
    game, lying = Script(), []
    for number, (color, shove, is_struck) in enumerate(turns):
        struck, lying = (lying[-2:], lying[:-2]) if is_struck else ([], lying)
        came = [balloon(one.color, *(one.footprint.centre / RADIUS + (0, shove))) for one in struck]
        came.append(balloon(color, 5 + 2.5 * number))
        game.read(*came, left=struck)
        lying += came
    assert [color for _, color, _ in game.throws] == [color for color, _, _ in turns]
