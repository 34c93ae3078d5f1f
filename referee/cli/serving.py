"""Runs the referee's server from a terminal: for play, for the wizard, or for the demo."""

import logging
import signal
import sys
import tempfile
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

import segno

from referee.cli.options import settings_with
from referee.cli.text import is_at_a_desktop, say
from referee.errors import RefereeError
from referee.games import GAMES
from referee.games.sentences import announcement
from referee.records.evidence.archive import open_recording_or_archive
from referee.records.storage.keys import load_keys, save_keys
from referee.settings import Settings
from referee.sources.phone import Phone
from referee.sources.realtime import Capture, Playback
from referee.sources.recording import open_recording
from referee.table.camera_choice import first_camera
from referee.table.game_tables import GameTable, Tables, load_tables
from referee.table.loop import Live
from referee.web import access
from referee.web.doctor.running_referee import RunningReferee
from referee.web.https import Https
from referee.web.server import listen, serving

# A browser that has not come by now is not coming.
BROWSER_SECONDS = 15.0
# Longer than reloading the page takes.
GONE_SECONDS = 3.0
# Soon enough after Ctrl+C, or after the page opens, to seem at once.
POLL_SECONDS = 0.2
PHONE_STEPS = """\
Scan this with a phone on the same Wi-Fi.
Its browser will warn that the connection is not private, because this table made its own certificate.
Tap Advanced and Proceed, or on an iPhone, Show Details and visit this website."""


def open_wizard(
    game: str | None, camera: str | None, host: str | None, port: int | None, state_dir: Path | None
) -> None:
    """Serves until Ctrl+C, unless this table's referee is running already: it holds the camera, and has the wizard."""
    settings, page = settings_with(state_dir, host, port), "calibrate" + (f"#{game}" if game else "")
    keys = load_keys(settings.state_dir)
    is_moved = camera or host or port is not None
    if keys.host and keys.port and not is_moved and RunningReferee.of(settings):
        _show_wizard(access.link(keys.host, keys.port, keys.owner, page), wait=True)
    else:
        run_server(settings, camera, None, wizard=page)


def _show_wizard(address: str, *, wait: bool = False) -> None:
    say(f"The wizard is at {address}")
    _open_page(address, wait=wait)


def _open_page(address: str, *, wait: bool = False) -> None:
    # Some browsers' commands return only when their window is closed.
    threading.Thread(target=webbrowser.open, args=(address,), daemon=not wait).start()


def run_server(
    settings: Settings,
    camera: str | None,
    calibration: Path | None,
    learn: bool = False,
    wizard: str | None = None,
    language: str | None = None,
) -> None:
    """`wizard` is the page to open in the browser."""

    logging.basicConfig(level=logging.WARNING, format="%(message)s")
    capture = _capture(camera, settings)
    live = Live(settings, capture, lambda: load_tables(settings.state_dir, calibration, learning=learn), language)
    listener = listen(host := settings.server.host, settings.server.port)
    port = listener.getsockname()[1]
    keys = load_keys(settings.state_dir)
    if (keys.host, keys.port) != (host, port):
        save_keys(settings.state_dir, keys.model_copy(update={"host": host, "port": port}))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A phone can be the camera only through the network, so that is allowed unless a host was named.
    https_host = host if "host" in settings.server.model_fields_set else "0.0.0.0"
    plain_keys = None if access.is_loopback(host) else keys
    with suppress(KeyboardInterrupt), serving(live, listener, plain_keys, https_host) as web:
        address = access.link(host, port, keys.owner)
        if "?" in address and not sys.stdout.isatty():  # A service's output is a log, which is no place for the key.
            address = f"{address.partition('?')[0]} (`referee link` prints the link with its key)"
        if wizard:
            _show_wizard(access.link(host, port, keys.owner, wizard))
            print("Games can be played there afterwards. Press Ctrl+C to stop.", file=sys.stderr)
        else:
            say(f"The scoreboard is at {address}")
            if live.ask(lambda flow: flow.tables.uncalibrated).result():
                print("Nothing is calibrated yet, so that page offers Just play and the wizard.", file=sys.stderr)
            if is_at_a_desktop():
                _open_page(address)
        if isinstance(capture.source, Phone):
            _invite_phone(web.https, access.link(host, port, keys.owner, "camera").partition("?")[0])
        while web.thread.is_alive():
            time.sleep(POLL_SECONDS)


def _invite_phone(https: Https, page: str) -> None:
    """The code holds the key, so it is printed only on a terminal. A Pi may start before its network does."""
    try:
        address = https.camera_links()[0]
    except RefereeError as error:
        print(f"{error} Then open {page}", file=sys.stderr)
        return
    if sys.stdout.isatty():
        segno.make(address, micro=False).terminal(compact=True, border=2)
        print(PHONE_STEPS)
    say(f"The QR code that makes a phone the camera is at {page}")
    if https.is_local:
        print(f"No phone can reach {https.host}; use --host 0.0.0.0, or name no host.", file=sys.stderr)


def show_demo(game: str) -> None:
    """Plays the demo on the scoreboard. Returns on Ctrl+C, when the page is closed, or if no browser comes."""

    demo = GAMES[game].demo
    tables = Tables({game: GameTable.calibrated(demo.calibration())})
    with tempfile.TemporaryDirectory() as state_dir:
        live = Live(Settings(state_dir=Path(state_dir)), Playback(open_recording([demo.video])), lambda: tables)
        live.is_demo = True
        listener = listen("127.0.0.1", 0)
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        with suppress(KeyboardInterrupt), serving(live, listener, None):
            live.ask(lambda flow: flow.lend_camera(BROWSER_SECONDS))
            print(f"The scoreboard is at {address}; close it or press Ctrl+C to stop.", file=sys.stderr)
            _open_page(address)
            deadline = time.monotonic() + BROWSER_SECONDS
            while not live.screens.clients and time.monotonic() < deadline:
                time.sleep(POLL_SECONDS)
            if live.screens.clients:
                live.ask(lambda flow: flow.ready(demo.setup)).result()
                _follow_demo(live)


def _follow_demo(live: Live) -> None:
    """Prints the verdict when it comes, for as long as the page is open."""
    verdict, watched = None, time.monotonic()
    while time.monotonic() - watched < GONE_SECONDS:
        time.sleep(POLL_SECONDS)
        if live.screens.clients:
            watched = time.monotonic()
        latest = live.ask(lambda flow: flow.round and announcement(flow.round.match.ruling)).result()
        if latest and latest != verdict:
            say(verdict := latest)


def _capture(spec: str | None, settings: Settings) -> Capture:
    if source := first_camera(spec, settings):
        return Capture(source)
    return Playback(open_recording_or_archive([Path(spec or settings.camera.source)]))
