"""What passes between seeing and deciding."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol, TypeAlias, runtime_checkable

from calibration.file import Calibration
from calibration.self_test import SampleReading
from referee.imaging.arrays import Image, Points
from referee.rules.log import Answer, Doubt, Insert, Observation, Replace, Retract
from referee.rules.reasons import Reason
from referee.rules.state import State
from referee.sources.frame import Frame
from referee.vision.lessons import Lessons
from referee.vision.trace import Trace

Rgb: TypeAlias = tuple[int, int, int]


class Region(NamedTuple):
    """A rectangle in a frame's pixels. It may stick out of the frame."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, points: Points, margin: float = 0.0) -> "Region":
        (left, top), (right, bottom) = points.min(axis=0) - margin, points.max(axis=0) + margin
        return cls(int(left), int(top), int(right) + 1, int(bottom) + 1)

    def cut_from(self, image: Image) -> Image:
        return image[max(0, self.top) : max(0, self.bottom), max(0, self.left) : max(0, self.right)]


@dataclass(frozen=True, eq=False)
class Mark:
    """Something to draw on a frame, in its pixels."""

    outline: Points
    color: str | None = None
    """A learned colour's name; none for walls, rabbits and measurements."""
    label: str = ""
    closed: bool = True
    enlarge: bool = False
    """Show this part of the picture magnified as well."""


@dataclass(frozen=True)
class Grounds:
    """What a call about a piece rests on. The names are saved with a game's pictures: add to them, and rename none."""

    color: str
    runner_up: str | None
    color_chance: float
    color_from: Literal["samples", "lesson", "guess"]
    """What it was found to be like. A guess is for a face that neither showed."""
    lie_chance: float | None = None
    """That a kiwi lies flat in its crate, or that a balloon touches a rabbit."""
    roundness: float | None = None
    """A kiwi's width against its length."""
    new_chance: float = 1.0
    """That it has just come, and is not one that was there and moved."""
    centre: tuple[float, float] | None = None
    """In the frame's pixels, if the piece is in sight."""


@dataclass
class Receipt:
    """The match notes here which ids the log gave a sighting. One that it leaves out gets none."""

    id: int | None = None
    doubt_id: int | None = None


@dataclass(frozen=True, eq=False)
class Sighting:
    """One thing that a watcher reports: a call, a doubt, or the mending of an earlier call of its own."""

    what: Observation | Doubt | Retract | Replace | Insert | Answer
    confidence: float = 1.0
    doubt: Doubt | None = None
    """A question about this very call. The match fills in its `about`."""
    focus: Region | None = None
    """The part of the frame that shows it: the crate, or the gap."""
    marks: tuple[Mark, ...] = ()
    """What was measured, to draw on the evidence."""
    grounds: Grounds | None = None
    receipt: Receipt | None = None


class Rival(NamedTuple):
    """Another story of the round than the log's."""

    chance: float
    questions: tuple[Sighting, ...]
    """The doubts that give it, if each is answered against the referee. Those with a `doubt_id` are open already."""


@dataclass(frozen=True)
class View:
    """What the watcher makes of the latest frame as a whole."""

    status: Literal["searching", "watching", "hand", "dark"] = "searching"
    """`searching` while the box or rabbits are not in view; `hand` while one is over them."""
    clear: bool = False
    """The box or rabbits are in view, with no launched piece in the box or around the rabbits."""
    moving: bool = False
    """Something in the play area has not come to rest."""
    area: Region | None = None
    """The play area."""
    trouble: Reason | None = None
    """Why part of the table has been unread for long enough to hide a landing."""
    trace: Trace = field(default_factory=Trace, compare=False)
    unread_seconds: float = 0.0
    """For how long, if there is `trouble`."""
    is_stale: bool = False
    """The latest frame was passed over, so its picture may show more than this says."""


class Watcher(Protocol):
    """Follows one game on one table, frame by frame, with no look-ahead.

    Given a state with pieces that it has not seen (a resumed game), it reports only what differs; how buried pieces
    lay is lost with the watcher that saw them. Where the players corrected the state, it leaves that place alone
    until the pixels there change.
    """

    @property
    def view(self) -> View: ...

    def see(self, frame: Frame, believed: State) -> Sequence[Sighting]: ...

    def new_round(self) -> None:
        """The next state that it is given starts from nothing."""

    def rivals(self) -> Sequence[Rival]:
        """Likeliest first."""
        ...

    def marks(self, believed: State) -> Sequence[Mark]:
        """The calls as they stand, to draw on the latest frame."""
        ...


@dataclass(frozen=True, eq=False)
class Reading:
    """What one photo shows, with no history."""

    facts: Mapping[str, object]
    """The keys of `inspect --json`."""
    lines: Sequence[str]
    """The same in plain words."""
    marks: Sequence[Mark]


class Table(Protocol):
    """What has been learned about one game's pieces on one table. Reading it from several threads is safe."""

    @property
    def swatches(self) -> Mapping[str, Rgb]:
        """Each colour's name, and how the part that tells it from the others looks."""
        ...

    def watcher(self) -> Watcher: ...

    def inspect(self, image: Image, scale: float = 1.0) -> Reading:
        """Reads a photo. Coordinates in the facts are multiplied by `scale`; marks stay in the image's pixels."""
        ...

    def is_set_up(self, image: Image) -> bool:
        """Whether this game's box or rabbits are in the picture."""
        ...


class Calibrated(Table, Protocol):
    """A table with a calibration, to which the owner's corrections can add."""

    @property
    def sample_readings(self) -> Sequence[SampleReading]: ...

    @property
    def lessons(self) -> Lessons: ...


@runtime_checkable
class JudgesPosture(Protocol):
    least_tilt: int
    """In degrees: from here on, a leaner is clearly more oval than a flat kiwi."""


class Learner(Table, Protocol):
    """A table with no calibration. Its one watcher learns the pieces as they land, so `swatches` grows."""

    def calibration(self) -> Calibration:
        """What it has learned so far, to save. Raises `RefereeError` if that is too little."""
        ...
