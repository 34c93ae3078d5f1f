"""Lays an outline on a tile the right way round."""

from collections.abc import Sequence

import numpy as np

from referee.games.splash.outlines.edges import OutlineFit, clearness, silhouette, snap
from referee.games.splash.outlines.footprint import ANGLES, RAY_COUNT, RAYS, Footprint, turned
from referee.imaging.arrays import Floats, Image

# A tracing further than this share of the radius from the outline has gone astray there.
STRAY = 0.06
# An outline with an edge this clear all round is on the tile.
CLEAR = 0.7
# The edge of its shade can be as clear as a tile's own, so a second fit must be this much clearer to be believed.
CLEARER = 0.04
# A rough fit looks this many times further for the edge, so that it sees past the shade a guess may lie in.
ROUGH_REACH = 1.6

_TURNS = (np.arange(RAY_COUNT)[:, None] + np.arange(RAY_COUNT)) % RAY_COUNT
# To first order, a change of size or place adds these to the radii.
_WOBBLES = np.column_stack([np.ones(RAY_COUNT), RAYS])
_TO_WOBBLES = _WOBBLES / (_WOBBLES**2).sum(axis=0)


def fit_outline(
    guess: Footprint, upright: Floats, now: Image, before: Image, over: Sequence[Footprint] = ()
) -> OutlineFit:
    """Fits an outline whose place and size are roughly right, and whose turn may be quite wrong."""
    rough = snap(guess, now, before, over, rounds=2, reach=ROUGH_REACH).footprint
    traced = silhouette(rough, upright, now, before, over)
    fit = snap(laid(guess.radii, traced, best_turn(guess.radii, traced.radii)[0]), now, before, over)
    clear = clearness(fit.footprint, now, before).mean()
    if clear > max(CLEAR, clearness(guess, now, before).mean() - CLEARER):
        return fit
    # A faint tile has hardly any silhouette and a crowded one has a wrong one, so the guess may have been better.
    other = snap(guess, now, before, over, rounds=4, faint=clear < CLEAR)
    return other if clearness(other.footprint, now, before).mean() > clear + CLEARER else fit


def laid(radii: Floats, tracing: Footprint, turn: int) -> Footprint:
    """An outline that is turned by so many rays, at the size and place that suit a tracing best."""
    wobble = (tracing.radii - np.roll(radii, turn)) @ _TO_WOBBLES
    return Footprint(radii, tracing.place(wobble[1:]), (1 + wobble[0]) * tracing.axes @ turned(ANGLES[turn]))


def best_turn(radii: Floats, other: Floats) -> tuple[int, float]:
    """By how many rays `other` is turned from `radii`, and how unlike they still are, size and centre aside."""
    apart = (other[_TURNS] - radii) / STRAY
    apart -= apart @ _TO_WOBBLES @ _WOBBLES.T
    costs = np.sqrt(1 + apart * apart).mean(axis=1)
    return int(costs.argmin()), float(costs.min())
