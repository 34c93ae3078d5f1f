import pytest

from referee.match import play
from referee.records.game_json import game_json
from referee.rules.setup import Setup
from referee.sources.recording import open_recording


@pytest.mark.parametrize("name", ["kiwis-3", "kiwis-6"])
@pytest.mark.parametrize("recording", ["stills", "video.mp4"])
def test_every_landing_is_called_on_time_and_the_verdict_is_right(images, table_of, truth_of, name, recording):
    truth = truth_of(name)["recordings"][recording]
    frames = open_recording([images / name / recording]).frames()
    *_, last = play(frames, Setup("kiwis", tuple(truth["players"]), truth["mode"]), table_of(name).watcher())
    judged = game_json(last.match.ruling)

    def in_order(events):
        return sorted(events, key=lambda event: event["cell"])

    called = in_order(event for event in judged["events"] if event["type"] == "landed")
    for call, event in zip(called, in_order(truth["events"]), strict=True):
        assert (call["cell"], call["color"]) == (event["cell"], event["color"])
        assert 0 <= call["frame"] - event["frame"] <= (truth["fps"] or 0) / 3
    assert judged["stacks"] == truth["stacks"]
    assert judged["result"]["winners"] == truth["result"]["winners"]
    assert judged["result"]["reason"] == truth["result"]["reason"]
    assert not judged["result"]["provisional"]
    assert "missed" in [event["type"] for event in judged["events"]]


def test_kiwis_that_lean_are_counted_as_launched_but_not_stacked(game):
    played = game("kiwis-6", "stills")
    judged = played.judged(played.frames[:4])

    assert [event["type"] for event in judged["events"]] == ["landed", "askew", "askew"]
    assert judged["kiwis_left"] == {"red": 9, "blue": 8}
    assert sum(len(stack) for row in judged["stacks"] for stack in row) == 1


def test_a_recording_that_starts_with_kiwis_gives_the_tops_and_provisional_points(game, landings):
    played = game("kiwis-6", "stills")
    judged = played.judged(played.frames[12:13])

    assert dict(landings(judged)) == dict(played.landings(until=12))
    assert judged["result"]["provisional"]
    assert "already" in judged["doubts"][0]["message"]


def test_photos_with_many_landings_between_them_make_the_points_provisional(game, landings):
    played = game("kiwis-6", "stills")
    judged = played.judged(played.frames[0:13:6])

    assert dict(landings(judged)) == dict(played.landings(until=12))
    assert judged["result"]["provisional"]


def test_a_repeated_photo_changes_nothing(game):
    played = game("kiwis-6", "stills").until(9)
    judged = played.judged(frame for frame in played.frames for _ in range(2))

    assert judged["stacks"] == played.stacks()
    assert judged["doubts"] == []
