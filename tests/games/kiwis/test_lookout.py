"""When a crate is read, and which earlier moment of it is kept."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from referee.games.kiwis.lookout.glimpses import Glimpses
from referee.games.kiwis.lookout.schedule import SLIGHT_CHANGE_SECONDS, Schedule
from referee.games.kiwis.registration.box import Box, grid_of
from referee.games.kiwis.registration.inner_walls import slips
from referee.games.kiwis.registration.picture import Picture

CRATE = (0, 1)
LANDING, SHOVE = 0.9, 0.1


def is_due(time, change, struck=False, covered=()):
    """For a crate that began to move at time 0 and stopped at 0.1."""
    schedule, now = Schedule(), SimpleNamespace(changed=None)
    schedule.note(0, {CRATE}, set(), set(covered))
    schedule.note(0.1, {CRATE}, set(), set())
    schedule.unread[CRATE].flights = [SimpleNamespace(has_ended_here=True)] * struck
    thumbnails = SimpleNamespace(is_as_before=lambda *_: change == 0, area=lambda *_: change)
    thumbnails.monitor = SimpleNamespace(interrupted_at=-1)
    at_rest = {CRATE} - schedule.moving(time)
    schedule.drop_unchanged(at_rest, thumbnails, now)
    return schedule.is_due(time, at_rest, thumbnails, now)


@pytest.mark.parametrize("crate", [(LANDING,), (0, True), (SHOVE, False, [CRATE])], ids=["change", "flight", "hand"])
def test_what_may_be_a_landing_is_read_as_soon_as_it_rests(crate):
    assert (is_due(0.15, *crate), is_due(0.2, *crate)) == (False, True)


def test_a_slight_change_waits_and_a_crate_that_was_only_flown_over_is_not_read():
    later = SLIGHT_CHANGE_SECONDS + 0.01

    assert (is_due(0.2, SHOVE), is_due(later, SHOVE), is_due(later, 0)) == (False, True, False)


def test_the_glimpse_that_is_kept_shows_a_colour_which_is_no_longer_there():
    floor, blue, green = (0.0, 0.0, 0.0), (0.0, -0.3, -0.3), (0.0, -0.3, 0.3)

    def crate(color, pixels):
        tones, still = np.full((80, 3), floor), np.zeros(80, bool)
        tones[pixels], still[pixels] = color, True
        return tones, still

    glimpses = Glimpses()
    for name, kiwi in {"half": (blue, slice(30)), "whole": (blue, slice(55)), "tumbling": (green, slice(40))}.items():
        glimpses.see(name, *crate(*kiwi), kiwi_area=60)

    assert glimpses.best(crate(green, slice(25, 80))[0]) == "whole"


def test_an_inner_wall_that_has_slipped_is_found_where_it_stands(calibration_of):
    calibration = calibration_of("kiwis-6")
    box = Box(calibration.empty.image, grid_of(calibration))
    tones, strip = box.empty.tones.copy(), box.plan.window(1.7, -1, 2.3, 5)
    tones[strip] = cv2.warpAffine(tones, np.float32([[1, 0, 2], [0, 1, 0]]), tones.shape[1::-1])[strip]

    left, right, up, down = slips(Picture(box.plan, tones), box)[2, 1]

    assert (left, right, up, down) == pytest.approx((0, 2 / box.plan.density, 0, 0), abs=0.006)
