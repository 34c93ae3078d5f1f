"""Reads the kiwi in each of a calibration's lessons, by the samples alone, and works out what they teach."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median_low

import numpy as np

from calibration.file import Calibration, Lesson
from referee.games.kiwis.calibration.known_faces import WARP, KnownFaces, distances_between
from referee.games.kiwis.calibration.samples import face_of, swatches_of
from referee.games.kiwis.calibration.taught import Taught, TaughtFace, TaughtPosture, weigh_postures
from referee.games.kiwis.detection.faces import Face, Print, outline
from referee.games.kiwis.detection.fitting import Disc, Fitter
from referee.games.kiwis.detection.posture import Posture
from referee.games.kiwis.photo import kiwis_in
from referee.games.kiwis.registration.box import Box
from referee.games.kiwis.registration.place import BoxPlace
from referee.vision.glance.noise import smoothed
from referee.vision.lessons import Likeness, Standing, lead_of, weigh_colors

# In crates: a reading whose middle is this near the lesson's mark is of its kiwi.
SAME_KIWI = 0.2
# The share of a kiwi that must be in sight for it to teach anything.
WELL_SEEN = 0.5
# Width against length: a kiwi that is narrower is tilted out of the light, and would teach the wrong shade.
LEVEL = 0.85
# In tones: blur, shade and compression alone put a kiwi this far from its samples.
LEAST_DISTANCE = 0.037
# In tones: a ring that is this much nearer to one face's than to another's is of that face's colour.
RING_MARGIN = 0.04
# What brightness, redness and yellowness count for in a ring. A wall's shadow changes the first.
RING_WEIGHTS = np.array([0.4, 1, 1])


@dataclass(frozen=True, eq=False)
class _Piece:
    disc: Disc
    posture: Posture
    likeness: Likeness
    face: TaughtFace


class KiwiLessons:
    def __init__(self, box: Box, fitter: Fitter, sample_postures: Sequence[Posture]) -> None:
        self._box, self._fitter, self._sample_postures = box, fitter, sample_postures
        self._read: dict[Lesson, _Piece | None] = {}
        self.taught = Taught()
        self.standings: Mapping[str, Standing] = {}

    def learn(self, calibration: Calibration) -> None:
        known = self._read
        self._read = {one: known[one] if one in known else self._piece_of(one) for one in calibration.lessons}
        pieces = {lesson: piece for lesson, piece in self._read.items() if piece}
        colored = {one: piece for one, piece in pieces.items() if one.flat is None and piece.disc.squash > LEVEL}
        postures = [
            TaughtPosture.of(lesson, piece.posture, self._sample_postures)
            for lesson, piece in pieces.items()
            if lesson.flat is not None
        ]

        def apart(one: Lesson, other: Lesson) -> float:
            return float(distances_between(pieces[other].disc.print, [pieces[one].face])[0])

        standings = {lesson.id: Standing.UNREADABLE for lesson in calibration.lessons}
        standings |= weigh_colors([piece.likeness for piece in colored.values()], apart) | weigh_postures(postures)
        faces = {lesson.id: piece.face for lesson, piece in colored.items()}
        self.taught, self.standings = Taught.of(faces, postures, standings, calibration.box_confirmed), standings

    def _piece_of(self, lesson: Lesson) -> _Piece | None:
        image, box, fitter = smoothed(lesson.photo.decode()), self._box, self._fitter
        if (placing := box.landmarks.find(image)) is None:
            return None
        place = BoxPlace(box, image, placing.grid)
        known = KnownFaces(box, fitter, swatches_of(fitter.faces))
        # Allowing for tall stacks would hide how far a kiwi reaches.
        kiwis = kiwis_in(place.box.picture(image, place.grid), place.box, place.viewpoint, known, beneath=0)
        mark = np.multiply(lesson.at, image.shape[1::-1])
        offsets = {
            kiwi: float(np.linalg.norm(place.grid.to_pixels(outline(kiwi.disc.pose)).mean(axis=0) - mark))
            for kiwi in kiwis
        }
        kiwi = min(offsets, key=offsets.__getitem__, default=None)
        if kiwi is None or offsets[kiwi] > SAME_KIWI * place.grid.pitch or kiwi.disc.share_seen < WELL_SEEN:
            return None
        disc, posture, tops = kiwi.disc, kiwi.posture, [one.disc for one in kiwis if one.is_flat]
        face = face_of(box, lesson.color, disc.print.unshaded(), fitter.radius)
        taught = TaughtFace(face.color, face.print, face.contrast, WARP)
        return _Piece(disc, posture, self._likeness(lesson, disc, tops), taught)

    def _likeness(self, lesson: Lesson, disc: Disc, tops: Iterable[Disc]) -> Likeness:
        faces = self._fitter.faces
        likest = faces[int(distances_between(disc.print, faces).argmin())]
        distances, between = self._distances(disc.print), self._distances(likest.print)[lesson.color]
        own = [face for face in faces if face.color == lesson.color]
        lead = lead_of(distances[likest.color], distances[lesson.color], between)
        lead = min(lead, 0) if any(_has_a_ring_of(face, disc.print, likest) for face in own) else lead
        # Kiwis that are read as the same colour may be the same mistake, so they have no say in what is usual.
        others = [self._distances(top.print)[top.color] for top in tops if top.color != disc.color]
        usual = max(LEAST_DISTANCE, median_low(others or [0.0]))
        return Likeness(lesson, distances, lead, usual)

    def _distances(self, seen: Print) -> dict[str, float]:
        """From each colour's likest face."""
        faces = self._fitter.faces
        distances = distances_between(seen, faces)
        return {faces[index].color: float(distances[index]) for index in np.argsort(-distances)}


def _has_a_ring_of(other: Face, seen: Print, likest: Face) -> bool:
    """A face that no sample showed can have the picture of another colour's, and its own colour only in the rim."""
    rings, near, far = (each.ring_means[:, 0] * RING_WEIGHTS for each in (seen, likest.print, other.print))
    to_near, to_far = (np.linalg.norm(rings - each, axis=1) for each in (near, far))
    return bool((to_near - to_far > RING_MARGIN).any())
