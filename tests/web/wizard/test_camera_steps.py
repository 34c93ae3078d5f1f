"""The camera steps, shown rendered pictures at made-up times."""

from itertools import count

import cv2
import numpy as np
import pytest

from calibration.file import Photo
from referee.errors import RefereeError
from referee.games.kiwis.photo_checks import SLANT, BoxChecks
from referee.games.sentences import event_text
from referee.imaging.grid import Grid
from referee.rules.setup import Setup
from referee.web.wizard.camera_steps import LAID_SECONDS, CaptureStep, CheckStep
from referee.web.wizard.draft import Draft
from tests.web.wizard.hands import with_arm


@pytest.fixture(scope="module")
def box(calibration_of):
    return Draft("kiwis").with_empty(calibration_of("kiwis-3").empty)


@pytest.fixture(scope="module")
def pictures(calibration_of):
    return {color: photo.image for color, photo in calibration_of("kiwis-3").samples.items()}


class Camera:
    def __init__(self, step, draft):
        self.step, self.draft, self.clock = step, draft, count(0, LAID_SECONDS + 0.1)

    def glimpse(self, image):
        look = self.step.look(self.draft, image, next(self.clock))
        self.draft = look.draft or self.draft
        return look

    def rest_on(self, image):
        self.glimpse(image)
        return self.glimpse(image)

    @property
    def colors(self):
        return [(sample.name, len(sample.pieces)) for sample in self.draft.samples]


def only(cells, picture, onto, grid):
    """`onto`, with these crates as they are in `picture`."""
    mask = np.zeros(picture.shape[:2], np.uint8)
    for row, column in cells:
        outline = grid.to_pixels(np.add([[0, 0], [1, 0], [1, 1], [0, 1]], (column, row)))
        cv2.fillPoly(mask, [outline.astype(np.int32)], 1)
    return np.where(mask[..., None], picture, onto)


def test_a_colour_is_taken_once_and_only_with_hands_gone_and_pieces_at_rest(box, pictures):
    camera = Camera(CaptureStep(), box)
    assert camera.rest_on(box.empty.image).state == "bare"
    assert camera.rest_on(with_arm(pictures["pink"])).state == "hand"
    assert (camera.glimpse(pictures["pink"]).state, camera.colors) == ("moving", [])
    assert camera.glimpse(pictures["pink"]).draft
    assert not camera.rest_on((pictures["pink"] * 0.8).astype(np.uint8)).draft
    assert camera.colors == [("pink", 4)]


def test_a_shadow_or_another_lamp_is_neither_a_hand_nor_a_piece(box, pictures):
    camera, empty = Camera(CaptureStep(), box), box.empty.image
    shade = np.interp(np.linspace(0, 1, empty.shape[1]), [0.35, 0.55], [0.6, 1])[:, None]
    for light in (shade, (0.6, 0.7, 0.85)):
        assert camera.rest_on((empty * light).astype(np.uint8)).state == "bare"
    assert camera.rest_on((pictures["pink"] * shade).astype(np.uint8)).state == "taken"


def test_a_slow_hand_adds_to_a_colour_and_leftovers_do_not_get_into_the_next(box, pictures):
    camera, empty = Camera(CaptureStep(), box), box.empty.image
    assert "a few more" in camera.rest_on(only([(0, 1)], pictures["pink"], empty, box.grid)).text
    camera.rest_on(only([(0, 1), (1, 3)], pictures["pink"], empty, box.grid))
    assert camera.colors == [("pink", 2)]
    camera.rest_on(pictures["pink"])
    mixed = only([(3, 2), (3, 3)], pictures["blue"], pictures["pink"], box.grid)
    assert camera.rest_on(mixed).text == "Take the pink ones away first."
    camera.rest_on(pictures["blue"])
    assert camera.rest_on(pictures["pink"]).state == "refused"
    assert camera.colors == [("pink", 4), ("blue", 4)]


