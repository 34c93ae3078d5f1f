"""Mending a grid whose walls of one direction have settled on the floor's grain.

Grain can make stripes as clear as a wall's top. But the tops all face the light and are of one colour, while a line
across the floor passes through shadows and over the faces of the other walls.
"""

import cv2
import numpy as np

from calibration.gridfinder.lattice import Sightings, fit, is_sound
from calibration.gridfinder.wall_survey import without_glare
from calibration.gridfinder.working_picture import WorkingPicture
from referee.imaging.arrays import Floats
from referee.imaging.grid import Grid

# Pixels to a crate in the view from above.
STEPS = 64
# Steps: how far a wall's middle is sought. At a slant, its foot shows almost half a crate from its top.
REACH = 31
# Steps: how far a wall's ends may be from level with its middle.
TILT = 16
# A difference from the tops' colour, in log units, that counts half. Larger ones are pieces or hands, and count alike.
HALF_UNLIKE = 0.06
# Walls are moved only if that leaves less than this share of their unevenness.
BETTER = 0.85


def on_even_tops(picture: WorkingPicture, grid: Grid) -> Grid | None:
    """The grid with its less even walls moved to the colour of the others, if that is clearly better."""
    views = _views(picture, grid)
    colours = [np.median(_on_walls(view), axis=(0, 1)) for view in views]
    unevenness = [_unlike(_on_walls(view), colour).mean() for view, colour in zip(views, colours, strict=True)]
    axis = int(np.argmax(unevenness))
    top = colours[1 - axis]
    mended = fit(grid, _sightings(_unlike(views[axis], top), axis), lens=False)
    if not is_sound(mended):
        return None
    before, after = (_unlike(_on_walls(view[axis]), top).mean() for view in (views, _views(picture, mended)))
    return mended if after < BETTER * min(before, unevenness[axis]) else None


def _views(picture: WorkingPicture, grid: Grid) -> tuple[Floats, Floats]:
    """The grid from above, with first its upright and then its level walls running down the picture."""
    view = without_glare(picture.from_above(grid, 0, STEPS))
    return view, cv2.transpose(view)


def _on_walls(view: Floats) -> Floats:
    middles: Floats = (view[:, STEPS - 1 : -1 : STEPS] + view[:, STEPS::STEPS]) / 2
    return middles


def _unlike(tones: Floats, colour: Floats) -> Floats:
    apart = np.linalg.norm(tones - colour, axis=-1)
    unlike: Floats = apart / (apart + HALF_UNLIKE)
    return unlike


def _sightings(unlike: Floats, axis: int) -> Sightings:
    """The straight line of the tops' colour near each wall. The walls that cross them are held where they are."""
    height, width = unlike.shape
    tilts, offsets = np.arange(-TILT, TILT + 1), np.arange(-REACH, REACH + 1)
    shears = (np.array([[1, 2 * tilt / height, -tilt - 0.5], [0, 1, 0]]) for tilt in tilts)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    lines = np.array([cv2.warpAffine(unlike, shear, (width, height), flags=flags).mean(axis=0) for shear in shears])
    seen, length = [], height // STEPS
    for wall in range(1, width // STEPS):
        near = lines[:, wall * STEPS + offsets]
        tilt, offset = np.unravel_index(near.argmin(), near.shape)
        for along in range(1, length):
            miss = (offsets[offset] + tilts[tilt] * (2 * along / length - 1)) / STEPS
            seen += [(wall, along, axis, miss), (wall, along, 1 - axis, 0.0)]
    table = np.array(seen)
    return Sightings(table[:, [1, 0] if axis else [0, 1]], table[:, 2].astype(int), table[:, 3], np.ones(len(table)))
