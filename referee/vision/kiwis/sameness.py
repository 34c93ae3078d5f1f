"""Tells a kiwi that was only shaken from another of its colour that landed on it."""

import numpy as np

from calibration.arrays import Floats
from calibration.kiwis.faces import Rings, agreement, apart, difference
from calibration.kiwis.fitting import Disc
from calibration.kiwis.picture import CHANGED, Picture

# What a knock to the box does to a kiwi that lies flat: a few degrees, and a millimetre or two.
SHAKE_DEGREES, SHAKE_CRATES = 7, 0.045
# How exactly two readings agree on the place of a kiwi that has not moved at all.
STILL = 0.007
# Correlations of detail: above the first a print has enough to show how it is turned; above the second it is the same.
LEGIBLE, UNMISTAKABLE = 0.45, 0.85
# The share of its contrast with the floor by which a print differs from itself under another lamp.
UNCHANGED = 0.12
# The logarithm of how much worse the prints agree unturned than turned, at even odds of a second kiwi.
TURNED = 0.45
# The odds of a second kiwi when a flight ended on one that is not quite as it was.
FLOWN_IN = 0.8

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


def is_the_very_same(disc: Disc, before: Disc) -> bool:
    """Whether it lies so exactly as an earlier one did that it cannot be chance."""
    if disc.color != before.color or apart(disc.pose, before.pose) > SHAKE_CRATES / 3:
        return False
    by_turn = agreement(disc.print, before.print)
    return _unturned(by_turn, SHAKE_DEGREES // 2) >= max(0.6, by_turn.max() - 0.01)


def odds_of_another(now: Disc, before: Disc, picture: Picture, settled: Picture, sight: Floats, struck: bool) -> float:
    """From 0, certainly the kiwi that lay there before, to 1, certainly another."""
    unlike = difference(now.print, before.print) / min(now.face.contrast, before.face.contrast)
    if now.color != before.color:
        return _rising(unlike, 0.05, 0.25)
    by_turn, shift = agreement(now.print, before.print), apart(now.pose, before.pose)
    unturned, best = _unturned(by_turn, SHAKE_DEGREES), min(1.0, float(by_turn.max()))
    turned = _rising(np.log((1.03 - unturned) / (1.03 - best)), 0, 2 * TURNED) if best > LEGIBLE else 0.0
    # Two readings of one face differ by about as much as each does from the face itself.
    flipped = _rising(LEGIBLE - unturned, 0, 0.2) * _rising(unlike / (now.misfit + before.misfit + 0.02), 0.7, 2.0)
    moved = _rising(shift, 0.5 * SHAKE_CRATES, 1.5 * SHAKE_CRATES)
    if moved and _left_its_place(now, before, picture, settled, sight):
        moved *= 0.3
    flown_in = struck and shift > STILL and (unturned < UNMISTAKABLE or shift > SHAKE_CRATES / 2)
    return max(turned, flipped, moved, FLOWN_IN * flown_in)


def _left_its_place(now: Disc, before: Disc, picture: Picture, settled: Picture, sight: Floats) -> bool:
    """A kiwi that slid uncovers what it lay on, whereas one that was landed on still peeps out from beneath."""
    pose = before.pose[None]
    is_now, was, seen = (each[0, 0] for each in _RIM.read(picture.plan, pose, picture.tones, settled.tones, sight))
    crescent = (np.hypot(*(_RIM.points(pose)[0] - now.pose[:2]).T) > now.pose[2]) & (seen > 0.9)
    if crescent.sum() < 4:
        return False
    return bool(np.median(np.linalg.norm((is_now - was)[crescent, 1:], axis=1)) > 1.5 * CHANGED)


def _unturned(by_turn: Floats, degrees: int) -> float:
    return min(1.0, float(np.roll(by_turn, degrees)[: 2 * degrees + 1].max()))


def _rising(value: float, low: float, high: float) -> float:
    return min(1.0, max(0.0, float(value - low) / (high - low)))
