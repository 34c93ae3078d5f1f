"""The signs of a buried kiwi: a crescent of its rim that has newly come to peep out from under the others."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.spatial.distance import cdist

from referee.games.kiwis.detection.difference import Difference
from referee.games.kiwis.detection.faces import VISIBLE, Face, Rings
from referee.games.kiwis.detection.outlines import flat_poses
from referee.games.kiwis.registration.picture import CHANGED, Picture
from referee.games.kiwis.registration.plan import Cell
from referee.games.kiwis.tracking.evidence import Rim
from referee.imaging.arrays import Floats, Points

# What brightness, redness and yellowness count for. A buried kiwi lies in the shade.
IN_THE_SHADE = np.array([0.4, 1, 1], np.float32)
# In crates: the spacing of the places at which a buried kiwi is tried.
STEP = 0.04
# In crates from a crate's middle: a flat kiwi reaches no further.
REACH = 0.48
# In tones: a pixel that is this much further from one rim than from another counts for it a third as much.
SOFTNESS = 0.03
# What each point of a rim that shows counts for, in log odds. Neighbouring points share their errors.
POINT_ODDS = 0.5

_RIM = Rings([0.92], 48)


def rims_in(
    cell: Cell,
    centre: Points,
    radius: float,
    faces: Sequence[Face],
    picture: Picture,
    change: Difference,
    sight: Floats,
) -> Mapping[str, Rim]:
    """For each colour. `centre` is where the middle of the crate's floor shows."""
    pictures = picture.tones, change.backdrop.uncovered.tones, change.backdrop.floor.tones
    rims = np.array([face.print.ring_means[-1, 0] for face in faces])

    window = picture.plan.crate(cell)
    is_new = (sight[window] > 0) & (change.change[window] > CHANGED)
    now, *earlier = (each[window][is_new] for each in pictures)
    to_rims = _distances(now, rims)
    to_earlier = np.sqrt(np.minimum(*((now - each) ** 2 @ IN_THE_SHADE**2 for each in earlier)))
    likeness = np.clip((to_earlier - to_rims) / (to_earlier + to_rims) * 2, 0, 1) * (to_earlier > CHANGED)
    areas = (likeness * np.exp((to_rims.min(axis=0) - to_rims) / SOFTNESS)).sum(axis=1)
    areas /= np.pi * (radius * picture.plan.density) ** 2

    poses = flat_poses(centre, [radius], STEP, max(STEP, REACH - radius))
    now, *earlier, seen = (each[:, 0] for each in _RIM.read(picture.plan, poses, *pictures, sight))
    unlike, *were_unlike = _distances(np.stack([now, *earlier]), rims).swapaxes(0, 1) / (2 * CHANGED)
    news = np.clip(np.minimum(*were_unlike) - unlike, 0, 1)
    votes = np.where(unlike < 1, news * (1 - unlike), np.maximum(1 - unlike, -1)) * (seen > VISIBLE)
    odds = np.logaddexp.reduce(POINT_ODDS * votes.sum(axis=-1), axis=1) - np.log(len(poses))

    colors = np.array([face.color for face in faces])
    return {
        color: Rim(round(float(areas[colors == color].max()), 3), round(float(odds[colors == color].max()), 2))
        for color in dict.fromkeys(colors.tolist())
    }


def _distances(tones: Floats, rims: Floats) -> Floats:
    """From each rim to each tone."""
    distances: Floats = cdist(rims, tones.reshape(-1, 3), w=IN_THE_SHADE**2)
    return distances.reshape(len(rims), *tones.shape[:-1])
