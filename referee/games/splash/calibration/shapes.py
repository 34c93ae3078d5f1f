"""Agrees on one outline from several tiles of one shape."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.ndimage import convolve1d

from referee.games.splash.calibration.pieces import Piece
from referee.games.splash.outlines.edges import edge_offsets
from referee.games.splash.outlines.fitting import best_turn, fit_outline, laid
from referee.games.splash.outlines.footprint import RAYS, Footprint, radii_of
from referee.imaging.arrays import Floats

# More pieces than this make the outline no truer.
MOST_PIECES = 18
# Where the pieces' edges are together less sure than this, a point of the outline stays about where it is.
LEAST_SURE = 0.05


def common_outline(pieces: Sequence[Piece]) -> Floats:
    """One outline for pieces of one shape, each of whose tracings shade, print or a neighbour has spoiled somewhere."""
    pieces = pieces[:: -(-len(pieces) // MOST_PIECES)]
    tracings = [piece.footprint for piece in pieces]
    hulls = [_hull(tracing.radii) for tracing in tracings]
    radii = tracings[np.argmin([sum(best_turn(one, other)[1] for other in hulls) for one in hulls])].radii
    for _ in range(2):
        radii = np.median([radii_of(_laid_by_hull(radii, one).unplace(one.points)) for one in tracings], axis=0)
    for _ in range(2):
        places = [laid_on(radii / radii.mean(), piece) for piece in pieces]
        for _ in range(3):
            radii = _on_the_edges(places, pieces)
            places = [Footprint(radii, one.centre, one.axes) for one in places]
    return np.asarray(radii / radii.mean())


def laid_on(radii: Floats, piece: Piece) -> Footprint:
    image, table = piece.photo.image, piece.photo.table
    return fit_outline(_laid_by_hull(radii, piece.footprint), piece.footprint.axes, image, table).footprint


def _on_the_edges(places: Sequence[Footprint], pieces: Sequence[Piece]) -> Floats:
    """The outline that they share, with each point moved to where most of the pieces have their edge."""
    measured = [edge_offsets(at, one.photo.image, one.photo.table) for at, one in zip(places, pieces, strict=True)]
    offsets, sure = np.array(measured).transpose(1, 0, 2)
    weights = sure / (1 + (offsets - np.median(offsets, axis=0)) ** 2)
    sums = [(offsets * weights).sum(axis=0), weights.sum(axis=0) + LEAST_SURE]
    total, weight = convolve1d(sums, [1, 2, 1], mode="wrap")
    upright = Footprint(places[0].radii, np.zeros(2), np.eye(2))
    outwards = total / weight / np.mean([one.radius for one in places])
    return radii_of(upright.points + upright.normals * outwards[:, None])


def _laid_by_hull(radii: Floats, tracing: Footprint) -> Footprint:
    """Bays are left out of the choice of turn, or the bites where print matches the table would be lined up."""
    return laid(radii, tracing, best_turn(_hull(radii), _hull(tracing.radii))[0])


def _hull(radii: Floats) -> Floats:
    corners = cv2.convexHull((RAYS * radii[:, None]).astype(np.float32))[:, 0]
    return radii_of(np.linspace(corners, np.roll(corners, 1, axis=0), 12, endpoint=False).reshape(-1, 2))
