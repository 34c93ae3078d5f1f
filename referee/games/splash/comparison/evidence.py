"""What the tracker is given. Lengths are in balloon widths, and bearings in radians round the rabbits' middle."""

from dataclasses import dataclass
from enum import StrEnum, auto

# A balloon has gone when this share of its place is bare.
VACATED = 0.6
# In balloon widths: the play area ends at this gap from the rabbits.
PLAY_GAP = 3.0


class Sight(StrEnum):
    WATCHED = auto()
    UNWATCHED = auto()
    """In a photo or after a blind spell, either of which can hide a flight or a hand."""
    FOUND = auto()
    """In a picture that has no earlier one to be compared with."""


@dataclass(frozen=True)
class Candidate:
    """Something new that may be a balloon. One that has moved is a new candidate too."""

    number: int
    place: tuple[float, float]
    log_odds: float
    """That it is a balloon, from its look alone."""
    color: str
    runner_up: str | None
    color_log_odds: float
    gap: float
    """From the nearest rabbit."""
    touch: float
    """By how many times its usual error the gap is narrow enough to be a touch. Negative for a miss."""
    by_hand: bool = False
    """An arm has been over its place."""
    crowding: float = 0.0
    """The share of the table just round it that something covers, as on a catapult or a pile."""
    from_edge: float = 10.0
    """How far its centre is within the picture."""
    is_in_heap: bool = False

    @property
    def is_in_play(self) -> bool:
        return self.gap <= PLAY_GAP


@dataclass(frozen=True)
class Departure:
    """A candidate is no longer seen as it lay."""

    number: int
    bare: float
    """The share of its place that shows the table again. None does if it was only covered."""
    by_hand: bool = False
    had_paused: bool = False
    """It had only just come."""

    @property
    def is_taken(self) -> bool:
        return self.by_hand and self.bare >= VACATED


@dataclass(frozen=True)
class Origin:
    """An earlier candidate that a new one may be."""

    number: int
    color: str
    distance: float
    departure: Departure | None
    """None if its place cannot be read yet."""
    is_likeliest: bool = True
    """No other candidate of this reading is more like it, by colour and then by distance."""


@dataclass(frozen=True)
class Arrival:
    candidate: Candidate
    origins: tuple[Origin, ...] = ()
    from_flight: float | None = None
    """How far it lies from where the latest flight was seen to go."""
    travelled: float = 0.0
    """How far it was seen to come by itself, launched or not."""
    rocked: int = 0
    """In how many frames it was seen to move by itself where it lies."""
    moving_seconds: float = 0.0
    """How long ago it was first seen to move by itself."""


@dataclass(frozen=True)
class Flight:
    """Something of a balloon's size came fast towards the rabbits."""

    number: int
    """Counted with the evidence, as of its launch."""
    bearing: float
    """Of the place that it came from."""
    length: float
    """Of its fast, straight part."""
    seconds_ago: float = 0.0
    """Since it was last seen to move."""
    from_edge: float | None = None
    """How far within the picture one more step would have taken it, when it was last seen, if it got across."""
    by_hand: bool = False
    """An arm was in the play area at its launch, or over the rabbits at about that time, or it turned back."""
    has_ended: bool = False


@dataclass(frozen=True)
class Evidence:
    number: int
    time: float
    """Seconds into the round."""
    sight: Sight = Sight.WATCHED
    left: tuple[Departure, ...] = ()
    came: tuple[Arrival, ...] = ()
    unread: tuple[int, ...] = ()
    """The candidates whose places cannot be read just now."""
    flight: Flight | None = None
    """The latest."""
    ends_flight: bool = False
    """Whatever it brought would have been seen by now."""
    hand: float | None = None
    """The bearing from which an arm last reached in."""
