"""A referee served on loopback in this process, and the system's Chromium to look at it."""

import math
import shutil
from contextlib import ExitStack
from dataclasses import dataclass

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from referee.records.storage.games import CalibrationFile
from referee.settings import ServerSettings, Settings, VoiceSettings
from referee.sources.realtime import Capture, Playback
from referee.sources.recording import open_recording
from referee.table.game_tables import GameTable, Tables
from referee.table.loop import Live
from referee.web.server import listen, serving
from tests.table.scripted import StillCamera, scripted_tables
from tests.web.guided import client_for

PHONE, TV = {"width": 390, "height": 800}, {"width": 1280, "height": 720}
PATIENCE_MS = 120_000
# The first is the same engine without the windows, and takes a third less time.
BROWSERS = "chromium-headless-shell", "chromium", "chromium-browser"
# The pages ignore taps for half a second after each change, and try again after a second or two.
SHORTER_WAITS = """{
  const real = setTimeout;
  window.setTimeout = (work, ms, ...rest) => real(work, ms >= 500 && ms <= 2000 ? ms / 10 : ms, ...rest);
}"""
# The tests of the game flow check these on a simulated clock.
TABLES_WAITS = (
    "transitions.COUNTDOWN_SECONDS",
    "transitions.CLEARED_SECONDS",
    "view_timer.READY_SECONDS",
    "camera_trouble.LASTING_SECONDS",
    "camera_trouble.OVER_SECONDS",
)


@dataclass
class Served:
    live: Live
    tables: Tables
    url: str
    port: int
    http: httpx.Client
    stop: object


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """`serve()` has scripted tables and a camera that shows one picture; `serve(tables, capture)` has those."""
    monkeypatch.setattr("referee.web.addresses._on_default_route", lambda: None)
    monkeypatch.setattr("referee.web.history.WRITING_SECONDS", PATIENCE_MS / 1000)  # A busy machine misses no picture.
    with ExitStack() as everything:

        def start(tables=None, capture=None, *, keys=None, port=0, language=None, mqtt=None, **server):
            tables, stack = tables or scripted_tables(), everything.enter_context(ExitStack())
            settings = Settings(state_dir=tmp_path, voice=VoiceSettings(mute=True), server=ServerSettings(**server))
            settings = settings.model_copy(update={"mqtt": mqtt}) if mqtt else settings
            live = Live(settings, capture or Capture(StillCamera()), lambda: tables, language)
            listener = listen("127.0.0.1", port)
            port = listener.getsockname()[1]
            stack.enter_context(serving(live, listener, keys))
            url = f"http://127.0.0.1:{port}"
            http = stack.enter_context(client_for(url))
            return Served(live, tables, url, port, http, stack.close)

        yield start


@pytest.fixture
def serve_fixture(serve, table_of, calibration_of):
    """`serve_fixture("kiwis-3", video_or_photos)` plays them as fast as they can be refereed, dropping nothing."""

    def start(name, *recording):
        calibration = calibration_of(name)
        table = GameTable(calibration.game, table_of(name), CalibrationFile(calibration.to_bytes()))
        return serve(Tables({table.game: table}), Playback(open_recording(recording), math.inf))

    return start


@pytest.fixture(scope="session")
def browser():
    if not (chromium := next(filter(None, map(shutil.which, BROWSERS)), None)):
        pytest.skip("needs Chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    # With no graphics card, Chromium imitates one, which costs more than drawing without.
    flags = [*quiet, "--disable-gpu", "--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


@pytest.fixture
def open_page(browser, monkeypatch):
    """`open_page(url)` is a phone and `open_page(url, tv=True)` a TV. A script error on either fails the test."""
    for wait in TABLES_WAITS:
        monkeypatch.setattr(f"referee.table.{wait}", 0.1)
    errors = []
    with ExitStack() as stack:

        def opened(url, tv=False, hurried=True):
            context = stack.enter_context(browser.new_context(viewport=TV if tv else PHONE, reduced_motion="reduce"))
            page = context.new_page()
            page.on("pageerror", errors.append)
            if hurried:
                page.add_init_script(SHORTER_WAITS)
            page.goto(url)
            return page

        yield opened
    assert not errors
