import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.records.annotate import draw
from referee.vision.watcher import Mark

GREY = np.full((720, 960, 3), 128, np.uint8)
GREY.flags.writeable = False
SQUARE = np.array([[100, 300], [200, 300], [200, 400], [100, 400]], float)


def test_a_mark_is_drawn_in_its_swatch_and_nowhere_else():
    drawn = draw(GREY, [Mark(SQUARE, "red")], {"red": (250, 10, 20)})
    assert drawn[300, 150].tolist() == drawn[350, 100].tolist() == [20, 10, 250]
    rows, columns = np.nonzero((drawn != GREY).any(axis=2))
    assert rows.min() > 294 and rows.max() < 406 and columns.min() > 94 and columns.max() < 206


def test_an_open_mark_is_not_closed():
    assert draw(GREY, [Mark(SQUARE, closed=False)], {})[350, 100].tolist() == [128] * 3


def test_a_gap_is_enlarged_in_the_corner():
    image = GREY.copy()
    image[340:350, 140:150] = (0, 255, 0)
    drawn = draw(image, [Mark(np.array([[150.0, 350], [152, 350]]), closed=False, enlarge=True)], {})
    assert np.count_nonzero(drawn[:240, 720:, 1] > drawn[:240, 720:, 0] + 100.0) > 20 * 10 * 10


def test_the_caption_is_at_the_bottom():
    drawn = draw(GREY, [], {}, "Zoë wins.")
    assert (drawn[:660] == 128).all() and drawn[660:].max() == 255


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.floats(-500, 500), st.floats(-500, 500)), max_size=4),
    st.text("Zoë 青\n🥝", max_size=60),
    st.integers(1, 80),
)
def test_marks_and_words_may_stick_out_of_any_picture(points, words, side):
    image = GREY[:side, : 2 * side]
    assert draw(image, [Mark(np.array(points), "mauve", words, enlarge=True)], {}, words).shape == image.shape
