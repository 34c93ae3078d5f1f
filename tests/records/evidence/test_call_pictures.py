import numpy as np

from referee.records.evidence.picture_names import table_frames, table_name
from referee.rules.log import Askew, Doubt, Landed, Thrown
from referee.rules.reasons import Reason
from referee.vision.watcher import Mark, Sighting
from tests.records.evidence.painted import CRATE, DARK, GREY, LIGHT, PaintedRound, shade


def shades(round, entry):
    pictures = (round.folder.read(f"{entry}-{side}.jpg") for side in ("before", "after"))
    return [picture and shade(picture) for picture in pictures]


def test_each_call_and_doubt_has_its_place_before_and_after_even_in_quick_play(tmp_path):
    round = PaintedRound(tmp_path)
    round.land(Landed((0, 0), "pink"), DARK)
    round.land(Landed((0, 0), "blue"), LIGHT, doubt=Doubt(Reason.WORDED, values={"text": "Blue?"}))
    assert [shades(round, id) for id in (1, 2, 3)] == [[GREY, DARK], [DARK, LIGHT], [DARK, LIGHT]]


def test_a_hand_is_not_what_was_there_before(tmp_path):
    round = PaintedRound(tmp_path)
    round.paint(CRATE, LIGHT)
    round.wait(3, status="hand")
    round.land(Landed((0, 0), "pink"))
    assert shades(round, 1) == [GREY, DARK]


def test_a_kiwi_that_was_knocked_flat_is_not_pictured_as_the_one_that_covered_it(tmp_path):
    round = PaintedRound(tmp_path)
    round.land(Askew((0, 0), "pink"), DARK)
    round.restart()
    round.wait(1)
    round.paint(CRATE, LIGHT)
    round.frame(*(Sighting(kiwi, focus=CRATE) for kiwi in (Landed((0, 0), "pink", fell=True), Landed((0, 0), "blue"))))
    assert [shades(round, id) for id in (2, 3)] == [[None, DARK], [DARK, LIGHT]]


def test_the_table_is_kept_at_the_start_at_each_call_and_for_a_photo_that_led_to_none(tmp_path):
    round = PaintedRound(tmp_path)
    round.land(Landed((0, 0), "pink"), DARK)
    round.wait(2)
    round.paint(CRATE, LIGHT)
    round.frame(still=True)
    tables = (round.folder.read(table_name(frame)) for frame in table_frames(round.folder.names()))
    assert [shade(table, CRATE) for table in tables] == [GREY, DARK, LIGHT]


def test_only_a_throw_with_two_outlines_shows_a_gap(tmp_path):
    round, square = PaintedRound(tmp_path, "splash"), np.array([[0, 0], [8, 0], [8, 8], [0, 8]], float)
    round.land(Thrown("red"), marks=tuple(Mark(np.add(square, (left, 25))) for left in (40, 52)))
    round.land(Thrown("red"))
    assert [name for name in round.folder.names() if "gap" in name] == ["1-gap.jpg"]
