"""A simulated table under a lamp, and a sensor with automatics, for the stand-in cameras to share."""

from dataclasses import dataclass, field

import cv2
import numpy as np

# Blue, green and red reflectance of a reddish table.
TABLE = np.array([0.08, 0.18, 0.3])


@dataclass
class Room:
    light: float = 40.0
    """The table is well exposed when light × seconds × gain is 1."""
    tint: tuple = (1.0, 1.0, 1.0)
    arm: float = 0.0
    """The share of the picture that a dark sleeve covers."""
    time: float = 100.0
    plugged_in: bool = True
    busy: bool = False
    stalled: bool = False
    is_open: bool = False


@dataclass
class Sensor:
    room: Room
    seconds: float = 0.002
    gain: float = 1.0
    balance: np.ndarray = field(default_factory=lambda: np.ones(3))
    auto_exposure: bool = True
    auto_balance: bool = True
    settlings: int = 0

    def expose(self, size, period):
        """The next picture, in blue, green, red order."""
        room = self.room
        room.time += period
        if self.auto_exposure:
            wanted = 1 / (room.light * (1 - 0.9 * room.arm))
            total = self.seconds * self.gain * (wanted / (self.seconds * self.gain)) ** 0.3
            self.seconds = min(total, 0.033)
            self.gain = min(total / self.seconds, 16.0)
        if self.auto_balance:
            self.balance = self.balance * (1 / (self.balance * room.tint)) ** 0.3
        level = TABLE * room.tint * self.balance * room.light * self.seconds * self.gain
        image = np.empty((size[1], size[0], 3), np.uint8)
        cv2.rectangle(image, (0, 0), size, _coded(level), -1)
        if room.arm:
            cv2.rectangle(image, (0, 0), (int(size[0] * room.arm), size[1]), _coded(level / 10), -1)
        return image

    def automate(self, on):
        self.settlings += on and not self.auto_exposure
        self.auto_exposure = on


def _coded(level):
    return (255 * np.clip(level, 0, 1) ** (1 / 2.2)).tolist()
