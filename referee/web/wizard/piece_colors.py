"""The colour of a few pieces by themselves, when there are no other colours to compare them with."""

from collections.abc import Sequence

import numpy as np

from referee.imaging.arrays import Floats, Image, Points, Rgb
from referee.imaging.light import color_of, tones
from referee.web.wizard.rest_detection import inside

# In tones: how much one flat ink varies over a piece, and between the pieces of one picture.
SAME_TINT = 0.05
# The share of a piece that is in its own colour, where the rest is print that all colours have.
LEAST_WORN = 0.12
# Added to a tint's strength, so that white, grey and black pieces have a colour too.
PALE = 0.05
PIXELS_A_PIECE = 150


def tone_of(swatch: Rgb) -> Floats:
    tone: Floats = tones(np.array([[swatch[::-1]]], np.uint8))[0, 0]
    return tone


def shared_color(pieces: Sequence[Points], image: Image) -> Rgb:
    """The strong colour that every piece shows much of. With both faces up, that leaves out either face's picture."""
    prints = _prints(pieces, image)
    every = np.concatenate(prints)
    worn = np.min([_near(every, seen).mean(axis=1) for seen in prints], axis=0)
    best = every[np.argmax(worn * (np.linalg.norm(every[:, 1:], axis=1) + PALE))]
    return color_of(np.median(every[_near(best[None], every)[0]], axis=0))


def all_wear(pieces: Sequence[Points], image: Image, swatch: Rgb) -> bool:
    return all(_near(tone_of(swatch)[None], seen).mean() >= LEAST_WORN for seen in _prints(pieces, image))


def _prints(pieces: Sequence[Points], image: Image) -> list[Floats]:
    size = image.shape[1::-1]
    pixels = (image[inside(piece / size, size)] for piece in pieces)
    return [tones(each[None, :: 1 + len(each) // PIXELS_A_PIECE])[0] for each in pixels]


def _near(some: Floats, others: Floats) -> Floats:
    near: Floats = np.linalg.norm(some[:, None, 1:] - others[:, 1:], axis=-1) < SAME_TINT
    return near
