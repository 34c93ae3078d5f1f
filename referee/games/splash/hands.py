"""Whether something that has reached in is a hand, going by the rabbits under it. A shadow hides none."""

from referee.games.splash.detection.patch import DISTURBED
from referee.games.splash.detection.scene import Tabletop
from referee.games.splash.outlines.edges import clearness
from referee.games.splash.regions import Hides
from referee.games.splash.registration.portraits import FINE
from referee.games.splash.registration.rabbits import MOST_OF_IT, RECOGNISED, Rabbit
from referee.imaging.arrays import Image, Mask

# A rabbit is under something if this share of it is.
UNDER = 0.8
# An edge in a deep shadow is at least this share as clear as it was.
DULLED = 0.5
# Play can go on without this many rabbits in sight.
SPARE_RABBITS = 2


def what_it_hides(table: Tabletop, mask: Mask, now: Image, is_overdue: bool) -> Hides:
    """Whatever `is_overdue` has stayed for longer than any hand, and the rest of the table must not wait for it."""
    shares = {one: share for one in table.rabbits if (share := table.share(mask, one.footprint)) > DISTURBED}
    hidden = sum(not _shows(rabbit, now, table.picture) for rabbit in shares)
    if hidden == len(table.rabbits):
        return Hides.ALL
    if hidden:
        return Hides.NONE if is_overdue and hidden <= SPARE_RABBITS else Hides.SOME
    return Hides.NONE_UNDER_IT if sum(share > UNDER for share in shares.values()) > 1 else Hides.NONE


def _shows(rabbit: Rabbit, now: Image, before: Image) -> bool:
    """By its edge, since sun can burn its picture out. Where a deep shadow dulls the edge, the picture must show."""
    if rabbit.shows(now, before):
        return True
    is_dulled = clearness(rabbit.footprint, now) > DULLED * clearness(rabbit.footprint, before)
    return bool(is_dulled.mean() > MOST_OF_IT) and rabbit.portrait.fit(now, rabbit.pictured, FINE)[1] > RECOGNISED
