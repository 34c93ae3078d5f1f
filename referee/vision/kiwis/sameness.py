"""Tells a kiwi that was only shaken from another of its colour that landed on it."""

from dataclasses import dataclass, replace

import numpy as np

from calibration.arrays import Floats
from calibration.kiwis.faces import SHARP, Rings, agreement, apart, difference
from calibration.kiwis.fitting import Disc, Fitter
from calibration.kiwis.outlines import around, edges, flat_poses
from calibration.kiwis.picture import CHANGED, Picture
from calibration.kiwis.plan import Cell
from referee.vision.kiwis.posture import is_plainly_flat

# What a knock to the box does to a kiwi that lies flat: a few degrees, and a millimetre or two.
SHAKE_DEGREES, SHAKE_CRATES = 7, 0.045
# How exactly two readings agree on the place of a kiwi that has not moved at all.
STILL = 0.007
# A reading can be this far from its kiwi's centre. Beyond that, the old print may be peeping out from under a new one.
MISPLACED = 0.11
# Correlations of detail: above the first a print has enough to show how it is turned; above the second it is the same.
LEGIBLE, UNMISTAKABLE = 0.45, 0.85
# Two such correlations that are this close are as good as each other.
AS_GOOD = 0.03
# The share of its contrast with the floor by which a print differs from itself under another lamp.
UNCHANGED = 0.12
# The logarithm of how much worse the prints agree unturned than turned, at even odds of a second kiwi.
TURNED = 0.45
# The odds of a second kiwi when a flight ended on one that is not quite as it was.
FLOWN_IN = 0.8

# The odds of a second kiwi when one has plainly slid a long way without turning: worth a question.
SLID = 0.35

# Odds above this stand by themselves. Weaker signs count only if the crate has changed more than noise changes the
# others (by this many times, from not at all to in full), or if this much of the outline is an edge that is new.
CERTAIN, PROMINENT, NEW_EDGE = 0.95, (1.2, 3.0), (0.03, 0.12)

_RIM = Rings([0.88], 64)


def is_untouched(disc: Disc, picture: Picture, sight: Floats) -> bool:
    """Whether the kiwi's own print is still there, exactly where it was, in what can be seen of it."""
    now = picture.print_at(disc.pose, sight)
    if difference(now, disc.print) > UNCHANGED * disc.face.contrast:
        return False
    by_turn = agreement(now, disc.print)
    return bool(by_turn[0] >= max(UNMISTAKABLE, by_turn.max() - 0.01))


def lies_at(disc: Disc, before: Disc) -> bool:
    """Whether a reading is of the same colour in the same place, and as clear."""
    as_clear = disc.misfit < 1.5 * before.misfit + 0.04 and disc.edge > 0.9 * before.edge
    return as_clear and disc.color == before.color and apart(disc.pose, before.pose) < SHAKE_CRATES


def is_unclear(disc: Disc, before: Disc) -> bool:
    """Whether a reading is where the old one was, with no print to prove that it is the same kiwi."""
    return lies_at(disc, before) and _unturned(agreement(disc.print, before.print), SHAKE_DEGREES) < UNMISTAKABLE


