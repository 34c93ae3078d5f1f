"""A simulated page that sends the room's picture whenever the referee waits for one, and holds when it is asked.

As in a browser, only the white balance can be held.
"""

import cv2

from referee.sources import phone
from tests.sources.room import Sensor

SIZE = (160, 120)


def jpeg(image):
    return cv2.imencode(".jpg", image)[1].tobytes()


class Page:
    def __init__(self, room, monkeypatch):
        self.room, self.sensor, self.size = room, Sensor(room), SIZE
        monkeypatch.setattr(phone, "STALL_SECONDS", 0)

    def source(self, settings):
        room, sensor, page_size = self.room, self.sensor, lambda: self.size

        class Stepped(phone.Phone):
            def frames(self):
                self.leave()
                if room.plugged_in and not room.busy:
                    self.join("a page")
                return super().frames()

            def take(self, page):
                sensor.auto_balance = not self.holding
                if not room.stalled:
                    self.receive(page, jpeg(sensor.expose(page_size(), 1 / settings.fps)), room.time)
                return super().take(page)

        return Stepped(lambda: room.time)
