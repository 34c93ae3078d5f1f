from dataclasses import replace

import numpy as np
import PIL.Image
import pytest

from calibration.file import Calibration, Photo
from referee.games import GAMES
from referee.vision.watcher import Mark, Reading, Sighting, View


class ScriptedTable:
    """Stands in for a game's vision: it reports `script[frame.index]`, and remembers what it was given."""

    def __init__(self):
        self.script, self.learned, self.swatches = {}, [], {}
        self.view, self.views = View("watching"), None
        self.sample_readings = ()

    def learn(self, calibration):
        self.learned.append(calibration)
        self.swatches = dict.fromkeys(calibration.samples, (255, 0, 200))
        return self

    def uncalibrated(self, names):
        self.learned.append(names)
        return self

    def calibration(self):
        photo = Photo.of("frame 0", np.zeros((8, 8, 3), np.uint8))
        return Calibration("kiwis", photo, {"learned": photo})

    def watcher(self):
        return self

    def see(self, frame, believed):
        if self.views:
            self.view = self.views.get(frame.index, View("watching"))
        return [Sighting(what) for what in self.script.get(frame.index, ())]

    def new_round(self):
        pass

    def rivals(self):
        return ()

    def marks(self, believed):
        return [Mark(np.array([[8, 8], [40, 8]]), color) for color in believed.players[:1]]

    def inspect(self, image, scale=1.0):
        return Reading({"scale": scale}, ["Nothing here."], [])


@pytest.fixture(autouse=True)
def _own_state(tmp_path, monkeypatch):
    """No test reads or writes the calibrations of whoever runs it."""
    (tmp_path / "settings.toml").write_text('state_dir = "state"')
    monkeypatch.setenv("REFEREE_SETTINGS", str(tmp_path / "settings.toml"))
    monkeypatch.delenv("FORCE_COLOR", raising=False)


@pytest.fixture
def table(monkeypatch):
    scripted = ScriptedTable()
    for name, game in GAMES.items():
        uncalibrated = game.uncalibrated and scripted.uncalibrated
        monkeypatch.setitem(GAMES, name, replace(game, learn=scripted.learn, uncalibrated=uncalibrated))
    return scripted


@pytest.fixture
def photos(tmp_path):
    """A folder of six different photos, 0.jpg to 5.jpg."""
    (tmp_path / "photos").mkdir()
    for number in range(6):
        PIL.Image.new("RGB", (160, 120), (100 + 10 * number,) * 3).save(tmp_path / "photos" / f"{number}.jpg")
    return tmp_path / "photos"


@pytest.fixture
def calibrate(run, photos):
    def command(*options, colors=("pink", "blue")):
        samples = [word for color in colors for word in ("--sample", f"{color}={photos / '1.jpg'}")]
        return run("calibrate", "--empty", photos / "0.jpg", *samples, *options)

    return command


@pytest.fixture
def refused():
    def check(ran, *words):
        assert ran.code == 2 and ran.err.count("\n") == 1, ran
        assert all(word in ran.err for word in words), ran.err

    return check
