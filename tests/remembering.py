"""The tests show the same few photos again and again, and reading them afresh would be much of their time."""

import sys
import zlib
from dataclasses import replace

import pytest

from calibration.gridfinder import find_grid
from referee.games import GAMES
from referee.games.kiwis.crate_shapes import CrateShapes


def remembering(work, key_of):
    known = {}

    def remembered(*arguments, **named):
        key = key_of(*arguments, **named)
        if key not in known:
            known[key] = work(*arguments, **named)
        return known[key]

    return remembered


def imports(module, function):
    return getattr(module, "__dict__", {}).get(function.__name__) is function


def pixels(image):
    return image.shape, zlib.crc32(image.tobytes())


@pytest.fixture(autouse=True, scope="session")
def each_photo_is_read_once():
    searchers = [module for module in list(sys.modules.values()) if imports(module, find_grid)]
    search = remembering(find_grid, lambda image, shape=None: (pixels(image), shape))
    shapes = remembering(CrateShapes.of, lambda image, grid: (pixels(image), grid.homography.tobytes()))
    with pytest.MonkeyPatch.context() as patch:
        for module in searchers:
            patch.setattr(module, "find_grid", search)
        for name, game in GAMES.items():
            learn = remembering(game.learn, lambda calibration: zlib.crc32(calibration.to_bytes()))
            patch.setitem(GAMES, name, replace(game, learn=learn))
        patch.setattr(CrateShapes, "of", shapes)
        yield
