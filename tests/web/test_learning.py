"""Corrections that teach, and "Check my table", through the routes and in Chromium."""

import errno
import io
import math
import os
import zipfile
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from calibration.file import Calibration
from referee.records.storage.calibrations import Calibrations
from referee.records.storage.keys import Keys
from referee.sources.frame import Frame
from referee.sources.realtime import Capture, Playback
from referee.sources.recording import open_recording
from referee.table.game_tables import load_tables
from referee.web.doctor.calibration_checks import calibrations
from tests.table.waiting import eventually
from tests.vision.misjudged import ORANGE, OTHER_ORANGE, RED, Crates
from tests.web.guided import SlowCamera

KEYS = Keys(owner="o" * 22)
OWNER = {"key": KEYS.owner}


class NoPictures:
    """A camera that leaves it to the test to show pictures."""

    def frames(self):
        yield from ()


@pytest.fixture(scope="module")
def crates(calibration_of):
    return Crates(calibration_of("kiwis-6"))


@pytest.fixture
def saved(tmp_path, crates):
    """The state directory's calibrations, and its tables as they are loaded at a start."""
    store = Calibrations(tmp_path)
    store.save("Kitchen", crates.calibration)

    def tables():
        loaded = load_tables(tmp_path)
        loaded["kiwis"].table.lessons.learn(store.current("kiwis"))  # The tests share each calibration's table.
        return loaded

    return SimpleNamespace(store=store, tables=tables, lessons=lambda: store.current("kiwis").lessons)


class Table:
    def __init__(self, served, crates):
        self.served, self.http, self._crates, self._index = served, served.http, crates, 0

    def start(self):
        self.http.post("/api/game", params=OWNER, json={"game": "kiwis"})
        self.show()
        return self

    def show(self, *kiwis):
        """The last call, once these kiwis are in the box."""
        self._index += 1
        frame = Frame(self._crates.holding(*kiwis), self._index, self._index, still=True)
        self.served.live.ask(lambda flow: flow.see(frame)).result()
        return next(reversed(self.http.get("/api/game", params=OWNER).json()["events"]), None)

    def correct(self, event, color, key=OWNER):
        call = {"type": "landed", "cell": event["cell"], "color": color}
        self.post("corrections", key, {"type": "replace", "id": event["id"], "call": call})

    def post(self, route, key=OWNER, body=None):
        self.http.post(f"/api/game/{route}", params=key, json=body).raise_for_status()
        self.learned()

    def learned(self):
        return self.http.get("/api/learned", params=OWNER).json()["games"][0]


@pytest.fixture
def switch_on(serve, saved, crates):
    return lambda: Table(serve(saved.tables(), Capture(NoPictures()), keys=KEYS), crates)


def test_a_lesson_holds_in_the_same_round_and_after_a_restart_in_it(switch_on, saved, crates):
    table, path = switch_on().start(), saved.store.current_path("kiwis")
    os.utime(path, (1000, 1000))
    table.correct(first := table.show(ORANGE), "orange")
    assert first["color"] == "red" and path.stat().st_mtime == 1000
    table.served.stop()
    table = switch_on()
    table.show(ORANGE)
    assert table.show(ORANGE, OTHER_ORANGE)["color"] == "orange"
    (lesson,) = saved.lessons()
    corner = np.s_[:100, :100]
    assert (
        cv2.Laplacian(lesson.photo.image[corner], cv2.CV_32F).std()
        < cv2.Laplacian(crates.empty[corner], cv2.CV_32F).std()
    )
    assert len(lesson.photo.jpeg) < 300_000 and saved.store.current("kiwis").untaught == crates.calibration


def test_a_guest_teaches_nothing_and_anyones_undo_takes_a_lesson_back(switch_on, saved):
    table = switch_on().start()
    guest, first = {"key": KEYS.for_party(table.served.live.party_link)}, table.show(ORANGE)
    table.correct(first, "orange", guest)
    table.post("undo")
    assert not saved.lessons()
    table.correct(first, "orange")
    (lesson,) = saved.lessons()
    for method, path in [("GET", "check"), ("GET", "learned"), ("DELETE", f"learned/kiwis/lessons/{lesson.id}")]:
        assert table.http.request(method, f"/api/{path}", params=guest).status_code == 403
    assert table.http.put("/api/learned/kiwis/box", params=guest, json={"mine": True}).status_code == 403
    table.post("undo", guest)
    table.correct(first, "orange", guest)
    assert not saved.lessons() and table.show(ORANGE, OTHER_ORANGE)["color"] == "red"


def test_only_the_owners_archive_has_the_photos_of_earlier_lessons(switch_on):
    table = switch_on().start()
    table.correct(table.show(ORANGE), "orange")
    table.start().show(ORANGE, OTHER_ORANGE)

    def lessons_sent_to(key):
        with zipfile.ZipFile(io.BytesIO(table.http.get("/api/games/2/archive", params=key).content)) as archive:
            return len(Calibration.from_bytes(archive.read("game.calibration"), "It").lessons)

    assert (lessons_sent_to(OWNER), lessons_sent_to({"key": KEYS.for_party(table.served.live.party_link)})) == (1, 0)


