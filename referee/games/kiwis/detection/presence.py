"""Whether a reading is a kiwi at all."""

import numpy as np

from referee.games.kiwis.detection.faces import Print, difference
from referee.games.kiwis.detection.fitting import Disc

# Under this misfit, a kiwi is its face beyond question.
GOOD_FIT = 0.2
# Up to this misfit it is, if its outline is clear too.
FAIR_FIT = 0.55
# How clear that outline must be, from 0 to 1.
CLEAR_EDGE = 0.55
# The outline of a white kiwi on a white one.
FAINT_EDGE = 0.33
# Log odds that leave nothing to ask.
BEYOND_DOUBT = 4.0
# Log odds for each unit by which the outline is clearer than it need be.
EDGE_WEIGHT = 50
# Log odds for each unit by which the misfit is lower than it need be.
FIT_WEIGHT = 25
# A kiwi is at least this many times further from the floor than from its face, in mean squared tones.
UNLIKE_THE_FLOOR = 1.4
# A leaner is at least this many times further from a blank disc than from its face.
UNLIKE_A_BLANK = 1.5
# From 0 to 1: an outline this clear shows a leaner even if no print does.
CERTAIN_EDGE = 0.7
# From 0 to 1: the faintest outline of a leaner, which stands clear of what it lies on.
LEANER_EDGE = 0.43
# From 0 to 1: an outline that is clearer than this makes up for a poor likeness.
EXCELLENT_EDGE = 0.72


def odds_of_a_kiwi(disc: Disc, floor: Print) -> float:
    """The logarithm of the odds that a reading is a kiwi: like its face, unlike the bare floor, and with an outline."""
    unlike = difference(disc.print, floor) / max(UNLIKE_THE_FLOOR * disc.cost, GOOD_FIT * disc.face.contrast)
    by_floor, by_edge = 8 * np.log(unlike + 1e-6), EDGE_WEIGHT * _edge_margin(disc)
    # Sheen spoils a likeness, so where the other two are beyond doubt they make up for it.
    by_fit = FIT_WEIGHT * _fit_margin(disc) + max(0, min(by_floor, by_edge) - BEYOND_DOUBT)
    return float(min(by_floor, by_edge, by_fit))


def odds_of_a_leaner(disc: Disc, was_there: Print) -> float:
    """Tilted away from the lamp a face is a rough likeness, which will do if it is far better than what was there.

    Unless its outline is beyond question, it must also be better than a blank.
    """
    blank = Print(np.broadcast_to(disc.print.filled.mean(axis=(0, 1)), disc.print.tones.shape), disc.print.seen)
    gain, detail = (difference(disc.print, other) / (disc.cost + 1e-9) + 1e-9 for other in (was_there, blank))
    needed = 2 if _fit_margin(disc) > 0 and disc.edge > CLEAR_EDGE else 5
    has_print = max(5 * np.log(detail / UNLIKE_A_BLANK), EDGE_WEIGHT * (disc.edge - CERTAIN_EDGE))
    return float(min(5 * np.log(gain / needed), has_print, EDGE_WEIGHT * (disc.edge - LEANER_EDGE)))


def is_plain(disc: Disc) -> bool:
    return disc.misfit < GOOD_FIT and _edge_margin(disc) > 0


def _fit_margin(disc: Disc) -> float:
    """A face that was burnt out in its samples is a poor likeness in the shade, but its outline is as clear."""
    return FAIR_FIT + 2 * max(0, disc.edge - EXCELLENT_EDGE) - disc.misfit


def _edge_margin(disc: Disc) -> float:
    """The better the likeness, the fainter the outline may be."""
    return disc.edge - float(np.interp(disc.misfit, (GOOD_FIT / 3, 1.5 * GOOD_FIT), (FAINT_EDGE, CLEAR_EDGE)))
