"""Reads one picture with no history: the rabbits, and the balloons that the bare table and the rabbits lack."""

from collections.abc import Sequence

from calibration.arrays import Image
from calibration.splash.look import Look
from calibration.splash.outline import Footprint, uncovered
from calibration.splash.pieces import Exhibit
from referee.vision.splash.balloons import GOOD_CREDIT, Balloon, Comparison, new_balloons
from referee.vision.splash.rabbits import UNMISTAKABLE, Rabbit, RabbitFinder, light_on, stretch_of, zoom_of

# Patches that turn out to be no balloon before a survey gives up: a catapult and a mug come to a few dozen.
PATIENCE, HURRIED_PATIENCE = 60, 12
# With no earlier picture to vouch for it, a balloon needs this much credit: grain that has shifted reaches 0.45.
UNVOUCHED_CREDIT = 0.5


def balloon_shape(look: Look, rabbits: Sequence[Rabbit]) -> Footprint:
    """A balloon's outline at the size and slant at which the rabbits appear."""
    return Footprint(look.balloon.radii, look.balloon.centre, stretch_of(rabbits) @ look.balloon.axes)


def survey(
    image: Image, look: Look, finder: RabbitFinder, rabbits: Sequence[Rabbit], hurry: bool = False
) -> tuple[list[Rabbit], list[Balloon]]:
    """The balloons around some rabbits, and those rabbits with any more that balloons had disguised.

    In a `hurry`, because frames are coming, it gives up sooner on a table that has moved or is cluttered.
    """
    exhibit, patience = Exhibit.of(image, look.table, far=not hurry), HURRIED_PATIENCE if hurry else PATIENCE
    balloons = _balloons(exhibit, look, rabbits, patience)
    if not rabbits or not balloons:
        return list(rabbits), balloons
    over = [balloon.footprint for balloon in balloons if balloon.credit > GOOD_CREDIT]
    rabbits = [rabbit.followed(image, over) or rabbit for rabbit in rabbits]
    if len(rabbits) < finder.most and (more := finder.find_at(image, zoom_of(rabbits), rabbits, over)):
        rabbits, balloons = rabbits + more, _balloons(exhibit, look, rabbits + more, patience)
    # The print of a rabbit that was not found, or not quite recognised, makes poor balloons.
    unsure = [rabbit.footprint for rabbit in rabbits if rabbit.likeness < UNMISTAKABLE]

    def may_be_print(balloon: Balloon) -> bool:
        return len(rabbits) < len(look.rabbits) or not uncovered(balloon.footprint.centre[None], unsure)[0]

    return rabbits, [balloon for balloon in balloons if balloon.credit > GOOD_CREDIT or not may_be_print(balloon)]


def _balloons(exhibit: Exhibit, look: Look, rabbits: Sequence[Rabbit], patience: int) -> list[Balloon]:
    image, light = exhibit.image, exhibit.light
    shape = Footprint(look.balloon.radii, look.balloon.centre, look.balloon.axes * exhibit.zoom)
    bare, unlike = exhibit.table.copy(), exhibit.unlike.copy()
    if rabbits:
        light, shape = light_on(rabbits, image), balloon_shape(look, rabbits)
        for rabbit in rabbits:
            rabbit.portrait.paint(bare, unlike, image, rabbit.pictured)
    found = new_balloons(Comparison(bare, image, unlike, light), shape, look.palette, patience)
    return [balloon for balloon in found if balloon.credit > UNVOUCHED_CREDIT]
