import json
import re
import socket
import sys
from contextlib import ExitStack
from itertools import islice

import pytest

from calibration.file import Calibration, Photo
from referee.errors import RefereeError
from referee.records.storage.calibrations import Calibrations
from referee.rules.log import Doubt, Landed, Thrown
from referee.rules.reasons import Reason
from referee.settings import CameraSettings
from referee.sources.cameras import AnyCamera
from referee.sources.realtime import Capture, Playback
from referee.sources.recording import Photos
from referee.table.game_tables import load_tables
from referee.vision.watcher import Sighting
from tests.table.scripted import PICTURE, PINK_SQUARE
from tests.table.waiting import eventually

KIWIS = {"game": "kiwis", "players": ["Pink", "blue"]}


def sent(response):
    """The id and object of each event in a stream."""
    lines = (line.partition(": ")[2] for line in response.iter_lines() if line.startswith(("id:", "data:")))
    return ((int(next(lines)), json.loads(data)) for data in lines)


def test_calls_doubts_corrections_and_results_are_streamed_and_can_be_caught_up_on_after_a_restart(serve):
    table = serve()
    assert table.http.get("/api/game").status_code == 404
    with table.http.stream("GET", "/api/events") as stream:
        events = (event for event in sent(stream) if event[1]["type"] != "phase")
        assert table.http.post("/api/game", json=KIWIS).json()["result"] is None
        table.tables["kiwis"].table.show(
            *PINK_SQUARE[:3],
            Sighting(PINK_SQUARE[3], doubt=Doubt(Reason.WORDED, values={"text": "Flat?"}, cell=(1, 1))),
        )
        heard = list(islice(events, 6))
        table.http.post("/api/game/corrections", json={"type": "answer", "id": heard[4][1]["id"], "yes": True})
        heard += islice(events, 2)
    assert [event["type"] for _, event in heard] == [*["landed"] * 4, "doubt", "result", "correction", "result"]
    assert [event["provisional"] for _, event in heard if event["type"] == "result"] == [True, False]
    table.stop()
    with serve().http.stream("GET", "/api/events", headers={"Last-Event-ID": str(heard[1][0])}) as stream:
        assert list(islice(sent(stream), 6)) == heard[2:]


def test_lights_are_told_each_phase_a_pause_and_a_result_only_when_it_changes(serve):
    table = serve()
    with table.http.stream("GET", "/api/events") as stream:
        table.http.post("/api/game", json=KIWIS)
        for paused in (True, False):
            table.http.post("/api/game/pause", json={"paused": paused})
        table.tables["kiwis"].table.show(Landed((3, 3), "blue"), *PINK_SQUARE)
        eventually(lambda: table.http.get("/api/game").json()["result"])
        table.http.post("/api/game/corrections", json={"type": "retract", "id": 1})
        table.http.post("/api/game/corrections", json={"type": "retract", "id": 2})
        ids, heard = zip(*islice(sent(stream), 14), strict=True)
    assert list(ids) == sorted(set(ids))
    assert [event.get("phase", event.get("paused", event["type"])) for event in heard] == [
        *("playing", True, False, *["landed"] * 5, "result", "over"),
        *("correction", "correction", "result", "playing"),
    ]
    results = [(event["winners"], event["rgb"]) for event in heard if event["type"] == "result"]
    assert results == [(["pink"], [205, 95, 140]), ([], None)]


def test_a_missed_throw_entered_late_recredits_the_later_ones(serve):
    table = serve()
    table.http.post("/api/game", json={"game": "splash", "players": ["Ana", "Bo", "Cy"]})
    table.tables["splash"].table.show(Thrown("red"), Thrown("red", hit=True))
    eventually(lambda: table.http.get("/api/game").json()["scores"]["Bo"] == 2)
    missed = {"type": "insert", "id": 1, "call": {"type": "thrown", "color": None}}
    assert table.http.post("/api/game/corrections", json=missed).json()["scores"] == {"Ana": 0, "Bo": 0, "Cy": 2}
    table.http.post("/api/game/undo")
    assert [table.http.post("/api/game/finish").json()["result"]["winners"] for _ in range(2)] == [["Bo"]] * 2


def test_a_mistake_is_a_4xx_with_a_sentence_and_loses_nothing(serve):
    table = serve()
    before = table.http.post("/api/game", json=KIWIS).json()
    landed = {"type": "landed", "cell": [0, 0], "color": "pink"}
    for path, body, complaint in [
        ("", {"game": "chess"}, "no game called 'chess'"),
        ("", {"game": "kiwis", "players": ["pink", "teal"]}, "no colour called 'teal'"),
        ("", {"game": "kiwis", "players": ["pink"]}, "2 to 4 players"),
        ("", {"game": "kiwis", "mode": "fast"}, "mode"),
        ("", {"game": "kiwis", "player": []}, "player"),
        ("", {"game": "splash", "players": ["a" * 41, "b"]}, "too long"),
        ("", {"game": "splash", "players": ["\ud800", "b"]}, "players"),
        ("/corrections", {"type": "retract", "id": 7}, "no call 7"),
        ("/corrections", {"type": "answer", "id": 7, "yes": True}, "no open doubt 7"),
        ("/corrections", {"type": "insert", "call": landed | {"cell": [4, 0]}}, "A1 to D4"),
        ("/corrections", {"type": "insert", "call": landed | {"color": "green"}}, "pink, blue"),
        ("/corrections", {"type": "insert", "call": landed | {"cell": "B3"}}, "call.landed.cell"),
        ("/corrections", {"type": "insert", "call": {"type": "skipped"}}, "Enter a kiwi"),
        ("/corrections", [], "the body"),
        ("/undo", None, "nothing to undo"),
    ]:
        headers = {"Content-Type": "application/json"}
        answer = table.http.post(f"/api/game{path}", content=json.dumps(body), headers=headers)
        assert answer.status_code in (400, 422), body
        assert complaint in answer.json()["detail"]
    assert table.http.get("/api/game").json() == before


