"""A referee that loads its calibrations from the state directory, as `referee serve` does."""

import time
from contextlib import contextmanager
from dataclasses import replace
from itertools import count

import httpx

from referee.errors import RefereeError
from referee.records.storage.calibrations import Calibrations
from referee.settings import ServerSettings, Settings, VoiceSettings
from referee.sources.frame import Frame
from referee.sources.realtime import Capture
from referee.table.game_tables import load_tables
from referee.table.loop import Live
from referee.web.server import listen, serving


def save_kitchen_and_garden(state_dir, photos):
    """Two calibrations of one colour each, which are quick to learn."""
    for name, color in [("Kitchen", "pink"), ("Garden", "blue")]:
        Calibrations(state_dir).save(name, replace(photos, samples={color: photos.samples[color]}))


def colors_saved(state_dir):
    store = Calibrations(state_dir)
    return {name: list(store.load("kiwis", name).samples) for name in store.names("kiwis")}


class SlowCamera:
    """Shows `image` ten times a second."""

    def __init__(self, image):
        self.image = image

    def frames(self):
        for index in count():
            yield Frame(self.image, index, index / 10)
            time.sleep(1 / 10)


class NoCamera:
    def frames(self):
        raise RefereeError("No camera was found; plug in a webcam.")


def client_for(url):
    """For plain HTTP, so the authorities' certificates need not be loaded."""
    return httpx.Client(base_url=url, timeout=60, trust_env=False, verify=False)


@contextmanager
def served(state_dir, camera=None, *, keys=None, learning=False, **server):
    """Gives the referee, and a client whose `base_url` is its address."""
    settings = Settings(state_dir=state_dir, voice=VoiceSettings(mute=True), server=ServerSettings(**server))
    live = Live(settings, Capture(camera or NoCamera()), lambda: load_tables(state_dir, learning=learning))
    listener = listen("127.0.0.1", 0)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    with serving(live, listener, keys), client_for(url) as http:
        yield live, http
