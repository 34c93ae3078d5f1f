"""Reads one picture with no history: the rabbits, and the balloons that the bare table and the rabbits lack."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from referee.games.splash.calibration.look import Look
from referee.games.splash.calibration.pieces import Exhibit
from referee.games.splash.detection.balloons import GOOD_CREDIT, Balloon, BalloonFinder, Comparison
from referee.games.splash.outlines.contrast import difference, sample
from referee.games.splash.outlines.footprint import Footprint, uncovered
from referee.games.splash.registration.rabbits import UNMISTAKABLE, Rabbit, RabbitFinder, light_on, plane_under
from referee.imaging.arrays import Image
from referee.vision.watcher import Region

# Patches that turn out to be no balloon before a survey gives up: a catapult and a mug come to a few dozen.
PATIENCE, HURRIED_PATIENCE = 60, 12
# With no earlier picture to vouch for it, a balloon needs this much credit: grain that has shifted reaches 0.45.
UNVOUCHED_CREDIT = 0.5
# A balloon loses this much credit if something that is no tile goes on all round it, as a card does round its picture.
ATTACHED = 0.5
# In radii: where that is looked for, beyond the balloon's shade.
AROUND = 1.3
# An outline with an edge this clear is a tile, whatever the light has done to its colour.
CLEAR_EDGE = 0.8
# What is drawn from another photo is off by up to this much in tone, through sheen and the colour of the lamp.
DRAWN_DIFFERENCE = 0.12
# How far the blur of a tile's edge reaches beyond its outline.
RIM_PIXELS = 3


class Surveyor:
    def __init__(self, look: Look) -> None:
        self.rabbits, self.balloons, self._table = RabbitFinder(look), BalloonFinder(look), look.table

    def survey(
        self, image: Image, rabbits: list[Rabbit], hurry: bool = False
    ) -> tuple[list[Rabbit], list[Balloon], Image]:
        """Some rabbits with any more that balloons had disguised, the balloons around them, and the bare table.

        In a `hurry`, because frames are coming, it gives up sooner on a table that has moved or is cluttered.
        """
        exhibit, patience = Exhibit.of(image, self._table, far=not hurry), HURRIED_PATIENCE if hurry else PATIENCE
        plane, region = replace(self.rabbits.plane, size=image.shape[1::-1]), Region(0, 0, *image.shape[1::-1])
        plane = plane_under(rabbits, plane) if rabbits else replace(plane, zoom=exhibit.zoom)
        seen = Comparison(exhibit.table, image, exhibit.unlike, exhibit.light, np.eye(3), plane, region)
        balloons = self._balloons(seen, rabbits, patience)
        if not rabbits or not balloons:
            return rabbits, balloons, exhibit.table
        over = [balloon.footprint for balloon in balloons if balloon.credit > GOOD_CREDIT]
        rabbits = [rabbit.followed(image, over) or rabbit for rabbit in rabbits]
        if len(rabbits) < self.rabbits.most and (more := self.rabbits.find_at(image, plane, rabbits, over)):
            rabbits, balloons = rabbits + more, self._balloons(seen, rabbits + more, patience)
        # The print of a rabbit that was not found, or not quite recognised, makes poor balloons.
        unsure = [rabbit.footprint for rabbit in rabbits if rabbit.likeness < UNMISTAKABLE]

        def may_be_print(balloon: Balloon) -> bool:
            return len(rabbits) < len(self.rabbits.portraits) or not uncovered(balloon.footprint.centre[None], unsure)

        return rabbits, [one for one in balloons if one.credit > GOOD_CREDIT or not may_be_print(one)], exhibit.table

    def _balloons(self, seen: Comparison, rabbits: Sequence[Rabbit], patience: int) -> list[Balloon]:
        if rabbits:
            before, drawn = seen.before.copy(), np.zeros(seen.unlike.shape, np.uint8)
            for rabbit in rabbits:
                rabbit.portrait.paint(before, seen.now, rabbit.pictured)
                rabbit.pictured.paint(drawn, 1, grow=RIM_PIXELS)
            unlike = np.where(drawn, difference(before, seen.now, slack=1) / DRAWN_DIFFERENCE, seen.unlike)
            light, saturation = light_on(rabbits, seen.now)
            seen = replace(seen, before=before, unlike=unlike, light=light, saturation=saturation)
        found = self.balloons.find(seen, patience)
        plain = [one for one in found if one.credit > GOOD_CREDIT or one.edge > CLEAR_EDGE]
        tiles = [one.footprint for one in rabbits] + [one.footprint for one in plain]

        def credit(balloon: Balloon) -> float:
            # A good one may lie on the very rabbit that it has kept from being found.
            if balloon.credit > GOOD_CREDIT and 0 < len(rabbits) < len(self.rabbits.portraits):
                return balloon.credit
            return balloon.credit - ATTACHED * _attachment(balloon, tiles, seen)

        return [one for one in found if credit(one) > UNVOUCHED_CREDIT]


def _attachment(balloon: Balloon, tiles: Sequence[Footprint], seen: Comparison) -> float:
    """The share of a ring around a balloon that has changed about as much as it has, and is none of these tiles."""
    own = balloon.footprint
    ring = own.centre + (own.points - own.centre) * AROUND
    is_changed = sample(seen.unlike, ring) > max(1.0, float(np.median(sample(seen.unlike, own.face))) / 2)
    return float(np.mean(is_changed & uncovered(ring, [tile for tile in tiles if tile.is_near(own)])))
