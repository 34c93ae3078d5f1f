from functools import partial

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.imaging.light import ColorMatch, tones
from referee.rules.reasons import Reason
from referee.sources.frame import Frame
from referee.vision.glance.bands import Bands
from referee.vision.glance.monitor import Monitor
from referee.vision.glance.picture_health import Freeze, is_smeared
from referee.vision.glance.turning import turn_between, turned_pixels
from referee.vision.unread import OVERDUE_SECONDS, Unread
from tests.games.splash.disturbances import banded, lit, moved, smeared
from tests.games.splash.tabletop import LAID, photo


@given(st.floats(0.5, 60), st.floats(0, OVERDUE_SECONDS - 0.1))
def test_a_gap_does_not_grow_while_what_follows_it_comes_to_rest(seconds, later):
    unread = Unread()
    unread.stir(["A1"], 0)
    unread.hide(["A1"], Reason.GAP, seconds, since=0)

    assert unread.overdue(seconds + later) is None
    assert unread.trouble(seconds + later) in (None, (Reason.GAP, 0, seconds))
    assert unread.overdue(seconds + OVERDUE_SECONDS + 0.1)


def test_a_hand_that_follows_a_blind_spell_does_not_make_up_for_it():
    unread = Unread()
    unread.hide(["A1"], Reason.SMEARED, 2, since=0)
    unread.hide(["A1"], Reason.HAND, 3)

    assert unread.blind_spell("A1") == (Reason.SMEARED, 0, 2)


def test_a_part_that_never_comes_to_rest_is_asked_about_once():
    unread = Unread()
    unread.stir(["A1"], 0)
    doubts = [unread.overdue(time) for time in (OVERDUE_SECONDS - 0.1, OVERDUE_SECONDS + 0.1, 60)]

    assert [doubt and doubt.reason for doubt in doubts] == [None, Reason.RESTLESS, None]


@given(st.floats(0.65, 1.4), st.floats(0.85, 1.15), st.floats(0.85, 1.15), st.floats(0.4, 1))
def test_another_cameras_colours_are_matched_though_a_fifth_of_the_card_is_covered(saturation, blue, red, exposure):
    card = np.random.default_rng(0).uniform(60, 170, (200, 3))
    seen = card * (blue, 1, red) * exposure
    grey = seen @ np.array([[0.114], [0.587], [0.299]])
    seen = grey + saturation * (seen - grey)
    seen[:40] = 30, 40, 200

    matched = tones(seen[None], ColorMatch().fit(seen, card))
    assert np.abs(matched - tones(card[None]))[0, 40:].mean() < 0.01


@given(st.integers(0, 3), st.sampled_from([1, 0.75]))
def test_a_picture_that_turns_is_followed_to_the_pixel(quarters, size):
    before = photo(LAID)
    now = cv2.resize(np.rot90(before, quarters).copy(), None, fx=size, fy=size, interpolation=cv2.INTER_AREA)

    assert turn_between(*(Frame(image, 0, 0).reduced(8) for image in (before, now))) == quarters
    back = cv2.warpPerspective(before, turned_pixels(before, now, quarters), now.shape[1::-1])
    assert cv2.absdiff(back, now)[2:-2, 2:-2].mean() < 1.5


@pytest.mark.parametrize("quarters", [0, 1], ids=["landscape", "upright"])
def test_bands_are_taken_out_and_a_camera_without_them_is_left_alone(quarters):
    table, flickering, idle = Frame(np.rot90(photo(LAID), quarters).copy(), 0, 0).reduced(2), Bands(), Bands()
    for number in range(45):
        last = flickering.removed_from(Frame(banded(table, number / 15), number, number / 15))
        shaken = Frame(np.roll(table, number % 5, (0, 1)), number, number / 15)
        assert idle.removed_from(shaken) is shaken

    assert np.log(last.image / table).std() < 0.04


@pytest.mark.parametrize("quarters", [0, 1], ids=["landscape", "upright"])
def test_a_smear_is_told_from_a_table_that_has_been_cleared(quarters):
    laid, bare, spoiled = (
        Frame(np.rot90(image, quarters).copy(), 0, 0).reduced(8)
        for image in (photo(LAID), photo(), smeared(photo(LAID)))
    )
    everywhere = np.ones(laid.shape[:2], bool)

    assert (is_smeared(spoiled, laid, everywhere), is_smeared(bare, laid, everywhere)) == (True, False)


def test_what_a_sagging_camera_has_lost_from_view_does_not_change_when_the_light_does():
    table = photo(LAID)
    monitor = Monitor(Frame(table, 0, 0), np.array([[200, 120], [520, 120], [520, 420], [200, 420]]), 40)
    for number in range(1, 40):
        image = lit(moved(table, (min(number, 16), 0)), [0.6 if number > 25 else 1] * 3)
        activity = monitor.see(Frame(image, number, number / 6))

    assert not activity.changed.any()


@pytest.mark.parametrize("launch", range(30, 36))
def test_a_quiet_table_is_hardly_looked_at_and_yet_a_flight_is_followed_from_its_first_frame(launch):
    table, drawn = Frame(photo(LAID), 0, 0).reduced(4), set()

    def draw(number, factor):
        drawn.add(number)
        return cv2.circle(table.copy(), (10 + 15 * (number - launch), 15), 5 * (number >= launch), (0, 0, 0), -1)

    monitor = Monitor(Frame(table, 0, 0), np.array([[50, 30], [130, 30], [130, 105], [50, 105]]), 10)
    for number in range(1, launch + 8):
        monitor.see(Frame.drawn_by(partial(draw, number), number, number / 30))

    assert len(drawn & set(range(19, 25))) == 1
    assert [[round(30 * blob.time) for blob in flight] for flight in monitor.flights.recent] == [
        list(range(launch, launch + 8))
    ]


@pytest.mark.parametrize(("specks", "is_frozen"), [(0, True), (40, False)])
def test_a_still_table_that_a_codec_all_but_repeats_has_not_frozen(specks, is_frozen):
    random, freeze = np.random.default_rng(0), Freeze()
    for number in range(20):
        thumbnail = np.full((90, 160, 3), 60 if number == 19 else 30, np.uint8)
        thumbnail.flat[random.integers(0, thumbnail.size, specks)] += 2
        freeze.is_certain(Frame(thumbnail, number, number / 15), thumbnail, 1 / 15)

    assert (freeze.ended is not None) == is_frozen
