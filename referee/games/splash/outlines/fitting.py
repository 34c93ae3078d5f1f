"""Lays an outline on a tile the right way round, and agrees on one outline from several tiles."""

from collections.abc import Sequence

import cv2
import numpy as np

from referee.games.splash.calibration.pieces import Piece
from referee.games.splash.outlines.edges import OutlineFit, clearness, edge_offsets, silhouette, snap
from referee.games.splash.outlines.footprint import ANGLES, RAY_COUNT, RAYS, Footprint, radii_of, turned
from referee.imaging.arrays import Floats, Image

# A tracing further than this share of the radius from the outline has gone astray there.
STRAY = 0.06
# An outline with an edge this clear all round is on the tile.
CLEAR = 0.7
# The edge of its shade can be as clear as a tile's own, so a second fit must be this much clearer to be believed.
CLEARER = 0.04
# A rough fit looks this many times further for the edge, so that it sees past the shade a guess may lie in.
ROUGH_REACH = 1.6
# More pieces than this make the outline no truer.
MOST_PIECES = 18

_TURNS = (np.arange(RAY_COUNT)[:, None] + np.arange(RAY_COUNT)) % RAY_COUNT
_WOBBLES = np.column_stack([np.ones(RAY_COUNT), RAYS])
_TO_WOBBLES = _WOBBLES / (_WOBBLES**2).sum(axis=0)


def fit_outline(
    guess: Footprint, upright: Floats, now: Image, before: Image, over: Sequence[Footprint] = ()
) -> OutlineFit:
    """Fits an outline whose place and size are roughly right, and whose turn may be quite wrong."""
    rough = snap(guess, now, before, over, rounds=2, reach=ROUGH_REACH).footprint
    traced = silhouette(rough, upright, now, before, over)
    fit = snap(_laid(guess.radii, traced, _best_turn(guess.radii, traced.radii)[0]), now, before, over)
    clear = clearness(fit.footprint, now, before).mean()
    if clear > max(CLEAR, clearness(guess, now, before).mean() - CLEARER):
        return fit
    # A faint tile has hardly any silhouette and a crowded one has a wrong one, so the guess may have been better.
    other = snap(guess, now, before, over, rounds=4, faint=clear < CLEAR)
    return other if clearness(other.footprint, now, before).mean() > clear + CLEARER else fit


def common_outline(pieces: Sequence[Piece]) -> Floats:
    """One outline for pieces of one shape, each of whose tracings shade, print or a neighbour has spoiled somewhere."""
    pieces = pieces[:: -(-len(pieces) // MOST_PIECES)]
    tracings = [piece.footprint for piece in pieces]
    hulls = [_hull(tracing.radii) for tracing in tracings]
    radii = tracings[np.argmin([sum(_best_turn(one, other)[1] for other in hulls) for one in hulls])].radii
    for _ in range(2):
        radii = np.median([radii_of(_laid_by_hull(radii, one).unplace(one.points)) for one in tracings], axis=0)
    for _ in range(2):
        laid = [laid_on(radii / radii.mean(), piece) for piece in pieces]
        for _ in range(3):
            radii = _on_the_edges(laid, pieces)
            laid = [Footprint(radii, one.centre, one.axes) for one in laid]
    return np.asarray(radii / radii.mean())


def laid_on(radii: Floats, piece: Piece) -> Footprint:
    image, table = piece.exhibit.image, piece.exhibit.table
    return fit_outline(_laid_by_hull(radii, piece.footprint), piece.footprint.axes, image, table).footprint


def _on_the_edges(laid: Sequence[Footprint], pieces: Sequence[Piece]) -> Floats:
    """The outline that they share, with each point moved to where most of the pieces have their edge."""
    measured = [
        edge_offsets(one, piece.exhibit.image, piece.exhibit.table) for one, piece in zip(laid, pieces, strict=True)
    ]
    offsets, sure = np.array(measured).transpose(1, 0, 2)
    weights = sure / (1 + (offsets - np.median(offsets, axis=0)) ** 2)
    sums = [(offsets * weights).sum(axis=0), weights.sum(axis=0) + 0.05]
    total, weight = (np.roll(values, 1) + 2 * values + np.roll(values, -1) for values in sums)
    upright = Footprint(laid[0].radii, np.zeros(2), np.eye(2))
    return radii_of(
        upright.points + upright.normals * (total / weight / np.mean([one.radius for one in laid]))[:, None]
    )


def _laid_by_hull(radii: Floats, tracing: Footprint) -> Footprint:
    """Bays are left out of the choice of turn, or the bites where print matches the table would be lined up."""
    return _laid(radii, tracing, _best_turn(_hull(radii), _hull(tracing.radii))[0])


def _laid(radii: Floats, tracing: Footprint, turn: int) -> Footprint:
    apart = tracing.radii - np.roll(radii, turn)
    wobble = apart @ _TO_WOBBLES
    weighted = _WOBBLES.T / (1 + ((apart - _WOBBLES @ wobble) / STRAY) ** 2)
    wobble = np.linalg.solve(weighted @ _WOBBLES, weighted @ apart)
    return Footprint(radii, tracing.place(wobble[1:]), (1 + wobble[0]) * tracing.axes @ turned(ANGLES[turn]))


def _hull(radii: Floats) -> Floats:
    corners = cv2.convexHull((RAYS * radii[:, None]).astype(np.float32))[:, 0]
    return radii_of(np.linspace(corners, np.roll(corners, 1, axis=0), 12, endpoint=False).reshape(-1, 2))


def _best_turn(radii: Floats, other: Floats) -> tuple[int, float]:
    """By how many rays `other` is turned from `radii`, and how unlike they still are, size and centre aside."""
    apart = (other[_TURNS] - radii) / STRAY
    apart -= apart @ _TO_WOBBLES @ _WOBBLES.T
    costs = np.sqrt(1 + apart * apart).mean(axis=1)
    return int(costs.argmin()), float(costs.min())
