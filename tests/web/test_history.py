"""History and evidence, through the routes and in Chromium."""

import errno
import json
import sqlite3
import threading
import time
from contextlib import closing

from playwright.sync_api import expect

from referee.errors import RefereeError
from referee.records.storage.database import FILE
from referee.records.storage.games import Games, StoredGame
from referee.records.storage.keys import Keys
from referee.records.storage.pictures import PictureStore
from referee.rules.log import Doubt, Entry, Finished, Landed, Thrown
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.vision.watcher import Region, Sighting
from tests.table.scripted import PINK_SQUARE
from tests.table.waiting import eventually

KEYS = Keys(owner="o" * 22)
CRATE = Region(10, 10, 40, 40)


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def is_loaded(picture):
    expect(picture).to_have_js_property("complete", True)
    return picture.evaluate("picture => picture.naturalWidth") > 0


def landings(game):
    return [(event["cell"], event["color"]) for event in game["events"] if event["type"] == "landed"]


def win(table, **setup):
    id = table.http.post("/api/game", json={"game": "kiwis", "players": ["pink", "blue"], **setup}).json()["game_id"]
    table.tables["kiwis"].table.show(*(Sighting(kiwi, focus=CRATE) for kiwi in PINK_SQUARE))
    eventually(lambda: table.http.get("/api/game").json()["result"])
    return id


def wins(table):
    return [(tally["name"], tally["wins"]) for tally in table.http.get("/api/party").json()["wins"]]


def test_a_disputed_stack_is_corrected_found_after_a_restart_and_reported(
    serve_fixture, serve, open_page, images, tmp_path, run, monkeypatch
):
    # The video is played faster than any camera delivers, which would leave gaps in the clips.
    for limit in ("MOST_FRAMES_WAITING", "MOST_CALLS_WAITING"):
        monkeypatch.setattr(f"referee.records.evidence.writer.{limit}", 1000)
    table = serve_fixture("kiwis-3", images / "kiwis-3" / "video.mp4")
    table.http.post("/api/game", json={"game": "kiwis", "names": {"yellow": "<i>Mia"}})
    eventually(lambda: table.live.capture.ended)
    called = table.http.get("/api/game").json()
    table.live.pictures.flush().result()
    phone = open_page(table.url)
    tap(phone, "Watch the winning shot")
    assert is_loaded(phone.get_by_role("img", name="The winning shot"))
    phone.reload()

    tap(phone, "C3: pink on top, 4 high")
    expect(phone.locator(".fan .photo")).to_have_count(4)
    tap(phone, "Kiwi 2: green")
    assert all(is_loaded(phone.get_by_role("img", name=side)) for side in ("Before", "After"))
    tap(phone, "Make it pink")
    eventually(lambda: table.http.get("/api/game").json()["stacks"][2][2] == ["yellow", "pink", "yellow", "pink"])

    table.stop()
    phone.goto(f"{serve().url}/history")
    expect(phone.get_by_label("<i>Mia: 1 win")).to_be_visible()
    phone.get_by_role("link", name="Flying kiwis! <i>Mia wins.").click()
    expect(phone.get_by_label("Evidence")).to_contain_text("Corrected: Pink lands in C3.")
    tap(phone, "Step back")
    tap(phone, "C3: pink on top, 4 high")
    expect(phone.get_by_label("Kiwi 2: green")).to_be_visible()
    tap(phone, "Close")
    phone.get_by_role("slider").fill("0")
    expect(phone.get_by_label("C3: empty")).to_be_visible()
    assert is_loaded(phone.get_by_role("img", name="The table at this step"))
    with phone.expect_download() as download:
        tap(phone, "Report a wrong call")
    download.value.save_as(archive := tmp_path / download.value.suggested_filename)

    (scored,) = json.loads(run("evaluate", archive, "--json").out)["recordings"]
    assert [(wrong["true"]["color"], wrong["said"]["color"]) for wrong in scored["wrong"]] == [("pink", "green")]
    assert scored["calls"] == len(landings(called))

    tap(phone, "Delete")
    phone.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(phone.get_by_text("No game has been played yet.")).to_be_visible()


def test_a_doubt_shows_its_pictures_and_a_missed_kiwi_goes_in_under_another(serve, open_page):
    table = serve()
    table.http.post("/api/game", json={"game": "kiwis"})
    phone = open_page(table.url)
    table.tables["kiwis"].table.show(
        Sighting(Landed((2, 1), "blue"), doubt=Doubt(Reason.WORDED, values={"text": "Is it flat?"}), focus=CRATE)
    )
    assert is_loaded(phone.locator("#banner").get_by_role("img", name="After"))
    tap(phone, "Look closer")
    phone.get_by_role("dialog").get_by_role("button", name="Yes").click()
    expect(phone.locator("#banner h2")).to_have_text("Launch!")
    tap(phone, "B3: blue on top, 1 high")
    phone.get_by_text("One is missing under it").click()
    tap(phone, "Put under it: pink")
    expect(phone.get_by_label("B3: blue on top, 2 high")).to_be_visible()


def test_a_throw_shows_its_measured_gap(serve_fixture, open_page, images):
    table = serve_fixture("splash-1", *sorted((images / "splash-1" / "stills").iterdir())[:2])
    table.http.post("/api/game", json={"game": "splash"})
    eventually(lambda: table.http.get("/api/game").json()["result"])
    tv = open_page(table.url, tv=True)
    tap(tv, "Player 1 misses with blue.")
    expect(tv.get_by_role("dialog")).to_contain_text("The gap is")
    assert is_loaded(tv.get_by_role("img", name="Measured"))


