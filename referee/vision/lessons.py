"""Decides how far to believe the owner's corrections of colour, for any game.

A correction can be a slip, or a child's mischief. So a piece teaches nothing unless something in its look points
to the colour that it was given. One that is still much like another colour's samples is on trial at first.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from calibration.file import Calibration, Lesson

# In usual distances of a piece from its own samples: further than this from all, it has a look that none showed.
UNSEEN = 2.2
# Where 0 is halfway between two colours and 1 is all the way to one: light seldom takes a piece's lead below this.
CLEAR_LEAD = 0.65
# The chance of a call that rests on a lesson on trial. It is made, with a question.
TRIAL_CHANCE = 0.75


class Standing(StrEnum):
    IN_USE = "in_use"
    ON_TRIAL = "on_trial"
    """Calls follow it, but with a question, until a second lesson agrees."""
    CONTRADICTED = "contradicted"
    """The calibration's own samples say otherwise."""
    OVERRULED = "overruled"
    """A later lesson says otherwise."""
    NEEDLESS = "needless"
    """The samples show as much."""
    UNREADABLE = "unreadable"
    """The piece cannot be made out well enough in its picture."""

    @property
    def counts(self) -> bool:
        return self in (Standing.IN_USE, Standing.ON_TRIAL)

    @property
    def worth(self) -> int:
        """When there are too many, the oldest of the least worth goes. An undo can bring an overruled one back."""
        return 2 if self.counts else 1 if self == Standing.OVERRULED else 0


class Lessons(Protocol):
    """The part of a calibrated table that changes during play."""

    @property
    def standings(self) -> Mapping[str, Standing]:
        """By the lessons' ids."""
        ...

    def learn(self, calibration: Calibration) -> None:
        """Goes by this calibration's lessons from now on. One thread may call it while others watch."""


@dataclass(frozen=True, eq=False)
class Likeness:
    """How the piece of a lesson compares with the samples. Distances are in tones."""

    lesson: Lesson
    distances: Mapping[str, float]
    """From each colour's samples."""
    lead: float
    """The `lead_of` the nearest samples over the lesson's colour: at most 0 if a part of it has that colour."""
    usual: float
    """How far pieces are from their own samples in such a picture."""

    @property
    def nearest(self) -> float:
        return min(self.distances.values())


def lead_of(near: float, far: float, between: float) -> float:
    """From a look's distances to two others, and theirs from each other: 0 halfway between them, 1 at the near one."""
    return (far**2 - near**2) / max(between**2, 1e-9)


def weigh_colors(pieces: Sequence[Likeness], apart: Callable[[Lesson, Lesson], float]) -> dict[str, Standing]:
    """`pieces` are oldest first, and `apart` gives the distance between two of them."""
    standings = {piece.lesson.id: _against_samples(piece) for piece in pieces}
    for position, earlier in enumerate(pieces):
        id = earlier.lesson.id
        for later in pieces[position + 1 :]:
            if not standings[id].counts or apart(earlier.lesson, later.lesson) >= later.nearest:
                continue
            # The later piece is one that the earlier lesson would have decided.
            if later.lesson.color == earlier.lesson.color:
                standings[id] = standings[later.lesson.id] = Standing.IN_USE
            elif standings[later.lesson.id].counts:
                standings[id] = Standing.OVERRULED
    return standings


def _against_samples(piece: Likeness) -> Standing:
    if piece.distances[piece.lesson.color] == piece.nearest:
        return Standing.IN_USE
    if piece.lead >= CLEAR_LEAD:
        return Standing.CONTRADICTED
    return Standing.IN_USE if piece.nearest > UNSEEN * piece.usual else Standing.ON_TRIAL
