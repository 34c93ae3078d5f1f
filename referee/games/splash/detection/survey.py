"""Reads one picture with no history: the rabbits, and the balloons that the bare table and the rabbits lack."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from referee.games.splash.calibration.appearance import Appearance
from referee.games.splash.calibration.pieces import TablePhoto
from referee.games.splash.detection.balloons import EVEN_SCORE, GOOD_SCORE, Balloon, BalloonFinder, PicturePair
from referee.games.splash.outlines.contrast import DRAWN_DIFFERENCE, difference, sample
from referee.games.splash.outlines.footprint import Footprint, uncovered
from referee.games.splash.registration.rabbits import Rabbit, light_on, plane_under
from referee.games.splash.registration.search import RabbitFinder
from referee.imaging.arrays import Image
from referee.vision.watcher import Region

# A survey gives up after this many tries at something that is no balloon: a catapult and a mug come to a few dozen.
TRIES = 60
# The same while frames are coming.
HURRIED_TRIES = 12
# A balloon's score falls by this much if something that is no tile goes on all round it, as a playing card does.
ATTACHED = 0.5
# In radii: where that is looked for, beyond the balloon's shade.
AROUND = 1.3
# From 0 to 1: an outline with an edge this clear is a tile, whatever the light has done to its colour.
CLEAR_EDGE = 0.8
# The blur of a tile's edge reaches this many pixels beyond its outline.
RIM_PIXELS = 3


class Surveyor:
    def __init__(self, appearance: Appearance) -> None:
        self.rabbits = RabbitFinder(appearance.plane, appearance.rabbit_photo, appearance.rabbits)
        self.balloons, self._table = BalloonFinder(appearance), appearance.table

    def survey(
        self, image: Image, rabbits: list[Rabbit], hurry: bool = False
    ) -> tuple[list[Rabbit], list[Balloon], Image]:
        """Some rabbits with any more that balloons had disguised, the balloons around them, and the bare table.

        In a `hurry`, because frames are coming, it gives up sooner on a table that has moved or is cluttered.
        """
        photo, tries = TablePhoto.of(image, self._table, far=not hurry), HURRIED_TRIES if hurry else TRIES
        plane, region = replace(self.rabbits.plane, size=image.shape[1::-1]), Region(0, 0, *image.shape[1::-1])
        plane = plane_under(rabbits, plane) if rabbits else replace(plane, zoom=photo.zoom)
        seen = PicturePair(photo.table, image, photo.unlike, photo.light, np.eye(3), plane, region)
        balloons = self._balloons(seen, rabbits, tries)
        if not rabbits or not balloons:
            return rabbits, balloons, photo.table
        over = [balloon.footprint for balloon in balloons if balloon.score > GOOD_SCORE]
        rabbits = [rabbit.followed(image, over) or rabbit for rabbit in rabbits]
        if len(rabbits) < self.rabbits.most and (more := self.rabbits.find_at(image, plane, rabbits, over)):
            rabbits, balloons = rabbits + more, self._balloons(seen, rabbits + more, tries)
        return rabbits, balloons, photo.table

    def _balloons(self, seen: PicturePair, rabbits: Sequence[Rabbit], tries: int) -> list[Balloon]:
        if rabbits:
            before, drawn = seen.before.copy(), np.zeros(seen.unlike.shape, np.uint8)
            for rabbit in rabbits:
                rabbit.portrait.paint(before, seen.now, rabbit.pictured)
                rabbit.pictured.paint(drawn, 1, grow=RIM_PIXELS)
            unlike = np.where(drawn, difference(before, seen.now, slack=1) / DRAWN_DIFFERENCE, seen.unlike)
            light, saturation = light_on(rabbits, seen.now)
            seen = replace(seen, before=before, unlike=unlike, light=light, saturation=saturation)
        found = self.balloons.find(seen, tries)
        plain = [one for one in found if one.score > GOOD_SCORE or one.edge > CLEAR_EDGE]
        tiles = [one.footprint for one in rabbits] + [one.footprint for one in plain]

        def score(balloon: Balloon) -> float:
            # A good one may lie on the very rabbit that it has kept from being found.
            if balloon.score > GOOD_SCORE and 0 < len(rabbits) < len(self.rabbits.portraits):
                return balloon.score
            return balloon.score - ATTACHED * _attachment(balloon, tiles, seen)

        return [one for one in found if score(one) > EVEN_SCORE]


def _attachment(balloon: Balloon, tiles: Sequence[Footprint], seen: PicturePair) -> float:
    """The share of a ring around a balloon that has changed about as much as it has, and is none of these tiles."""
    own = balloon.footprint
    ring = own.centre + (own.points - own.centre) * AROUND
    is_changed = sample(seen.unlike, ring) > max(1.0, float(np.median(sample(seen.unlike, own.face))) / 2)
    return float(np.mean(is_changed & uncovered(ring, [tile for tile in tiles if tile.is_near(own)])))
