from types import SimpleNamespace

import numpy as np
import pytest

from referee.games.kiwis.schedule import LONGEST_PATIENCE_SECONDS, PATIENCE_SECONDS, Schedule
from referee.rules.reasons import Reason
from referee.vision.unread import Unread

CRATE, NEXT, OTHER = ROW = [(0, 1), (0, 2), (0, 0)]
LANDING, SHOVE = 0.9, 0.1


class Box:
    """Three crates that have been read, of which the middle one began to move at time 0 and stopped at 0.1."""

    def __init__(self, change, flight=-2.0, tops=()):
        self.unread = Unread()
        self.schedule = Schedule(SimpleNamespace(crates=ROW, tops=tops, around=lambda _: set(ROW)), self.unread)
        self.schedule.note_reading(-1, set(ROW), set(ROW), set())
        self.unread.stir([CRATE], 0)
        self.schedule.last_moved[CRATE] = 0.1
        self.thumbnails = SimpleNamespace(
            odds_of_a_landing=lambda *_: flight,
            is_as_before=lambda *_: change == 0,
            area_changed=lambda *_: change,
            forget_glimpses=lambda _: None,
        )

    def is_due(self, time):
        at_rest = self.schedule.at_rest(time)
        self.schedule.weigh_flights(at_rest, set(), self.thumbnails, None)
        return CRATE in self.schedule.due(time, at_rest, self.thumbnails, None)


@pytest.mark.parametrize(
    "box",
    [Box(LANDING), Box(SHOVE, flight=3.5), Box(0, flight=3.5, tops=[CRATE])],
    ids=["a large change", "a flight and a slight one", "a flight onto a kiwi"],
)
def test_what_may_be_a_landing_is_read_as_soon_as_it_rests(box):
    assert (box.is_due(0.15), box.is_due(0.2)) == (False, True)


def test_a_crate_that_was_only_flown_over_needs_no_reading():
    box = Box(0)

    assert not box.is_due(0.2) and not box.unread.since


def test_a_slight_change_waits_but_not_for_ever():
    box = Box(SHOVE)

    assert (box.is_due(0.2), box.is_due(PATIENCE_SECONDS + 0.01)) == (False, True)


def test_a_slight_change_does_not_hold_up_a_win_or_wait_after_a_hand():
    winning, handled = Box(SHOVE), Box(SHOVE)
    winning.schedule.is_hurried = True
    handled.unread.hide([CRATE], Reason.HAND, 0.1)

    assert winning.is_due(0.2) and handled.is_due(0.2)


def test_a_crate_that_was_put_off_is_tried_again_when_what_it_awaited_has_come_to_rest():
    box = Box(LANDING)
    box.schedule.note_reading(0.2, {CRATE}, set(), {NEXT})
    box.schedule.last_moved |= {OTHER: 0.2, NEXT: 0.3}

    assert (box.is_due(0.35), box.is_due(0.4)) == (False, True)


def test_a_crate_that_makes_no_sense_is_tried_less_and_less_often():
    box, tries = Box(LANDING), []
    for time in (step / 10 for step in range(2, 60)):
        if box.is_due(time):
            tries.append(time)
            box.schedule.note_reading(time, {CRATE}, set(), set())

    waits = np.diff(tries)
    assert PATIENCE_SECONDS < waits[0] < waits[1] < waits[2] <= max(waits) < LONGEST_PATIENCE_SECONDS + 0.11


def test_a_crate_that_made_no_sense_is_not_searched_along_with_others_until_it_moves():
    box = Box(LANDING)
    box.schedule.note_reading(0.2, {CRATE}, set(), set())
    assert box.schedule.searched_in_vain({NEXT}) == {CRATE}

    box.schedule.last_moved[CRATE] = 0.3
    assert not box.schedule.searched_in_vain({NEXT})