def test_delete_all_leaves_no_photo_from_any_game(switch_on, saved, crates, tmp_path):
    table = switch_on().start()
    table.correct(table.show(ORANGE), "orange")
    taught, (lesson,) = saved.store.current("kiwis"), saved.lessons()
    saved.store.save("Not in use", taught)
    saved.store.choose("kiwis", "Kitchen")
    for copy in (tmp_path / "taught/named.calibration", tmp_path / "set-aside-1/pictures-1/1/table-0.jpg"):
        copy.parent.mkdir(parents=True)
        taught.save(copy)
    table.start().show(ORANGE)
    table.post("finish")
    upload = table.http.post("/api/recordings", params=OWNER, json={"setup": {"game": "kiwis"}, "files": ["1.jpg"]})
    place = OWNER | {"name": "1.jpg", "position": 0}
    table.http.post(f"/api/uploads/recordings/{upload.json()['id']}", params=place, content=lesson.photo.jpeg)
    assert list(tmp_path.glob("uploads/*/*.jpg"))

    table.http.delete("/api/games", params=OWNER).raise_for_status()
    assert [path for path in tmp_path.rglob("*.*") if lesson.photo.jpeg[1000:1200] in path.read_bytes()] == []
    assert (saved.store.current_name("kiwis"), saved.store.current("kiwis")) == ("Kitchen", crates.calibration)
    assert table.start().show(ORANGE)["color"] == "red"


def test_a_slip_is_set_aside_and_is_the_first_to_go_when_there_are_too_many(switch_on, saved, monkeypatch):
    monkeypatch.setattr("referee.table.game_tables.MOST_LESSONS", 2)
    table = switch_on().start()
    table.correct(table.show(ORANGE), "orange")
    table.correct(table.show(ORANGE, RED), "orange")
    assert [lesson["standing"] for lesson in table.learned()["lessons"]] == ["contradicted", "in_use"]
    first = saved.lessons()[0]
    table.correct(table.show(ORANGE, RED, OTHER_ORANGE), "red")
    assert [lesson["standing"] for lesson in table.learned()["lessons"]] == ["in_use", "overruled"]
    assert saved.lessons()[0] == first


def test_a_lesson_holds_on_a_full_disk_and_never_overwrites_a_newer_calibration(switch_on, saved, crates, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    table = switch_on().start()
    with monkeypatch.context() as patch:
        patch.setattr(Calibration, "save", full)
        table.correct(table.show(ORANGE), "orange")
    second = table.show(ORANGE, OTHER_ORANGE)
    assert table.learned()["unsaved"] and second["color"] == "orange"
    saved.store.save("Kitchen", newer := replace(crates.calibration, grid=(4, 4)))
    table.correct(second, "red")
    assert saved.store.current("kiwis") == newer


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_colour_that_is_corrected_once_is_called_rightly_in_the_next_round(serve, saved, crates, open_page, tmp_path):
    (photos := tmp_path / "photos").mkdir()
    for number, kiwis in enumerate([(), (ORANGE,), (ORANGE, RED), (ORANGE, RED, OTHER_ORANGE)]):
        cv2.imwrite(str(photos / f"{number}.jpg"), crates.holding(*kiwis))
    table = serve(saved.tables(), Playback(open_recording([photos]), math.inf))
    phone = open_page(table.url)

    def play(*tops):
        id = table.http.post("/api/game", json={"game": "kiwis"}).json()["game_id"]
        eventually(lambda: (game := table.http.get("/api/game").json())["game_id"] == id and game["result"])
        for crate, color in zip(("D1", "D2", "A4"), tops, strict=True):
            expect(phone.get_by_role("button", name=f"{crate}: {color} on top")).to_be_visible()

    def why():
        phone.get_by_role("button", name="D1:").click()
        phone.get_by_text("Why?").click()
        return phone.locator(".why-called")

    play("red", "red", "red")
    expect(why()).to_contain_text("It looks most like the red samples. Runner-up: orange.")
    tap(phone, "Make it orange")
    eventually(saved.lessons)
    play("orange", "red", "orange")
    expect(why()).to_contain_text("a piece that I was taught is orange. Runner-up: red. It was not close.")

    check = open_page(f"{table.url}/check")
    expect(check.locator(".lesson")).to_contain_text("This one is orange")
    expect(check.locator("[data-check=calibration]")).to_contain_text("Flying Kiwis (red, orange) is in view.")
    expect(check.locator(".separation")).to_contain_text("Clearly apart, even from orange")
    expect(check.locator(".separation")).to_contain_text("of the 6 samples are plainly flat")
    for picture in (".lesson img", ".live img"):
        expect(check.locator(picture)).not_to_have_js_property("naturalWidth", 0)
    tap(check, "Forget this")
    expect(check.get_by_text("Nothing yet.")).to_be_visible()
    play("red", "red", "red")


def test_the_owner_can_say_that_a_refused_box_is_theirs(serve, saved, calibration_of, open_page, tmp_path):
    other_box = calibration_of("kiwis-3").empty.image
    table = serve(saved.tables(), Capture(SlowCamera(other_box)))
    assert [finding.verdict for finding in calibrations(tmp_path, None, other_box)] == ["fault"]
    page = open_page(f"{table.url}/check")
    expect(page.locator("[data-check=calibration]")).to_contain_text("refused as another one")
    tap(page, "This is my box")
    expect(page.locator("[data-check=calibration]")).to_contain_text("is in view")
    eventually(lambda: table.live.ask(lambda flow: flow.table.watcher.view.status).result() == "watching")
    assert saved.store.current("kiwis").box_confirmed
    tap(page, "Forget this")
    expect(page.get_by_role("button", name="This is my box")).to_be_visible()
