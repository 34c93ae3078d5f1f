"""Refuses a calibration that cannot read its own photos."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from calibration.file import Photo
from calibration.mixed_colors import MIXED
from referee.errors import tr_error

# The share of a photo's pieces that may be misread. Glare can spoil one, and the others still teach the colour.
MOST_MISREAD = 1 / 3
# A piece with this lead matches another colour's samples, which glare does not bring about: it is of that colour.
PLAIN_LEAD = 0.9


@dataclass(frozen=True)
class SampleReading:
    """One piece, read with the others as its samples where any shows the same face."""

    color: str
    read_as: str
    rival: str | None
    lead: float
    """How far it is from the rival towards what it was read as: 0 halfway between them, 1 all the way."""
    chance_flat: float | None = None
    """For a game in which that matters."""


class Piece(Protocol):
    @property
    def color(self) -> str | None: ...

    @property
    def label(self) -> str: ...


def check_nothing_found(photo: Photo, pieces: Sequence[Piece]) -> None:
    """For a photo that should show no pieces."""
    if pieces:
        raise tr_error(
            "Something in {name} is read as a {color} piece",
            "clear it away, or use a plainer table, and retake it.",
            name=photo.name,
            color=pieces[0].color,
        )


def check_read_back(color: str, photo: Photo, pieces: Sequence[Piece], held_out: Sequence[SampleReading]) -> None:
    """`pieces` are those that the table finds in this colour's photo."""
    samples = [reading for reading in held_out if reading.color == color]
    allowed = MOST_MISREAD * len(samples)
    mistaken = Counter(reading.read_as for reading in samples if reading.read_as != color)
    if mistaken.total() > allowed:
        raise tr_error(
            "The {color} pieces in {name} are read as {rival}",
            "retake it in whiter, more even light without glare.",
            color=color,
            name=photo.name,
            rival=mistaken.most_common()[0][0],
        )
    if any(reading.read_as != color and reading.lead >= PLAIN_LEAD for reading in samples):
        raise tr_error(*MIXED, name=photo.name)
    found = sum(piece.color == color and piece.label != "askew" for piece in pieces)
    if len(samples) - found <= allowed:
        return
    if any(piece.label == "askew" for piece in pieces):
        raise tr_error(
            "The kiwis in {name} do not look flat", "lay each on the floor of a crate, and retake it.", name=photo.name
        )
    raise tr_error(
        "Only {found} of the {count} pieces in {name} are found again",
        "retake it with them apart, in even light.",
        found=found,
        count=len(samples),
        name=photo.name,
    )
