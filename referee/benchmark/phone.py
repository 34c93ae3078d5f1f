"""Compares a phone's delay with a local camera's: `python -m referee.benchmark.phone FOLDER [--games N]`.

The phone is the system's Chromium, driven by Playwright, with the folder's video as its camera.
"""

import os
import shutil
import tempfile
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer
from playwright.sync_api import sync_playwright

from referee.api.replaying import Replay, rounds
from referee.benchmark.evaluation.truth import KnownSetup
from referee.benchmark.serving import POLL_SECONDS, VIDEO, served_table, stream
from referee.errors import RefereeError
from referee.games.sentences import announcement, event_text
from referee.records.moment import Moment
from referee.rules.ruling import Ruling
from referee.sources.phone import Phone
from referee.sources.realtime import Capture, Playback
from referee.sources.recording import open_recording
from referee.table.loop import Live

CHROMIUMS = ("chromium", "chromium-browser", "chromium-headless-shell")
# Chromium plays an MJPEG file at this rate, over and over.
FPS = 30
# The first picture is held this long, while the camera settles and the table is found.
BEFORE_SECONDS = 7
# The last is held this long, until the page is closed.
AFTER_SECONDS = 4


@dataclass
class Timings:
    delays: list[float] = field(default_factory=list)
    """Seconds from the capture of the frame on which a call was made until a scoreboard's stream had that call."""
    same_games: int = 0
    pictures: int = 0
    bytes: int = 0
    seconds: float = 0.0

    @property
    def p95(self) -> float:
        return 1000 * float(np.percentile(self.delays, 95))

    def __str__(self) -> str:
        network = f", {self.bytes * 8e-6 / self.seconds:.1f} Mbit/s" if self.bytes else ""
        return (
            f"{len(self.delays)} calls, median {1000 * np.median(self.delays):.0f} ms, p95 {self.p95:.0f} ms; "
            f"{self.pictures / self.seconds:.1f} frames a second{network}; {self.same_games} games with replay's calls"
        )


class CountingPhone(Phone):
    sent = 0

    def receive(self, page: str, jpeg: bytes, taken: float) -> None:
        super().receive(page, jpeg, taken)
        self.sent += len(jpeg)


class ServedRound:
    """One served game. Its calls are timed by their ids."""

    def __init__(self, live: Live, port: int) -> None:
        self.live = live
        self.frame_times: dict[int, float] = {}
        self.shown: dict[int, float] = {}
        live.listeners.append(self._note)
        threading.Thread(target=self._watch, args=(port,), daemon=True).start()

    def _note(self, moment: Moment) -> None:
        if moment.frame and moment.update:
            self.frame_times |= {event.call.id: moment.frame.time for event in moment.update.new_events}

    def _watch(self, port: int) -> None:
        for message in stream(port, "/api/screen"):
            for event in message["game"]["events"] if message.get("game") else ():
                self.shown.setdefault(event["id"], time.time())

    def play(self, replay: Replay, seconds: float, measures: Timings, expected: list[str]) -> None:
        def seen() -> int:
            health = self.live.capture.health()
            return health.frames - health.dropped

        self.live.ask(lambda flow: flow.start(replay.setup)).result()
        before = seen()
        time.sleep(seconds)
        measures.pictures += seen() - before
        measures.seconds += seconds
        self.live.ask(lambda flow: flow.finish()).result()
        measures.same_games += self.live.ask(lambda flow: _calls(flow.current.match.ruling)).result() == expected

    def delays(self, zero: float) -> list[float]:
        """`zero` is when, by `time.time`, a frame with the time 0 was taken."""
        return [self.shown[id] - zero - taken for id, taken in self.frame_times.items() if id in self.shown]


def _calls(ruling: Ruling) -> list[str]:
    """Two landings that are a frame apart may be called in either order."""
    return [*sorted(event_text(event, ruling.state.setup) for event in ruling.state.events), str(announcement(ruling))]


def _film(replay: Replay, path: Path, noise: float) -> float:
    """Writes the camera's file, and returns the seconds of the game in it."""
    random, count = np.random.default_rng(0), 0
    with path.open("wb") as file:
        for frame in replay.recording.frames():
            if count == 0:
                grains = [random.normal(0, noise, frame.image.shape).astype(np.int16) for _ in range(7)]
            while count <= (BEFORE_SECONDS + frame.time) * FPS + 0.5:
                noisy = cv2.add(frame.image, grains[count % len(grains)], dtype=cv2.CV_8U)
                file.write(jpeg := cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes())
                count += 1
        file.write(jpeg * AFTER_SECONDS * FPS)
    return frame.time


def _locally(replay: Replay, film: Path, seconds: float, measures: Timings, expected: list[str]) -> None:
    with served_table(replay, playback := Playback(open_recording([film], FPS))) as (live, port, _):
        round = ServedRound(live, port)
        round.play(replay, BEFORE_SECONDS + seconds + 1, measures, expected)
        measures.delays += round.delays(playback.began + time.time() - time.monotonic())


def _by_phone(replay: Replay, film: Path, seconds: float, measures: Timings, expected: list[str]) -> None:
    if not (chromium := next(filter(None, map(shutil.which, CHROMIUMS)), None)):
        raise RefereeError("This benchmark needs Chromium", "install it.")
    flags = [
        "--use-fake-device-for-media-stream",
        "--use-fake-ui-for-media-stream",
        f"--use-file-for-fake-video-capture={film}",
    ]
    with (
        served_table(replay, capture := Capture(phone := CountingPhone())) as (live, port, link),
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=flags) as browser,
    ):
        page = browser.new_page(
            viewport={"width": 390, "height": 800}, ignore_https_errors=True, permissions=["camera"]
        )
        page.goto(link)
        page.get_by_role("button", name="Start the camera").click()
        page.wait_for_function("() => document.querySelector('video').videoWidth")
        ends = time.monotonic() + BEFORE_SECONDS + seconds + 1
        while not capture.health().frames:
            if time.monotonic() > ends:
                raise RefereeError("Chromium sent no pictures", "run this on a quieter machine.")
            time.sleep(POLL_SECONDS)
        round, phone.sent = ServedRound(live, port), 0
        round.play(replay, ends - time.monotonic(), measures, expected)
        measures.bytes += phone.sent
        measures.delays += round.delays(0)


def main(
    folder: Path,
    games: Annotated[int, typer.Option(min=1, help="How many games to time each way, in real time.")] = 5,
    noise: Annotated[float, typer.Option(min=0, help="A sensor's noise, in levels of 255. Renders have none.")] = 3,
) -> None:
    """FOLDER is a set-up with a truth.json and a video.mp4."""
    replay, local, phone = KnownSetup.load(folder).replay(VIDEO), Timings(), Timings()
    expected = _calls(next(iter(rounds(replay.steps()))).ruling)
    with tempfile.TemporaryDirectory() as scratch:
        seconds = _film(replay, film := Path(scratch) / "camera.mjpeg", noise)
        for _ in range(games):
            _locally(replay, film, seconds, local, expected)
            _by_phone(replay, film, seconds, phone, expected)
    print(f"local camera: {local}\nphone:        {phone}")
    print(f"the phone adds {phone.p95 - local.p95:.0f} ms at p95; load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    typer.run(main)
