from types import SimpleNamespace

import cv2
import numpy as np
from fastapi import FastAPI
from fastapi.testclient import TestClient

from referee.records.storage.keys import Keys
from referee.sources.frame import Frame
from referee.web import devices
from referee.web.access import Access


def test_the_plain_picture_is_full_size_and_needs_a_key():
    app, keys = FastAPI(), Keys(owner="o" * 16)
    app.include_router(devices.router)
    app.state.live, app.state.access = SimpleNamespace(frame=None), Access(keys)
    client, path = TestClient(app), "/api/picture/plain"
    assert client.get(path, params={"key": keys.for_party("")}).status_code == 404
    app.state.live.frame = Frame(np.full((720, 1280, 3), 90, np.uint8), 0, 0.0)
    assert client.get(path).status_code == 401
    picture = cv2.imdecode(
        np.frombuffer(client.get(path, params={"key": keys.for_party("")}).content, np.uint8), cv2.IMREAD_COLOR
    )
    assert np.array_equal(picture, app.state.live.frame.image)
