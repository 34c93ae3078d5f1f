"""How a table reads the pieces in its own calibration."""

from dataclasses import dataclass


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