def test_a_watcher_that_fails_is_reported_and_the_game_goes_on(serve):
    table = serve()
    table.http.post("/api/game", json=KIWIS)
    table.tables["kiwis"].table.show(*PINK_SQUARE[:2], ZeroDivisionError(), *PINK_SQUARE[2:])
    assert eventually(lambda: table.http.get("/api/game").json()["result"])["winners"] == ["pink"]
    assert table.http.get("/api/health").json()["ok"] is False


def test_clients_are_limited_and_one_that_leaves_makes_room(serve):
    table = serve(max_clients=2)
    with ExitStack() as clients:
        for _ in range(2):
            clients.enter_context(table.http.stream("GET", "/api/events"))
        refused = table.http.get("/api/screen")
        assert (refused.status_code, "max_clients" in refused.json()["detail"]) == (429, True)
    eventually(lambda: table.http.get("/api/health").json()["clients"] == 0)


def test_a_listener_sees_each_frame_with_its_update(serve):
    table, moments = serve(), []
    table.live.listeners.append(moments.append)
    table.http.post("/api/game", json=KIWIS)
    table.tables["kiwis"].table.show(Landed((0, 0), "pink"))
    landing = eventually(lambda: next((moment for moment in moments if moment.update), None))
    assert (landing.game_id, landing.frame.index) == (1, landing.update.entries[0].frame)
    eventually(lambda: moments[-1].frame.index > landing.frame.index)


def test_the_picture_and_the_description_are_served(serve):
    table = serve()
    eventually(lambda: table.http.get("/api/health").json()["camera"] == "running")
    eventually(lambda: table.live.frame)
    assert table.http.get("/api/picture").content.startswith(b"\xff\xd8")
    assert "/api/game/corrections" in table.http.get("/openapi.json").json()["paths"]


@pytest.mark.skipif(not hasattr(socket, "AF_UNIX"), reason="systemd")
def test_the_watchdog_is_fed_with_no_camera(serve, monkeypatch, tmp_path):
    class Missing:
        def frames(self):
            raise RefereeError("No camera.")

    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind("notify")
        systemd.settimeout(30)
        monkeypatch.setenv("NOTIFY_SOCKET", "notify")
        monkeypatch.setenv("WATCHDOG_USEC", "100000")
        table = serve(capture=Capture(Missing()))
        heard = []
        while b"READY=1" not in heard or heard.count(b"WATCHDOG=1") < 2:
            heard.append(systemd.recv(99))
        assert table.http.get("/api/health").json()["camera"] == "unavailable"


@pytest.mark.parametrize(("language", "word"), [("en", "plug in a webcam"), ("de", "Webcam")])
def test_a_cameras_fault_names_no_command_on_the_scoreboard(serve, monkeypatch, language, word):
    monkeypatch.setattr("referee.sources.cameras.webcam_names", dict)
    monkeypatch.setitem(sys.modules, "picamera2", None)
    live = serve(capture=Capture(AnyCamera(CameraSettings())), language=language).live
    (problem,) = eventually(live.problems)
    assert word in problem and "referee serve" not in problem and "referee serve" in str(live.capture.health().problem)


def test_of_two_phones_that_tap_at_once_only_one_changes_the_game(serve):
    table = serve()
    table.http.post("/api/game", json={"game": "splash"})
    table.tables["splash"].table.show(Thrown("red"), Thrown("blue"))
    eventually(lambda: len(table.http.get("/api/game").json()["events"]) == 2)
    missed = {"type": "insert", "call": {"type": "thrown", "color": None}}
    for first, second, body in [
        ("undo", "undo", None),
        ("corrections", "corrections", missed),
        ("finish", "ready", None),
    ]:
        seen = {"revision": table.http.get("/api/game").json()["revision"]}
        answers = [table.http.post(f"/api/game/{route}", params=seen, json=body) for route in (first, second)]
        assert [answer.status_code for answer in answers] == [200, 409]
    assert [event["color"] for event in table.http.get("/api/game").json()["events"]] == ["red", None]


def test_what_the_scoreboard_is_told_names_no_file_or_command(serve, tmp_path):
    (tmp_path / "000.jpg").write_text("no photo")
    photo = Photo.of("table", PICTURE)
    Calibrations(tmp_path).save("home", Calibration("splash", photo, {"red": photo}))
    next(tmp_path.rglob("*.calibration")).write_text("damaged")
    table = serve(load_tables(tmp_path), Playback(Photos((tmp_path / "000.jpg",))))
    eventually(lambda: len(table.live.problems()) == 2)
    refusals = [table.http.post("/api/game", json={"game": game}).json()["detail"] for game in ("splash", 7)]
    assert not [text for text in (*table.live.problems(), *refusals) if re.search("/|`|--|jpg", text)]
