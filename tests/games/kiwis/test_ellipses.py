"""The outline of a kiwi with a white middle and a narrow rim, whose inner edge is the clearer."""

import cv2
import numpy as np
import pytest

from referee.games.kiwis.detection.ellipses import Edges, outermost
from referee.games.kiwis.detection.faces import axes, circle
from referee.games.kiwis.registration.picture import Picture
from referee.games.kiwis.registration.plan import FINE, Plan
from referee.imaging.light import tones

PLAN, RADIUS, INNER = Plan(-1, -1, 2 * FINE, 2 * FINE, FINE), 0.34, 0.26
WOOD, YELLOW, WHITE = (110, 160, 200), (60, 215, 245), (245, 245, 245)


def drawn(*discs, squash=1.0):
    x, y = np.meshgrid(*[(np.arange(8 * FINE) + 0.5) / (4 * FINE) - 1] * 2)
    image = np.full((*x.shape, 3), WOOD, np.uint8)
    for radius, color in discs:
        image[np.hypot(x / squash, y) < radius] = color
    small = cv2.resize(image, (2 * FINE, 2 * FINE), interpolation=cv2.INTER_AREA)
    return Picture(PLAN, tones(cv2.GaussianBlur(small, (0, 0), 0.6)))


@pytest.mark.parametrize("found", [INNER, RADIUS])
def test_a_printed_ring_is_widened_to_the_edge_and_the_edge_is_kept(found):
    picture = drawn((RADIUS, YELLOW), (INNER, WHITE))
    ring = Edges(picture).circle_near(circle(0.03, -0.02, found), found, picture.sight())

    assert outermost(ring, PLAN, picture.change_from(drawn())) == pytest.approx(circle(0, 0, RADIUS), abs=0.015)


def test_the_edge_beats_an_outline_that_is_half_edge_and_half_ring():
    picture, gap = drawn((RADIUS, YELLOW), (INNER, WHITE)), (RADIUS - INNER) / 2
    poses = np.array([circle(0, 0, RADIUS), circle(gap, 0, RADIUS - gap)])
    edge, mixed = Edges(picture).outlines(poses, picture.sight())

    assert (edge.evenness > 0.95, mixed.evenness < 0.7, edge.score > mixed.score) == (True, True, True)


def test_a_leaner_is_measured_as_oval_from_a_circle():
    picture = drawn((RADIUS, YELLOW), (INNER, WHITE), squash=0.92)
    shorter, longer = axes(Edges(picture).exact(circle(0, 0, 0.96 * RADIUS), picture.sight()).pose)

    assert shorter / longer == pytest.approx(0.92, abs=0.02)