def test_wins_are_counted_by_name_since_midnight_or_the_new_party(serve, clocks):
    table = serve()
    win(table)
    clocks.let_pass(25 * 3600)
    win(table, names={"pink": "mia", "blue": "Bo"})
    win(table, names={"pink": "Mia", "blue": "Bo"})
    assert wins(table) == [("Mia", 2), ("Bo", 0)]
    table.http.post("/api/party")
    table.stop()
    table = serve()
    assert (wins(table), len(table.http.get("/api/games").json()["games"])) == ([], 3)
    win(table)
    assert wins(table) == [("pink", 1), ("blue", 0)]


def test_the_history_comes_in_pages(serve):
    http = serve().http
    for _ in range(21):
        http.post("/api/game", json={"game": "splash"})
    first = http.get("/api/games").json()
    second = http.get("/api/games", params={"before": first["next"]}).json()
    assert [game["game_id"] for game in first["games"] + second["games"]] == list(range(21, 0, -1))
    assert second["next"] is None


def test_only_the_owner_deletes_and_never_the_game_in_play(serve, tmp_path):
    table = serve(keys=KEYS)
    http, as_owner = table.http, {"key": KEYS.owner}
    http.headers["Authorization"] = f"Bearer {KEYS.for_party(table.live.party_link)}"
    first, second = win(table), win(table)
    playing = http.post("/api/game", json={"game": "splash"}).json()["game_id"]
    assert [http.delete(path).status_code for path in ("/api/games", f"/api/games/{first}")] == [403, 403]
    assert "finish it first" in http.delete(f"/api/games/{playing}", params=as_owner).json()["detail"]
    assert http.delete(f"/api/games/{first}", params=as_owner).status_code == 204
    pictures = [http.get(f"/api/games/{id}/pictures/1-after.jpg").status_code for id in (first, second)]
    assert (pictures, http.get(f"/api/games/{first}").status_code) == ([404, 200], 404)
    http.delete("/api/games", params=as_owner)
    assert [game["game_id"] for game in http.get("/api/games").json()["games"]] == [playing]
    http.post("/api/game/finish")
    (table.live.pictures.store.path / "99").mkdir()
    http.delete("/api/games", params=as_owner)
    assert http.get("/api/game").status_code == 404
    with closing(sqlite3.connect(tmp_path / FILE)) as db:
        assert db.execute("SELECT * FROM calibrations").fetchall() == []
    assert not list(table.live.pictures.store.path.iterdir())


def test_a_full_disk_costs_the_pictures_and_not_the_game(serve, monkeypatch, tmp_path):
    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("referee.records.storage.pictures.replace_file", full)
    table = serve()
    id = win(table)
    assert table.http.get(f"/api/games/{id}/archive").status_code == 404
    assert "No space left" in table.http.get("/api/games").json()["problem"]
    table.stop()
    with closing(Games(tmp_path)) as games:
        assert [entry.what for entry in games.load(id).log] == PINK_SQUARE


def test_a_game_that_was_finished_on_a_full_disk_is_written_by_itself_once_there_is_room(serve, monkeypatch):
    def full(*arguments):
        raise RefereeError("The disk is full.")

    monkeypatch.setattr("referee.table.loop.CATCH_UP_SECONDS", 0)
    table = serve()
    with monkeypatch.context() as patch:
        patch.setattr(Games, "_write", full)
        id = win(table)
        assert table.http.get("/api/games").json()["games"] == []
    eventually(lambda: table.http.get("/api/games").json()["games"])
    assert table.http.get("/api/games").json()["games"][0]["game_id"] == id


def test_a_disk_that_hangs_does_not_hold_up_the_calls(serve, monkeypatch):
    freed = threading.Event()
    monkeypatch.setattr(PictureStore, "keep", lambda *arguments: freed.wait())
    table = serve()
    try:
        win(table)
        assert wins(table) == [("pink", 1), ("blue", 0)]
    finally:
        freed.set()


def test_a_damaged_game_is_listed_apart_and_can_be_deleted_and_pictures_with_no_game_go(serve, tmp_path):
    table = serve()
    whole, damaged = win(table), win(table)
    table.stop()
    with closing(sqlite3.connect(tmp_path / FILE)) as db, db:
        db.execute("UPDATE entries SET entry = '?' WHERE game = ?", (damaged,))
    (stray := table.live.pictures.store.path / "99").mkdir()
    table = serve()
    listed = table.http.get("/api/games").json()
    assert ([game["game_id"] for game in listed["games"]], listed["damaged"]) == ([whole], [damaged])
    assert wins(table) == [("pink", 1), ("blue", 0)]
    assert table.http.get(f"/api/games/{whole}/pictures/1-after.jpg").status_code == 200 and not stray.exists()
    assert [table.http.delete(f"/api/games/{damaged}").status_code for _ in range(2)] == [204, 404]


def test_the_history_gives_scores_and_reasons_and_keeps_your_place(serve, open_page, tmp_path):
    calls = [Entry(1, 0, 0.0, Thrown("red", hit=True)), Entry(2, 0, 0.0, Finished())]
    with closing(Games(tmp_path)) as games:
        for id in range(1, 31):
            games.save(StoredGame(id, time.time(), Setup("splash", (f"Mia{id}", "Bo")), calls))
    phone = open_page(f"{serve().url}/history")
    tap(phone, "Older games")
    old = phone.get_by_role("link", name="Mia5 wins")
    expect(old.locator(".tallies > span")).to_have_text(["Mia5 1", "Bo 0"])
    old.click()
    phone.get_by_text("Why?").click()
    expect(phone.get_by_text("Mia5 has 1 balloon: 1 red from throw 1.")).to_be_visible()
    phone.get_by_role("slider").fill("0")
    expect(phone.locator(".tallies > span")).to_have_text(["Mia5 0", "Bo 0"])
    phone.go_back()
    expect(old).to_be_in_viewport()
