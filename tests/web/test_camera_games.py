"""A recorded game reaches the referee through Chromium and through an MJPEG server, with a cut in the middle.

Each picture waits until the last has been refereed, and carries the recording's time, so no machine is too slow.
"""

import base64
import re
import time
from itertools import count, islice
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from referee.match import play
from referee.records.game_json import game_json
from referee.records.storage.games import CalibrationFile
from referee.rules.setup import Setup
from referee.sources.phone import Phone
from referee.sources.realtime import Capture
from referee.sources.recording import open_recording
from referee.sources.stream import Stream
from referee.table.game_tables import GameTable, Tables
from referee.vision.unread import HIDING_SECONDS
from tests.sources.network_cameras import HANG_UP, Mjpeg
from tests.sources.phone_stand_in import jpeg
from tests.table.waiting import eventually
from tests.web.conftest import PHONE

STEPPED_CAMERA = Path(__file__).with_name("stepped_camera.js")
PLAYERS = ("pink", "yellow", "green")
# Every third frame of the first six seconds. No kiwi lands during the cut.
SHOWN, CUT = (24, 190, 3), range(96, 150)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    for limit in ("phone.STALL_SECONDS", "stream.STALL_SECONDS", "stream.OPEN_SECONDS"):
        monkeypatch.setattr(f"referee.sources.{limit}", 60)
    monkeypatch.setattr("referee.sources.realtime.STALL_SECONDS", 0)  # Stopping does not wait for those.
    monkeypatch.setattr("referee.sources.steady.MOST_SETTLE_SECONDS", 0)
    monkeypatch.setattr("referee.sources.steady.HOLD_SECONDS", 0)


@pytest.fixture(scope="module")
def game(images, table_of):
    """Each picture's number, time and JPEG, and what replay makes of the uncut recording."""
    pictures = []

    def frames():
        for frame in islice(open_recording([images / "kiwis-3" / "video.mp4"]).frames(), *SHOWN):
            pictures.append((frame.index, frame.time, jpeg(frame.image)))
            yield frame

    *_, last = play(frames(), Setup("kiwis", PLAYERS), table_of("kiwis-3").watcher())
    return pictures, game_json(last.match.ruling)


@pytest.fixture
def start(serve, table_of):
    def started(camera):
        table = serve(Tables({"kiwis": GameTable("kiwis", table_of("kiwis-3"), CalibrationFile(b""))}), Capture(camera))
        table.http.post("/api/game", json={"game": "kiwis", "players": PLAYERS})
        return table

    return started


def refereed(table, frames):
    eventually(lambda: table.live.capture.health().frames >= frames)
    table.live.ask(lambda flow: None).result()


def calls(game):
    landings = sorted((event["cell"], event["color"]) for event in game["events"] if event["type"] == "landed")
    return landings, game["stacks"], game["result"]["winners"], game["result"]["scores"]


def gaps_in(table):
    """Fills with the seconds of each long gap that reaches the game."""
    gaps = []

    def listen(moment):
        if moment.frame and moment.frame.lost > HIDING_SECONDS:
            gaps.append(moment.frame.lost)

    table.live.listeners.append(listen)
    return gaps


def test_an_mjpeg_server_gives_replays_calls_through_a_cut(start, game, monkeypatch):
    monkeypatch.setattr("referee.sources.realtime.RETRY_SECONDS", 0)
    (pictures, replayed), now = game, 0
    with Mjpeg().serving() as camera:
        table = start(Stream(camera.url, "the camera", lambda: now))
        gaps = gaps_in(table)
        for number, taken, picture in pictures:
            if number == CUT.start:
                camera.pictures.put(HANG_UP)
                eventually(lambda: table.live.capture.health().problem)
                # A lost connection is measured on the referee's own clock.
                later = SimpleNamespace(monotonic=lambda: time.monotonic() + 2 * HIDING_SECONDS)
                monkeypatch.setattr("referee.sources.realtime.time", later)
            if number not in CUT:
                now, before = taken, table.live.capture.health().frames
                camera.pictures.put(picture)
                refereed(table, before + 1)
        served = table.http.post("/api/game/finish").json()
        monkeypatch.setattr("referee.sources.realtime.RETRY_SECONDS", 60)
    assert calls(served) == calls(replayed) and len(calls(served)[0]) >= 5
    assert len(gaps) == 1


