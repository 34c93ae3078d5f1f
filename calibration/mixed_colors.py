"""Tells whether the pieces in one photo belong to different players."""

from collections.abc import Sequence

import numpy as np

from referee.imaging.arrays import Floats, Image, Points
from referee.imaging.light import tones
from referee.language import tr_later

# The rings on which a piece is read, as shares of its size. The last two are its rim.
RINGS = np.array([0.15, 0.3, 0.45, 0.6, 0.72, 0.82, 0.9])
# In tones: how much one ink varies across a photo...
SAME_TINT = 0.05
# ...and by what share of its strength besides.
SAME_STRENGTH = 0.3
# The share of a piece that shows its player's colour, even if a wall hides half of it.
LEAST_WORN = 0.08
# An outline smaller than this share of the largest may be that of a picture on a piece, and miss its rim.
LEAST_SIZE = 0.85
MIXED = tr_later("There is more than one colour in {name}"), tr_later("show one colour at a time.")


def is_mixed(pieces: Sequence[Points], image: Image, *, two_faced: bool) -> bool:
    """Whether there are two pieces of which neither shows the other's main colour anywhere.

    Faces may differ in their pictures, so a two-faced piece's main colour is that of its rim.
    """
    sizes = [np.linalg.norm(piece - piece.mean(axis=0), axis=1).mean() for piece in pieces]
    whole = [piece for piece, size in zip(pieces, sizes, strict=True) if size > LEAST_SIZE * max(sizes)]
    tints = [_tints(piece, image) for piece in whole]
    mains = [_commonest(each[-2:] if two_faced else each[:-2]) for each in tints]
    worn = np.array([[_near(each, main).mean() >= LEAST_WORN for main in mains] for each in tints], bool)
    return not (worn | worn.T).all()


def _tints(outline: Points, image: Image) -> Floats:
    """Rings × points × (redness, yellowness)."""
    centre = outline.mean(axis=0)
    points = centre + RINGS[:, None, None] * (outline[:: 1 + len(outline) // 64] - centre)
    x, y = np.clip(points.round().astype(int), 0, np.array(image.shape[1::-1]) - 1).transpose(2, 0, 1)
    return tones(image[y, x])[..., 1:]


def _commonest(rings: Floats) -> Floats:
    tints = rings.reshape(-1, 2)
    commonest: Floats = tints[(np.linalg.norm(tints[:, None] - tints, axis=-1) < SAME_TINT).sum(axis=1).argmax()]
    return commonest


def _near(tints: Floats, tint: Floats) -> Floats:
    near: Floats = np.linalg.norm(tints - tint, axis=-1) < SAME_TINT + SAME_STRENGTH * np.linalg.norm(tint)
    return near
