"""Choosing the camera, and a phone's requests, over real HTTP and HTTPS on loopback."""

import shutil
import socket
import ssl
from pathlib import Path
from types import SimpleNamespace

import httpx
import numpy as np
import pytest
from playwright.sync_api import expect

from referee.records.storage.keys import load_keys
from referee.settings import CameraSettings, Settings
from referee.sources import phone
from referee.sources.cameras import AnyCamera, NamedWebcam
from referee.sources.phone import Phone, TooManyPictures
from referee.sources.pi import PiCamera
from referee.sources.realtime import Capture, Playback
from referee.sources.stream import Stream
from referee.table.camera_choice import first_camera
from referee.web import addresses
from tests.sources.network_cameras import Mjpeg
from tests.sources.phone_stand_in import jpeg
from tests.sources.webcam_stand_in import plug_in
from tests.table.scripted import StillCamera
from tests.table.waiting import eventually
from tests.web.guided import NoCamera

CAMERA_1 = Path(__file__).parents[1] / "formats" / "camera-1.json"
ONE, OTHER = {"page": "one page"}, {"page": "other page"}


def picture(width=160, height=120):
    return jpeg(np.full((height, width, 3), 99, np.uint8))


def send(http, page, taken=1.0, content=None):
    return http.post("/api/phone/pictures", params=page | {"taken": taken}, content=content or picture())


def join(http, page, **options):
    return http.post("/api/phone/join", params=page | options).status_code


@pytest.fixture(autouse=True)
def webcams(monkeypatch):
    monkeypatch.setattr("referee.sources.realtime.STALL_SECONDS", 0)  # Stopping does not wait for a silent phone.
    plug_in(monkeypatch, Lid=0, Arm=2)
    shown = {"Lid": np.full((90, 160, 3), 30, np.uint8), "Arm": np.full((90, 160, 3), 220, np.uint8)}
    monkeypatch.setattr(NamedWebcam, "frames", lambda self: StillCamera(shown[self.name]).frames())


def test_https_has_the_tables_certificate_and_needs_the_owners_key_even_beside_keyless_http(serve, tmp_path):
    table = serve(capture=Capture(Phone()))
    assert not (tmp_path / "certificate.pem").exists()
    (link,) = table.http.post("/api/phone/invitation").json()["links"]
    trust, keys = ssl.create_default_context(cafile=tmp_path / "certificate.pem"), load_keys(tmp_path)
    with httpx.Client(base_url=link["address"].partition("/camera")[0], verify=trust, trust_env=False) as https:
        assert https.base_url.scheme == "https"
        assert (https.get("/api/picture").status_code, join(https, ONE), send(https, ONE).status_code) == (401,) * 3
        guest = {"key": keys.for_party(table.live.party_link)}
        assert (join(https, ONE | guest), send(https, ONE | guest).status_code) == (403, 403)
        assert https.post("/api/phone/invitation", params=guest).status_code == 403
        assert "Secure" in https.get(link["address"]).headers["set-cookie"]
        assert (join(https, ONE), send(https, ONE).status_code) == (200, 200)
    assert table.http.get("/").status_code == 200


def test_https_takes_another_port_if_its_own_is_taken(serve):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        table = serve(https_port=taken.getsockname()[1])
        first, again = (table.http.post("/api/phone/invitation").json()["links"] for _ in range(2))
        assert first == again and f":{taken.getsockname()[1]}/" not in first[0]["address"]


def test_the_default_routes_address_is_offered_first_and_then_the_home_networks(serve, monkeypatch):
    found = ["127.0.0.1", "172.17.0.1", "169.254.3.3", "10.8.0.2", "192.168.56.1"]
    adapter = SimpleNamespace(ips=[SimpleNamespace(ip=ip, is_IPv4=True) for ip in found])
    monkeypatch.setattr("ifaddr.get_adapters", lambda: [adapter])
    assert addresses.own_addresses() == ["192.168.56.1", "10.8.0.2", "172.17.0.1"]
    monkeypatch.setattr(addresses, "_on_default_route", lambda: "10.8.0.2")
    assert addresses.own_addresses() == ["10.8.0.2", "192.168.56.1", "172.17.0.1"]
    table = serve()
    assert table.http.post("/api/tv/code").json()["address"] == f"http://10.8.0.2:{table.port}/tv"


def test_the_route_is_looked_up_without_sending_anything(monkeypatch):
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.setblocking(False)
        monkeypatch.setattr(addresses, "ELSEWHERE", listener.getsockname())
        assert addresses._on_default_route() == "127.0.0.1"
        with pytest.raises(BlockingIOError):
            listener.recv(1)


def test_the_server_does_not_use_the_systems_usual_event_loop(serve, monkeypatch):
    """On Windows, that one closes the port after a failed accept."""
    monkeypatch.setattr("asyncio.events.new_event_loop", None)
    assert serve().http.get("/api/health", timeout=5).status_code == 200


def test_a_second_phone_takes_over_only_when_asked(serve):
    http = serve(capture=Capture(Phone())).http
    assert (join(http, ONE), join(http, OTHER), send(http, OTHER).status_code) == (200, 409, 409)
    http.post("/api/phone/leave", params=OTHER)
    assert (send(http, ONE).status_code, join(http, OTHER, take_over=True)) == (200, 200)
    assert (send(http, ONE).status_code, join(http, ONE)) == (409, 409)
    http.post("/api/phone/leave", params=OTHER)
    assert join(http, ONE) == 200


