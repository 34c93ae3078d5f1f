"""The slow clock, and with it the live pipeline under any timing."""

from concurrent.futures import Future
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.benchmark.slow_clock import SlowClock
from referee.match.pipeline import MOST_CLOSE_UPS, WHOLE_FRAMES, Pipeline
from referee.sources.ring import CAPACITY
from tests.match.staged import FPS, STATE, WorkerHere, film, watcher_of


def play(frames, readings=None, glance=lambda index: 0.0, new_round_at=None):
    """Ten times slower, on a CPU clock that moves only by these costs. `readings` has one for each frame to read."""
    spent, readings = [0.0], readings or {}

    def spend(seconds):
        spent[0] += seconds

    watcher, reported = watcher_of(readings, lambda frame: spend(glance(frame.index)))
    clock = SlowClock(film(frames), 10, WorkerHere(readings.get), lambda: spent[0])
    clock.seen, clock.reported = list(see(clock.frames(watcher, ()), watcher, new_round_at)), reported
    return clock


def see(frames, watcher, new_round_at):
    for frame in frames:
        watcher.see(frame, STATE)
        if frame.index == new_round_at:
            watcher.new_round()
        yield frame


def delays(clock):
    return [clock.finished[index] - clock.arrived[index] for index in clock.finished]


def test_a_glance_is_late_by_ten_times_its_cost_once_the_table_is_found():
    assert delays(play(20, glance=lambda _: 0.002)) == pytest.approx([0] + [0.02] * 19)


def test_a_burst_of_glancing_drops_what_the_ring_cannot_hold():
    clock = play(80, glance=lambda index: 0.282 * (index == 1))
    assert clock.ring.dropped == 70 - CAPACITY and clock.longest_gap > 1 / FPS


def test_a_long_reading_drops_no_frame_and_keeps_few_pictures():
    clock = play(120, {1: 0.3, 60: 0.001}, glance=lambda _: 0.002)
    whole = [frame.index for frame in clock.seen[:76] if not frame.is_placeholder]

    assert clock.ring.dropped == 0 and 3 < delays(clock)[1] < 3.05
    assert whole == [*range(WHOLE_FRAMES + 1), 60]


def test_a_computer_that_cannot_keep_up_with_the_readings_drops_frames_and_does_not_hoard_them():
    clock = play(200, dict.fromkeys(range(200), 0.1))
    assert len(clock.seen) <= 200 / FPS + MOST_CLOSE_UPS + CAPACITY + 2


@given(st.dictionaries(st.integers(0, 59), st.floats(0, 0.2), max_size=20), st.floats(0, 0.004))
def test_the_report_is_told_what_it_would_be_in_a_replay_whatever_the_timing(readings, glance):
    watcher, replayed = watcher_of(readings)
    list(see(film(60), watcher, None))

    assert play(60, readings, lambda _: glance).reported == replayed


def test_frames_that_were_glanced_at_before_a_new_round_began_are_glanced_at_again():
    watcher, replayed = watcher_of(readings := {5: 0.05, 8: 0.01})
    list(see(film(30), watcher, 5))

    assert play(30, readings, new_round_at=5).reported == replayed


def test_readings_that_were_made_ahead_are_made_again_when_the_round_names_its_colours():
    (watcher, reported), frames, readings = watcher_of({1, 2}), iter(film(4)), []

    def beside(work):
        readings.append((Future(), work()))
        return readings[-1][0]

    pipeline = Pipeline(SimpleNamespace(take=lambda: next(frames, None), can_wait=False), WorkerHere(), beside)
    watcher.see(pipeline.take(watcher, ()), STATE)
    assert pipeline.take(watcher, ()) is None and pipeline.take(watcher, ("pink",)) is None
    for future, findings in readings:
        future.set_result(findings)
    while frame := pipeline.take(watcher, ("pink",)):
        watcher.see(frame, STATE)

    findings = [(found.so_far, found.colors) for _, _, found in reported if found]
    assert findings == [((1,), ("pink",)), ((1, 2), ("pink",))]
