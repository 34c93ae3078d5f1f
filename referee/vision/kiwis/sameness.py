"""Tells a kiwi that was only shaken from another of its colour that landed on it."""

import numpy as np

from calibration.arrays import Floats
from calibration.kiwis.faces import Rings, agreement, difference
from calibration.kiwis.fitting import Disc
from calibration.kiwis.picture import CHANGED, Picture

# What a knock to the box does to a kiwi that lies flat: a few degrees, and a millimetre or two.
SHAKE_DEGREES, SHAKE_CRATES = 7, 0.045
# How exactly two readings agree on the place of a kiwi that has not moved at all.
STILL = 0.007
# The correlation of detail above which a print has enough of it to show how it is turned.
LEGIBLE = 0.45
# Within this share of its contrast with the floor, and with this correlation, a print has not changed at all.
UNCHANGED, UNMISTAKABLE = 0.12, 0.85
# How much better the print must agree turned than unturned. Under the first is noise; over the second is certain.
TURNED = 0.45

_RIM = Rings([0.88], 64)


def lies_as_before(disc: Disc, picture: Picture, sight: Floats) -> bool:
    """Whether the kiwi's own print is still there, exactly where it was, in what can be seen of it."""
    now = picture.print_at(disc.pose, sight)
    if difference(now, disc.print) > UNCHANGED * disc.face.contrast:
        return False
    by_turn = agreement(now, disc.print)
    return bool(by_turn[0] >= max(UNMISTAKABLE, by_turn.max() - 0.01))


def compare(now: Disc, before: Disc, picture: Picture, settled: Picture, sight: Floats, struck: bool) -> float:
    """From 0, certainly the kiwi that lay there before, to 1, certainly another."""
    by_turn = agreement(now.print, before.print)
    unturned, best = float(np.roll(by_turn, SHAKE_DEGREES)[: 2 * SHAKE_DEGREES + 1].max()), float(by_turn.max())
    shift = float(np.hypot(*(now.pose[:2] - before.pose[:2])))
    apart = difference(now.print, before.print) / min(now.face.contrast, before.face.contrast)
    DEBUG.append((tuple(int(v) for v in now.pose[1::-1]), now.color, before.color, round(unturned, 2), round(best, 2), round(shift, 3), round(apart, 2), round(now.misfit, 2), struck))
    if now.color != before.color:
        return _rising(apart, 0.05, 0.25)
    turned = _rising(np.log((1.03 - unturned) / (1.03 - best)), 0, 2 * TURNED) if best > LEGIBLE else 0.0
    flipped = _rising(LEGIBLE - unturned, 0, 0.2) * _rising(apart / (now.misfit + before.misfit + 0.02), 0.7, 2.0)
    moved = _rising(shift, 0.5 * SHAKE_CRATES, 1.5 * SHAKE_CRATES)
    if moved and _left_its_place(now, before, picture, settled, sight):
        moved *= 0.3
    flown_in = 0.8 if struck and shift > STILL and (unturned < UNMISTAKABLE or shift > SHAKE_CRATES / 2) else 0.0
    return max(turned, flipped, moved, flown_in)

DEBUG = []

def _left_its_place(now: Disc, before: Disc, picture: Picture, settled: Picture, sight: Floats) -> bool:
    """A kiwi that slid uncovers what it lay on, whereas one that was landed on still peeps out from beneath."""
    is_now, was, seen = (each[0, 0] for each in _RIM.read(picture.plan, before.pose[None], picture.tones, settled.tones, sight))
    crescent = (np.hypot(*(_RIM.points(before.pose[None])[0] - now.pose[:2]).T) > now.pose[2]) & (seen > 0.9)
    if crescent.sum() < 4:
        return False
    return bool(np.median(np.linalg.norm((is_now - was)[crescent, 1:], axis=1)) > 1.5 * CHANGED)


def _rising(value: float, low: float, high: float) -> float:
    return float(np.clip((value - low) / (high - low), 0, 1))
