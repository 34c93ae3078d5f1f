import numpy as np
import pytest

from referee.games.splash.detection.palette import RINGS, Palette

# As bright as they really are, on a dark table for which the camera has opened up.
PAINTS = {"yellow": (100, 320, 350), "orange": (108, 232, 350), "blue": (250, 150, 70)}


def seen(color, light):
    return np.full((*RINGS.shape[:2], 3), np.minimum(np.multiply(PAINTS[color], light), 255), np.float32)


@pytest.mark.parametrize("light", [1.0, 0.75, 0.5])
@pytest.mark.parametrize("color", PAINTS)
def test_colours_whose_samples_are_burnt_out_are_told_apart_in_any_light(color, light):
    verdict = Palette({name: [seen(name, 1)] for name in PAINTS}).read(seen(color, light), np.full(3, light))
    assert verdict.color == color and verdict.runner_up_distance > 1.5 * verdict.distance
