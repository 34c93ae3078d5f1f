"""What a party's guests and a television may do, and the settings page's routes."""

import json
import re
import shutil
import time
from itertools import takewhile
from pathlib import Path

import httpx
import pytest

from referee.records.storage.keys import Keys, load_keys, save_keys
from referee.web import tv
from tests.table.scripted import PINK_SQUARE
from tests.table.waiting import eventually

FORMATS = Path(__file__).parents[1] / "formats"
KEYS = Keys(owner="o" * 22)
OWNER = {"key": KEYS.owner}


def play(table, **setup):
    id = table.http.post("/api/game", params=OWNER, json={"game": "kiwis", **setup}).json()["game_id"]
    table.tables["kiwis"].table.show(*PINK_SQUARE)
    eventually(lambda: table.http.get("/api/game", params=OWNER).json()["result"])
    return id


def messages(stream):
    return (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))


def test_a_guest_link_shows_only_its_partys_games_and_ends_with_it(serve, run, tmp_path, monkeypatch):
    save_keys(tmp_path, KEYS)
    table = serve(keys=KEYS)
    http, earlier = table.http, play(table, names={"pink": "Earlier"})
    http.post("/api/party", params=OWNER)
    link = run("link", "--guest", "--host", "table.local", "--state-dir", tmp_path).out.splitlines()[0]
    guest = {"key": link.partition("key=")[2]}
    for path in ("game", *(f"games/{earlier}{part}" for part in ("", "/archive", "/pictures/1-after.jpg"))):
        assert http.get(f"/api/{path}", params=guest).status_code == 404, path
    assert http.post("/api/game/undo", params=guest).status_code == 404
    assert [http.post(f"/api/party{end}", params=guest).status_code for end in ("", "/end")] == [403, 403]
    with (
        http.stream("GET", "/api/screen", params=guest) as screens,
        http.stream("GET", "/api/events", params=guest, headers={"Last-Event-ID": "0"}) as events,
    ):
        shown = messages(screens)
        assert "Earlier" not in json.dumps(next(shown))
        ours = play(table)
        assert [game["game_id"] for game in http.get("/api/games", params=guest).json()["games"]] == [ours]
        with monkeypatch.context() as patch:
            patch.setattr(
                "referee.records.storage.keys.time", type("Tomorrow", (), {"time": lambda: time.time() + 14 * 3600})
            )
            assert KEYS.role_of(guest["key"], table.live.party_link) is None
        http.post("/api/party/end", params=OWNER)
        play(table)
        assert {screen["game"]["game_id"] for screen in shown if screen.get("game")} == {ours}
        assert {event["game_id"] for event in messages(events) if "game_id" in event} == {ours}
    assert http.get("/api/games", params=guest).status_code == 401
    table.stop()
    (tmp_path / "games.sqlite").unlink()
    assert serve(keys=KEYS).http.get("/api/games", params=guest).status_code == 401


def test_the_link_of_a_first_party_does_not_work_again_with_a_new_database(serve, tmp_path):
    table = serve(keys=KEYS)
    guest = {"key": KEYS.for_party(table.live.party_link)}
    table.http.post("/api/party/end", params=OWNER)
    table.stop()
    (tmp_path / "games.sqlite").unlink()
    assert serve(keys=KEYS).http.get("/api/games", params=guest).status_code == 401


def test_a_guest_can_change_nothing_about_the_party(serve):
    table = serve(keys=KEYS)
    guest = {"key": KEYS.for_party(table.live.party_link)}
    paths = table.http.get("/openapi.json").json()["paths"]
    routes = {(method, path) for path in paths if path.startswith("/api/party") for method in paths[path]}
    statuses = {one: table.http.request(one[0], one[1].format(id=1), params=guest).status_code for one in routes}
    assert statuses.pop(("get", "/api/party")) == 200
    assert set(statuses.values()) == {403}


def test_deleting_all_games_leaves_no_name_in_any_file_or_stream(serve, tmp_path):
    table = serve(keys=KEYS)
    http = table.http
    http.params = OWNER
    for names in (["Zacharias", "Wilhelmine"], ["Philomena", "Bartholomew"]):
        http.post("/api/party/end")
        http.put("/api/party/guests", json={"guests": names})
        play(table)
    http.delete("/api/games")
    play(table)
    with http.stream("GET", "/api/events", headers={"Last-Event-ID": "0"}) as events:
        replayed = list(takewhile(lambda event: event["type"] != "result", messages(events)))
    with http.stream("GET", "/api/screen") as screens:
        screen = next(messages(screens))
    files = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()).decode("latin-1")
    everything = json.dumps([replayed, screen]) + http.get("/api/party/last").text + files
    assert re.findall("Zacharias|Wilhelmine|Philomena|Bartholomew", everything) == []
    assert {event["game_id"] for event in replayed if "game_id" in event} == {3}


