"""A game's log told change by change, with its corrections and withdrawn calls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from referee.match import Update, updates
from referee.questions import question
from referee.rules.log import Answer, Author, Entry, Undo
from referee.rules.setup import Setup


@dataclass(frozen=True)
class TimelineLine:
    kind: Literal["call", "corrected", "withdrawn", "doubt", "answer", "result"]
    text: str
    id: int | None = None
    """The call or doubt whose pictures show it."""


@dataclass(frozen=True)
class Change:
    entries: int
    """The length of the log after it."""
    frame: int
    time: float
    by: Author
    lines: tuple[TimelineLine, ...]


def timeline(setup: Setup, log: Sequence[Entry]) -> Iterator[Change]:
    """Leaves out what changed nothing on the scoreboard, such as landings after a win."""
    for update in updates(setup, log):
        if lines := tuple(_lines(update)):
            last = update.entries[-1]
            yield Change(last.id, last.frame, round(last.time, 2), last.by, lines)


def _lines(update: Update) -> Iterator[TimelineLine]:
    asked = {one.id: one.doubt for one in update.before.doubts}
    for entry in update.entries:
        if isinstance(entry.what, Answer) and entry.what.id in asked:
            given = "yes" if entry.what.yes else "no"
            reply = f"The players said {given}." if entry.by == "players" else f"Nobody answered, so it is {given}."
            yield TimelineLine("answer", f"{question(asked[entry.what.id])} {reply}", entry.what.id)
    undone = isinstance(update.entries[0].what, Undo)
    before = {event.call.id: event.text for event in update.before.state.events}
    after = {event.call.id: event for event in update.after.state.events}
    for id, text in before.items():
        if id not in after:
            yield TimelineLine("withdrawn", f"{'Undone' if undone else 'Withdrawn'}: {text}", id)
    for id, event in after.items():
        if id not in before:
            added = event.call.by == "players" and id == update.entries[0].id
            yield TimelineLine("call", f"Added: {event.text}" if added else event.text, id)
        elif before[id] != event.text:
            yield TimelineLine("corrected", f"Corrected: {event.text}", id)
    yield from (
        TimelineLine("doubt", question(one.doubt), one.id) for one in update.after.doubts if one.id not in asked
    )
    if update.after.announcement != update.before.announcement:
        yield TimelineLine("result", update.after.announcement or "The game goes on.")
