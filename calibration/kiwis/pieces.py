"""The faces that the referee knows, and how it gets to know another during play."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Rgb
from calibration.kiwis.box import Box
from calibration.kiwis.faces import SHARP, Print, axes
from calibration.kiwis.fitting import Disc, Fitter
from calibration.kiwis.picture import Picture
from calibration.kiwis.plan import FINE, warp
from calibration.kiwis.samples import face_of
from calibration.light import color_of, colors_of
from calibration.names import HUES, hue, hue_gap, names_for, suggested_name

# Degrees of hue. Two faces closer than the first are one colour, and further than the second are two: the light
# shifts a hue by a few degrees, and red is about 25 from orange.
SAME_HUE, OTHER_HUE = 11.0, 17.0
# Every face kept costs time at each landing.
MOST_FACES = 20
# The tint, in tones, of white card under a warm lamp.
UNPRINTED = 0.06
MOST_PLAYERS = 4


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A kiwi that was learned in play, as a picture two radii wide."""

    color: str
    image: Image


class Pieces:
    def __init__(self, box: Box, fitter: Fitter | None, swatches: Mapping[str, Rgb], names: Sequence[str] = ()) -> None:
        """With no `fitter` the colours are learned too, and called by these `names` if there are any."""
        self.box, self.fitter, self.learning = box, fitter, fitter is None
        self.snapshots: list[Snapshot] = []
        self.swatches = dict(swatches)
        self._names = list(names)

    def meet(self, picture: Picture, pose: Floats, sight: Floats) -> Disc | None:
        """Learns the face of the kiwi at this pose. Its `lead` is low if the colour is a guess."""
        seen = picture.print_at(pose, sight)
        shade = main_shade(seen)
        if not (named := self._name_new(shade) if self.learning else self._name_known(seen)):
            return None
        color, rival, sure = named
        self.swatches.setdefault(color, shade)
        shorter, longer = axes(pose)
        flat = shorter > 0.9 * longer
        faces, radius = (self.fitter.faces, self.fitter.radius) if self.fitter else ([], longer)
        face = face_of(self.box, color, seen, radius)
        if len(faces) < MOST_FACES:
            if flat and self.learning:
                self.snapshots.append(Snapshot(color, _snapshot(picture, pose, radius)))
                radius += (longer - radius) / len(self.snapshots)
            self.fitter = Fitter([*faces, face], radius)
        disc = Fitter([face], radius).read(picture, pose, sight)
        return replace(disc, rival=rival, lead=1.0 if sure else 0.1)

    def _name_known(self, seen: Print) -> tuple[str, str | None, bool] | None:
        """A face that the samples did not show belongs to the colour of which it wears most."""
        hues = [hue(color_of(tone)) for tone in seen.filled[:, ::4].reshape(-1, 3)]
        weights = _vividness(seen)[:, ::4].ravel()
        worn = {
            color: weights @ [hue_gap(each, hue(rgb)) < SAME_HUE for each in hues]
            for color, rgb in self.swatches.items()
        }
        best, *others = sorted(worn, key=lambda color: -worn[color])
        return (best, others[0] if others else None, False) if worn[best] > 0.2 * weights.sum() else None

    def _name_new(self, shade: Rgb) -> tuple[str, str | None, bool]:
        gaps = {color: hue_gap(hue(shade), hue(rgb)) for color, rgb in self.swatches.items()}
        likest = min(gaps, key=lambda color: gaps[color], default=None)
        fresh = self._unused_name(shade)
        if likest is None or (fresh and gaps[likest] > (SAME_HUE + OTHER_HUE) / 2):
            return fresh or suggested_name(shade), likest, likest is None or gaps[likest] > OTHER_HUE
        others = sorted(gaps.keys() - {likest}, key=lambda color: gaps[color])
        return likest, fresh or next(iter(others), None), gaps[likest] < (SAME_HUE if fresh else OTHER_HUE)

    def _unused_name(self, shade: Rgb) -> str | None:
        if not self._names:
            return suggested_name(shade, self.swatches) if len(self.swatches) < MOST_PLAYERS else None
        fitting = names_for(shade)

        def misfit(name: str) -> float:
            """A word that names no colour is as good for one as for another, and comes after a word that fits."""
            word = name.casefold()
            return hue_gap(HUES[word], hue(shade)) if word in HUES else 0 if word == fitting[0] else 45

        return min((name for name in self._names if name not in self.swatches), key=misfit, default=None)


def main_shade(seen: Print) -> Rgb:
    """The player's colour on a face, guessed as its commonest vivid tint. Pictures are drawn in the middle."""
    tones, weights = seen.filled[:, ::2].reshape(-1, 3), _vividness(seen)[:, ::2].ravel()
    alike = np.linalg.norm(tones[:, None, 1:] - tones[:, 1:], axis=-1) < UNPRINTED
    members = alike[(alike @ weights).argmax()]
    return color_of(np.average(tones[members], axis=0, weights=weights[members]))


def _vividness(seen: Print) -> Floats:
    tint = np.maximum(np.linalg.norm(seen.filled[..., 1:], axis=-1) - UNPRINTED, 1e-3)
    weights: Floats = tint * (seen.seen + 1e-3) * (0.05 * SHARP.radii + SHARP.radii**8)[:, None]
    return weights


def _snapshot(picture: Picture, pose: Floats, radius: float) -> Image:
    offsets = np.linspace(-pose[2], pose[2], round(4 * radius * FINE))
    at = picture.plan.to_pixels(np.dstack(np.meshgrid(pose[0] + offsets, pose[1] + offsets)))
    return colors_of(warp(picture.tones, at.astype(np.float32), cv2.BORDER_REPLICATE))
