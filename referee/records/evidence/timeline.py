"""A game's log told change by change, with its corrections and withdrawn calls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from referee.games.questions import question
from referee.games.sentences import announcement, event_texts
from referee.language import tr, tr_count
from referee.match import Update, updates
from referee.rules.log import Answer, Author, Doubt, Entry, Insert, Replace, Retract, Undo, gist
from referee.rules.setup import Setup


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
    before, after = (event_texts(one.state) for one in (update.before, update.after))
    was, now = (
        {event.call.id: (gist(event.call.what), event.facts) for event in one.state.events}
        for one in (update.before, update.after)
    )
    changed = [id for id in was | now if was.get(id) != now.get(id)]
    told, undone = [id for id in changed if id in subjects], isinstance(first.what, Undo)
    for id in told:
        if id not in after:
            gone = tr("Undone: {call}", call=before[id]) if undone else tr("Withdrawn: {call}", call=before[id])
            yield TimelineLine("withdrawn", gone, id)
        elif undone:
            yield TimelineLine("corrected", tr("Undone, so this stands again: {call}", call=after[id]), id)
        elif id in before:
            yield TimelineLine("corrected", tr("Corrected: {call}", call=after[id]), id)
        else:
            is_added = isinstance(log[id - 1].what, Insert)
            yield TimelineLine("call", tr("Added: {call}", call=after[id]) if is_added else after[id], id)
    if undone and not told:
        yield TimelineLine("withdrawn", tr("Undone."))
    if others := len(changed) - len(told):
        knock_on = tr_count("That changes {count} other call.", "That changes {count} other calls.", others)
        yield TimelineLine("corrected", knock_on)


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
