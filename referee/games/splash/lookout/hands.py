"""Whether something that has reached in is a hand, going by the rabbits under it, and which side it comes from."""

from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from referee.games.splash.outlines.edges import prominence
from referee.games.splash.registration.portraits import FINE
from referee.games.splash.registration.rabbits import RECOGNISED, SAME_EDGE, Rabbit
from referee.games.splash.registration.spots import DISTURBED, share
from referee.imaging.arrays import Image, Mask, Points
from referee.vision.glance.thumbnail import Scale, patches

# A rabbit is under something if this share of it is.
UNDER = 0.8
# An edge in a deep shadow is at least this share as clear as it was.
DULLED = 0.5
# A rabbit shows if this share of its rim does.
MOST_OF_THE_RIM = 0.65
# Play can go on with this many rabbits out of sight.
SPARE_RABBITS = 2


class Hides(Enum):
    """What something that has reached in does to the rabbits."""

    NONE_UNDER_IT = auto()
    """They show through it, so it is light or shadow."""
    NONE = auto()
    SOME = auto()
    ALL = auto()


def what_it_hides(
    rabbits: Sequence[Rabbit], mask: Mask, scale: Scale, before: Image, now: Image, is_overdue: bool
) -> Hides:
    """Whatever `is_overdue` has stayed for longer than any hand, and the rest of the table must not wait for it."""
    shares = {one: under for one in rabbits if (under := float(share(mask, scale, one.footprint.face))) > DISTURBED}
    hidden = sum(not _shows(rabbit, before, now) for rabbit in shares)
    if hidden == len(rabbits):
        return Hides.ALL
    if hidden:
        return Hides.NONE if is_overdue and hidden <= SPARE_RABBITS else Hides.SOME
    return Hides.NONE_UNDER_IT if sum(under > UNDER for under in shares.values()) > 1 else Hides.NONE


def _shows(rabbit: Rabbit, before: Image, now: Image) -> bool:
    """By its edge, since sun can burn its picture out. Where a deep shadow dulls the edge, the picture must show."""
    then, edge = prominence(rabbit.footprint, before), prominence(rabbit.footprint, now)
    if np.mean(edge > SAME_EDGE * then) > MOST_OF_THE_RIM:
        return True
    is_dulled = np.mean(edge > DULLED * then) > MOST_OF_THE_RIM
    return bool(is_dulled) and rabbit.portrait.fit(now, rabbit.pictured, FINE)[1] > RECOGNISED


def arm_line(arms: Mask, over: Mask, scale: Scale) -> Points | None:
    """The middle of the arm that reaches `over` a part of the table, and the pixel where it enters the picture."""
    arm = patches(arms, 0, over)
    entrance = arm.copy()
    entrance[1:-1, 1:-1] = False
    if not entrance.any():
        return None
    return scale.to_frame(np.array([np.argwhere(part).mean(axis=0)[::-1] for part in (arm, entrance)]))
