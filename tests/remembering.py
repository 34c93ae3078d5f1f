"""The tests show the same few photos again and again, and reading them afresh would be much of their time."""

import sys
import zlib
from dataclasses import replace
from functools import lru_cache

import pytest

from calibration.file import Photo
from calibration.gridfinder import find_grid
from referee.games import GAMES, photo_checks
from referee.games.kiwis import photo_checks as box_checks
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


def photos_and_choices(calibration):
    """What a photo is called shows only in a refusal, and those are not remembered."""
    photos = calibration.empty, calibration.rabbits, *calibration.samples.values()
    choices = tuple(calibration.samples), calibration.grid, calibration.corners, calibration.box_confirmed
    return tuple(photo and photo.jpeg for photo in photos), choices, calibration.lessons


@pytest.fixture(autouse=True, scope="session")
def each_photo_is_read_once():
    searchers = [module for module in list(sys.modules.values()) if imports(module, find_grid)]
    search_for = remembering(find_grid, lambda image, shape: (pixels(image), shape))

    def search(image, shape=None):
        found = search_for(image, None)
        return found if found and (found.rows, found.cols) == shape else search_for(image, shape)

    read = remembering(photo_checks.read_sample, lambda photo, table: (photo.jpeg, table))
    shapes = remembering(CrateShapes.of, lambda image, grid: (pixels(image), grid.homography.tobytes()))
    decoded = lru_cache(maxsize=24)(Photo.decode)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Photo, "decode", lambda photo: decoded(photo).copy())
        for module in searchers:
            patch.setattr(module, "find_grid", search)
        for module in (photo_checks, box_checks):
            patch.setattr(module, "read_sample", read)
        for name, game in GAMES.items():
            learn = remembering(game.learn, photos_and_choices)
            patch.setitem(GAMES, name, replace(game, learn=learn))
        patch.setattr(CrateShapes, "of", shapes)
        yield
