"""Measures a served game: `python -m referee.benchmark.serving FOLDER [--games N] [--rounds N] [--upload SPEED]`."""

import json
import math
import socket
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Annotated, Any

import typer

from referee.api.replaying import Replay, rounds
from referee.benchmark.evaluation.truth import KnownSetup
from referee.benchmark.measures import peak_mb
from referee.records.game_json import game_json
from referee.records.storage.games import CalibrationFile
from referee.settings import Settings, VoiceSettings
from referee.sources.realtime import Capture, Playback
from referee.table.game_tables import GameTable, Tables
from referee.table.loop import Live
from referee.web.devices import PICTURE_SECONDS
from referee.web.server import listen, serving

HOST = "127.0.0.1"
VIDEO = "video.mp4"
READING_CLIENTS = 9
POLL_SECONDS = 0.05


class Bench:
    """A served recording with ten clients: nine that read, half of them scoreboards, and one that never does."""

    def __init__(self, live: Live, playback: Playback, port: int) -> None:
        self.live, self.playback, self.port = live, playback, port
        self.told: dict[int, dict[int, float]] = {}
        """For each game, when each client first learned its result."""
        for client in range(READING_CLIENTS):
            threading.Thread(target=self._listen, args=(client,), daemon=True).start()
        threading.Thread(target=self._watch_picture, daemon=True).start()
        self.stalled = socket.socket()
        self.stalled.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        self.stalled.connect((HOST, port))
        self.stalled.sendall(f"GET /api/screen HTTP/1.1\r\nHost: {HOST}\r\n\r\n".encode())
        while live.events.clients + live.screens.clients <= READING_CLIENTS:
            time.sleep(POLL_SECONDS)

    def call(self, method: str, path: str, body: object = None) -> bytes:
        with closing(HTTPConnection(HOST, self.port)) as connection:
            content = body if isinstance(body, bytes | None) else json.dumps(body)
            connection.request(method, path, content, {"Content-Type": "application/json"})
            return connection.getresponse().read()

    def play(self, replay: Replay) -> dict[str, Any]:
        game_id = json.loads(self.call("POST", "/api/game", asdict(replay.setup)))["game_id"]
        while len(self.told.get(game_id, ())) < READING_CLIENTS:
            time.sleep(POLL_SECONDS)
        game: dict[str, Any] = json.loads(self.call("GET", "/api/game"))
        return game

    def score(self, replay: Replay, video: Path, is_enough: Callable[[], bool]) -> int:
        """Uploads a video, and says how many of its frames were scored."""
        job = json.loads(self.call("POST", "/api/recordings", {"setup": asdict(replay.setup), "files": [video.name]}))
        self.call("POST", f"/api/uploads/recordings/{job['id']}?name={video.name}&position=0", video.read_bytes())
        self.call("POST", f"/api/recordings/{job['id']}/score")
        while job["state"] != "done" and not is_enough():
            time.sleep(PICTURE_SECONDS)
            job = json.loads(self.call("GET", f"/api/recordings/{job['id']}"))
        self.call("DELETE", f"/api/recordings/{job['id']}")
        return int(job["frames"])

    def _listen(self, client: int) -> None:
        for message in stream(self.port, "/api/screen" if client % 2 else "/api/events"):
            game = message.get("game") or message
            if game.get("result") or game.get("type") == "result":
                self.told.setdefault(game["game_id"], {}).setdefault(client, time.monotonic())

    def _watch_picture(self) -> None:
        with suppress(OSError, HTTPException):
            while True:
                self.call("GET", "/api/picture")
                time.sleep(PICTURE_SECONDS)


def stream(port: int, path: str) -> Iterator[dict[str, Any]]:
    with closing(HTTPConnection(HOST, port)) as connection, suppress(OSError, HTTPException):
        connection.request("GET", path)
        yield from (json.loads(line[5:]) for line in connection.getresponse() if line.startswith(b"data:"))


@contextmanager
def served_table(replay: Replay, capture: Capture) -> Iterator[tuple[Live, int, str]]:
    """With its port, and its link for a phone's camera."""
    game, listener = replay.setup.game, listen(HOST, 0)
    tables = Tables({game: GameTable(game, replay.table, CalibrationFile(b""))})
    with tempfile.TemporaryDirectory() as state_dir:
        live = Live(Settings(state_dir=Path(state_dir), voice=VoiceSettings(mute=True)), capture, lambda: tables)
        with serving(live, listener, None) as web:
            yield live, listener.getsockname()[1], web.https.camera_links()[0]


@contextmanager
def bench(replay: Replay, speed: float) -> Iterator[Bench]:
    with served_table(replay, playback := Playback(replay.recording, speed)) as (live, port, _):
        served = Bench(live, playback, port)
        with closing(served.stalled):
            yield served


def latency(replay: Replay, rest_seconds: float, games: int) -> str:
    """From the moment that the deciding piece's first frame at rest is due, until the last client has the result."""
    expected = _calls(game_json(next(iter(rounds(replay.steps()))).ruling))
    delays, same = [], 0
    with bench(replay, speed=1) as served:
        for _ in range(games):
            game = served.play(replay)
            delays.append(1000 * (max(served.told[game["game_id"]].values()) - served.playback.began - rest_seconds))
            same += _calls(game) == expected
        dropped = served.playback.health().dropped
    return (
        f"rest to the last client: median {statistics.median(delays):.0f} ms, most {max(delays):.0f} ms; "
        f"{same} of {games} games have replay's calls; {dropped} frames dropped"
    )


def beside_uploads(replay: Replay, video: Path, speed: float) -> str:
    """Plays a game alone, and then again while its own video is uploaded and scored over and over."""
    with bench(replay, speed) as served, ThreadPoolExecutor(1) as player:
        served.play(replay)
        alone, game, frames = served.playback.health().dropped, player.submit(served.play, replay), 0
        while not game.done():
            frames += served.score(replay, video, game.done)
        beside = served.playback.health().dropped - alone
    return f"frames dropped: {alone} alone, {beside} while scoring {frames} uploaded ones; peak {peak_mb():.0f} MB"


def memory(replay: Replay, count: int) -> str:
    peaks = []
    with bench(replay, speed=math.inf) as served:
        for _ in range(count):
            served.play(replay)
            peaks.append(peak_mb())
    shown = sorted({1, math.ceil(count / 10), math.ceil(count / 2), count})
    return "peak memory: " + ", ".join(f"{peaks[number - 1]:.0f} MB after round {number}" for number in shown)


def _calls(game: dict[str, Any]) -> list[str]:
    return [event["text"] for event in game["events"]] + [game["result"]["announcement"]]


def main(
    folder: Path,
    games: Annotated[int, typer.Option(min=0, help="How many games to time, in real time.")] = 5,
    count: Annotated[int, typer.Option("--rounds", min=0, help="How many rounds to serve in a row, flat out.")] = 100,
    upload: Annotated[
        float, typer.Option(min=0, metavar="SPEED", help="Play at this speed beside an upload; 1 is real time.")
    ] = 0,
) -> None:
    """FOLDER is a set-up with a truth.json and a video.mp4."""
    known = KnownSetup.load(folder)
    replay, truth = known.replay(VIDEO), known.truth.recordings[VIDEO]
    if count:
        print(memory(replay, count), flush=True)
    if games:
        deciding = truth.result.frame or truth.events[-1].frame
        print(latency(replay, next(f.time for f in replay.recording.frames() if f.index == deciding), games))
    if upload:
        print(beside_uploads(replay, folder / VIDEO, upload))


if __name__ == "__main__":
    typer.run(main)
