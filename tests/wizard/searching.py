import zlib

import pytest

from calibration.gridfinder import find_grid

FOUND = {}


@pytest.fixture(autouse=True, scope="module")
def one_search_a_picture():
    """Every change to a draft searches the same empty box again, which would be half of these tests' time."""

    def remembered(image, shape=None):
        key = zlib.crc32(image.tobytes()), shape
        if key not in FOUND:
            FOUND[key] = find_grid(image, shape)
        return FOUND[key]

    with pytest.MonkeyPatch.context() as patch:
        for module in ("calibration.kiwis.box", "referee.wizard.draft", "referee.wizard.camera_steps"):
            patch.setattr(f"{module}.find_grid", remembered)
        yield
