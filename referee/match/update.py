"""A change to a round's log, with the ruling before and after it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from referee.games import game_named
from referee.rules.log import Answer, Entry, Finished
from referee.rules.ruling import Ruling, judge
from referee.rules.setup import Setup
from referee.rules.state import Event
from referee.vision.watcher import Sighting


@dataclass(frozen=True)
class Update:
    """What one frame or correction added to the log, and what that changed."""

    entries: tuple[Entry, ...]
    before: Ruling
    after: Ruling
    sightings: Mapping[int, Sighting] = field(default_factory=dict)
    """What the camera saw, by entry id."""

    @property
    def cleared(self) -> bool:
        """Whether the pieces have been cleared away, so that another round can begin."""
        return any(isinstance(entry.what, Finished) and entry.what.cause == "cleared" for entry in self.entries)

    @property
    def leaves_the_table(self) -> bool:
        """Whether the pieces have been cleared away, or the players have turned to another game."""
        return any(isinstance(entry.what, Finished) and entry.what.frees_the_table for entry in self.entries)

    @property
    def reopened(self) -> bool:
        """Whether a round that had a result, or a confirmed one, has it no more."""
        before, after = self.before.state, self.after.state
        return bool(before.outcome and not after.outcome) or (before.has_ended and not after.has_ended)

    @property
    def new_events(self) -> list[Event]:
        told = {event.call.id for event in self.before.state.events}
        return [event for event in self.after.state.events if event.call.id not in told]


def updates(setup: Setup, log: Sequence[Entry]) -> Iterator[Update]:
    """A stored log, change by change: each frame's calls together, and each correction by itself."""
    rules, done = game_named(setup.game).rules, 0
    before = judge(rules, setup, ())
    for _, group in groupby(log, _moment):
        entries = tuple(group)
        done += len(entries)
        after = judge(rules, setup, log[:done])
        yield Update(entries, before, after)
        before = after


def _moment(entry: Entry) -> tuple[int, int]:
    alone = entry.by == "players" or isinstance(entry.what, Answer | Finished)
    return entry.frame, entry.id if alone else 0
