"""What the owner's lessons add to the reading of a kiwi: more faces, and postures that the samples did not show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from calibration.file import Lesson
from referee.games.kiwis.detection.faces import Face
from referee.games.kiwis.detection.posture import Posture
from referee.imaging.arrays import Floats
from referee.vision.lessons import TRIAL_CHANCE, Standing

# For each of `signs_of`: by how much two readings of one kiwi differ.
READING_ERRORS = np.array([0.006, 0.008, 0.15])
# Kiwis that are bent or lean alike differ by up to this share of what sets them apart from the samples.
VARIETY = 0.3
# For each of `signs_of`: beyond the samples by this much, it is a plain sign of leaning. The oval is that of 23°.
PLAIN_SIGNS = np.array([0.04, 0.04, 0.3])
# For each of `signs_of`: no bend, thick edge or slipped wall takes a flat kiwi this far beyond the samples.
UTMOST_SIGNS = np.array([0.07, 0.1, 1.0])
# The chance of a posture that a lesson in use decides.
TAUGHT_CHANCE = 0.97


@dataclass(eq=False)
class TaughtFace(Face):
    on_trial: bool = False


def signs_of(posture: Posture) -> Floats:
    """The signs of leaning: being oval, reaching too far and covering a wall. 0 is no sign."""
    signs: Floats = np.maximum([posture.oval, posture.beyond, posture.overhang], 0)
    return signs


@dataclass(frozen=True, eq=False)
class TaughtPosture:
    lesson: Lesson
    signs: Floats
    ordinary: Floats
    """The most of each sign that the samples bear out for a flat kiwi."""
    on_trial: bool = True

    @classmethod
    def of(cls, lesson: Lesson, posture: Posture, samples: Sequence[Posture]) -> Self:
        """It is on trial only if it contradicts a posture of which the referee was sure."""
        ordinary = np.max([signs_of(sample) for sample in samples], axis=0) + READING_ERRORS
        agreement = posture.chance_flat if lesson.flat else 1 - posture.chance_flat
        return cls(lesson, signs_of(posture), ordinary, agreement < 1 - TRIAL_CHANCE)

    @property
    def excess(self) -> Floats:
        excess: Floats = np.maximum(self.signs - self.ordinary, 0)
        return excess

    @property
    def is_contradicted(self) -> bool:
        """A leaner must differ from the samples somehow. A bend or a slipped wall explains one plain sign, not two."""
        if not self.lesson.flat:
            return not self.excess.any()
        return bool((self.excess > PLAIN_SIGNS).sum() > 1 or (self.excess > UTMOST_SIGNS).any())

    def covers(self, signs: Floats) -> bool:
        """Whether a kiwi with these signs is as flat as this one that was, or as far from it as this one that leant."""
        if self.lesson.flat:
            return bool(
                (signs <= self.ordinary + (1 + VARIETY) * self.excess + READING_ERRORS * (self.excess > 0)).all()
            )
        return bool(self.excess.any() and (signs >= self.ordinary + (1 - VARIETY) * self.excess)[self.excess > 0].all())

    def applied(self, chance_flat: float) -> float:
        chance = TRIAL_CHANCE if self.on_trial else TAUGHT_CHANCE
        return max(chance_flat, chance) if self.lesson.flat else min(chance_flat, 1 - chance)


def weigh_postures(postures: Sequence[TaughtPosture]) -> dict[str, Standing]:
    """`postures` are oldest first."""
    standings = {one.lesson.id: Standing.ON_TRIAL if one.on_trial else Standing.IN_USE for one in postures}
    standings |= {one.lesson.id: Standing.NEEDLESS for one in postures if not one.excess.any()}
    standings |= {one.lesson.id: Standing.CONTRADICTED for one in postures if one.is_contradicted}
    for position, earlier in enumerate(postures):
        id = earlier.lesson.id
        for later in postures[position + 1 :]:
            if not (standings[id].counts and earlier.covers(later.signs) and (earlier.excess * later.excess).any()):
                continue
            if later.lesson.flat != earlier.lesson.flat:
                standings[id] = Standing.OVERRULED
            elif not later.is_contradicted:
                standings[id] = standings[later.lesson.id] = Standing.IN_USE
    return standings


@dataclass(frozen=True, eq=False)
class Taught:
    faces: Sequence[TaughtFace] = ()
    postures: Sequence[TaughtPosture] = ()
    """Oldest first."""
    box_confirmed: bool = False

    @classmethod
    def of(
        cls,
        faces: Mapping[str, TaughtFace],
        postures: Sequence[TaughtPosture],
        standings: Mapping[str, Standing],
        box_confirmed: bool,
    ) -> Self:
        """Keeps those that count. `faces` are by their lessons' ids."""
        trials = {id: standing == Standing.ON_TRIAL for id, standing in standings.items() if standing.counts}
        return cls(
            [replace(face, on_trial=trials[id]) for id, face in faces.items() if id in trials],
            [replace(one, on_trial=trials[one.lesson.id]) for one in postures if one.lesson.id in trials],
            box_confirmed,
        )

    def posture(self, measured: Posture) -> Posture:
        """A lesson speaks only of kiwis that differ from the samples in the way that its own did."""
        signs, chance_flat = signs_of(measured), measured.chance_flat
        for taught in self.postures:
            if taught.covers(signs) and (signs > taught.ordinary).any():
                chance_flat = taught.applied(chance_flat)
        return replace(measured, chance_flat=chance_flat)
