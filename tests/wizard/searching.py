import zlib

import pytest

from calibration.gridfinder import find_grid
from referee.games import learn
from referee.photo_checks.crate_shapes import CrateShapes

KNOWN = {}


def remembering(work, key_of):
    def remembered(*arguments):
        key = (work, key_of(*arguments))
        if key not in KNOWN:
            KNOWN[key] = work(*arguments)
        return KNOWN[key]

    return remembered


@pytest.fixture(autouse=True, scope="module")
def one_search_a_picture():
    """These tests show the same few photos again and again, and reading them afresh would be most of their time."""
    search = remembering(find_grid, lambda image, shape=None: (zlib.crc32(image.tobytes()), shape))
    shapes = remembering(CrateShapes.of, lambda image, grid: (zlib.crc32(image.tobytes()), grid.homography.tobytes()))
    learned = remembering(learn, lambda calibration: calibration.to_bytes())
    with pytest.MonkeyPatch.context() as patch:
        for module in ("calibration.kiwis.box", "referee.wizard.draft", "referee.wizard.camera_steps"):
            patch.setattr(f"{module}.find_grid", search)
        for module in ("referee.wizard.draft", "referee.photo_checks", "referee.live.game_tables"):
            patch.setattr(f"{module}.learn", learned)
        patch.setattr(CrateShapes, "of", shapes)
        yield
