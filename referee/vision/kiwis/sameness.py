"""Tells a kiwi that was only shaken from another of its colour that landed on it."""

import numpy as np

from calibration.arrays import Floats
from calibration.kiwis.faces import SHARP, agreement, difference, sample
from calibration.kiwis.fitting import Disc
from calibration.kiwis.picture import CHANGED, Picture

# What a knock to the box does to a kiwi that lies flat: a few degrees, and a millimetre or two.
SHAKE_DEGREES, SHAKE_CRATES = 7.0, 0.045
# The correlation of detail above which a print has enough of it to show how it is turned.
LEGIBLE = 0.45
# How much better the print must agree turned than unturned. Under the first is noise; over the second is certain.
TURNED, SURELY_TURNED = 0.06, 0.14


def compare(now: Disc, before: Disc, picture: Picture, settled: Picture, sight: Floats) -> float:
    """From 0, certainly the kiwi that lay there before, to 1, certainly another."""
    by_turn = agreement(now.print, before.print)
    shaken = round(SHAKE_DEGREES / 360 * SHARP.spokes)
    unturned, best = float(np.roll(by_turn, shaken)[: 2 * shaken + 1].max()), float(by_turn.max())
    shift = float(np.hypot(*(now.pose[:2] - before.pose[:2])))
    apart = difference(now.print, before.print) / min(now.face.contrast, before.face.contrast)
    DEBUG.append((now.color, before.color, round(unturned, 2), round(best, 2), round(shift, 3), round(apart, 2), round(now.misfit, 2)))
    if now.color != before.color:
        return _rising(apart, 0.05, 0.25)
    turned = _rising(best - unturned, 0, 2 * TURNED) if best > LEGIBLE else 0.0
    flipped = _rising(LEGIBLE - unturned, 0, 0.2) * _rising(apart, 0.03, 0.12)
    moved = _rising(shift, 0.5 * SHAKE_CRATES, 1.5 * SHAKE_CRATES)
    if moved and _left_its_place(now, before, picture, settled, sight):
        moved *= 0.3
    return max(turned, flipped, moved)

DEBUG = []

def _left_its_place(now: Disc, before: Disc, picture: Picture, settled: Picture, sight: Floats) -> bool:
    """A kiwi that slid uncovers what it lay on, whereas one that was landed on still peeps out from beneath."""
    plan, ring = picture.plan, ((0.88,), SHARP.spokes)
    angles = np.arange(SHARP.spokes) * 2 * np.pi / SHARP.spokes
    rim = before.pose[:2] + 0.88 * before.pose[2] * np.stack([np.cos(angles), np.sin(angles)], axis=1)
    crescent = (np.hypot(*(rim - now.pose[:2]).T) > now.pose[2]) & (sample(sight, plan, before.pose[None], *ring)[0, 0] > 0.9)
    if crescent.sum() < 4:
        return False
    is_now, was = (sample(each.tones, plan, before.pose[None], *ring)[0, 0, crescent] for each in (picture, settled))
    return bool(np.median(np.linalg.norm((is_now - was)[:, 1:], axis=1)) > 1.5 * CHANGED)


def _rising(value: float, low: float, high: float) -> float:
    return float(np.clip((value - low) / (high - low), 0, 1))
