"""`referee calibrate` with no photos."""

import pytest

from referee.records.storage.keys import load_keys, save_keys
from tests.table.waiting import eventually
from tests.web.guided import served


@pytest.fixture
def opened(monkeypatch):
    addresses = []
    monkeypatch.setattr("webbrowser.open", addresses.append)
    return addresses


def test_it_serves_the_wizard_and_opens_it(run, opened, images, tmp_path, monkeypatch):
    def ctrl_c(seconds):
        raise KeyboardInterrupt

    monkeypatch.setattr("referee.cli.serving.time", type("Clock", (), {"sleep": ctrl_c}))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    camera = images / "splash-1" / "calibration" / "empty.jpg"
    ran = run("calibrate", "--game", "splash", "--camera", camera, "--port", 0, "--state-dir", tmp_path)
    assert eventually(lambda: opened) == [f"http://127.0.0.1:{load_keys(tmp_path).port}/calibrate#splash"]
    assert (ran.code, opened[0] in ran.out) == (0, True)


@pytest.mark.parametrize(("is_terminal", "pages"), [(True, 1), (False, 0)])
def test_serve_opens_the_scoreboard_at_a_desktop(run, opened, images, tmp_path, monkeypatch, is_terminal, pages):
    def ctrl_c(seconds):
        eventually(lambda: len(opened) == pages)
        raise KeyboardInterrupt

    monkeypatch.setattr("referee.cli.serving.time", type("Clock", (), {"sleep": ctrl_c}))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("sys.stdout.isatty", lambda: is_terminal)
    monkeypatch.setenv("DISPLAY", ":0")
    monkeypatch.delenv("SSH_CONNECTION", raising=False)
    run("serve", "--camera", images / "splash-1" / "calibration" / "empty.jpg", "--port", 0, "--state-dir", tmp_path)
    assert opened == [f"http://127.0.0.1:{load_keys(tmp_path).port}/"] * pages


def test_it_opens_the_wizard_of_a_referee_that_is_running(run, opened, tmp_path):
    with served(tmp_path) as (_, http):
        save_keys(tmp_path, load_keys(tmp_path).model_copy(update={"host": "127.0.0.1", "port": http.base_url.port}))
        assert run("calibrate", "--state-dir", tmp_path).code == 0
        assert eventually(lambda: opened) == [f"{http.base_url}/calibrate"]


def test_options_of_the_other_way_are_refused(run, opened):
    for arguments, complaint in [(("--out", "mine"), "no photos"), (("--empty", "a.jpg", "--port", 1), "the wizard")]:
        ran = run("calibrate", *arguments)
        assert (ran.code, complaint in ran.err, opened) == (2, True, [])