def test_the_last_check_calls_each_landing_and_reads_out_only_the_new_ones(calibration_of, pictures):
    draft = Draft.of(calibration_of("kiwis-3"))
    camera = Camera(CheckStep(draft), draft)
    first = camera.glimpse(pictures["green"])
    assert (len(first.calls), first.update) == (4, None)
    assert camera.rest_on(draft.empty.image).calls == []
    landed = camera.rest_on(only([(1, 1)], pictures["blue"], draft.empty.image, draft.grid))
    assert (
        landed.calls
        == [event_text(event, Setup("kiwis")) for event in landed.update.new_events]
        == ["Blue lands in B2."]
    )


def test_aiming_names_each_fault(box):
    image, corners = box.empty.image, box.grid.corners

    def kinds(image, corners=corners):
        return [
            each.kind
            for each in BoxChecks(image, None if corners is None else Grid.from_corners(corners, 4, 4)).advice(image)
        ]

    left = int(corners[:, 0].min())
    assert kinds(image) == []
    assert kinds(image // 5) == ["dark"]
    assert kinds(cv2.GaussianBlur(image, (0, 0), 5)) == ["blurred"]
    assert kinds(cv2.circle(image.copy(), corners.mean(axis=0).astype(int), 70, (255, 255, 255), -1)) == ["glare"]
    assert kinds(image[:, left:], corners - (left, 0)) == ["cut_off"]
    assert kinds(cv2.resize(image, None, fx=0.3, fy=0.3, interpolation=cv2.INTER_AREA), corners * 0.3) == ["small"]
    assert kinds(image, None) == ["no_box"]


@pytest.mark.parametrize(("degrees", "is_advised"), [(25, False), (52, True)])
def test_a_camera_that_is_too_low_is_named(box, degrees, is_advised):
    """The picture is laid on the table and seen from aside, so only the angle tells."""
    image, corners = box.empty.image, box.grid.corners
    size, tilt = np.array(image.shape[1::-1]), np.radians(degrees)
    x, y = np.array([[-1, 1, 1, -1], [-1, -1, 1, 1]]) * 0.2
    seen = size / 2 + 1.1 * size[0] * np.column_stack([x, y * np.cos(tilt)]) / (1 - y * np.sin(tilt))[:, None]
    slanted = cv2.warpPerspective(image, cv2.findHomography(corners, seen)[0], size, borderMode=cv2.BORDER_REPLICATE)
    assert (SLANT in BoxChecks(slanted, Grid.from_corners(seen, 4, 4)).advice(slanted)) == is_advised


def test_a_typed_name_stays_and_is_not_suggested_again(box, calibration_of):
    photos = calibration_of("kiwis-3").samples
    draft = box.with_color(photos["pink"]).renamed(1, " Blue ").with_color(photos["blue"])
    first, second = (sample.name for sample in draft.samples)
    assert (first, second.casefold() != "blue") == ("Blue", True)
    for name in ("BLUE", "", "a,b", "x" * 41):
        with pytest.raises(RefereeError):
            draft.renamed(2, name)


def test_colours_with_little_between_them_are_named(box, calibration_of):
    pink = calibration_of("kiwis-3").samples["pink"]
    draft = box.with_color(pink).renamed(1, "pink")
    rosy = pink.image.copy()
    for piece in draft.samples[0].pieces:
        inside = cv2.fillPoly(np.zeros(rosy.shape[:2], np.uint8), [piece.astype(np.int32)], 1) > 0
        rosy[inside] = rosy[inside] * (0.93, 1, 1)
    draft = (
        draft.with_color(Photo.of("rosy", rosy))
        .renamed(2, "rose")
        .with_color(calibration_of("kiwis-3").samples["blue"])
    )
    assert draft.alike_colors() == [("pink", "rose")]


def test_a_grid_that_is_not_found_must_be_placed_before_any_colour(calibration_of):
    draft = Draft("kiwis").with_empty(calibration_of("splash-1").empty)
    with pytest.raises(RefereeError, match="place the grid"):
        draft.with_color(calibration_of("kiwis-3").samples["pink"])
    corners = tuple(map(tuple, draft.grid_or_guess().corners))
    with pytest.raises(RefereeError, match="out of order"):
        draft.with_grid(4, 4, corners[::-1])
    assert draft.with_grid(3, 5, corners).grid.cols == 5
