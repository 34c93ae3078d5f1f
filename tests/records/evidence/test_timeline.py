from referee.records.evidence.timeline import timeline
from referee.rules.log import Answer, Doubt, Entry, Finished, Insert, Landed, Replace, Retract, Thrown, Undo
from referee.rules.reasons import Reason
from referee.rules.setup import Setup

PINK, BLUE = Landed((0, 0), "pink"), Landed((0, 0), "blue")


def told(setup, seen, corrections):
    """The lines of each correction."""
    log = [
        Entry(id, id, id, what, by="camera" if id <= len(seen) else "players")
        for id, what in enumerate(seen + corrections, 1)
    ]
    changes = (change for change in timeline(setup, log) if change.by == "players")
    return [[(line.kind, line.text) for line in change.lines] for change in changes]


def test_a_correction_that_shifts_every_turn_is_told_once():
    assert told(Setup("splash", ("Zoë", "Bo")), [Thrown("red")] * 20, [Insert(Thrown(None), 0), Undo(21)]) == [
        [("call", "Added: Zoë misses the table."), ("corrected", "That changes 20 other calls.")],
        [("withdrawn", "Undone: Zoë misses the table."), ("corrected", "That changes 20 other calls.")],
    ]


def test_an_undo_is_told_as_one_whatever_it_takes_back():
    seen = [PINK, Doubt(Reason.WORDED, values={"text": "Flat?"}, about=1)]
    undone = [Retract(1), Undo(3), Replace(1, BLUE), Undo(5), Answer(2, False), Undo(7), Finished(), Undo(9)]
    *restored, reopened = (lines[0] for lines in told(Setup("kiwis"), seen, undone)[1::2])
    assert restored == [("corrected", "Undone, so this stands again: Pink lands in A1.")] * 3
    assert reopened == ("withdrawn", "Undone.")
