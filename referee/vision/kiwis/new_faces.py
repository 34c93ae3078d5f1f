"""Kiwis whose faces are new: every kiwi when there is no calibration, or a side that the samples did not show."""

from collections.abc import Sequence

import numpy as np

from calibration.arrays import Floats, Mask
from calibration.kiwis.faces import axes
from calibration.kiwis.outlines import GROW, SLIDE, STRETCH, askew_poses, edges, flat_poses, roundest
from calibration.kiwis.picture import Picture
from calibration.kiwis.plan import Cell
from calibration.kiwis.viewpoint import Viewpoint
from referee.vision.kiwis.difference import SHORTEST_STRETCH, Difference
from referee.vision.kiwis.fitting import SIZE_RANGE, Disc
from referee.vision.kiwis.known_faces import KnownFaces

# Widths against its length: a kiwi narrower than the first is tilted by over 30 degrees, and narrower than the
# second shows no face at all.
LEVEL, ON_EDGE = 0.86, 0.12
# A kiwi is smaller than a crate, and no smaller than half of one.
FIRST_RADII = (0.27, 0.31, 0.35, 0.39, 0.43, 0.47)
# With no face to go by, an outline must be this round and this clear.
ROUND, SHARP_EDGE = 0.5, 0.62


def new_face_in(
    patch: Mask,
    cell: Cell,
    view: Viewpoint,
    picture: Picture,
    difference: Difference,
    known: KnownFaces,
    behind: Sequence[Floats],
    likest: Disc | None,
) -> Disc | None:
    """Learns the kiwi that a patch of change is part of, if it is one. `likest` is the crate read by known faces."""
    change, fitter = difference.change, known.fitter
    in_crate, anywhere = picture.sight(cell, behind), picture.sight(behind=behind)
    poses = flat_poses(view.centre_of(cell), [fitter.radius] if fitter else FIRST_RADII, 0.047)
    pose, score = roundest(picture, change, in_crate, poses, SLIDE if fitter else np.vstack([SLIDE, GROW]))
    sight = in_crate
    if score < ROUND + 0.2 and (known.learning or difference.wall_hidden(patch, cell) > 2 * SHORTEST_STRETCH):
        grid, radius = known.box.grid, known.radius
        poses = askew_poses(picture.plan, (grid.rows, grid.cols), radius, patch, change)[:60]
        if len(poses):
            tilted, its_score = roundest(picture, change, anywhere, poses, np.vstack([SLIDE, STRETCH]))
            shorter, longer = axes(tilted)
            on_a_wall = shorter < LEVEL * longer or np.abs(tilted[:2] % 1 - 0.5).max() > longer
            if its_score > score and on_a_wall and shorter > ON_EDGE * longer and longer > SIZE_RANGE[0] * 0.9 * radius:
                pose, score, sight = tilted, its_score, anywhere
    if score < ROUND and likest and likest.edge > SHARP_EDGE + 0.1 and difference.share_of(likest) > 0.25:
        # On its own colour a kiwi changes only where the two faces differ, but the known face still finds its edge.
        return known.meet(picture, likest.pose, in_crate)
    if score < ROUND or edges(picture, pose[None], sight)[0] < max(SHARP_EDGE, likest.edge - 0.1 if likest else 0):
        return None
    return known.meet(picture, pose, sight)
