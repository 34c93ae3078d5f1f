"""Reads a kiwi that has a sticker, a scribble or a patch of glare on it, by the rest of its face."""

from dataclasses import replace

import numpy as np

from calibration.arrays import Floats
from calibration.kiwis.faces import SHARP, circle
from calibration.kiwis.picture import Picture, paint
from referee.vision.kiwis.fitting import Disc, Fitter

# In radii: the blemishes that are tried. A larger one leaves too little of the face.
SIZES = (0.4, 0.55, 0.72)
# In radii: how far apart they are tried.
STEP = 0.16
# In radii: a blemish leaves most of the rim clear. What hides the rim is another kiwi.
FURTHEST_REACH = 1.05
# Hiding the whole face would cost as much as this misfit, so that no more is hidden than must be.
HIDING_COST = 0.15
# The rest of the face must have a misfit under this.
CLOSE_FIT = 0.12

_STEPS = np.arange(-4, 5) * STEP
_PLACES = np.array(
    [(x, y, size) for size in SIZES for x in _STEPS for y in _STEPS if np.hypot(x, y) + size < FURTHEST_REACH]
)
_BESIDE = np.hypot(SHARP.across - _PLACES[:, :1], SHARP.down - _PLACES[:, 1:2]) > _PLACES[:, 2:]


def read_around_a_blemish(fitter: Fitter, picture: Picture, poses: Floats, sight: Floats) -> Disc | None:
    """The kiwi that lies flat at one of these poses, if it is plainly one of the faces but for one round patch."""
    pose = fitter.likest_rim(picture, poses, sight)
    whole = picture.print_at(pose, sight)
    seen = (whole.seen * _BESIDE.reshape(-1, *whole.seen.shape)).astype(np.float32)
    misfits = fitter.misfits(np.broadcast_to(whole.tones, (len(seen), *whole.tones.shape)), seen)
    x, y, size = _PLACES[(misfits.min(axis=1) + HIDING_COST * _PLACES[:, 2] ** 2).argmin()] * pose[2]
    sight = sight.copy()
    paint(sight, picture.plan, circle(pose[0] + x, pose[1] + y, size), 0)
    disc = fitter.fit(picture, pose, sight)
    if disc.misfit > CLOSE_FIT:
        return None
    # The blemish may hide the very part that tells the colours apart.
    return replace(disc, lead=disc.lead * fitter.share_of_difference(disc))
