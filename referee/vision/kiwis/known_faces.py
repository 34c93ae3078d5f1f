"""The faces that the referee knows, and how it gets to know another during play."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import cv2
import numpy as np

from calibration.arrays import Floats, Image, Rgb
from calibration.kiwis.box import Box
from calibration.kiwis.faces import SHARP, Face, Print, agreement, axes
from calibration.kiwis.outlines import centred
from calibration.kiwis.picture import Picture
from calibration.kiwis.plan import FINE, warp
from calibration.kiwis.samples import face_of
from calibration.light import color_of, colors_of
from calibration.names import HUES, hue, hue_gap, names_for, suggested_name
from referee.vision.kiwis.fitting import Disc, Fitter

# Degrees of hue. Two faces closer than the first are one colour, and further than the second are two: the light
# shifts a hue by a few degrees, and red is about 25 from orange.
SAME_HUE, OTHER_HUE = 11.0, 17.0
# Every face kept costs time at each landing.
MOST_FACES = 20
# The tint, in tones, of white card under a warm lamp.
UNPRINTED = 0.06
MOST_PLAYERS = 4
# How oval a print can come out when it is learned from a kiwi that leans, and from one that seems to lie flat.
WARP = (0.02, 0.01)
# Brown and cream are the colours of card, wood and birds, and no player's: this warm, in degrees, and this dull.
WARM_HUES, DULL = (15, 52), 0.3
# The agreement of two prints whose drawings differ only in colour.
SAME_DRAWING = 0.8
# Until one has been measured: a kiwi is a little smaller than a crate.
USUAL_RADIUS = 0.39


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A kiwi that was learned in play, as a picture two radii wide."""

    face: Face
    image: Image


class KnownFaces:
    def __init__(self, box: Box, fitter: Fitter | None, swatches: Mapping[str, Rgb], names: Sequence[str] = ()) -> None:
        """With no `fitter` the colours are learned too, and called by these `names` if there are any."""
        self.box, self.fitter, self.learning = box, fitter, fitter is None
        self.snapshots: list[Snapshot] = []
        self.swatches = dict(swatches)
        self._names = list(names)
        self._background: float | None = None
        """A hue that every player's kiwis have, if one has been found."""
        self.was_renamed = False
        """Faces that were learned earlier have turned out to be other players'."""

    @property
    def radius(self) -> float:
        return self.fitter.radius if self.fitter else USUAL_RADIUS

    @property
    def is_unsure(self) -> bool:
        """While only one colour has been learned, it may be several that have not been told apart."""
        return self.learning and len(self.swatches) < 2

    def meet(self, picture: Picture, pose: Floats, sight: Floats) -> Disc | None:
        """Learns the face of the kiwi at this pose. Its `lead` is low if the colour is a guess."""
        pose = centred(picture, pose, sight) if pose[2] == pose[3] else pose
        seen = picture.print_at(pose, sight).unshaded()
        if self.learning and self._shows_a_shared_background(seen):
            self._rename()
        shade = main_shade(seen, self._background)
        if not (named := self._name_new(shade) if self.learning else self._name_known(seen)):
            return None
        color, rival, sure = named
        self.swatches.setdefault(color, shade)
        shorter, longer = axes(pose)
        flat = shorter > 0.9 * longer
        faces, radius = (self.fitter.faces, self.fitter.radius) if self.fitter else ([], longer)
        face = replace(face_of(self.box, color, seen, radius), warp=WARP[flat])
        if len(faces) < MOST_FACES:
            if flat and self.learning:
                self.snapshots.append(Snapshot(face, _snapshot(picture, pose, radius)))
                radius += (longer - radius) / len(self.snapshots)
            self.fitter = Fitter([*faces, face], radius)
        disc = Fitter([face], radius).fit(picture, pose, sight)
        return replace(disc, rival=rival, lead=1.0 if sure else 0.1)

    def _shows_a_shared_background(self, seen: Print) -> bool:
        """A player has two faces with different drawings. A third, or one drawing in two colours, is another's."""
        if not self.fitter or len(self.swatches) > 1 or self._background is not None:
            return False
        ground = hue(next(iter(self.swatches.values())))
        if hue_gap(hue(main_shade(seen)), ground) > OTHER_HUE:
            return False
        mine = hue(main_shade(seen, ground))
        others = {face: hue(main_shade(face.print, ground)) for face in self.fitter.faces}
        others = {face: other for face, other in others.items() if hue_gap(mine, other) > 2 * OTHER_HUE}
        is_third = any(hue_gap(one, other) > 2 * OTHER_HUE for one, other in combinations(others.values(), 2))
        return is_third or any(agreement(_shapes(seen), _shapes(face.print)).max() > SAME_DRAWING for face in others)

    def _rename(self) -> None:
        assert self.fitter
        self._background, self.swatches, self.was_renamed = hue(next(iter(self.swatches.values()))), {}, True
        for face in self.fitter.faces:
            face.color = self._name_new(shade := main_shade(face.print, self._background))[0]
            self.swatches.setdefault(face.color, shade)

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


def main_shade(seen: Print, background: float | None = None) -> Rgb:
    """The player's colour on a face, guessed as its commonest vivid tint. Pictures are drawn in the middle."""
    tones, weights = seen.filled[:, ::2].reshape(-1, 3), _vividness(seen)[:, ::2].ravel()
    hues = cv2.cvtColor(colors_of(tones)[None] / np.float32(255), cv2.COLOR_BGR2HSV)[0, :, 0]
    is_nobodys = (hues > WARM_HUES[0]) & (hues < WARM_HUES[1]) & (np.linalg.norm(tones[:, 1:], axis=1) < DULL)
    if background is not None:
        is_nobodys |= np.abs((hues - background + 180) % 360 - 180) < OTHER_HUE
    weights = weights * np.where(is_nobodys, 1e-3, 1)
    alike = np.linalg.norm(tones[:, None, 1:] - tones[:, 1:], axis=-1) < UNPRINTED
    members = alike[(alike @ weights).argmax()]
    return color_of(np.average(tones[members], axis=0, weights=weights[members]))


def _vividness(seen: Print) -> Floats:
    tint = np.maximum(np.linalg.norm(seen.filled[..., 1:], axis=-1) - UNPRINTED, 1e-4)
    weights: Floats = tint * (seen.seen + 1e-3) * (0.05 * SHARP.radii + SHARP.radii**8)[:, None]
    return weights


def _shapes(seen: Print) -> Print:
    """How far each sample is from the colour of the rim, whatever its own colour."""
    apart = np.linalg.norm(seen.filled - np.median(seen.filled[-2], axis=0), axis=-1, keepdims=True)
    return Print(np.minimum(apart / UNPRINTED / 2, 1) * np.array([0, 1, 0], np.float32), seen.seen)


def _snapshot(picture: Picture, pose: Floats, radius: float) -> Image:
    offsets = np.linspace(-pose[2], pose[2], round(4 * radius * FINE))
    at = picture.plan.to_pixels(np.dstack(np.meshgrid(pose[0] + offsets, pose[1] + offsets)))
    return colors_of(warp(picture.tones, at.astype(np.float32), cv2.BORDER_REPLICATE))
