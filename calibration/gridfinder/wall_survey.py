"""Which sides of a grid's crates, and of the crates just beyond it, show a wall."""

from dataclasses import dataclass

import cv2
import numpy as np

from calibration.gridfinder.working_picture import WorkingPicture
from referee.imaging.arrays import Floats
from referee.imaging.grid import Grid

# Pixels to a crate in the view from above.
STEPS = 40
# How far from a lattice line a wall's edge may be, in crates.
WALL_REACH = 0.15
# Crates that are left out at each end of a side, for crossings and rounded corners.
SIDE_MARGIN = 0.15
# A side is read in this many parts, of which the weaker half count.
PARTS = 4
# A wall is half believed when its edge is this many times the texture beside it.
HALF_BELIEF = 2.8
# The texture is the slope that this share of the places near a side stay under; the rest may be walls and pieces.
TEXTURE_RANK = 0.35
# The least texture assumed, as a slope of log brightness a step, so that a ripple on a blank sheet is no wall.
LEAST_TEXTURE = 0.003
# The texture assumed as a share of the usual inner wall: an edge far fainter than the others is something else.
FAINT = 0.07
# Log units: how far a top's colour may be from the usual one...
SAME_COLOUR = 0.05
# ...besides this many times what the grid's own tops differ by.
OWN_SPREAD = 2.5
# How much brightness counts beside hue, since shadows and glare change it.
BRIGHTNESS_WEIGHT = 0.3
# How far from a lattice line its top is sought, in crates.
TOP_REACH = 0.075


@dataclass(frozen=True)
class WallSurvey:
    """Belief from 0 to 1 in each side, NaN where it is out of the picture, with a ring of crates round the grid.

    Both arrays are indexed [line, crate along it], so the grid's own lines are [1:-1] and its inner walls [2:-2].
    """

    upright: Floats
    level: Floats

    @property
    def inner_walls(self) -> list[Floats]:
        return [*self.upright[2:-2, 1:-1], *self.level[2:-2, 1:-1]]

    @property
    def outer_walls(self) -> list[Floats]:
        """Left, right, top and bottom, as in all lists of four here."""
        return [lines[index, 1:-1] for lines in (self.upright, self.level) for index in (1, -2)]

    @property
    def next_walls(self) -> list[Floats]:
        """The lines one crate beyond the outer walls."""
        return [lines[index, 1:-1] for lines in (self.upright, self.level) for index in (0, -1)]

    @property
    def wall_ends(self) -> list[Floats]:
        """The inner walls' last sides before each outer wall."""
        return [lines[2:-2, index] for lines in (self.level, self.upright) for index in (1, -2)]

    @property
    def outer_run_ons(self) -> list[Floats]:
        """The continuations, past each outer wall, of the two outer walls that meet it."""
        return [lines[[1, -2], index] for lines in (self.level, self.upright) for index in (0, -1)]

    @property
    def run_ons(self) -> list[Floats]:
        """The inner walls' continuations past each outer wall."""
        return [lines[2:-2, index] for lines in (self.level, self.upright) for index in (0, -1)]


def survey(picture: WorkingPicture, grid: Grid) -> WallSurvey:
    view = picture.from_above(grid, 1.5, STEPS)
    readings = [_read(view), _read(cv2.transpose(view))]
    usual = np.median(np.concatenate([edges[2:-2, 1:-1].ravel() for edges, _ in readings]))
    matches = _colour_matches(view)
    beliefs = []
    for axis, (edges, texture) in enumerate(readings):
        ratio = edges / (HALF_BELIEF * np.maximum(texture, max(LEAST_TEXTURE, FAINT * usual)))
        lines, crates = np.indices(edges.shape)
        # A side in the ring counts as seen when its first quarter is, so that a box cut by the frame is noticed.
        along = np.clip(crates - 0.5, -0.25, crates.max() - 0.75)
        middles = np.stack([lines - 1, along][:: -1 if axis else 1], axis=-1)
        shown = picture.shows(grid.to_pixels(middles))
        believed = ratio**3 / (1 + ratio**3)
        believed[2:-2, [0, 1, -2, -1]] *= matches[axis][:, [0, 1, -2, -1]]
        beliefs.append(np.where(shown, believed, np.nan))
    return WallSurvey(*beliefs)


def without_glare(tones: Floats) -> Floats:
    """Colours in which a change of brightness counts for little."""
    evened: Floats = tones - (1 - BRIGHTNESS_WEIGHT) * (tones @ np.full((3, 1), 1 / 3, np.float32))
    return evened


def _colour_matches(view: Floats) -> list[Floats]:
    """How like the usual top each side of the inner lines is in colour: a cloth's checks may line up by chance."""
    reach = round(TOP_REACH * STEPS)
    tops = []
    for turned in (view, view.swapaxes(0, 1)):
        columns = np.arange(STEPS * 5 // 2, turned.shape[1] - STEPS * 2, STEPS)[:, None] + np.arange(-reach, reach)
        strips = turned[STEPS // 2 : -STEPS // 2, columns]
        tops.append(without_glare(strips.reshape(-1, PARTS, STEPS // PARTS, *strips.shape[1:]).mean(axis=2)))
    usual = np.median(np.concatenate([top[1:-1, :, :, reach - 1 : reach + 1].reshape(-1, 3) for top in tops]), axis=0)
    strays = [np.linalg.norm(top - usual, axis=4).min(axis=3).mean(axis=1).T for top in tops]
    allowed = SAME_COLOUR + OWN_SPREAD * np.median(np.concatenate([stray[:, 1:-1].ravel() for stray in strays]))
    return [1 / (1 + (stray / allowed) ** 4) for stray in strays]


def _read(view: Floats) -> tuple[Floats, Floats]:
    """The strongest straight edge on each upright side, and the texture around it."""
    crates = view[STEPS // 2 : -STEPS // 2].reshape(-1, STEPS, *view.shape[1:])
    middles = crates[:, round(SIDE_MARGIN * STEPS) : round((1 - SIDE_MARGIN) * STEPS)]
    parts = middles.reshape(len(crates), PARTS, -1, *view.shape[1:]).mean(axis=2)
    slopes = np.gradient(parts, axis=2)
    whole = slopes.mean(axis=1)
    size = np.sqrt(np.einsum("cxk,cxk->cx", whole, whole))
    # An edge is as strong as its weaker half, so the rim of a disc, which only touches the line, is weak.
    straight = np.sort(np.einsum("cpxk,cxk->cpx", slopes, whole), axis=1)[:, :2].mean(axis=1) / (size + 1e-9)
    reach = round(WALL_REACH * STEPS)
    edges = straight.reshape(len(crates), -1, STEPS)[..., STEPS // 2 - reach : STEPS // 2 + reach].max(axis=2)
    texture = np.sort(size.reshape(len(crates), -1, STEPS), axis=2)[..., round(TEXTURE_RANK * STEPS)]
    return np.maximum(edges, 0).T, texture.T
