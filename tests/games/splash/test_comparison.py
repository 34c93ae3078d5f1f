"""From what moved, came and went to evidence, with no pictures."""

import cmath

import numpy as np
import pytest
from pydantic import TypeAdapter

from referee.games.splash.comparison.comparer import Change, Comparer
from referee.games.splash.comparison.evidence import Departure, Evidence, Sight
from tests.games.splash.script import CORNERS, balloon


def watched(*paths, fps=15):
    """The comparer after these things have moved side by side, and the evidence that it has given."""
    comparer = Comparer()
    comparer.compare(0, Change(Sight.FOUND, corners=CORNERS))
    frames = [[complex(path[n]) for path in paths if n < len(path)] for n in range(2 * fps)]
    return comparer, [
        one for n, flyers in enumerate(frames) for one in comparer.see(n / fps, flyers, None, False, False)
    ]


@pytest.mark.parametrize("fps", [15, 30])
@pytest.mark.parametrize("side", [0.4, 2.0, -2.5])
def test_a_flight_gives_the_side_that_it_came_from_and_its_shadow_is_no_second_one(side, fps):
    path = np.linspace(cmath.rect(9, side), cmath.rect(2, side + 2), fps // 3)
    (ended,) = watched(path, path + 1.5, fps=fps)[1]
    assert ended.ends_flight
    assert ended.flight.bearing == pytest.approx(side, abs=0.2)


@pytest.mark.parametrize(
    "path",
    [10 * np.exp(1j * np.linspace(0, 2, 15)), np.linspace(9, 3, 20), np.linspace(3, 12, 5), [9, 6, 9, 6, 9, 6]],
    ids=["passed round", "pushed in", "tossed to a pile", "two things by turns"],
)
def test_other_movement_is_no_flight(path):
    assert watched(path)[1] == []


def test_an_arrival_is_related_to_the_flight_and_to_what_left_and_survives_json():
    comparer, _ = watched(np.linspace(10j, 3, 5))
    near, far = balloon("red", 4), balloon("red", -9)
    comparer.compare(2, Change(Sight.WATCHED, [near, far], corners=CORNERS))
    gone = [Departure(one.number, 1.0) for one in (near, far)]
    evidence = comparer.compare(3, Change(Sight.WATCHED, [balloon("blue", 3)], gone, corners=CORNERS))
    (arrival,) = evidence.came
    assert (arrival.from_flight, [(one.number, one.distance) for one in arrival.origins]) == (0, [(near.number, 1)])
    assert TypeAdapter(Evidence).validate_json(TypeAdapter(Evidence).dump_json(evidence)) == evidence
