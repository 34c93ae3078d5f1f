"""What is particular to network cameras. `test_cameras.py` has what they share with the others."""

import struct
import traceback
from contextlib import closing, suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.errors import RefereeError
from referee.records.storage.certificate import certificate_for
from referee.settings import CameraSettings, load_settings
from referee.sources import stream
from referee.sources.cameras import open_camera
from tests.sources.network_cameras import HANG_UP, LOGIN, Mjpeg, rtsp
from tests.sources.phone_stand_in import jpeg

AWKWARD = st.lists(st.sampled_from(":/@#?[]%1é \t"), max_size=4).map("".join)


def plain(shade):
    return np.full((360, 640, 3), shade, np.uint8)


def opened(url):
    return open_camera(url, CameraSettings())


def until_it_ends(url):
    frames = []
    with pytest.raises(RefereeError, match="sends no pictures"):
        frames.extend(opened(url).frames())
    return frames


@pytest.fixture
def mjpeg(monkeypatch):
    monkeypatch.setattr(stream, "STALL_SECONDS", 30)
    with Mjpeg().serving() as camera:
        yield camera


def test_rtsp_pictures_keep_the_cameras_own_times(mjpeg):
    times = [*(tenth / 10 for tenth in range(12)), 2.0, 2.1, 2.2]
    with rtsp([(time, plain((10 * index, 90, 200))) for index, time in enumerate(times)]) as url:
        frames = until_it_ends(url)
    assert len(frames) >= len(times) - 2
    (late,) = (frame for frame in frames if frame.lost)
    assert late.lost == pytest.approx(0.8)
    assert late.image[0, 0].tolist() == pytest.approx([120, 90, 200], abs=5)


def test_a_damaged_picture_is_passed_over(mjpeg):
    for picture in (jpeg(plain(50)), b"\xff\xd8 not a picture \xff\xd9", jpeg(plain(200)), HANG_UP):
        mjpeg.pictures.put(picture)
    assert [frame.image[0, 0, 0] for frame in until_it_ends(mjpeg.url)] == pytest.approx([50, 200], abs=2)


def test_a_camera_that_falls_silent_is_given_up(mjpeg, monkeypatch):
    monkeypatch.setattr(stream, "OPEN_SECONDS", 0.05)
    assert until_it_ends(mjpeg.url) == []


def test_a_picture_over_4k_is_refused_by_its_header(mjpeg):
    """No picture follows the header, so a reader that began to decode would only find it damaged."""
    header = jpeg(plain(50)).partition(b"\xff\xda")[0] + bytes(600_000)
    mjpeg.pictures.put(header.replace(struct.pack(">HH", 360, 640), struct.pack(">HH", 12000, 12000)))
    mjpeg.pictures.put(HANG_UP)
    with closing(opened(mjpeg.url).frames()) as frames, pytest.raises(RefereeError, match="over 4K"):
        next(frames)


def test_h264_over_4k_is_refused(mjpeg, monkeypatch):
    monkeypatch.setattr(stream, "MOST_PIXELS", 640 * 300)
    with rtsp([(tenth / 10, plain(50)) for tenth in range(9)]) as url, pytest.raises(RefereeError, match="over 4K"):
        next(opened(url).frames())


@pytest.mark.parametrize("trust", ["plain", "vouched for", "#unchecked"])
def test_a_camera_opens_without_a_warning(mjpeg, tmp_path, monkeypatch, recwarn, trust):
    certificate = None if trust == "plain" else certificate_for(tmp_path, "127.0.0.1")
    ending = trust if trust.startswith("#") else ""
    if trust == "vouched for":
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with Mjpeg().serving(certificate) as camera:
        for picture in (jpeg(plain(50)), HANG_UP):
            camera.pictures.put(picture)
        assert len(until_it_ends(camera.url + ending)) == 1
    with rtsp([(tenth / 10, plain(50)) for tenth in range(9)], certificate) as url:
        assert until_it_ends(url + ending)
    # What an earlier test left open is warned of whenever the garbage happens to be collected.
    assert [warning for warning in recwarn if warning.category is not ResourceWarning] == []


def test_a_camera_that_nobody_vouches_for_is_refused_with_the_remedy(tmp_path):
    certificate = certificate_for(tmp_path, "127.0.0.1")
    with Mjpeg().serving(certificate) as camera, rtsp([(0, plain(50))], certificate) as url:
        for address in (camera.url, url):
            with pytest.raises(RefereeError, match=r"nobody vouches for.*#unchecked"):
                next(opened(address).frames())


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("http://admin:s3cret-not@{host}/video", "check the user and password"),
        ("http://{login}@{host}/other?password=s3cret", "no MJPEG or RTSP video"),
        (" HTTP://{login}@{host}/", "not of its web page"),
        ("http://admin:123/s3cret@{host}/video", "%2F for /"),
        ("http://admin:s3cret#@{host}/video", "%23 for #"),
        ("ftp://{login}@{host}/video", "begin it with"),
        ("rtsp:/{login}@{host}/video", "begin it with"),
        ("{login}@{host}/video", "begin it with"),
    ],
)
def test_a_mistake_is_named_without_the_password(mjpeg, capfd, address, cause):
    with pytest.raises(RefereeError, match=cause) as raised:
        next(opened(address.format(host=mjpeg.host, login=LOGIN)).frames())
    assert "s3cret" not in "".join([*traceback.format_exception(raised.value), *capfd.readouterr()])


@given(AWKWARD, AWKWARD, st.sampled_from(["rtsp://me:{}@camera/", "http://camera/?pw={}"]))
def test_no_password_is_part_of_a_cameras_name(before, after, address):
    with suppress(RefereeError):
        assert "s3cret" not in repr(opened(address.format(f"{before}s3cret{after}")))


def test_a_mistake_in_the_settings_does_not_repeat_the_address(tmp_path):
    (path := tmp_path / "settings.toml").write_text('[camera]\nsource = ["rtsp://me:s3cret@camera"]')
    with pytest.raises(RefereeError, match=r"camera\.source cannot be what it is; it should be a valid string"):
        load_settings(path)


def test_doctor_names_the_camera_without_its_password(run, mjpeg, monkeypatch, tmp_path):
    (settings := tmp_path / "settings.toml").write_text("state_dir = 'state'\n[voice]\nmute = true\n")
    monkeypatch.setenv("REFEREE_SETTINGS", str(settings))
    monkeypatch.setattr("referee.web.doctor.checkup.WATCH_SECONDS", 0)
    mjpeg.pictures.put(jpeg(plain(120)))
    ran = run("doctor", "--camera", mjpeg.url, "--state-dir", tmp_path)
    assert f"640×360 pixels, from http://{mjpeg.host}." in ran.out and "s3cret" not in ran.out + ran.err
