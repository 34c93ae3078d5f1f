"""A kiwi printed with circles, whose face was learned a little off its centre."""

import cv2
import numpy as np

from calibration.kiwis.faces import circle
from calibration.kiwis.fitting import Face, Fitter
from calibration.kiwis.picture import Picture
from calibration.kiwis.plan import FINE, Plan
from calibration.light import tones
from referee.vision.kiwis.sameness import Signs, followed, odds_of_another

PLAN, RADIUS = Plan.around(1, 1, 0.5, FINE), 0.36


def crate_with(*centres):
    image = np.full((PLAN.height, PLAN.width, 3), (60, 110, 150), np.uint8)
    for centre in centres:
        apart = np.linalg.norm(PLAN.points - centre, axis=-1)
        for share, color in ((1, (40, 60, 90)), (0.85, (190, 90, 30)), (0.4, (50, 190, 140))):
            image[apart < share * RADIUS] = color
    return Picture(PLAN, tones(cv2.GaussianBlur(image, (0, 0), 0.8)))


def readings(picture, x, y):
    settled = crate_with((0.5, 0.5))
    sight, was = settled.sight((0, 0)), circle(0.47, 0.5, RADIUS)
    fitter = Fitter([Face("blue", settled.print_at(was, sight), 0.09)], RADIUS)
    now, before = fitter.read(picture, circle(x, y, RADIUS), sight), fitter.read(settled, was, sight)
    return now, before, Signs(picture, settled, sight, struck=False, prominence=4)


def test_read_off_centre_the_other_way_it_seems_turned_until_its_print_is_followed():
    now, before, signs = readings(crate_with((0.51, 0.5)), 0.54, 0.5)
    assert odds_of_another(now, before, signs) > 0.9
    assert odds_of_another(followed(now, before, signs), before, signs) < 0.1


def test_a_print_that_peeps_out_from_under_a_new_kiwi_is_not_followed():
    now, before, signs = readings(crate_with((0.5, 0.5), (0.62, 0.6)), 0.62, 0.6)
    assert followed(now, before, signs) is None and odds_of_another(now, before, signs) > 0.9
