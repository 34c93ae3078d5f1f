"""A party as games.sqlite keeps it: its guests, its rounds, and who played in each."""

import secrets
import time
from typing import Literal

from pydantic import BaseModel, Field

from referee.records.storage.wall_clock import Instant

# Seconds. A break this long ends any party.
NIGHT_SECONDS = 12 * 3600
# Seconds. Midnight alone ends nothing: on a Pi with no time zone it may be teatime.
MIDNIGHT_BREAK_SECONDS = 3 * 3600


def is_a_night(start: float, end: float) -> bool:
    """Whether a break between these times, in seconds since 1970, ends the day's count of wins."""
    seconds = end - start
    if seconds > NIGHT_SECONDS:
        return True
    return seconds > MIDNIGHT_BREAK_SECONDS and time.localtime(start)[:3] != time.localtime(end)[:3]


def new_link() -> str:
    return secrets.token_hex(8)


class Guest(BaseModel, frozen=True):
    id: int
    name: str
    status: Literal["playing", "resting", "left"] = "playing"
    excused: int = 0
    """The rounds that they missed by coming late or resting, and are not owed."""


class PartyRound(BaseModel, frozen=True):
    seats: dict[str, int] = {}
    """For each player of the round who is on the guest list, the guest's id."""
    final: int = 0
    """Which of the party's finals it is, from 1. A heat has 0."""


class StoredParty(BaseModel, frozen=True):
    """Every round belongs to one, with a guest list or without."""

    id: int = 1
    link: str = Field(default_factory=new_link)
    """Guest links work for as long as this stays the same."""
    active: Instant = Field(default_factory=Instant.now)
    """When a round last began or had a result, or the list was changed."""
    guests: tuple[Guest, ...] = ()
    at_once: int | None = None
    """How many play in a round, if fewer than the game has room for."""
    rounds: dict[int, PartyRound] = {}
    """By the game's id."""
    finals: int = 0
    """How many have been called."""
    finalists: tuple[int, ...] = ()
    """The guests who were called to the latest."""
    ended: bool = False
    """By a person, with a farewell."""

    @property
    def has_lapsed(self) -> bool:
        """A guest list outlasts a shorter night, so that it can be typed the evening before."""
        idle, now = self.active.seconds_ago(), time.time()
        return idle > NIGHT_SECONDS if self.guests else is_a_night(now - idle, now)
