"""What one close reading of the box tells the tracker. Places are in crates, and odds are natural logarithms."""

from dataclasses import dataclass, field
from functools import cached_property

from referee.rules.words import Cell


@dataclass(frozen=True)
class Arrival:
    """A flight that ended in the box."""

    x: float
    y: float
    settled: float = 1.0
    """From 0 to 1: how much it rattled where it ended."""
    bounced: bool = False
    """Another flight began there just then, and may be the rest of this one."""
    colors: dict[str, float] = field(default_factory=dict)
    """How much likelier each colour is for how it looked in the air."""


@dataclass(frozen=True)
class Link:
    """The signs that a kiwi in this picture is one from an earlier picture."""

    shoved: float
    """The odds by how far it has slid and turned, if it lay flat."""
    toppled: float
    """The same if it lay askew."""
    other_face: float = 0.0
    """From 0 up: how much less alike they are than two readings of one face."""
    turned: float = 0.0
    """From 0 up: the signs of a turn that no shove gives."""
    is_legible: bool = False
    """The same print shows the same way round."""
    is_unmoved: bool = False


@dataclass(frozen=True)
class Sight:
    """A kiwi that shows where or as none did before, or something like one."""

    id: int
    cell: Cell
    x: float
    y: float
    color: str
    rival: str | None = None
    color_odds: float = 8.0
    presence: float = 8.0
    """The odds that it is a kiwi."""
    flatness: float = 6.0
    """The odds by its shape and place that it lies flat."""
    hidden: float = 0.0
    """The share of it that is out of sight."""
    changed: float = 1.0
    """The share of its visible part that looks different from before."""
    is_off_top: bool = False
    """Its middle is off the kiwi that it lies on."""
    is_guessed: bool = False
    """Its face was learned in play, from little."""
    under: tuple[int, ...] = ()
    """The sights, new or old, that lie over it."""
    links: dict[int, Link] = field(default_factory=dict)
    """By the earlier sights that it may be."""


@dataclass(frozen=True)
class Disturbed:
    """An earlier sight that has been covered, or has moved."""

    id: int
    stays: float = 0.0
    """The odds by what shows of its place that it lies there still."""
    under: tuple[int, ...] = ()
    """The new sights that cover it."""
    looked_flat: float = 0.0
    """The chance, by its own look at the time."""


@dataclass(frozen=True)
class Rim:
    """The signs that a kiwi of some colour has newly come to peep out from under the others."""

    area: float = 0.0
    """In areas of a kiwi: what has come to look like its rim."""
    odds: float = 0.0
    """By all the places in which it could lie. They are even where none can show."""


@dataclass(frozen=True)
class Crate:
    cell: Cell
    rested: float
    """The time at which it stopped moving."""
    flown_near: float = 0.0
    """From 0 to 1: how near a flight came that did not end here."""
    rims: dict[str, Rim] = field(default_factory=dict)
    upright: float = 0.0
    """From 0 to 1: the signs that a kiwi has come to stand on its edge."""
    is_bare: bool = False
    """Its floor shows where a kiwi lay flat."""
    is_filmed: bool = False
    """Whatever flew into it would have been seen flying."""
    is_handled: bool = False
    """A hand has been over it."""
    hidden: float = 0.0
    """The share of it that lies under kiwis which look askew."""

    @property
    def middle(self) -> tuple[float, float]:
        return self.cell[1] + 0.5, self.cell[0] + 0.5


@dataclass(frozen=True)
class Evidence:
    time: float
    crates: tuple[Crate, ...] = ()
    """Those that were read."""
    sights: tuple[Sight, ...] = ()
    """From the back to the front."""
    disturbed: tuple[Disturbed, ...] = ()
    arrivals: tuple[Arrival, ...] = ()
    glimpses: tuple[Sight, ...] = ()
    """Seen lying still a moment ago, before something else came."""
    restless: tuple[Cell, ...] = ()
    """The crates that could not be read."""
    misses: tuple[Sight, ...] = ()
    """On the table around the box."""
    recolored: tuple[Sight, ...] = ()
    """Earlier sights whose faces have turned out to be another player's."""

    @cached_property
    def cells(self) -> set[Cell]:
        return {crate.cell for crate in self.crates} | {sight.cell for sight in (*self.sights, *self.glimpses)}

    @cached_property
    def earlier_sights(self) -> set[int]:
        """Those that it speaks of."""
        linked = {id for sight in (*self.sights, *self.glimpses) for id in sight.links}
        return linked | {old.id for old in self.disturbed} | {sight.id for sight in self.recolored}
