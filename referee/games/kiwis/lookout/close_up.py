"""What the lookout hands to the reader: small pictures, and what the flights were."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import NamedTuple

from referee.games.kiwis.calibration.taught import Taught
from referee.games.kiwis.registration.box import Box
from referee.games.kiwis.registration.plan import Cell, Plan
from referee.games.kiwis.registration.viewpoint import Viewpoint
from referee.games.kiwis.tracking.evidence import Arrival, Crate
from referee.imaging.arrays import Floats, Image, Mask
from referee.imaging.grid import Grid


class Spot(NamedTuple):
    """A place on the table around the box that has changed."""

    plan: Plan
    drawn: Image
    in_view: Mask


class Flown(NamedTuple):
    """A flight that ended in the box, with its tone and that of what lay behind it."""

    arrival: Arrival
    tone: Floats
    behind: Floats


@dataclass(frozen=True, eq=False)
class CloseUp:
    time: float
    grid: Grid
    viewpoint: Viewpoint
    taught: Taught
    new_box: Box | None = None
    """Only with a round's first close-up."""
    drawn: Image | None = None
    """The plan of the box, unless only the table around it has changed."""
    at_rest: Set[Cell] = frozenset()
    stirred: Mapping[Cell, Crate] = field(default_factory=dict)
    """Those of them that have moved since they were last read, however little."""
    covered: Set[Cell] = frozenset()
    """Those over which an arm may lie still."""
    flown: Sequence[Flown] = ()
    glimpses: Mapping[Cell, Image] = field(default_factory=dict)
    """The plan at a moment when something lay still in that crate, which has since been covered or moved on."""
    spots: Sequence[Spot] = ()
