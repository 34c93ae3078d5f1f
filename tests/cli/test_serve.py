import json
import shutil
import socket
import stat
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
import segno

from referee.records.storage.games import party_link
from referee.records.storage.keys import load_keys
from referee.web.server import listen
from tests.table.waiting import eventually

KEYS_1 = Path(__file__).parents[1] / "formats" / "keys-1.json"
QUICK_PHOTOS = "from referee.sources import recording; recording.PHOTO_SECONDS = 0.2; "


@contextmanager
def server(*arguments):
    command = [sys.executable, "-c", QUICK_PHOTOS + "from referee.cli import main; main()", "serve", "--port", "0"]
    with subprocess.Popen([*command, *map(str, arguments)], stdout=subprocess.PIPE, text=True) as process:
        try:
            with httpx.Client(base_url=process.stdout.readline().split()[-1], timeout=30, trust_env=False) as http:
                yield process, http
        finally:
            process.kill()


def calls(game):
    return [(event["cell"], event["color"]) for event in game["events"] if event["type"] == "landed"]


@pytest.fixture(autouse=True)
def muted(tmp_path, monkeypatch):
    (path := tmp_path / "settings.toml").write_text("[voice]\nmute = true\n")
    monkeypatch.setenv("REFEREE_SETTINGS", str(path))


def test_a_killed_server_resumes_its_game_and_ends_with_the_calls_of_replay(run, images, calibration_of, tmp_path):
    photos, calibration, whole = tmp_path / "photos", tmp_path / "two.calibration", calibration_of("kiwis-3")
    replace(whole, samples={color: whole.samples[color] for color in ("pink", "yellow")}).save(calibration)
    photos.mkdir()
    for photo in sorted((images / "kiwis-3" / "stills").iterdir())[:5]:
        shutil.copy(photo, photos)
    arguments = ("--camera", photos, "--calibration", calibration, "--state-dir", tmp_path / "state")

    with server(*arguments) as (process, http), http.stream("GET", "/api/events") as stream:
        http.post("/api/game", json={"game": "kiwis", "players": ["pink", "yellow"]})
        announced = next(json.loads(line[5:]) for line in stream.iter_lines() if '"landed"' in line)
        process.kill()

    with server(*arguments) as (process, http):
        resumed = http.get("/api/game").json()
        assert announced in [event | {"game_id": resumed["game_id"]} for event in resumed["events"]]
        eventually(lambda: http.get("/api/game").json()["result"])
        served = http.get("/api/game").json()
        process.terminate()
        assert process.wait() == 0 or sys.platform == "win32"

    replayed = json.loads(run("replay", photos, "--calibration", calibration, "--players", "pink,yellow", "--json").out)
    assert len(calls(served)) > 1
    assert (calls(served), served["result"]["scores"]) == (calls(replayed), replayed["result"]["scores"])


def test_mistakes_are_named_before_anything_is_served(run, images, calibration_file_of, tmp_path):
    usual = ("serve", "--calibration", calibration_file_of("kiwis-3"), "--state-dir", tmp_path, "--camera")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, complaint in [
            ((tmp_path / "nothing.mp4",), "nothing.mp4"),
            ((images / "kiwis-3" / "stills", "--learn"), "leave out --calibration"),
            ((images / "kiwis-3" / "stills", "--port", taken.getsockname()[1]), "another --host or --port"),
        ]:
            ran = run(*usual, *arguments)
            assert (ran.code, complaint in ran.err) == (2, True)


@pytest.mark.parametrize("version", [1, 2])
def test_link_prints_each_key_of_a_stored_file_with_a_qr_code(run, tmp_path, version):
    shutil.copy(KEYS_1.with_name(f"keys-{version}.json"), tmp_path / "keys.json")
    address, *code = run("link", "--state-dir", tmp_path).out.splitlines()
    assert address == "http://table.local:8123/?key=owner-key-for-tests-only"
    assert len(code) > 10
    guest = run("link", "--guest", "--state-dir", tmp_path).out.splitlines()[0].partition("key=")[2]
    assert [load_keys(tmp_path).role_of(key, party_link(tmp_path)) for key in (guest, "guest-key-for-tests-only")] == [
        "guest",
        None,
    ]


def test_keys_are_made_once_and_kept_private(run, tmp_path):
    first, second = (run("link", "--host", "0.0.0.0", "--state-dir", tmp_path).out for _ in range(2))
    assert first == second
    assert ".local:8000/?key=" in first
    assert stat.S_IMODE((tmp_path / "keys.json").stat().st_mode) == 0o600 or sys.platform == "win32"


@pytest.mark.parametrize(("named", "host"), [((), "0.0.0.0"), (("--host", "127.0.0.1"), "127.0.0.1")])
@pytest.mark.parametrize("terminal", [True, False])
def test_a_phone_is_invited_over_the_network_unless_a_host_is_named(run, tmp_path, monkeypatch, named, host, terminal):
    def ctrl_c(seconds):
        raise KeyboardInterrupt

    asked, coded, make = [], [], segno.make
    monkeypatch.setattr("referee.web.https.listen", lambda host, port: asked.append(host) or listen("127.0.0.1", 0))
    monkeypatch.setattr("referee.web.https.own_addresses", lambda: ["127.0.0.1"])
    monkeypatch.setattr("referee.sources.phone.STALL_SECONDS", 0)
    monkeypatch.setattr("referee.cli.serving.time", type("Clock", (), {"sleep": ctrl_c}))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr(segno, "make", lambda text, **options: coded.append(text) or make(text, **options))
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    ran = run("serve", "--camera", "phone", "--port", 0, "--state-dir", tmp_path, *named)
    key = load_keys(tmp_path).owner
    assert (ran.code, asked, "No phone can reach" in ran.err) == (0, [host], bool(named))
    assert [text.startswith("https://") and text.endswith(f"/camera?key={key}") for text in coded] == [True] * terminal
    assert ("\nIts browser will warn" in ran.out) == terminal and key not in ran.out + ran.err
