"""A game's log told change by change, with its corrections and withdrawn calls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from referee.games.questions import question
from referee.games.sentences import announcement, event_text
from referee.language import tr, tr_count
from referee.match import Update, updates
from referee.rules.log import Answer, Author, Doubt, Entry, Insert, Replace, Retract, Undo, gist
from referee.rules.setup import Setup
from referee.rules.state import Event


@dataclass(frozen=True)
class TimelineLine:
    kind: Literal["call", "corrected", "withdrawn", "doubt", "answer", "result"]
    text: str
    id: int | None = None
    """The call or doubt whose pictures show it."""


@dataclass(frozen=True)
class TimelineItem:
    entries: int
    """The length of the log after it."""
    frame: int
    time: float
    by: Author
    lines: tuple[TimelineLine, ...]


def timeline(setup: Setup, log: Sequence[Entry]) -> Iterator[TimelineItem]:
    """Leaves out what changed nothing on the scoreboard, such as landings after a win."""
    for update in updates(setup, log):
        if lines := tuple(lines_of(update, log)):
            last = update.entries[-1]
            yield TimelineItem(last.id, last.frame, round(last.time, 2), last.by, lines)


def lines_of(update: Update, log: Sequence[Entry]) -> Iterator[TimelineLine]:
    asked = {one.id: one.doubt for one in update.before.doubts}
    for entry in update.entries:
        if isinstance(entry.what, Answer) and entry.what.id in asked:
            given = tr("yes") if entry.what.yes else tr("no")
            if entry.by == "players":
                reply = tr("The players said {answer}.", answer=given)
            else:
                reply = tr("The referee said {answer}.", answer=given)
            yield TimelineLine("answer", f"{question(asked[entry.what.id])} {reply}", entry.what.id)
    yield from _calls(update, log)
    for one in update.after.doubts:
        if one.id not in asked:
            yield TimelineLine("doubt", question(one.doubt), one.id)
    if announcement(update.after) != announcement(update.before):
        yield TimelineLine("result", announcement(update.after) or tr("The game goes on."))


def _calls(update: Update, log: Sequence[Entry]) -> Iterator[TimelineLine]:
    """Tells the calls that the entries are about, and only counts those that changed in consequence."""
    first, subjects = update.entries[0], {_subject(entry, log) for entry in update.entries}
    before, after = ({event.call.id: event for event in one.state.events} for one in (update.before, update.after))
    changed = [id for id in before | after if _gist(before.get(id)) != _gist(after.get(id))]
    told, undone = [id for id in changed if id in subjects], isinstance(first.what, Undo)
    for id in told:
        call = event_text(after.get(id) or before[id], update.after.state.setup)
        if id not in after:
            gone = tr("Undone: {call}", call=call) if undone else tr("Withdrawn: {call}", call=call)
            yield TimelineLine("withdrawn", gone, id)
        elif undone:
            yield TimelineLine("corrected", tr("Undone, so this stands again: {call}", call=call), id)
        elif id in before:
            yield TimelineLine("corrected", tr("Corrected: {call}", call=call), id)
        else:
            is_added = isinstance(log[id - 1].what, Insert)
            yield TimelineLine("call", tr("Added: {call}", call=call) if is_added else call, id)
    if undone and not told:
        yield TimelineLine("withdrawn", tr("Undone."))
    if others := len(changed) - len(told):
        knock_on = tr_count("That changes {count} other call.", "That changes {count} other calls.", others)
        yield TimelineLine("corrected", knock_on)


def _gist(event: Event | None) -> object:
    return event and (gist(event.call.what), event.facts)


def _subject(entry: Entry, log: Sequence[Entry]) -> int:
    """The call that an entry makes, changes or takes back."""
    match entry.what:
        case Answer(id) | Undo(id) if 0 < id < entry.id <= len(log):
            return _subject(log[id - 1], log)
        case Retract(id) | Replace(id):
            return id
        case Doubt(about=int(about)):
            return about
    return entry.id
