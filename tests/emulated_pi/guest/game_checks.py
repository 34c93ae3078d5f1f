"""A game that a dying worker and then a power cut interrupt."""

import json
import os
import signal
from pathlib import Path

from service import api, run_with, settings, sh, unit, until

TABLE = Path("/mnt/checkout/fixtures/images/kiwis-3")
# Photos are never dropped, so the calls do not depend on the emulated processor's speed.
STILLS = TABLE / "stills"
TRUTH = json.loads((TABLE / "truth.json").read_text())["recordings"]["stills"]
SEEN = Path("/root/seen.json")


def calibrate():
    photos = {photo.stem: photo for photo in (TABLE / "calibration").glob("*.jpg")}
    empty = photos.pop("empty")
    samples = " ".join(f"--sample {color}={photo}" for color, photo in sorted(photos.items()))
    sh(f"referee calibrate --game kiwis --empty {empty} {samples}")


def play(is_far_enough):
    api("game", {"game": "kiwis", "players": TRUTH["players"], "mode": TRUTH["mode"]})
    return follow(is_far_enough)


def follow(is_far_enough):
    return until("the game is far enough", lambda: is_far_enough(game := api("game")) and game, 300)


def _worker():
    service = Path("/sys/fs/cgroup" + unit("ControlGroup"), "cgroup.procs").read_text().split()
    (worker,) = (pid for pid in service if "referee.match.worker" in Path("/proc", pid, "cmdline").read_text())
    return int(worker)


def power_cut():
    calibrate()
    run_with(settings(STILLS, mute=True))
    play(lambda game: len(game["events"]) >= 2)
    os.kill(killed := _worker(), signal.SIGKILL)
    game = follow(lambda game: len(game["events"]) >= 6)
    assert game["result"] is None and _worker() != killed
    SEEN.write_text(json.dumps(game))
    sh(f"sync {SEEN}")


def resumed():
    """No call that had been shown is lost, and the same game goes on to the right end.

    A cut between a call and the saving of its picture leaves nothing to compare with, and then the referee must ask.
    """
    seen, game = json.loads(SEEN.read_text()), follow(lambda game: game["result"])
    print(f"{len(seen['events'])} calls before the cut, {len(game['events'])} in all. Doubts: {game['doubts']}")
    assert (game["game_id"], game["events"][: len(seen["events"])]) == (seen["game_id"], seen["events"]), game
    is_right = (game["stacks"], game["result"]["winners"]) == (TRUTH["stacks"], TRUTH["result"]["winners"])
    assert is_right or (game["result"]["provisional"] and game["doubts"][0]["reason"] == "restarted"), game
