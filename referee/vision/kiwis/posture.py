"""Whether a reading is a kiwi at all, and whether it lies flat."""

from collections.abc import Collection

import numpy as np

from calibration.kiwis.faces import Print, apart, difference
from calibration.kiwis.fitting import Disc
from calibration.kiwis.outlines import OFF_CENTRE
from calibration.kiwis.picture import HALF_WALL

# A kiwi is its face beyond question under the first misfit, and up to the second if its outline is clear too.
GOOD_FIT, FAIR_FIT, CLEAR_EDGE = 0.2, 0.55, 0.55
# The outline of a white kiwi on a white one.
FAINT_EDGE = 0.45
# Widths against its length: a kiwi narrower than the first is tilted by over 30 degrees, and narrower than the
# second shows no face at all.
LEVEL, ON_EDGE = 0.86, 0.12


def is_kiwi(disc: Disc, floor: Print) -> bool:
    """Whether the reading looks like its face, and more like that than like the bare floor in the same place."""
    if disc.misfit > FAIR_FIT or disc.edge < (FAINT_EDGE if disc.misfit < GOOD_FIT / 2 else CLEAR_EDGE):
        return False
    return difference(disc.print, floor) > max(1.4 * disc.cost, GOOD_FIT * disc.face.contrast)


def is_plainly_flat(disc: Disc, askew: Collection[Disc] = ()) -> bool:
    """A kiwi that leans can pass for a flat one only if that one would be half hidden, or a rough likeness."""
    overhung = any(apart(disc.pose, other.pose) < 2 * disc.pose[2] for other in askew)
    return disc.misfit < GOOD_FIT and disc.edge > CLEAR_EDGE and (disc.share_seen > 0.9 or overhung)


def lies_level_in_a_crate(disc: Disc) -> bool:
    return disc.squash > LEVEL and bool(np.abs(disc.pose[:2] % 1 - 0.5).max() < OFF_CENTRE)


def is_askew(disc: Disc, was_there: Print, flat: Disc | None, hides_wall: bool) -> bool:
    """Whether the reading is a new kiwi that rests on a wall. `flat` is the rival reading of the crate it is in."""
    if disc.squash < ON_EDGE or lies_level_in_a_crate(disc):
        return False
    # A tilted reading has more ways to fit, so one that is nearly level must fit clearly better.
    freedom = GOOD_FIT if disc.squash > 0.8 and not hides_wall else 0
    if flat and apart(flat.pose, disc.pose) < flat.pose[2] * 2 / 3 and flat.doubtfulness < disc.doubtfulness + freedom:
        return False
    # Beside a flat kiwi, the sliver of a buried one looks like a leaner, but it stays inside the walls.
    reach = np.abs(disc.pose[:2] % 1 - 0.5) + np.hypot(disc.pose[2:4], disc.pose[4])
    if reach.max() < 0.5 - 2 * HALF_WALL or (flat and is_plainly_flat(flat) and not (hides_wall and reach.max() > 0.5)):
        return False
    # Tilted away from the lamp a face is a rough likeness, which will do if it is far better than what was there.
    gain = difference(disc.print, was_there) / (disc.cost + 1e-9)
    return disc.edge > FAINT_EDGE and gain > (2 if disc.misfit < FAIR_FIT and disc.edge > CLEAR_EDGE else 5)


def is_still_askew(now: Disc, before: Disc) -> bool:
    return (
        now.color == before.color and now.misfit < max(GOOD_FIT, 1.5 * before.misfit) and now.edge > 0.7 * before.edge
    )
