"""Reads a kiwi's colour from the smear that it makes in the air."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from referee.games.kiwis.detection.faces import SHARP, Face
from referee.games.kiwis.lookout.close_up import Flown
from referee.games.kiwis.tracking.evidence import Arrival
from referee.imaging.arrays import Floats
from referee.imaging.light import levels_of, tones

# The shares of a smear that can be the kiwi. The rest is what shows through it.
OPACITIES = np.linspace(0.45, 1, 12)[:, None, None]
# In tones: a smear's tint is seldom nearer than this to its face's.
TINT_ERROR = 0.01
# The share of flights that take another's colour, because two have crossed or one has struck a leaner.
MISTAKEN = 0.05


def with_colors(flown: Flown, faces: Sequence[Face], matrix: Floats) -> Arrival:
    """`matrix` takes the picture's colours to the faces'."""
    if not faces:
        return flown.arrival
    seen, behind = levels_of(np.stack([flown.tone, flown.behind])) @ matrix.T
    means = np.array([(levels_of(face.print.filled) * SHARP.areas[..., None]).sum(axis=(0, 1)) for face in faces])
    blends = OPACITIES * means + (1 - OPACITIES) * behind
    apart = np.linalg.norm((tones(blends) - tones(seen[None, None]))[..., 1:], axis=-1).min(axis=0)
    likeliest_last = sorted(zip((apart + TINT_ERROR) ** -2, (face.color for face in faces), strict=True))
    likelihoods = {color: likelihood for likelihood, color in likeliest_last}
    usual = np.mean(list(likelihoods.values()))
    odds = {color: np.log(MISTAKEN + (1 - MISTAKEN) * each / usual) for color, each in likelihoods.items()}
    return replace(flown.arrival, colors={color: round(float(each), 2) for color, each in odds.items()})
