"""One face that was learned in play: the average of its views, in which the clearest count for most."""

import cv2
import numpy as np

from referee.games.kiwis.calibration.samples import SAME_FACE, SAME_PRINT, face_of
from referee.games.kiwis.detection.ellipses import Outline
from referee.games.kiwis.detection.faces import SHARP, Face, Print, agreement, axes
from referee.games.kiwis.detection.fitting import Disc
from referee.games.kiwis.registration.box import Box
from referee.games.kiwis.registration.picture import Picture
from referee.games.kiwis.registration.plan import FINE, warp
from referee.games.kiwis.uncalibrated.player_colors import Look
from referee.imaging.arrays import Floats, Image
from referee.imaging.light import colors_of

# In perfect views: when a face is known as well as a calibration would know it.
ENOUGH = 2.0
# As a share of the radius: how oval a print can come out from one perfect view.
WARP = 0.005
# The same from the worst view.
MOST_WARP = 0.02
# Compressed tints that are this far apart are of two inks.
OTHER_INK = 0.25
# No two views of one face differ in ink on this share of it.
OTHER_COLOR = 0.06
# The clarity of an outline, from 0 to 1, beyond which a view gets no better.
FULL_CLARITY = 0.75
# Kiwis differ in size by less than this share, even if one lies on the walls and one on the floor.
SAME_SIZE = 0.13


def quality_of(outline: Outline, seen: Print) -> float:
    """From 0 to 1. A kiwi shows its face badly if it is hidden, tilted or faint."""
    shorter, longer = axes(outline.pose)
    return float(((seen.seen * SHARP.areas).sum() * shorter / longer) ** 2 * min(1, outline.clarity / FULL_CLARITY))


class LearnedFace:
    def __init__(self, box: Box, picture: Picture, outline: Outline, seen: Print) -> None:
        self._box, self.radius, self.weight = box, axes(outline.pose)[1], 0.0
        self.face, self.look = Face("", seen, 0.0), Look(seen, 0.0)
        self.snapshot: Image
        """Its best view, as a picture two radii wide."""
        self._total = Print(seen.tones, 0 * seen.seen)
        self.add(picture, outline, seen)

    @property
    def is_settled(self) -> bool:
        return self.weight >= ENOUGH

    def add(self, picture: Picture, outline: Outline, seen: Print) -> None:
        """Takes in another view, which has been turned as the face is."""
        quality = quality_of(outline, seen)
        weight = quality**3 + 1e-3
        self.weight += weight
        self.radius += (axes(outline.pose)[1] - self.radius) * weight / self.weight
        self._total = self._total.merged(Print(seen.tones, seen.seen * weight))
        average = Print(self._total.tones.astype(np.float32), np.maximum(self.face.print.seen, seen.seen))
        if quality >= self.look.quality:
            self.snapshot = _snapshot(picture, outline.pose)
        self.look = Look(average, max(quality, self.look.quality))
        self.face.print, self.face.contrast = average, face_of(self._box, "", average, self.radius).contrast
        self.face.warp = 0 if self.is_settled else min(WARP / np.sqrt(self.weight), MOST_WARP)

    def is_shown_by(self, disc: Disc, quality: float = 1.0) -> bool:
        """Whether a reading is of this very face, and not of the likest one that has been met so far.

        A poor view may be a poorer likeness. Its `quality` must come from its outline and not from the fit, since the
        wrong face fits best when it is squashed or stretched.
        """
        if abs(disc.radius / self.radius - 1) > SAME_SIZE:
            return False
        leeway = 1 + 2 * (1 - min(self.look.quality, quality))
        is_alike = agreement(disc.print, self.face.print).max() > SAME_PRINT
        return disc.misfit < leeway * SAME_FACE / (1 if is_alike else 2) and not self.is_recolored_in(disc)

    def is_recolored_in(self, disc: Disc) -> bool:
        """One drawing in two colours can differ in only a small part, and two faces in only their rims."""
        now, own = Look(disc.print, 0).tints, Look(self.face.print.turned(disc.turn), 0).tints
        nearby = np.stack([own, *(np.roll(own, spokes, axis=1) for spokes in (-2, 2)), *_rings_beside(own)])
        is_other = np.linalg.norm(nearby - now, axis=-1).min(axis=0) > OTHER_INK
        areas = disc.print.seen * SHARP.areas * (self.face.print.turned(disc.turn).seen > 0.5)
        return bool((areas * is_other).sum() > OTHER_COLOR * areas.sum())


def _rings_beside(tints: Floats) -> tuple[Floats, Floats]:
    return np.concatenate([tints[:1], tints[:-1]]), np.concatenate([tints[1:], tints[-1:]])


def _snapshot(picture: Picture, pose: Floats) -> Image:
    offsets = np.linspace(-1, 1, round(4 * axes(pose)[1] * FINE))
    stretch = np.array([[pose[2], pose[4]], [pose[4], pose[3]]])
    at = picture.plan.to_pixels(pose[:2] + np.dstack(np.meshgrid(offsets, offsets)) @ stretch)
    return colors_of(warp(picture.tones, at.astype(np.float32), cv2.BORDER_REPLICATE))
