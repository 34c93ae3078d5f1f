import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.benchmark.slow_clock import SlowClock
from referee.sources.frame import Frame
from referee.sources.ring import CAPACITY

FPS = 25


def analyse(costs, started=True, preparing=0.0, slowdown=10):
    """Plays as many frames as there are costs, on a CPU clock that moves only by them."""
    spent = 0.0
    clock = SlowClock(lambda: started, slowdown, lambda: spent)

    def prepare(_):
        nonlocal spent
        spent += preparing

    for frame in clock.frames((Frame(None, index, index / FPS) for index in range(len(costs))), prepare):
        spent += costs[frame.index]
    return clock


def test_analysis_that_keeps_up_is_late_by_ten_times_its_cost():
    clock = analyse([0.002] * 20)
    assert clock.ring.dropped == 0
    assert [clock.finished[index] - clock.arrived[index] for index in range(20)] == pytest.approx([0.02] * 20)


def test_a_burst_delays_the_next_frames_and_drops_what_the_ring_cannot_hold():
    clock = analyse([0.282] + [0] * 79)
    assert clock.ring.dropped == 70 - CAPACITY and clock.longest_gap > 1 / FPS
    assert (clock.finished[70], clock.finished[71]) == pytest.approx((2.82, 71 / FPS))


def test_the_cameras_thread_delays_a_frame_but_works_beside_the_analysis():
    clock = analyse([0.003] * 60, preparing=0.003)
    assert clock.ring.dropped == 0 and clock.finished[59] - clock.arrived[59] == pytest.approx(0.06)


def test_a_cameras_thread_that_cannot_keep_up_falls_behind():
    clock = analyse([0] * 10, preparing=0.005)
    assert clock.finished[9] == pytest.approx(0.5)


def test_finding_the_table_is_not_charged():
    assert analyse([1.0] * 20, started=False).ring.dropped == 0


@given(st.lists(st.floats(0, 0.05), min_size=1, max_size=90), st.integers(1, 20))
def test_every_frame_is_dropped_or_analysed_after_it_arrives_and_one_at_a_time(costs, slowdown):
    clock, free = analyse(costs, slowdown=slowdown), 0.0
    assert len(clock.finished) + clock.ring.dropped == len(costs) and len(costs) - 1 in clock.finished
    for index, finished in clock.finished.items():
        assert finished == pytest.approx(max(free, index / FPS) + slowdown * costs[index])
        free = finished
