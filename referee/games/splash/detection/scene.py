"""The table as it was last read."""

from collections.abc import Sequence

import cv2
import numpy as np

from referee.games.splash.detection.balloons import Balloon, BalloonFinder
from referee.games.splash.detection.survey import AROUND, RIM_PIXELS
from referee.games.splash.outlines.contrast import LIGHT_WINDOW, light_between, sample, tone_steps
from referee.games.splash.registration.alignment import Move
from referee.games.splash.registration.layout import Layout
from referee.games.splash.registration.rabbits import light_on
from referee.games.splash.registration.spots import Regions
from referee.imaging.arrays import Floats, Image

# In balloon widths: a change that is wider than this is light.
LIGHT_WIDTHS = 3.0
# In tones: what is further than this from the bare table is a thing, and not its shade.
CROWDED_TONE = 0.18


class Scene:
    def __init__(
        self, finder: BalloonFinder, layout: Layout, picture: Image, balloons: Sequence[Balloon], table: Image
    ) -> None:
        self.finder, self.layout, self.picture = finder, layout, picture
        self.light, self.saturation = light_on(layout.rabbits, picture)
        tiles = np.zeros(picture.shape[:2], np.uint8)
        for tile in (*layout.places, *(balloon.card for balloon in balloons)):
            tile.paint(tiles, 1, grow=2 * RIM_PIXELS)
        self.bare = cv2.copyTo(table, tiles, picture.copy())
        """The table without its tiles, in the first picture's light."""
        self.shade: Floats = np.ones((1, 1, 3), np.float32)
        """A small map of the factors from that light to the latest."""
        self._middle = layout.corners(0).mean(axis=0)

    @property
    def width(self) -> float:
        """Of a balloon among the rabbits, in pixels."""
        return self.finder.width_at(self.layout.plane, self._middle)

    def carry(self, move: Move, now: Image) -> None:
        self.layout, self._middle = self.layout.carried(move, now), move.points(self._middle[None])[0]
        self.picture, self.bare = (move.filled_picture(one, now, self.width) for one in (self.picture, self.bare))

    def measure_light(self, now: Image, regions: Regions, known: Sequence[Balloon]) -> Floats:
        """Brings `shade` up to date, and gives the like map from `picture` to `now`."""
        tiles = np.zeros(regions.settled.shape, np.uint8)
        for tile in (*self.layout.places, *(balloon.card for balloon in known)):
            x, y, radius = (int(pixels / regions.scale.factor) for pixels in (*tile.centre.tolist(), tile.reach))
            cv2.circle(tiles, (x, y), radius + 1, (1,), -1)
        self.shade = light_between(self.bare, now, tiles | regions.settled | regions.busy)
        return light_between(self.picture, now, cells=round(LIGHT_WINDOW * len(now) / self.width / LIGHT_WIDTHS))

    def crowding(self, balloon: Balloon, now: Image) -> float:
        """The share of a ring round a balloon that is not bare table."""
        ring = balloon.card.centre + (balloon.card.points - balloon.card.centre) * AROUND
        bare = sample(self.bare, ring) * sample(self.shade, ring * len(self.shade) / len(now) - 0.5)
        return float(np.mean(tone_steps(sample(now, ring), np.minimum(bare, 255)) > CROWDED_TONE))
