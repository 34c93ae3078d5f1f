"""Scores a game's calls and verdict against its truth, and sums up many games."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np

from referee.api.replaying import Replay, rounds
from referee.benchmark.evaluation.pairing import Window, WrongCall, folded, paired
from referee.benchmark.evaluation.truth import TrueCall, TrueGame, TrueResult
from referee.games.sentences import announcement
from referee.match import Match, Step, Update
from referee.records.game_json import event_json
from referee.rules.corrections import OpenDoubt
from referee.rules.log import Landed, Thrown
from referee.rules.ruling import Ruling
from referee.rules.state import Outcome
from referee.table.announcer import Announcer
from referee.table.voice.line import SpokenLine
from referee.table.voice.phrases import Phrases

# A doubt without a crate points at a call that is this near to it.
DOUBT_SECONDS = 2.0
# The same, in a folder of photos.
DOUBT_PHOTOS = 1
# Calls are counted in bands of confidence, each from one of these up to the next. The referee asks below 0.9.
BANDS = (0.0, 0.5, 0.75, 0.9, 0.99, 1.0)


@dataclass(frozen=True)
class Score:
    calls: int
    wrong: tuple[WrongCall, ...]
    verdict_right: bool = False
    winner_right: bool = False
    outright: bool = False
    """There is a result, and it is not provisional."""
    false_win: bool = False
    """A group was announced outright, and the verdict is wrong."""
    silently_wrong: bool = False
    """The verdict is wrong and no doubt points at a wrong call."""
    doubts: tuple[OpenDoubt, ...] = ()
    """Those that are still open at the end."""
    questions: tuple[tuple[int, str], ...] = ()
    """The frame and the words of each question that is spoken, even if the camera settles it afterwards."""
    withdrawn_winner: bool = False
    """A wrong winner was announced outright, and then taken back."""
    delays: tuple[float, ...] = ()
    """For each right call in a video, the seconds since the piece came to rest."""
    win_delay: float | None = None
    announcement: str | None = None
    confidences: tuple[tuple[float, bool], ...] = ()
    """For each call that was made, its confidence and whether it was right."""
    refusal: str | None = None
    """Why the calibration photos were refused, if they were."""


def score_replay(replay: Replay, game: TrueGame) -> Score:
    """Scores the recording's first round."""
    fps = replay.recording.fps and (game.fps or replay.recording.fps)
    changes_of: dict[Match, list[Update]] = defaultdict(list)

    def noted(step: Step) -> Step:
        if step.update:
            changes_of[step.match].append(step.update)
        return step

    match = next(rounds(map(noted, replay.steps())))
    changes = changes_of[match]
    scored = score(match.ruling, game, fps)
    was_wrong = any(_names_wrong_winner(update.after, game) for update in changes)
    return replace(
        scored,
        questions=tuple(spoken_questions(changes)),
        withdrawn_winner=was_wrong and not _names_wrong_winner(match.ruling, game),
    )


def spoken_questions(changes: Iterable[Update]) -> Iterator[tuple[int, str]]:
    """Has the table's own announcer go through a round."""
    said: list[SpokenLine] = []
    announcer = Announcer(Phrases(), said.append, lambda foreseen: None)
    for update in changes:
        said.clear()
        announcer.tell(update)
        yield from ((update.entries[-1].frame, line.text) for line in said if line.phrase == "doubt")


def score(ruling: Ruling, game: TrueGame, fps: float | None) -> Score:
    window, outcome = Window(fps), ruling.outcome and replace(ruling.outcome, frame=ruling.called or 0)
    made = _calls_made(ruling)
    right, wrong = paired(game.events, [said for said, _ in made], window)
    fair = [game.result, *game.other_results]
    given = next((true for true in fair if outcome and _same_verdict(outcome, true, window)), None)
    outright = outcome is not None and not ruling.provisional
    pointed = any(_points_at(asked, call, window) for asked in ruling.doubts for one in wrong for call in one.calls)
    delays = [window.delay(said.frame, true.frame) for true, said in right if true.color]
    return Score(
        calls=len(game.events),
        wrong=tuple(wrong),
        verdict_right=given is not None,
        winner_right=outcome is not None and any(_same_winners(outcome, true) for true in fair),
        outright=outright,
        false_win=bool(outcome and outcome.cells) and not given and outright,
        silently_wrong=not given and not pointed,
        doubts=ruling.doubts,
        delays=tuple(delay for delay in delays if delay is not None),
        win_delay=window.delay(outcome.frame, given.frame) if outcome and given and given.frame is not None else None,
        announcement=announcement(ruling),
        confidences=tuple((confidence, any(said is one for _, one in right)) for said, confidence in made),
    )