def test_a_phone_replaces_a_missing_camera_at_once_a_working_one_when_asked_and_a_recording_never(serve):
    missing = serve(capture=Capture(NoCamera()))
    eventually(lambda: missing.live.capture.health().problem)
    assert join(missing.http, ONE) == 200 and isinstance(missing.live.capture.source, Phone)
    missing.stop()
    working = (table := serve()).http
    assert (join(working, ONE), join(working, ONE, take_over=True)) == (409, 200)
    working.put("/api/cameras/in-use", json={"kind": "webcam", "name": "Arm"})
    assert (send(working, ONE).status_code, join(working, ONE)) == (409, 409)
    table.stop()
    recording = serve(capture=Playback(StillCamera())).http
    assert (join(recording, ONE, take_over=True), recording.get("/api/cameras").json()["cameras"]) == (400, [])


def test_a_picture_past_the_limits_is_refused(serve):
    http = serve(capture=Capture(Phone())).http
    join(http, ONE)
    for content, taken, status, cause in [
        (b"not a picture", 1, 400, "not a JPEG"),
        (picture()[:30], 1, 400, "damaged"),
        (picture(1601, 120), 1, 400, "1601×120"),
        (picture(160, 119), 1, 400, "120 to 1600 pixels"),
        (picture() + bytes(2**20), 1, 413, "1,024 kB"),
        (picture(), "nan", 422, "taken"),
    ]:
        answer = send(http, ONE, taken, content)
        assert (answer.status_code, cause in answer.json()["detail"]) == (status, True)
    assert send(http, ONE, 1, picture() + bytes(500_000)).status_code == 200


def test_too_many_pictures_are_refused_and_only_the_newest_wait():
    now = 0
    camera = Phone(lambda: now)
    camera.join("page")
    for taken in range(phone.MOST_FPS):
        camera.receive("page", picture(), taken)
    with pytest.raises(TooManyPictures):
        camera.receive("page", picture(), 98)
    now = 1
    camera.receive("page", picture(), 99)
    assert [camera.take("page").time for _ in range(phone.WAITING)] == [58, 59, 99]


def test_a_phone_that_comes_back_is_seen_at_once_and_in_the_order_of_capture(monkeypatch):
    monkeypatch.setattr("referee.sources.steady.MOST_SETTLE_SECONDS", 0)
    monkeypatch.setattr("referee.sources.steady.HOLD_SECONDS", 0)
    camera = Phone()
    camera.join("page")

    def seen(times, count):
        for taken in times:
            camera.receive("page", picture(), taken)
        return [frame.time for _, frame in zip(range(count), camera.frames(), strict=False)]

    assert seen([1, 2, 3], 1) == [3]
    assert seen([8, 7, 9], 2) == [8, 9]


def test_cameras_are_listed_previewed_chosen_and_remembered(serve, tmp_path):
    with Mjpeg().serving() as network:
        table = serve(capture=Capture(Stream.at(network.url)))
        http, offered = table.http, table.http.get("/api/cameras")
        lid, arm, stream, a_phone = offered.json()["cameras"]
        assert [lid["name"], arm["name"], a_phone["kind"]] == ["Lid", "Arm", "phone"]
        assert offered.json()["in_use"] == stream and "s3cret" not in offered.text
        assert (
            http.get("/api/cameras/preview", params=lid).content != http.get("/api/cameras/preview", params=arm).content
        )
        for unknown in (stream | {"name": f"{stream['name']}/other"}, lid | {"name": "Gone"}):
            assert http.put("/api/cameras/in-use", json=unknown).status_code == 400
            assert http.get("/api/cameras/preview", params=unknown).status_code == 400
        assert http.put("/api/cameras/in-use", json=arm).status_code == 204
    assert eventually(lambda: table.live.frame).image.min() == 220
    assert first_camera(None, Settings(state_dir=tmp_path)) == NamedWebcam("Arm", CameraSettings())


def test_the_wizard_shows_each_camera_and_goes_on_with_the_one_chosen(serve, open_page, monkeypatch):
    monkeypatch.setattr("referee.sources.realtime.STALL_SECONDS", 2)
    monkeypatch.setattr(Phone, "frames", lambda self: StillCamera().frames())
    table = serve(capture=Capture(NoCamera()))
    eventually(lambda: table.live.capture.health().problem)
    page = open_page(f"{table.url}/calibrate#kiwis")
    expect(page.get_by_text("Photograph the empty box")).to_be_visible()
    page.get_by_role("button", name="Choose a camera").click()
    for name in ("Lid", "Arm"):
        expect(page.get_by_role("img", name=f"What {name} sees")).to_be_visible()
    page.get_by_role("button", name="Arm").click()
    expect(page.get_by_role("img", name="What the camera sees")).to_be_visible()
    assert table.live.capture.source == NamedWebcam("Arm", CameraSettings())

    page.get_by_role("button", name="Choose a camera").click()
    page.get_by_role("button", name="A phone").click()
    expect(page.get_by_role("img", name="QR code")).to_be_visible()
    join(table.http, ONE, take_over=True)
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_a_remembered_camera_gives_way_to_one_that_is_named(tmp_path):
    settings, usual = Settings(state_dir=tmp_path), CameraSettings()
    shutil.copy(CAMERA_1, tmp_path / "camera.json")
    assert first_camera(None, settings) == NamedWebcam("Caméra du bras", usual)
    assert first_camera("auto", settings) == AnyCamera(usual)
    assert isinstance(first_camera(None, Settings(state_dir=tmp_path, camera={"source": "pi"})), PiCamera)
    (tmp_path / "camera.json").write_text('{"version": 2}')
    assert first_camera(None, settings) == AnyCamera(usual)
