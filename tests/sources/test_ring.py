import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from referee.sources.frame import Frame
from referee.sources.ring import Ring

PICTURE = np.zeros((2, 2, 3), np.uint8)
PERIOD = 1 / 30


def frame(index):
    return Frame(PICTURE, index, index * PERIOD)


def test_a_long_stall_thins_the_frames_evenly():
    ring = Ring(6)
    for index in range(30):
        ring.put(frame(index))
    kept = list(iter(ring.take, None))
    assert (len(kept), ring.dropped, kept[-1].index) == (6, 24, 29)
    assert max(taken.lost for taken in kept) < 0.3


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.booleans(), max_size=80), st.integers(1, 8))
def test_frames_stay_in_order_and_every_dropped_one_is_accounted_for(puts, capacity):
    ring, taken, count = Ring(capacity), [], 0
    for put in puts:
        if put:
            ring.put(frame(count))
            count += 1
        elif ring:
            taken.append(ring.take())
        assert len(ring) <= capacity
    taken += iter(ring.take, None)
    assert len(taken) + ring.dropped == count
    for before, after in zip([frame(-1), *taken], taken, strict=False):
        assert after.lost == pytest.approx((after.index - before.index - 1) * PERIOD)
