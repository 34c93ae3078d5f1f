"""Pairs the referee's calls with the true ones, and compares the verdicts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np

from referee.api.replaying import Replay, rounds
from referee.evaluation.truth import TrueCall, TrueGame, TrueResult
from referee.game_json import event_json
from referee.rules.corrections import OpenDoubt
from referee.rules.log import Landed, Thrown
from referee.rules.ruling import Ruling
from referee.rules.state import Outcome
from referee.rules.words import tidy
from referee.sentences import announcement

# In a video, a call counts from this long before the piece is at rest to this long after. A photo has no slack.
EARLY_SECONDS = 0.15
LATE_SECONDS = 1.0
# A doubt without a crate points at a call that is this near to it.
DOUBT_SECONDS = 2.0
DOUBT_PHOTOS = 1
# Calls are counted in bands of confidence, each from one of these up to the next. The referee asks below 0.9.
BANDS = (0.0, 0.5, 0.75, 0.9, 0.99, 1.0)


@dataclass(frozen=True)
class WrongCall:
    """A true call that was missed, a call of something that did not happen, or one made in place of the other."""

    true: TrueCall | None
    said: TrueCall | None

    @property
    def calls(self) -> list[TrueCall]:
        return [call for call in (self.true, self.said) if call]

    def as_json(self) -> dict[str, object]:
        sides = {"true": self.true, "said": self.said}
        return {side: call and call.model_dump(mode="json", exclude_unset=True) for side, call in sides.items()}


@dataclass(frozen=True)
class Score:
    calls: int
    wrong: tuple[WrongCall, ...]
    verdict_right: bool
    false_win: bool
    """A group was announced outright, and the verdict is wrong."""
    wrong_winner: bool
    """The winners are wrong, and the result is not provisional."""
    silently_wrong: bool
    """The verdict is wrong and no doubt points at a wrong call."""
    doubts: tuple[OpenDoubt, ...]
    delays: tuple[float, ...]
    """For each right call in a video, the seconds since the piece came to rest."""
    win_delay: float | None
    announcement: str | None
    confidences: tuple[tuple[float, bool], ...]
    """For each call that was made, its confidence and whether it was right."""


@dataclass(frozen=True)
class _Window:
    fps: float | None

    def holds(self, said: int, true: int, earliest: int | None = None) -> bool:
        first = true if earliest is None else earliest
        return first - EARLY_SECONDS * (self.fps or 0) <= said <= true + LATE_SECONDS * (self.fps or 0)

    def delay(self, said: int, true: int) -> float | None:
        return max(0, said - true) / self.fps if self.fps else None

    def points_at(self, asked: OpenDoubt, call: TrueCall) -> bool:
        if asked.doubt.cell:
            return asked.doubt.cell == call.cell
        return abs(asked.frame - call.frame) <= (DOUBT_SECONDS * self.fps if self.fps else DOUBT_PHOTOS)


def score_replay(replay: Replay, game: TrueGame) -> Score:
    """Scores the recording's first round."""
    fps = replay.recording.fps and (game.fps or replay.recording.fps)
    return score(next(rounds(replay.steps())).ruling, game, fps)


def score(ruling: Ruling, game: TrueGame, fps: float | None) -> Score:
    window, outcome = _Window(fps), ruling.outcome
    made = _calls_made(ruling)
    right, wrong = _paired(game.events, [said for said, _ in made], window)
    verdict = outcome is not None and _same_verdict(outcome, game.result, window)
    pointed = any(window.points_at(asked, call) for asked in ruling.doubts for one in wrong for call in one.calls)
    won_at = game.result.frame
    return Score(
        calls=len(game.events),
        wrong=tuple(wrong),
        verdict_right=verdict,
        false_win=bool(outcome and outcome.cells) and not verdict and not ruling.provisional,
        wrong_winner=outcome is not None and not _same_winners(outcome, game.result) and not ruling.provisional,
        silently_wrong=not verdict and not pointed,
        doubts=ruling.doubts,
        delays=tuple(delay for true, said in right if (delay := window.delay(said.frame, true.frame)) is not None),
        win_delay=window.delay(outcome.frame, won_at) if outcome and verdict and won_at is not None else None,
        announcement=announcement(ruling),
        confidences=tuple((confidence, any(said is one for _, one in right)) for said, confidence in made),
    )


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
        "false_wins": sum(one.false_win for one in scores),
        "wrong_winners": sum(one.wrong_winner for one in scores),
        "silently_wrong": sum(one.silently_wrong for one in scores),
        "doubts": sum(len(one.doubts) for one in scores),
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


def _paired(
    truth: Sequence[TrueCall], made: Sequence[TrueCall], window: _Window
) -> tuple[list[tuple[TrueCall, TrueCall]], list[WrongCall]]:
    """Right calls are paired first. A missed call with a false one at the same moment is then one error, not two."""
    spare, right, missed = list(made), [], []

    def take(true: TrueCall, alike: bool) -> TrueCall | None:
        for said in spare:
            if window.holds(said.frame, true.frame, true.earliest) and (not alike or _same_call(true, said)):
                spare.remove(said)
                return said
        return None

    for true in sorted(truth, key=lambda call: 0 if call.earliest is None else call.frame - call.earliest):
        if said := take(true, alike=True):
            right.append((true, said))
        else:
            missed.append(true)
    wrong = [WrongCall(true, take(true, alike=False)) for true in missed]
    wrong += [WrongCall(None, said) for said in spare]
    return right, sorted(wrong, key=lambda one: one.calls[0].frame)


def _same_call(true: TrueCall, said: TrueCall) -> bool:
    keys = true.model_fields_set - {"frame", "earliest"}
    return all(_folded(getattr(true, key)) == _folded(getattr(said, key)) for key in keys)


def _same_verdict(said: Outcome, true: TrueResult, window: _Window) -> bool:
    return (
        _same_winners(said, true)
        and said.reason == true.reason
        and (true.scores is None or _folded_scores(said.scores or {}) == _folded_scores(true.scores))
        and (true.frame is None or true.reason == "points" or window.holds(said.frame, true.frame, true.down))
    )


def _same_winners(said: Outcome, true: TrueResult) -> bool:
    return set(map(_folded, said.winners)) == set(map(_folded, true.winners))


def _folded_scores(scores: Mapping[str, int]) -> dict[object, int]:
    return {_folded(player): points for player, points in scores.items()}


def _folded(value: object) -> object:
    return tidy(value).casefold() if isinstance(value, str) else value
