"""Tells a kiwi that was only shoved, or has fallen, from another of its colour. Odds are natural logarithms."""

from typing import TypeAlias

import numpy as np

from referee.games.kiwis.detection.faces import VISIBLE, Rings, agreement, apart, difference
from referee.games.kiwis.detection.fitting import Disc
from referee.games.kiwis.registration.picture import CHANGED, Picture
from referee.games.kiwis.tracking.evidence import Link
from referee.imaging.arrays import Floats

Moves: TypeAlias = tuple[tuple[float, float, float], ...]

# In degrees: a spread so wide that all turns are alike.
ANY_TURN = 1000
# How often in a game a flat kiwi is read again, against once for another of its colour landing on it, and how far it
# has then slid (in crates) and turned (in degrees): untouched, shaken, shoved, and spun round.
SHOVES = ((8, 0.01, 2), (1, 0.03, 4), (0.15, 0.15, 12), (0.008, 0.12, ANY_TURN))
# The same for a kiwi that lay askew: slipped, and knocked over.
FALLS = ((0.7, 0.15, 20), (0.3, 0.45, ANY_TURN))
# In degrees: between these, a turn goes from what a shove often gives to a sign of another kiwi.
SHOVE_TURNS = (12, 30)
# In crates: how far apart two kiwis land in one crate.
SCATTER = 0.13
# In crates: the same for kiwis that lie askew, and so are not confined to a crate.
SCATTER_ASKEW = 0.45
# In crates: how far two readings of one kiwi differ, when another has come to hide a part of it.
UNMOVED = 0.02
# How sharply the agreement of two prints tells the turn between them.
SHARPNESS = 18
# The squared correlation is divided by this, since noise keeps even a perfect match from being certain.
NOISE_ALLOWANCE = 1.15
# The correlation of detail above which a print has enough of it to show how it is turned.
LEGIBLE = 0.7
# The correlation of detail above which two prints are the same.
UNMISTAKABLE = 0.85
# Correlations that are closer than this differ only by noise.
TIE = 0.01
# In degrees: a print that matches within this has not been turned.
UNTURNED = 8
# In degrees: a turn that is worth trying against none.
LEAST_TURN = 10
# The odds that readings of two colours are of one kiwi, if their prints are identical.
SAME_PRINT = 4
# What is taken from those odds if the prints differ as much as a face does from the floor.
OTHER_PRINT = 30
# The share of its contrast with the floor by which a print differs from itself under another lamp.
UNCHANGED = 0.12
# As a squared distance in tones: no two readings of one print agree better than this.
FAINTEST_STEP = 0.01**2

_RIM = Rings([0.92], 48)
_TURNS = (np.arange(360) + 180) % 360 - 180


def is_untouched(disc: Disc, picture: Picture, sight: Floats, by_its_detail: bool = True) -> bool:
    """Whether the kiwi's own print is still there, exactly where it was, in what can be seen of it."""
    now = picture.print_at(disc.pose, sight)
    if difference(now, disc.print) > UNCHANGED * disc.face.contrast:
        return False
    by_turn = agreement(now, disc.print)
    return not by_its_detail or bool(by_turn[0] >= max(UNMISTAKABLE, by_turn.max() - TIE))


def is_unmoved(disc: Disc, before: Disc) -> bool:
    """Whether it has the same place and shape, as nearly as two readings do."""
    return disc.color == before.color and bool(np.abs(disc.pose - before.pose).max() < UNMOVED)


def link(now: Disc, before: Disc) -> Link:
    """From how far the print has slid and turned, which for another kiwi is any distance and any angle."""
    shift, by_turn = apart(now.pose, before.pose), agreement(now.print, before.print)
    is_legible = bool(by_turn[np.abs(_TURNS) < UNTURNED].max() > LEGIBLE)
    if now.color != before.color:
        odds = SAME_PRINT - OTHER_PRINT * difference(now.print, before.print) / min(
            now.face.contrast, before.face.contrast
        )
        return Link(round(odds, 2), round(odds, 2), is_unmoved=True)
    shown = min(now.share_seen, before.share_seen) ** 2
    fits = -SHARPNESS * shown * np.log(1 - np.clip(by_turn, 0, 1) ** 2 / NOISE_ALLOWANCE)
    any_turn = np.logaddexp(_averaged(fits, ANY_TURN), 0) - np.log(2)

    def odds_by(moves: Moves, scatter: float) -> float:
        if_same = [np.log(rate) + _spread(shift, far) + _averaged(fits, turn) for rate, far, turn in moves]
        return round(float(np.logaddexp.reduce(if_same) - _spread(shift, scatter) - any_turn), 2)

    # Two readings of one face differ by about as much as each does from the face itself, and no less for a turn.
    likeliest = int(by_turn.argmax()), round(now.turn - before.turn) % 360
    turns = [turn for turn in likeliest if abs(_TURNS[turn]) > LEAST_TURN]
    unturned, *others = (difference(now.print, before.print.turned(turn)) + FAINTEST_STEP for turn in (0, *turns))
    turned = min([unturned, *others])
    other_face = np.clip(turned / (now.cost + before.cost + FAINTEST_STEP) - 1, 0, 3)
    has_turned = min(1.5 * np.log(unturned / turned), 2) * np.interp(abs(_TURNS[by_turn.argmax()]), SHOVE_TURNS, (0, 1))
    other_face, has_turned = (round(float(shown * each), 3) for each in (other_face, has_turned))
    return Link(
        odds_by(SHOVES, SCATTER),
        odds_by(FALLS, SCATTER_ASKEW),
        other_face,
        has_turned,
        is_legible,
        is_unmoved(now, before),
    )


def odds_of_lying_there(before: Disc, picture: Picture, settled: Picture, sight: Floats) -> float:
    """Whether what should show of a kiwi's rim is as it was, so that the kiwi is covered and has not slid away."""
    now, was, seen = (
        each[0, 0] for each in _RIM.read(picture.plan, before.pose[None], picture.tones, settled.tones, sight)
    )
    steps = np.linalg.norm((now - was)[seen > VISIBLE] * (0.5, 1, 1), axis=1)
    # Each point votes from -1 to 1. Neighbours share their errors, so three votes make one unit of odds.
    return float(np.clip(np.clip(1 - steps / (1.5 * CHANGED), -1, 1).sum() / 3, -3, 3))


def _spread(shift: float, usual: float) -> float:
    """The log density of a shift in the plane, by Student's distribution with six degrees of freedom."""
    return float(-2 * np.log(usual) - 4 * np.log1p((shift / usual) ** 2 / 6))


def _averaged(fits: Floats, usual_turn: float) -> float:
    """The log likelihood over all turns, with a Gaussian prior of this width in degrees."""
    weights = np.exp(-((_TURNS / usual_turn) ** 2) / 2)
    return float(np.log(weights @ np.exp(fits) / weights.sum()))
