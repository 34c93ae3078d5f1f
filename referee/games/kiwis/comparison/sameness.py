"""Tells a kiwi that was only shoved, or has fallen, from another of its colour. Odds are natural logarithms."""

from typing import TypeAlias

import numpy as np

from referee.games.kiwis.detection.faces import Rings, agreement, apart, difference
from referee.games.kiwis.detection.fitting import Disc
from referee.games.kiwis.detection.refining import refined
from referee.games.kiwis.registration.picture import CHANGED, Picture
from referee.games.kiwis.tracking.evidence import Link
from referee.imaging.arrays import Floats

Moves: TypeAlias = tuple[tuple[float, float, float], ...]

# How often in a game a flat kiwi is read again, against once for another of its colour landing on it, and how far it
# has then slid (in crates) and turned (in degrees): untouched, shaken, shoved, and spun round.
SHOVES = ((8, 0.01, 2), (1, 0.03, 4), (0.15, 0.15, 12), (0.008, 0.12, 1000))
# The same for a kiwi that lay askew: slipped, and knocked over.
FALLS = ((0.7, 0.15, 20), (0.3, 0.45, 1000))
# In degrees: between these, a turn goes from what a shove often gives to a sign of another kiwi.
SHOVE_TURNS = (12, 30)
# In crates: how far apart two kiwis land in one crate.
SCATTER = 0.13
# In crates: how far two readings of one kiwi differ, when another has come to hide a part of it.
UNMOVED = 0.02
# How sharply the agreement of two prints tells the turn between them.
SHARPNESS = 18
# Correlations of detail: above the first a print has enough to show how it is turned; above the second it is the same.
LEGIBLE, UNMISTAKABLE = 0.7, 0.85
# The share of its contrast with the floor by which a print differs from itself under another lamp.
UNCHANGED = 0.12
# A crate that has changed this many times more than the usual one has more in it than noise.
PROMINENT = 3.0
# The share of an outline that must be an edge that was not there before.
NEW_EDGE = 0.12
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
    return not by_its_detail or bool(by_turn[0] >= max(UNMISTAKABLE, by_turn.max() - 0.01))


def is_unmoved(disc: Disc, before: Disc) -> bool:
    """Whether it has the same place and shape, as nearly as two readings do."""
    return disc.color == before.color and bool(np.abs(disc.pose - before.pose).max() < UNMOVED)


def link(now: Disc, before: Disc, picture: Picture, sight: Floats) -> Link:
    """From how far the print has slid and turned, which for another kiwi is any distance and any angle."""
    shift, by_turn = apart(now.pose, before.pose), agreement(now.print, before.print)
    is_legible = bool(by_turn[np.abs(_TURNS) < 8].max() > LEGIBLE)
    if now.color != before.color:
        odds = 4 - 30 * difference(now.print, before.print) / min(now.face.contrast, before.face.contrast)
        return Link(round(odds, 2), round(odds, 2), is_unmoved=True)
    if shift < 0.12 and by_turn[np.abs(_TURNS) < 8].max() < by_turn.max():
        # A face that is almost symmetrical fits in several places close together, and seems to turn between them.
        pose = refined(picture, now.pose, sight, before.print).pose
        followed = agreement(picture.print_at(pose, sight), before.print)
        if followed.max() > by_turn.max() - 0.03 and apart(pose, now.pose) < 0.03:
            shift, by_turn = apart(pose, before.pose), followed
    shown = min(now.share_seen, before.share_seen) ** 2
    fits = -SHARPNESS * shown * np.log(1 - np.clip(by_turn, 0, 1) ** 2 / 1.15)
    any_turn = np.logaddexp(_averaged(fits, 1000), 0) - np.log(2)

    def odds_by(moves: Moves, scatter: float) -> float:
        if_same = [np.log(rate) + _spread(shift, far) + _averaged(fits, turn) for rate, far, turn in moves]
        return round(float(np.logaddexp.reduce(if_same) - _spread(shift, scatter) - any_turn), 2)

    # Two readings of one face differ by about as much as each does from the face itself, and no less for a turn.
    turns = [turn for turn in (int(by_turn.argmax()), round(now.turn - before.turn) % 360) if abs(_TURNS[turn]) > 10]
    unturned, *others = (difference(now.print, before.print.turned(turn)) + FAINTEST_STEP for turn in (0, *turns))
    turned = min([unturned, *others])
    other_face = np.clip(turned / (now.cost + before.cost + FAINTEST_STEP) - 1, 0, 3)
    has_turned = min(1.5 * np.log(unturned / turned), 2) * np.interp(abs(_TURNS[by_turn.argmax()]), SHOVE_TURNS, (0, 1))
    # Prints that are each like their face would be like each other, if they were one.
    expected = np.prod([agreement(each.print, each.face.print).max() for each in (now, before)])
    has_turned += 3 * max(0, expected - by_turn[np.abs(_TURNS) < 25].max())
    other_face, has_turned = (round(float(shown * each), 3) for each in (other_face, has_turned))
    return Link(
        odds_by(SHOVES, SCATTER), odds_by(FALLS, 0.45), other_face, has_turned, is_legible, is_unmoved(now, before)
    )


def odds_of_lying_there(before: Disc, picture: Picture, settled: Picture, sight: Floats) -> float:
    """Whether what should show of a kiwi's rim is as it was, so that the kiwi is covered and has not slid away."""
    now, was, seen = (
        each[0, 0] for each in _RIM.read(picture.plan, before.pose[None], picture.tones, settled.tones, sight)
    )
    steps = np.linalg.norm((now - was)[seen > 0.9] * (0.5, 1, 1), axis=1)
    return float(np.clip(np.clip(1 - steps / (1.5 * CHANGED), -1, 1).sum() / 3, -3, 3))


def _spread(shift: float, usual: float) -> float:
    """The density of a shift in the plane."""
    return float(-2 * np.log(usual) - 4 * np.log1p((shift / usual) ** 2 / 6))


def _averaged(fits: Floats, usual_turn: float) -> float:
    weights = np.exp(-((_TURNS / usual_turn) ** 2) / 2)
    return float(np.log(weights @ np.exp(fits) / weights.sum()))
