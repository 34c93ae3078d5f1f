"""What the players' corrections say about the look of a piece: its colour, or whether it lies flat."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from referee.rules.corrections import Corrected, in_force
from referee.rules.log import Answer, Askew, Entry, Landed, Observation, Replace, Thrown
from referee.rules.reasons import Reason

Subject: TypeAlias = Literal["color", "posture"]

SUBJECTS: dict[Reason, Subject] = {
    Reason.KIWI_COLOR: "color",
    Reason.BALLOON_COLOR: "color",
    Reason.POSTURE: "posture",
    Reason.LEANING: "posture",
}


class Topic(NamedTuple):
    call: int
    frame: int
    subject: Subject


class Verdict(NamedTuple):
    entry: int
    """The correction or answer that gave it."""
    color: str
    flat: bool | None
    """None if it is about the colour."""


def verdicts(log: Sequence[Entry]) -> dict[Topic, Verdict]:
    """Those that stand. A call that was withdrawn or moved to another crate says nothing of how a piece looks."""
    calls, seen, found = Corrected(), dict[int, Observation](), dict[Topic, Verdict]()
    for entry in in_force(log):
        id, asked = _target(entry, calls)
        before = calls.calls.get(id)
        calls.take(entry)
        if not (before and before.by == "camera" and (after := calls.calls.get(id))):
            continue
        called, was, now = _look(seen.setdefault(id, before.what)), _look(before.what), _look(after.what)
        for subject in now:
            topic = Topic(id, after.frame, subject)
            is_changed = now[subject] != was.get(subject)
            if subject == asked or (is_changed and isinstance(entry.what, Replace) and now != called):
                assert isinstance(after.what, Landed | Askew | Thrown) and after.what.color
                flat = isinstance(after.what, Landed) if subject == "posture" else None
                found[topic] = Verdict(entry.id, after.what.color, flat)
            elif is_changed:
                found.pop(topic, None)
    return {
        topic: verdict
        for topic, verdict in found.items()
        if (call := calls.calls.get(topic.call)) and _still_shows(topic.subject, seen[topic.call], call.what)
    }


def _target(entry: Entry, calls: Corrected) -> tuple[int, Subject | None]:
    """The call that the players rule on, or 0, and what they were asked about it."""
    match entry.what:
        case Replace(id) if entry.by == "players":
            return id, None
        case Answer(id) if entry.by == "players" and id in calls.doubts:
            doubt = calls.doubts[id].doubt
            return doubt.about or 0, SUBJECTS.get(doubt.reason)
    return 0, None


def _look(call: Observation) -> dict[Subject, object]:
    if isinstance(call, Landed | Askew):
        return {"color": call.color, "posture": call.type}
    return {"color": call.color} if isinstance(call, Thrown) and call.color else {}


def _still_shows(subject: Subject, called: Observation, standing: Observation) -> bool:
    """A kiwi that leans is out of the light, and would teach the wrong shade."""
    if isinstance(called, Landed | Askew) and isinstance(standing, Landed | Askew):
        return called.cell == standing.cell and (subject == "posture" or isinstance(standing, Landed))
    return isinstance(called, Thrown) and subject in _look(standing)
