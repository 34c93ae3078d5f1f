"""Following kiwis through the air."""

import cv2
import numpy as np
import pytest

from referee.games.kiwis.comparison.flight_colors import with_colors
from referee.games.kiwis.detection.faces import SHARP
from referee.games.kiwis.lookout.close_up import Flown
from referee.games.kiwis.tracking.evidence import Arrival
from referee.imaging.light import levels_of, tones
from referee.vision.glance.flights import Flights
from referee.vision.glance.thumbnail import Scale

TABLE, KIWI, SHADOW = (120, 150, 170), (40, 40, 210), (96, 120, 136)


def followed(*paths, color=KIWI):
    """The number of frames in each flight. A path has a place along one line, or None, for each frame."""
    flights, table = Flights(Scale(1, 9)), np.full((30, 200, 3), TABLE, np.uint8)
    for frame, places in enumerate(zip(*paths, strict=True)):
        picture = table.copy()
        for x in filter(None, places):
            cv2.circle(picture, (x, 15), 4, color, -1)
        flights.follow((picture != table).any(axis=2), tones(picture), tones(table), frame / 30, 1 / 30)
    return [len(flight) for flight in flights.recent]


def test_a_flight_is_followed_through_a_bounce_and_its_shadow_is_not():
    path = [10, 24, 38, 52, 46, 44]

    assert followed(path) == [6]
    assert followed(path, color=SHADOW) == []


def test_a_kiwi_that_has_landed_does_not_fly_on_as_the_next_one():
    lands, passes = [10, 24, 38, 40, 41, 40, 41, None, None], [*[None] * 7, 56, 70]

    assert followed(lands, passes) == [7, 2]


@pytest.mark.parametrize("opacity", [0.5, 1])
def test_the_colour_of_a_smear_is_read_through_what_shows_behind_it(table_of, opacity):
    faces, behind = table_of("kiwis-6")._fitter.faces, np.float32(TABLE)
    for face in faces:
        own = (levels_of(face.print.filled) * SHARP.areas[..., None]).sum(axis=(0, 1))
        smear, behind_it = tones(np.float32([[opacity * own + (1 - opacity) * behind, behind]]))[0]
        colors = with_colors(Flown(Arrival(0.5, 0.5), smear, behind_it), faces, np.eye(3)).colors

        assert max(colors, key=colors.get) == face.color