@pytest.fixture
def open_camera_page(browser):
    """Follows the table's QR code on a phone that accepts the table's certificate."""
    errors, contexts = [], []

    def opened(table, stepped=True):
        contexts.append(browser.new_context(viewport=PHONE, ignore_https_errors=True, permissions=["camera"]))
        page = contexts[-1].new_page()
        page.on("pageerror", errors.append)
        if stepped:
            page.add_init_script(f"{{{STEPPED_CAMERA.read_text()}}}")
        page.goto(f"{table.url}/camera")
        expect(page.get_by_text("will warn that the connection is not private")).to_be_visible()
        page.get_by_role("link", name="Use this device").click()
        page.get_by_role("button", name="Start the camera").click()
        assert re.fullmatch(r"https://127\.0\.0\.1:\d+/camera", page.url)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not errors


def film(page, picture, seconds, angle=0):
    return page.evaluate("film", [base64.b64encode(picture).decode(), seconds, angle])


def deliver(page, picture, seconds, angle=0):
    """A page that was too busy for a picture is shown it again, a moment later by its clock."""
    moments = (seconds + attempt / 50 for attempt in range(1000))
    eventually(lambda: film(page, picture, next(moments), angle))


def settle(page, table, picture):
    for seconds in (-30, -20, -10):
        deliver(page, picture, seconds)
    refereed(table, 1)


def test_chromium_gives_replays_calls_over_https_through_a_cut(start, game, open_camera_page):
    (pictures, replayed), table = game, start(Phone())
    page = open_camera_page(table)
    settle(page, table, pictures[0][2])
    gaps = gaps_in(table)
    for number, taken, picture in pictures:
        if number == CUT.start:
            page.context.set_offline(True)
            assert not film(page, picture, taken)
            expect(page.get_by_role("status")).to_contain_text("Looking for the referee")
            page.context.set_offline(False)
            page.evaluate("skip(0.5)")  # The page rests after a failure.
        if number not in CUT:
            before = table.live.capture.health().frames
            deliver(page, picture, taken)
            refereed(table, before + 1)
    drawn = "(c => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.some(Boolean))"
    eventually(lambda: page.locator("figure canvas").evaluate(drawn))
    assert calls(table.http.post("/api/game/finish").json()) == calls(replayed)
    assert any(seconds == pytest.approx(len(CUT) / 30, abs=0.3) for seconds in gaps)


def test_a_phone_uses_its_main_lens_and_holds_only_its_colours_once_it_lies_still(serve, open_camera_page):
    table, picture = serve(capture=Capture(Phone())), jpeg(np.full((120, 160, 3), 99, np.uint8))
    page, moments = open_camera_page(table), count()
    settle(page, table, picture)
    assert page.evaluate("lens") == "camera2 0, facing back"

    def held_after(script):
        page.evaluate(f"{script}, skip(2.1)")
        deliver(page, picture, next(moments))
        return [control for control, mode in page.evaluate("modes").items() if mode != "continuous"]

    assert held_after("inHand = false") == [], "nothing says yet that it has been put down"
    for _ in range(2):
        assert held_after("inHand = true") == []
        assert held_after("inHand = false") == ["whiteBalanceMode"]

    page.get_by_role("button", name="Try another lens").click()
    eventually(lambda: page.evaluate("lens") == "camera2 2, facing back")
    for button in ("Stop", "Start the camera"):
        page.get_by_role("button", name=button).click()
    expect(page.get_by_role("button", name="Try another lens")).to_be_visible()
    assert page.evaluate("lens") == "camera2 2, facing back"


