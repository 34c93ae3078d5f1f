import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.random import default_rng

from fixtures.playroom.kiwis.artwork import kiwi_faces
from fixtures.playroom.splash.artwork import balloon_faces, rabbit_faces
from fixtures.playroom.wardrobe import surfaces
from fixtures.playroom.wardrobe.canvas import filled, stick


def pieces(seed):
    rng = default_rng(seed)
    balloons = balloon_faces(rng, ["red"], are_round=seed % 2 == 0)
    return np.array([*kiwi_faces(rng, ["pink"])["pink"], *balloons.values(), *rabbit_faces(rng, 1)])


def test_a_seed_draws_the_same_pieces_each_time_and_the_next_draws_others():
    drawn = np.array([pieces(0), pieces(1)])
    assert np.array_equal(drawn[0], pieces(0))
    assert (np.abs(drawn[0] - drawn[1]).mean(axis=(1, 2, 3)) > 1).all()
    assert (drawn.std(axis=(2, 3)).max(axis=2) > 5).all(), "a face is blank"


def test_tables_run_from_dark_to_pale_and_from_plain_to_patterned(monkeypatch):
    monkeypatch.setattr(surfaces, "PIXELS", 160)
    greys = np.array([surfaces.table(default_rng(seed)).mean(axis=2) for seed in range(30)])
    shades, contrasts = greys.mean(axis=(1, 2)), greys.std(axis=(1, 2))
    assert shades.min() < 70 and shades.max() > 200
    assert contrasts.min() < 5 and contrasts.max() > 20


@settings(max_examples=25)
@given(st.floats(0.1, 0.3), st.floats(0.25, 0.75), st.floats(0.25, 0.75), st.floats(0, 360))
def test_a_cutout_is_stuck_whole_where_it_is_asked_for(size, x, y, degrees):
    cover = stick(filled(0), np.ones((256, 256, 4), np.float32), size, (x, y), degrees)[..., 0]
    assert cover.mean() == pytest.approx(size**2, rel=0.05)
    assert np.argwhere(cover > 0.5).mean(axis=0) / 256 == pytest.approx((y, x), abs=0.01)
