"""The faces that the referee knows, and how it gets to know another during play."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from calibration.arrays import Floats, Rgb
from calibration.kiwis.box import Box
from calibration.kiwis.faces import SHARP, Face, Print
from calibration.kiwis.picture import Picture
from calibration.kiwis.samples import face_of
from calibration.light import color_of
from calibration.names import hue, hue_gap
from referee.vision.kiwis.ellipses import Outline
from referee.vision.kiwis.fitting import Disc, Fitter
from referee.vision.kiwis.player_colors import SAME_HUE

# Every face kept costs time at each landing.
MOST_FACES = 20
# The tint, in tones, of white card under a warm lamp.
UNPRINTED = 0.06
# How oval a print can come out when it is learned from one kiwi.
WARP = 0.01
# Until one has been measured: a kiwi is a little smaller than a crate.
USUAL_RADIUS = 0.39
# The lead of a kiwi whose colour is a guess.
GUESSED = 0.1


class KnownFaces:
    """Those of a calibration."""

    learning = False
    box_confirmed = False
    """The owner has said that a refused box is theirs. It can change at any time."""

    def __init__(self, box: Box, fitter: Fitter | None, swatches: Mapping[str, Rgb]) -> None:
        self.box, self.fitter, self.swatches = box, fitter, dict(swatches)
        self.rivals: dict[Face, str] = {}
        """For each face whose player is a close call, the next likeliest."""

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

    def expect(self, players: Sequence[str], are_several: bool) -> None:
        """Takes what the game knows: who plays, and whether more kiwis have been launched than one player has."""

    def meet(self, picture: Picture, outline: Outline) -> Disc | None:
        """Learns a face that the samples did not show. It is guessed to have the colour of which it wears most."""
        assert self.fitter
        seen = picture.print_at(outline.pose, outline.sight).unshaded()
        if not (colors := self._colors_worn(seen)):
            return None
        face = replace(face_of(self.box, colors[0], seen, self.radius), warp=WARP)
        if len(self.fitter.faces) < MOST_FACES:
            self.fitter = Fitter([*self.fitter.faces, face], self.radius)
        disc = Fitter([face], self.radius).fit(picture, outline.pose, outline.sight)
        return replace(disc, rival=next(iter(colors[1:]), None), lead=GUESSED)

    def _colors_worn(self, seen: Print) -> list[str]:
        """Most first, and none if it wears too little of any. Pictures are drawn in the middle."""
        tones = seen.filled[:, ::4]
        hues = [hue(color_of(tone)) for tone in tones.reshape(-1, 3)]
        tint = np.maximum(np.linalg.norm(tones[..., 1:], axis=-1) - UNPRINTED, 1e-4)
        weights = (tint * (seen.seen[:, ::4] + 1e-3) * (0.05 * SHARP.radii + SHARP.radii**8)[:, None]).ravel()
        worn = {
            color: weights @ [hue_gap(each, hue(rgb)) < SAME_HUE for each in hues]
            for color, rgb in self.swatches.items()
        }
        return sorted(worn, key=lambda color: -worn[color]) if max(worn.values()) > 0.2 * weights.sum() else []
