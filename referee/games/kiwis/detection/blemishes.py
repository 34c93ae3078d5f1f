"""Reads a kiwi that has a sticker, a scribble or a patch of glare on it, by the rest of its face."""

from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from referee.games.kiwis.detection.faces import SHARP, Rings, circle
from referee.games.kiwis.detection.fitting import Disc, Fitter
from referee.games.kiwis.detection.outlines import edges
from referee.games.kiwis.registration.picture import CHANGED, Picture, paint
from referee.imaging.arrays import Floats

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
# In tones: a point of a rim that is this far from a face's is not of that face.
OTHER_RIM = 4 * CHANGED
# The share of that by which a whole rim may differ on average.
LIKE_A_RIM = 0.45

_SHADE_HALVED = np.array([0.5, 1, 1])
_RIM = Rings(SHARP.radii[-2:-1].tolist(), 24)
_STEPS = np.arange(-4, 5) * STEP
_PLACES = np.array(
    [(x, y, size) for size in SIZES for x in _STEPS for y in _STEPS if np.hypot(x, y) + size < FURTHEST_REACH]
)
_BESIDE = np.hypot(SHARP.across - _PLACES[:, :1], SHARP.down - _PLACES[:, 1:2]) > _PLACES[:, 2:]


def read_around_a_blemish(fitter: Fitter, picture: Picture, poses: Floats, sight: Floats) -> Disc | None:
    """The kiwi that lies flat at one of these poses, if it is plainly one of the faces but for one round patch."""
    if (pose := _likest_rim(fitter, picture, poses, sight)) is None:
        return None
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


def _likest_rim(fitter: Fitter, picture: Picture, poses: Floats, sight: Floats) -> Floats | None:
    """The pose with the clearest outline around one of the faces' rims, whatever is inside it."""
    tones, seen = (each[:, 0] for each in _RIM.read(picture.plan, poses, picture.tones, sight))
    rims = np.array([face.print.ring_means[-2, 0] for face in fitter.faces])
    unlike = np.minimum(cdist(rims * _SHADE_HALVED, tones.reshape(-1, 3) * _SHADE_HALVED) / OTHER_RIM, 1)
    misfits = ((unlike.reshape(-1, *seen.shape) * seen).sum(axis=2).min(axis=0) + 1) / (seen.sum(axis=1) + 1)
    if not len(likely := np.flatnonzero(misfits < LIKE_A_RIM)):
        return None
    pose: Floats = poses[likely[(misfits[likely] - edges(picture, poses[likely], sight) / 2).argmin()]]
    return pose
