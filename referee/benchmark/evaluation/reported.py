"""The archive of a wrong call as a test: its log, with the players' corrections, is the truth about its pictures."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from referee.api.replaying import Replay
from referee.benchmark.evaluation.truth import TrueCall, TrueGame, TrueResult, Truth
from referee.games import game_named
from referee.records.evidence.archive import Archive
from referee.rules.log import Entry, Landed, Thrown
from referee.rules.ruling import judge
from referee.rules.state import Call

# A piece lies still for a moment before it is called, and may already be in the picture of another's call.
UNCALLED_SECONDS = 0.9


@dataclass(frozen=True)
class ReportedGame:
    """It answers to the same names as a `KnownSetup`."""

    archive: Archive
    truth: Truth

    @classmethod
    def load(cls, path: Path) -> Self:
        archive = Archive.open(path)
        recordings = {path.name: _true_game(archive, archive.log())}
        return cls(archive, Truth(game=archive.manifest.setup.game, colors=[], recordings=recordings))

    def replay(self, name: str, *, learn: bool = False) -> Replay:
        return Replay.prepare(self.archive, None if learn else self.archive.calibration(), self.archive.manifest.setup)

    def label(self, name: str) -> str:
        return name


def _true_game(archive: Archive, log: Sequence[Entry]) -> TrueGame:
    """A game that was reported before its end is scored on points, as the end of its pictures scores it."""
    setup = archive.manifest.setup
    state = judge(game_named(setup.game).rules, setup, log).state
    outcome = state.outcome or state.on_points(archive.length)
    calls = [true for event in state.events if (true := _true_call(event.call, log, archive))]
    scores = None if outcome.scores is None else dict(outcome.scores)
    result = TrueResult(winners=list(outcome.winners), reason=outcome.reason, scores=scores)
    return TrueGame(fps=None, conditions="reported", events=calls, result=result)


def _true_call(call: Call, log: Sequence[Entry], archive: Archive) -> TrueCall | None:
    """What a picture can show of a call. One that the players added happened at any time before they did so."""
    if archive.fps:
        first, last = call.frame - round(UNCALLED_SECONDS * archive.fps), call.frame
    else:
        frames = [picture.frame for picture in archive.manifest.pictures]
        recent = min(entry.frame for entry in log if entry.time >= call.time - UNCALLED_SECONDS)
        first, last = (max(0, bisect_right(frames, frame) - 1) for frame in (recent, call.frame))
    first = 0 if call.by == "players" else max(0, min(first, last))
    match call.what:
        case Landed(cell, color):
            return TrueCall(frame=last, earliest=first, color=color, cell=cell)
        case Thrown(color, hit) if color:
            return TrueCall(frame=last, earliest=first, color=color, hit=hit)
    return None