def score_refusal(game: TrueGame, refusal: str) -> Score:
    """A table that cannot be calibrated misses every call. Leaving it out would flatter the total."""
    _, missed = paired(game.events, [], Window(game.fps))
    return Score(calls=len(game.events), wrong=tuple(missed), refusal=refusal)


def summary(scores: Sequence[Score]) -> dict[str, Any]:
    calls, wrong = sum(one.calls for one in scores), sum(len(one.wrong) for one in scores)
    delays = [delay for one in scores for delay in one.delays]
    wins = [one.win_delay for one in scores if one.win_delay is not None]
    return {
        "games": len(scores),
        "calls": calls,
        "wrong_calls": wrong,
        "accuracy": max(0.0, 1 - wrong / max(1, calls)),
        "right_verdicts": sum(one.verdict_right for one in scores),
        "right_winners": sum(one.winner_right for one in scores),
        "right_winners_outright": sum(one.winner_right and one.outright for one in scores),
        "false_wins": sum(one.false_win for one in scores),
        "wrong_winners": sum(one.outright and not one.winner_right for one in scores),
        "withdrawn_winners": sum(one.withdrawn_winner for one in scores),
        "silently_wrong": sum(one.silently_wrong for one in scores),
        "doubts": sum(len(one.doubts) for one in scores),
        "questions": sum(len(one.questions) for one in scores),
        "p95_delay_ms": round(1000 * float(np.percentile(delays, 95, method="lower"))) if delays else None,
        "slowest_win_ms": round(1000 * max(wins)) if wins else None,
        "by_confidence": list(_bands([call for one in scores for call in one.confidences])),
    }


def _bands(calls: Sequence[tuple[float, bool]]) -> Iterator[dict[str, float]]:
    for low, high in pairwise(BANDS):
        if band := [call for call in calls if low <= call[0] and (call[0] < high or high == BANDS[-1])]:
            confidences, right = zip(*band, strict=True)
            yield {
                "from": low,
                "to": high,
                "calls": len(band),
                "right": sum(right),
                "mean": round(fmean(confidences), 4),
            }


def _calls_made(ruling: Ruling) -> list[tuple[TrueCall, float]]:
    events = (event for event in ruling.state.events if isinstance(event.call.what, Landed | Thrown))
    return [(TrueCall.model_validate(event_json(one, ruling.state.setup)), one.call.confidence) for one in events]


def _names_wrong_winner(ruling: Ruling, game: TrueGame) -> bool:
    if ruling.outcome is None or ruling.provisional:
        return False
    return not any(_same_winners(ruling.outcome, true) for true in (game.result, *game.other_results))


def _points_at(asked: OpenDoubt, call: TrueCall, window: Window) -> bool:
    if asked.doubt.cell:
        return asked.doubt.cell == call.cell
    return abs(asked.frame - call.frame) <= (window.frames(DOUBT_SECONDS) or DOUBT_PHOTOS)


def _same_verdict(said: Outcome, true: TrueResult, window: Window) -> bool:
    return (
        _same_winners(said, true)
        and said.reason == true.reason
        and (true.scores is None or _folded_scores(said.scores or {}) == _folded_scores(true.scores))
        and (true.frame is None or true.reason == "points" or window.holds(said.frame, true.frame, true.down))
    )


def _same_winners(said: Outcome, true: TrueResult) -> bool:
    return set(map(folded, said.winners)) == set(map(folded, true.winners))


def _folded_scores(scores: Mapping[str, int]) -> dict[object, int]:
    return {folded(player): points for player, points in scores.items()}
