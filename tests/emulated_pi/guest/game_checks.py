"""A game that a power cut interrupts."""

import json
from pathlib import Path

from service import api, run_with, settings, sh, until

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


def power_cut():
    calibrate()
    run_with(settings(STILLS, mute=True))
    game = play(lambda game: len(game["events"]) >= 5)
    assert game["result"] is None
    SEEN.write_text(json.dumps(game))
    sh(f"sync {SEEN}")


def resumed():
    """No call that had been shown is lost, and the same game goes on to the right end."""
    seen, game = json.loads(SEEN.read_text()), follow(lambda game: game["result"])
    print(f"{len(seen['events'])} calls before the cut, {len(game['events'])} in all. Doubts: {game['doubts']}")
    assert (game["game_id"], game["events"][: len(seen["events"])]) == (seen["game_id"], seen["events"]), game
    assert (game["stacks"], game["result"]["winners"]) == (TRUTH["stacks"], TRUTH["result"]["winners"]), game