def is_the_very_same(disc: Disc, before: Disc) -> bool:
    """Whether it lies so exactly as an earlier one did that it cannot be chance."""
    if disc.color != before.color or apart(disc.pose, before.pose) > SHAKE_CRATES / 3:
        return False
    by_turn = agreement(disc.print, before.print)
    return _unturned(by_turn, SHAKE_DEGREES // 2) >= max(0.6, by_turn.max() - 0.01)


def newest_outline(fitter: Fitter, picture: Picture, settled: Picture, cell: Cell, sight: Floats) -> Disc | None:
    """The kiwi whose edge was not there before. On a plain face of its own colour, nothing else gives it away."""
    poses = flat_poses(cell, [fitter.radius], 0.033)
    pose = poses[(edges(picture, poses, sight) - edges(settled, poses, sight)).argmax()]
    disc = fitter.again(picture, pose, sight)
    return disc if is_plainly_flat(disc) and _new_edge(disc, settled, sight) > NEW_EDGE[1] else None


@dataclass(frozen=True, eq=False)
class Signs:
    """What surrounds two readings of one crate."""

    picture: Picture
    settled: Picture
    sight: Floats
    struck: bool
    prominence: float


def followed(now: Disc, before: Disc, signs: Signs) -> Disc | None:
    """The new reading, moved to where the old print still shows unturned, if that explains it as well as any turn.

    A face that is almost symmetrical fits in several places close together, and seems to turn between two of them.
    """
    pose, picture = before.pose, signs.picture
    if apart(now.pose, pose) > MISPLACED:
        return None
    for step in (SHAKE_CRATES / 2, SHAKE_CRATES / 5):
        poses = pose + around(2 * step, step)
        tones, seen = SHARP.read(picture.plan, poses, picture.tones, signs.sight)
        weights = (seen * np.minimum(before.print.seen, 1) * SHARP.areas).reshape(len(poses), 1, -1) + 1e-9
        weights /= weights.sum(axis=2, keepdims=True)
        errors = (tones - before.print.tones).reshape(len(poses), -1, 3)
        pose = poses[(weights @ errors**2 - (weights @ errors) ** 2).sum(axis=(1, 2)).argmin()]
    found = picture.print_at(pose, signs.sight)
    unturned, best = _unturned(agreement(found, before.print), SHAKE_DEGREES), agreement(now.print, before.print).max()
    return replace(now, pose=pose, print=found) if unturned > max(LEGIBLE, best - AS_GOOD) else None


def odds_of_another(now: Disc, before: Disc, signs: Signs) -> float:
    """From 0, certainly the kiwi that lay there before, to 1, certainly another."""
    unlike = difference(now.print, before.print) / min(now.face.contrast, before.face.contrast)
    if now.color != before.color:
        return _rising(unlike, 0.05, 0.25)
    by_turn, shift = agreement(now.print, before.print), apart(now.pose, before.pose)
    unturned, best = _unturned(by_turn, SHAKE_DEGREES), min(1.0, float(by_turn.max()))
    turned = _rising(np.log((1.03 - unturned) / (1.03 - best)), 0, 2 * TURNED) if best > LEGIBLE else 0.0
    # Two readings of one face differ by about as much as each does from the face itself.
    flipped = _rising(LEGIBLE - unturned, 0, 0.2) * _rising(unlike / (now.misfit + before.misfit + 0.02), 0.7, 2.0)
    if max(turned, flipped) > CERTAIN:
        return max(turned, flipped)
    moved = _rising(shift, 0.5 * SHAKE_CRATES, 1.5 * SHAKE_CRATES)
    if moved and _left_its_place(now, before, signs):
        moved *= SLID
    flown_in = signs.struck and shift > STILL and (unturned < UNMISTAKABLE or shift > SHAKE_CRATES / 2)
    if not (odds := max(turned, flipped, moved, FLOWN_IN * flown_in)):
        return 0.0
    return odds * max(
        _rising(signs.prominence, *PROMINENT), _rising(_new_edge(now, signs.settled, signs.sight), *NEW_EDGE)
    )


def _new_edge(disc: Disc, settled: Picture, sight: Floats) -> float:
    return disc.edge - float(edges(settled, disc.pose[None], sight)[0])


def _left_its_place(now: Disc, before: Disc, signs: Signs) -> bool:
    """A kiwi that slid uncovers what it lay on, whereas one that was landed on still peeps out from beneath."""
    pose, pictures = before.pose[None], (signs.picture.tones, signs.settled.tones, signs.sight)
    is_now, was, seen = (each[0, 0] for each in _RIM.read(signs.picture.plan, pose, *pictures))
    crescent = (np.hypot(*(_RIM.points(pose)[0] - now.pose[:2]).T) > now.pose[2]) & (seen > 0.9)
    if crescent.sum() < 4:
        return False
    recoloured = np.median(np.linalg.norm((is_now - was)[crescent, 1:], axis=1))
    return bool(recoloured > max(1.5 * CHANGED, 0.6 * before.face.contrast**0.5))


def _unturned(by_turn: Floats, degrees: int) -> float:
    return min(1.0, float(np.roll(by_turn, degrees)[: 2 * degrees + 1].max()))


def _rising(value: float, low: float, high: float) -> float:
    return min(1.0, max(0.0, float(value - low) / (high - low)))