def test_a_locked_or_turned_screen_is_a_gap_and_leaves_the_picture_as_it_was(serve, open_camera_page):
    table, image = serve(capture=Capture(Phone())), np.zeros((120, 160, 3), np.uint8)
    picture = jpeg(cv2.rectangle(image, (0, 0), (50, 40), (255, 255, 255), -1))
    page = open_camera_page(table)
    settle(page, table, picture)
    for tenth in range(5):
        deliver(page, picture, tenth / 10)
    for state, of in (("hidden", "document"), ("muted", "document.querySelector('video').srcObject.getTracks()[0]")):
        page.evaluate(f"void Object.defineProperty({of}, '{state}', {{ value: true, configurable: true }})")
        assert not film(page, picture, 4.0)
        page.evaluate(f"delete {of}.{state}")
    assert not film(page, picture, 5.0, 90) and not film(page, picture, 5.7, 90)
    refereed(table, 6)
    before = table.live.capture.health().frames
    deliver(page, picture, 5.9, 90)
    refereed(table, before + 1)
    frame = eventually(lambda: table.live.frame.lost > 5 and table.live.frame)
    assert np.abs(frame.image.astype(int) - image).mean() < 2


def test_chromiums_own_camera_takes_over_only_when_asked_and_starts_again_after_a_call(serve, open_camera_page):
    table = serve(capture=Capture(phone := Phone()))
    phone.join("another page")
    page = open_camera_page(table, stepped=False)
    expect(page.get_by_role("status")).to_contain_text("The table has another camera")
    page.get_by_role("button", name="Take over").click()
    assert eventually(lambda: table.live.frame).image.shape == (768, 1024, 3)
    page.evaluate("document.querySelector('video').srcObject.getTracks()[0].stop()")  # As a call does.
    eventually(lambda: page.evaluate("document.querySelector('video').srcObject.active"))
    phone.join("another page", take_over=True)
    expect(page.get_by_role("button", name="Take over")).to_be_visible()
    assert page.evaluate("document.querySelector('video').srcObject.active") is False


SLOW_NETWORK = """async () => {
  const { Quality } = await import("/static/camera/quality.js");
  const { Uplink } = await import("/static/camera/uplink.js");
  // Thirty pictures a second, of 100 kB times their quality, over a link that carries one at a time.
  const through = (megabits) => {
    const quality = new Quality(30);
    let [free, underWay, sizes] = [0, [], []];
    for (let now = 0; now < 20; now += 1 / 30) {
      while (underWay[0]?.done <= now) {
        const { bytes, began, done } = underWay.shift();
        quality.answered(bytes, done - began);
      }
      if (underWay.length >= 3 || !quality.allows(now)) continue;
      const bytes = 1e5 * quality.value;
      quality.sent(bytes, now);
      underWay.push({ bytes, began: now, done: (free = Math.max(free, now) + (8 * bytes) / megabits / 1e6) });
      if (now >= 10) sizes.push(bytes);
    }
    return { fps: sizes.length / 10, quality: quality.value, megabits: sizes.reduce((a, b) => a + b) * 8e-7 };
  };
  const uplink = Object.assign(new Uplink(), { quality: new Quality(30), post: () => new Promise(() => {}) });
  let sent = 0;
  for (; uplink.isReady && sent < 9; sent++) uplink.send(document.createElement("canvas"), sent);
  return [through(100), through(11), through(4), sent];
}"""


def test_a_slow_network_costs_quality_first_then_rate_and_builds_no_queue(serve, open_page):
    fast, slow, awful, unanswered = open_page(f"{serve().url}/static/locked.html").evaluate(SLOW_NETWORK)
    assert fast["fps"] > 29 and fast["megabits"] < 15 and fast["quality"] > slow["quality"]
    assert slow["fps"] > 28
    assert awful["fps"] < 15 and awful["quality"] == 0.4
    assert unanswered == 3
