"""Kiwis whose faces are new: every kiwi when there is no calibration, or a side that the samples did not show."""

from collections.abc import Sequence

import numpy as np

from calibration.arrays import Floats, Mask
from calibration.kiwis.faces import apart, axes
from calibration.kiwis.outlines import askew_poses, flat_poses
from calibration.kiwis.picture import Picture
from calibration.kiwis.plan import Cell
from calibration.kiwis.viewpoint import Viewpoint
from referee.vision.kiwis.difference import SHORTEST_STRETCH, Difference
from referee.vision.kiwis.ellipses import Edges, Outline
from referee.vision.kiwis.fitting import SIZE_RANGE, Disc
from referee.vision.kiwis.known_faces import KnownFaces

# A kiwi that is narrower than this against its length shows no face at all.
ON_EDGE = 0.12
# A kiwi is smaller than a crate, and no smaller than half of one.
RADII = (0.26, 0.3, 0.34, 0.38, 0.42, 0.46)
# With no face to go by, an outline must be this clear, and this much of it in sight.
CLEAR, LEAST_SEEN = 0.55, 0.35
# An outline that is this clear all round leaves no room for a better.
PERFECT = 0.8
# Outlines whose middles are closer than this, in crates, are of one kiwi.
SAME_PLACE = 0.07
POSES_TRIED = 300


def new_face_in(
    patch: Mask,
    cell: Cell,
    view: Viewpoint,
    picture: Picture,
    difference: Difference,
    known: KnownFaces,
    behind: Sequence[Floats],
    tops: dict[Cell, Disc],
) -> Disc | None:
    """Learns the kiwi that a patch of change is part of, if it is one, and none of the `tops` that have been read."""
    edges, radii = Edges(picture, difference.change), [known.radius] if known.is_measured else RADII
    found = []
    if cell not in tops:
        poses = flat_poses(view.centre_of(cell), radii, 0.047)
        found += edges.likeliest(poses, picture.sight(cell, behind), is_round=True)
    if known.learning or difference.wall_hidden(patch, cell) > 2 * SHORTEST_STRETCH:
        size, anywhere = (known.box.grid.rows, known.box.grid.cols), picture.sight(behind=behind)
        askew = [askew_poses(picture.plan, size, each, patch, difference.change) for each in radii[len(radii) > 1 :: 2]]
        poses = np.vstack([*(each.pose[None] for each in found[:2]), *(each[:POSES_TRIED] for each in askew)])
        found += edges.likeliest(poses, anywhere, is_round=False) if len(poses) else []
    others = [*behind, *(top.pose for top in tops.values())]
    for outline in sorted(found, key=lambda each: -each.score)[:4]:
        if outline.clarity < CLEAR or any(apart(outline.pose, other) < SAME_PLACE for other in others):
            continue
        outline = edges.outermost(outline, RADII[-1] + 0.03)
        if _is_a_kiwi(outline, known):
            return known.meet(picture, edges.exact(outline.pose, outline.sight))
    return None


def new_face_at(likest: Disc, picture: Picture, sight: Floats, known: KnownFaces) -> Disc | None:
    """On its own colour a kiwi changes only where the two faces differ, but a known face still finds it roughly."""
    edges, poses = Edges(picture), flat_poses(likest.pose[:2], [known.radius], 0.047, 0.1)
    outline = edges.likeliest(poses, sight, is_round=True)[0]
    return known.meet(picture, edges.exact(outline.pose, sight)) if _is_a_kiwi(outline, known) else None


def _is_a_kiwi(outline: Outline, known: KnownFaces) -> bool:
    shorter, longer = axes(outline.pose)
    least, most = np.multiply(SIZE_RANGE, known.radius) if known.is_measured else (RADII[0] - 0.02, RADII[-1] + 0.03)
    is_clear = outline.clarity > CLEAR and outline.share_seen > LEAST_SEEN
    return bool(is_clear and least < longer < most and shorter > ON_EDGE * longer)