def test_a_state_directory_that_the_last_release_left_in_mid_final_opens_whole(serve, tmp_path, clocks):
    shutil.unpack_archive(FORMATS / "state-mid-party-2.zip", tmp_path)
    clocks.wall = json.loads((tmp_path / "party.json").read_text())["changed"] + 600
    pictures = sorted(tmp_path.glob("pictures-1/*/*"))
    table = serve(keys=load_keys(tmp_path))
    http = table.http
    assert http.get("/api/games", params={"key": "guest-key-for-tests-only"}).status_code == 401
    http.params = {"key": "499656-53457ae6929b29ed68678b1d5b130a84"}
    assert [game["game_id"] for game in http.get("/api/games").json()["games"]] == [6, 5, 4, 3, 2]
    http.params = {"key": "owner-key-for-tests-only"}
    party = http.get("/api/party").json()
    assert [party[key] for key in ("stage", "resting", "at_once")] == ["final", ["Ida"], 3]
    standings = [tuple(one.values()) for one in party["standings"]]
    assert standings == [("Emil", 2, 2), ("Mia", 2, 1), ("Ben", 2, 0), ("Zoë", 2, 0), ("Ida", 0, 0)]
    wins = {one["name"]: one["wins"] for one in party["wins"]}
    assert wins == {"Emil": 2, "Oma": 1, "Mia": 1, "Ben": 0, "Zoë": 0, "Paul": 0}
    assert (len(http.get("/api/games").json()["games"]), http.get("/api/settings").json()["volume"]) == (6, 30)
    assert len(pictures) > 30 and all(path.exists() for path in pictures)
    assert not (tmp_path / "party.json").exists()

    fourth = {"type": "insert", "call": {"type": "landed", "cell": [1, 1], "color": "pink"}}
    for doubt in http.post("/api/game/corrections", json=fourth).json()["doubts"]:
        http.post("/api/game/corrections", json={"type": "answer", "id": doubt["id"], "yes": True})
    assert http.get("/api/party").json()["champions"] == ["Emil"]


def test_a_paired_television_can_only_watch(serve):
    table = serve(keys=KEYS)
    play(table)
    code = table.http.post("/api/tv/code", params=OWNER).json()["code"]
    with httpx.Client(base_url=table.url, trust_env=False) as television:
        assert television.post("/api/tv/pair", json={"code": f"{code[:3]} {code[3:]}"}).status_code == 204
        assert table.http.post("/api/tv/pair", json={"code": code}).status_code == 401
        for path in ("/tv", "/api/game", "/api/guest-link.svg"):
            assert television.get(path).status_code == 200, path
        assert television.get("/").headers["location"] == "/tv"
        for path, methods in table.http.get("/openapi.json").json()["paths"].items():
            for method in methods.keys() - {"get"} if path != "/api/tv/pair" else ():
                assert television.request(method, path.replace("{id}", "1")).status_code == 403, path


@pytest.mark.parametrize(("wrong", "late", "paired"), [(4, 299, True), (5, 0, False), (0, 301, False)])
def test_a_code_is_void_after_five_wrong_tries_or_five_minutes(monkeypatch, wrong, late, paired):
    pairing = tv.Pairing()
    assert not pairing.accepts("")
    monkeypatch.setattr(tv, "time", clock := type("Clock", (), {"monotonic": lambda: 0}))
    code = pairing.new_code()
    assert not any(pairing.accepts("ü") for _ in range(wrong))
    clock.monotonic = lambda: late
    assert pairing.accepts(code) == paired


def test_a_guest_list_that_makes_no_party_is_refused_and_the_last_one_stays(serve):
    http = serve().http
    assert "2 to 40" in http.put("/api/party/guests", json={"guests": ["Mia"]}).json()["detail"]
    before = http.put("/api/party/guests", json={"guests": ["Mia", "<b>Ben</b>"]}).json()
    for body, complaint in [
        ({"guests": ["Mia"], "resting": ["Mia"]}, "2 to 40"),
        ({"guests": list(map(str, range(41)))}, "2 to 40"),
        ({"guests": ["Mia", "Ben", "MIA "]}, "listed twice"),
        ({"guests": ["Mia", "B\x07en"]}, "control character"),
    ]:
        assert complaint in http.put("/api/party/guests", json=body).json()["detail"]
    assert "listed twice" in http.patch("/api/party/guests/2", json={"name": "mia"}).json()["detail"]
    assert "2 to 40" in http.delete("/api/party/guests/2").json()["detail"]
    assert "no longer on" in http.delete("/api/party/guests/3").json()["detail"]
    assert before.items() < http.get("/api/party").json().items()


def test_settings_take_effect_at_once_outlast_a_restart_and_can_be_forgotten(serve):
    table = serve()
    table.http.post("/api/game", json={"game": "kiwis"})
    table.http.post("/api/voice", json={"volume": 10})
    assert table.http.patch("/api/settings", json={"language": "de", "quiet_seconds": 45}).json()["volume"] == 10
    assert table.live.ask(lambda flow: flow.current.timer.settings.quiet_seconds).result() == 45
    for wrong in ({"device": "file:/tmp/x"}, {"language": "xx"}, {"quiet_seconds": 0}, {"phrases": "x"}):
        assert table.http.patch("/api/settings", json=wrong).status_code in (400, 422)
    table.stop()
    table = serve(language="en")
    assert [table.http.get("/api/settings").json()[key] for key in ("language", "quiet_seconds", "volume")] == [
        "en",
        45,
        10,
    ]
    table.stop()
    http = serve().http
    assert http.post("/api/game/undo").json()["detail"] == "Es gibt noch nichts rückgängig zu machen."
    assert [http.delete("/api/settings").json()[key] for key in ("language", "quiet_seconds")] == ["en", 45]


def test_stored_preferences_keep_their_meaning(serve, tmp_path):
    stored = Path(shutil.copy(FORMATS / "preferences-1.json", tmp_path / "preferences.json"))
    assert json.loads(stored.read_text())["chosen"].items() < serve().http.get("/api/settings").json().items()
