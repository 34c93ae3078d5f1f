"""The faces that the referee knows, and how it gets to know another during play."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from referee.games.kiwis.calibration.samples import face_of
from referee.games.kiwis.calibration.taught import Taught, TaughtFace
from referee.games.kiwis.detection.ellipses import Outline
from referee.games.kiwis.detection.faces import SHARP, Deck, Face, Print, agreement
from referee.games.kiwis.detection.fitting import Disc, Fitter
from referee.games.kiwis.detection.posture import Cues
from referee.games.kiwis.registration.box import Box
from referee.games.kiwis.registration.picture import Picture
from referee.games.kiwis.registration.viewpoint import Viewpoint
from referee.games.kiwis.uncalibrated.player_colors import SAME_HUE
from referee.imaging.arrays import Floats, Rgb
from referee.imaging.color_names import hue, hue_gap
from referee.imaging.light import color_of

# Every face kept costs time at each landing.
MOST_FACES = 20
# The tint, in tones, of white card under a warm lamp.
UNPRINTED = 0.06
# As a share of the radius: how oval a print can come out when it is learned from one kiwi.
WARP = 0.01
# A new face with under this share of the contrast of the dullest sample is a round part of the floor.
LIKE_THE_FLOOR = 0.2
# In crates, until one has been measured: a kiwi is a little smaller than a crate.
USUAL_RADIUS = 0.39
# In misfit: the lead over its rival that is given to a colour which is a guess, small enough to be asked about.
GUESSED = 0.1
# Two faces are one if they are closer than this share of their distance from the floor.
SAME_FACE = 0.4
# The weight of a face's middle against its rim in guessing its colour, since pictures are drawn in the middle.
MIDDLE_WEIGHT = 0.05
# A new face must have this share of its tint in some player's colour to be a kiwi.
LEAST_WORN = 0.2


def distances_between(seen: Print, faces: Sequence[Face]) -> Floats:
    """In tones, from each face at its best turn."""
    costs = Deck([face.print for face in faces], SHARP).compare(seen.tones[None], np.minimum(seen.seen, 1)[None])
    distances: Floats = np.sqrt(costs[0])
    return distances


class KnownFaces:
    """Those of a calibration's samples and lessons."""

    learning = False

    def __init__(self, box: Box, fitter: Fitter | None, swatches: Mapping[str, Rgb]) -> None:
        self.box, self.fitter, self.swatches = box, fitter, dict(swatches)
        self.rivals: dict[Face, str] = {}
        """For each face whose player is a close call, the next likeliest."""
        self.taught = Taught()

    def take(self, taught: Taught) -> bool:
        """Takes on what the owner has taught, and says whether that has changed the faces."""
        before, self.taught = self.taught, taught
        if not self.fitter or taught.faces == before.faces:
            return False
        added = [face for face in taught.faces if face.color in self.swatches]
        sampled = (face for face in self.fitter.faces if not isinstance(face, TaughtFace))
        self.fitter = Fitter([*(face for face in sampled if not _is_guess_at(face, added)), *added], self.radius)
        return True

    def read_again(self, disc: Disc) -> Disc:
        """By the faces as they are now. A kiwi that changed its colour only at its next shove would count twice."""
        assert self.fitter
        likest = self.fitter.faces[int(distances_between(disc.print, self.fitter.faces).argmin())]
        if disc.face in self.fitter.faces and not isinstance(likest, TaughtFace):
            return disc
        return replace(disc, face=likest, turn=float(agreement(disc.print, likest.print).argmax()))

    @property
    def radius(self) -> float:
        return self.fitter.radius if self.fitter else USUAL_RADIUS

    @property
    def is_measured(self) -> bool:
        """Whether the radius can be relied on."""
        return True

    def is_unsure_of(self, face: Face) -> bool:
        """Whether it may yet turn out to be another player's."""
        return False

    def recognises(self, disc: Disc) -> bool:
        """Whether a reading shows its face, and not one that has yet to be learned."""
        return True

    def studied(self, picture: Picture, disc: Disc, sight: Floats) -> Disc:
        """A reading that was recognised, after learning what it adds to its face."""
        return disc

    def view_from(self, view: Viewpoint) -> Viewpoint:
        """With what play has shown of how flat kiwis look."""
        return view

    def saw(self, cues: Cues) -> None:
        """Takes the shape and place of a kiwi that has just landed, while `learning`."""

    def expect(self, players: Sequence[str], are_several: bool) -> None:
        """Takes what the game knows: who plays, and whether more kiwis have been launched than one player has."""

    def meet(self, picture: Picture, outline: Outline) -> Disc | None:
        """Learns a face that the samples did not show. It is guessed to have the colour of which it wears most."""
        assert self.fitter
        seen = picture.print_at(outline.pose, outline.sight).unshaded()
        if not (colors := self._colors_worn(seen)):
            return None
        face = replace(face_of(self.box, colors[0], seen, self.radius), warp=WARP)
        if face.contrast < LIKE_THE_FLOOR * min(known.contrast for known in self.fitter.faces):
            return None
        if len(self.fitter.faces) < MOST_FACES + len(self.taught.faces):
            self.fitter = Fitter([*self.fitter.faces, face], self.radius)
        disc = Fitter([face], self.radius).fit(picture, outline.pose, outline.sight)
        return replace(disc, rival=next(iter(colors[1:]), None), lead=GUESSED)

    def _colors_worn(self, seen: Print) -> list[str]:
        """Most first, and none if it wears too little of any."""
        tones = seen.filled[:, ::4]
        hues = [hue(color_of(tone)) for tone in tones.reshape(-1, 3)]
        tint = np.maximum(np.linalg.norm(tones[..., 1:], axis=-1) - UNPRINTED, 1e-4)
        weights = (tint * (seen.seen[:, ::4] + 1e-3) * (MIDDLE_WEIGHT * SHARP.radii + SHARP.radii**8)[:, None]).ravel()
        worn = {
            color: weights @ [hue_gap(each, hue(rgb)) < SAME_HUE for each in hues]
            for color, rgb in self.swatches.items()
        }
        return sorted(worn, key=lambda color: -worn[color]) if max(worn.values()) > LEAST_WORN * weights.sum() else []


def _is_guess_at(face: Face, taught: Sequence[Face]) -> bool:
    """Whether it was met in play, and the owner has since said whose it is."""
    return bool(face.warp and taught and distances_between(face.print, taught).min() < SAME_FACE * face.contrast**0.5)
