"""Kiwis whose faces are new: every kiwi when there is no calibration, or a side that the samples did not show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from referee.games.kiwis.calibration.known_faces import KnownFaces
from referee.games.kiwis.detection.difference import SHORTEST_STRETCH, Difference
from referee.games.kiwis.detection.ellipses import NARROWEST_RIM, Edges, Outline, outermost
from referee.games.kiwis.detection.faces import apart, axes
from referee.games.kiwis.detection.fitting import SIZE_RANGE, Disc
from referee.games.kiwis.detection.outlines import askew_poses, edges, flat_poses
from referee.games.kiwis.registration.picture import Picture
from referee.games.kiwis.registration.plan import Cell
from referee.games.kiwis.registration.viewpoint import Viewpoint
from referee.imaging.arrays import Floats, Mask

# Width against length: a kiwi that is narrower shows too little of its face to learn.
STEEP = 0.35
# In crates: the least and the greatest radius, since a kiwi is smaller than a crate and larger than half of one.
SIZES = (0.24, 0.49)
# In crates: the radii that are tried until one has been measured.
RADII = (0.26, 0.3, 0.34, 0.38, 0.42, 0.46)
# In crates: the spacing of the circles that are tried, within which an edge still pulls an outline onto itself.
STEP = 0.047
# With no face to go by, this share of an outline's visible part must be an edge.
CLEAR = 0.55
# The share of an outline that must be visible.
LEAST_SEEN = 0.35
# From 0 to 1: a sharper step across the outline than fingers make.
SHARP_EDGE = 0.64
# A circle with this score, from 0 to 1, leaves no room for a better outline.
PERFECT = 0.8
# An ellipse can follow more edges than a circle, so its score must lead by this.
LEANING = 0.08
# Outlines whose middles are closer than this, in crates, are of one kiwi.
SAME_PLACE = 0.08
# Width against length: a kiwi that another face finds this round is taken as a circle, and its outline is not fitted.
ROUND = 0.96
# An outline in which less than this share has changed is an old kiwi, and the patch is something that lies over it.
LEAST_CHANGED = 0.35
# So many of the likeliest ways to lean are measured for each radius. More cost time and find nothing.
POSES_TRIED = 300
# So many of the best outlines are fitted exactly.
OUTLINES_TRIED = 4


@dataclass(eq=False)
class NewFaces:
    """Finds them in one picture by their outlines, and has them learned."""

    picture: Picture
    view: Viewpoint
    difference: Difference
    known: KnownFaces

    def in_patch(
        self, patch: Mask, cell: Cell, behind: Sequence[Floats], likest: Disc | None, has_a_kiwi: bool
    ) -> Disc | None:
        """The kiwi that a patch of change is part of, if it is one. It lies `behind` those at some poses.

        `likest` is a newcomer that the known faces find in the crate, though it may have none of them.
        """
        sight = self.picture.sight(cell, behind)
        flat = self._circle_at(likest, sight) if likest and likest.squash > ROUND and self.known.is_measured else None
        found = [] if has_a_kiwi else [flat or self._roundest(cell, sight)]
        may_lean = self.known.learning or self.difference.wall_hidden(patch, cell) > 2 * SHORTEST_STRETCH
        if may_lean and not (found and found[0].score > PERFECT):
            ellipses = self._ellipses(patch, [each.pose for each in found], self.picture.sight(behind=behind))
            found += [each for each in ellipses if not (flat and apart(each.pose, flat.pose) < SAME_PLACE)]
        found.sort(key=lambda each: LEANING * (each.pose[2] != each.pose[3]) - each.score)
        for rough in found[:OUTLINES_TRIED]:
            if rough.clarity < CLEAR or any(apart(rough.pose, pose) < SAME_PLACE for pose in behind):
                continue
            if self.known.learning and self.difference.share_of(rough.pose, rough.sight) < LEAST_CHANGED:
                continue
            outline = rough if rough is flat else self._exact(rough)
            if self._is_a_kiwi(outline):
                return self.known.meet(self.picture, outline)
        return None

    def at(self, likest: Disc, sight: Floats) -> Disc | None:
        """On its own colour a kiwi changes only where the two faces differ, but a known face still finds it."""
        is_flat = likest.squash > ROUND
        outline = self._circle_at(likest, sight) if is_flat else Edges(self.picture).exact(likest.pose, sight)
        return self.known.meet(self.picture, outline) if self._is_a_kiwi(outline) else None

    @cached_property
    def _edges(self) -> Edges:
        return Edges(self.picture, self.difference.change)

    def _circle_at(self, likest: Disc, sight: Floats) -> Outline:
        return Edges(self.picture).circle_near(likest.pose, self.known.radius, sight)

    def _roundest(self, cell: Cell, sight: Floats) -> Outline:
        known = self.known
        poses = flat_poses(self.view.centre_of(cell), [known.radius] if known.is_measured else RADII, STEP)
        pose = self._edges.likeliest(poses, sight, is_round=True)[0].pose
        return self._edges.circle_near(pose, known.radius if known.is_measured else pose[2], sight)

    def _ellipses(self, patch: Mask, circles: Sequence[Floats], sight: Floats) -> list[Outline]:
        grid, radii = self.known.box.grid, [self.known.radius] if self.known.is_measured else RADII[1::2]
        size, change = (grid.rows, grid.cols), self.difference.change
        tilted = (askew_poses(self.picture.plan, size, radius, patch, change)[:POSES_TRIED] for radius in radii)
        poses = np.vstack([*circles, *tilted])
        return self._edges.likeliest(poses, sight, is_round=False) if len(poses) else []

    def _exact(self, rough: Outline) -> Outline:
        """A ring that is printed inside the rim can be clearer than the kiwi's own edge, so look outside it too."""
        ring = self._edges.exact(rough.pose, rough.sight)
        if self.known.is_measured and self._is_a_kiwi(ring):
            return ring
        if self.known.fitter and (growth := self.known.radius / axes(ring.pose)[1]) > NARROWEST_RIM:
            whole = self._edges.exact(ring.pose * (1, 1, growth, growth, growth), ring.sight)
            if self._is_a_kiwi(whole):
                return whole
        return replace(ring, pose=outermost(ring, self.picture.plan, self.difference.change))

    def _is_a_kiwi(self, outline: Outline) -> bool:
        (shorter, longer), known = axes(outline.pose), self.known
        least, most = np.multiply(SIZE_RANGE, known.radius) if known.is_measured else SIZES
        is_clear = outline.clarity > CLEAR and outline.share_seen > LEAST_SEEN
        is_sharp = edges(self.picture, outline.pose[None], outline.sight)[0] > SHARP_EDGE
        return bool(is_clear and is_sharp and least < longer < most and shorter > STEEP * longer)
