"""The benchmark's bookkeeping. Nothing here depends on how long anything takes."""

import json
import shutil
from itertools import islice

from referee.sources.video import Video
from tests.sources.films import write_film


def test_a_short_game_is_measured_in_every_way(run, images, truth_of, tmp_path):
    truth, frames = truth_of("kiwis-3"), 20
    shutil.copytree(images / "kiwis-3/calibration", tmp_path / "calibration")
    opening = [frame.image for frame in islice(Video.open(images / "kiwis-3/video.mp4").frames(), frames)]
    write_film(tmp_path / "short.mp4", opening, fps=10)
    truth["recordings"] = {"short.mp4": {"events": [], "result": {"winners": [], "reason": "points"}}}
    (tmp_path / "truth.json").write_text(json.dumps(truth))
    measured = json.loads(run("benchmark", tmp_path, "--repeats", "1", "--slowdown", "1", "--json").out)
    speed, slow = measured["speed"], measured["slow"]
    assert speed["frames"] == frames and speed["p50_ms"] <= speed["p95_ms"] <= speed["p99_ms"] <= speed["max_ms"]
    assert round(speed["ratio"] * speed["decode_ms"], 6) == round(speed["referee_ms"], 6)
    assert (slow["same_calls"], slow["verdict_right"], slow["wrong_calls"], slow["win_ms"]) == (True, True, 0, None)
