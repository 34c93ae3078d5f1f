"""Reads one picture with no history: the rabbits, and the balloons that the bare table and the rabbits lack."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.arrays import Image
from calibration.splash.look import Look
from calibration.splash.outline import Footprint
from calibration.splash.pieces import Exhibit
from referee.vision.splash.balloons import Balloon, Comparison, new_balloons
from referee.vision.splash.rabbits import Rabbit, light_on, stretch_of

# Patches that turn out to be no balloon before a survey gives up: a catapult and a mug come to a few dozen.
PATIENCE = 60


def balloon_shape(look: Look, rabbits: Sequence[Rabbit]) -> Footprint:
    """A balloon's outline at the size and slant at which the rabbits appear."""
    return Footprint(look.balloon.radii, look.balloon.centre, stretch_of(rabbits) @ look.balloon.axes)


def balloons_in(image: Image, look: Look, rabbits: Sequence[Rabbit]) -> list[Balloon]:
    exhibit = Exhibit.of(image, look.table)
    light = exhibit.light
    shape = Footprint(look.balloon.radii, look.balloon.centre, look.balloon.axes * exhibit.zoom)
    bare, unlike = exhibit.table.copy(), exhibit.unlike.copy()
    if rabbits:
        light, shape = light_on(rabbits, image), balloon_shape(look, rabbits)
        for rabbit in rabbits:
            rabbit.portrait.paint(bare, unlike, image, rabbit.footprint)
    return new_balloons(Comparison(bare, image, unlike, light), shape, look.palette, PATIENCE)
