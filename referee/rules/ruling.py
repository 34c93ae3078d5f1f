"""The fold from a log to where the game stands."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations

from referee.rules.corrections import Corrected, OpenDoubt, corrected, in_force, overruled
from referee.rules.log import Answer, BoxSeen, Entry, Reached, Remark
from referee.rules.reasons import UNSEEN
from referee.rules.setup import Setup
from referee.rules.state import Outcome, State

# Every way of answering this many open doubts is played out; with more, a result is provisional without asking.
MOST_DOUBTS_TRIED = 6


@dataclass(frozen=True)
class Ruling:
    state: State
    """The game up to its outcome."""
    believed: State
    """The table as it lies now, including whatever landed after a win."""
    doubts: tuple[OpenDoubt, ...]
    provisional: bool
    last_undoable: int | None

    @property
    def outcome(self) -> Outcome | None:
        return self.state.outcome


def judge(rules: type[State], setup: Setup, log: Sequence[Entry]) -> Ruling:
    calls = corrected(log)
    state, played = _play_to_outcome(rules, setup, calls)
    believed = state
    if state.outcome:
        believed = rules(setup)
        for moment in calls.moments():
            believed.play(moment)
    believed.overruled = overruled(log, calls)
    doubts = tuple(asked for asked in calls.doubts.values() if _bears_on(asked, state.outcome, played))
    outcome = state.outcome
    provisional = outcome is not None and (outcome.unconfirmed or _could_change(outcome, doubts, rules, setup, log))
    return Ruling(state, believed, doubts, provisional, _last_undoable(log, calls, played))


def _play_to_outcome(rules: type[State], setup: Setup, calls: Corrected) -> tuple[State, set[int]]:
    state, played = rules(setup), set[int]()
    for moment in calls.moments():
        state.play(moment)
        played.update(call.id for call in moment)
        if state.has_ended:
            break
    return state, played


def _bears_on(asked: OpenDoubt, outcome: Outcome | None, played: set[int]) -> bool:
    if asked.doubt.about is not None:
        return asked.doubt.about in played
    return outcome is None or outcome.unconfirmed or asked.frame <= outcome.frame


def _could_change(
    outcome: Outcome, doubts: Sequence[OpenDoubt], rules: type[State], setup: Setup, log: Sequence[Entry]
) -> bool:
    """Whether some answers to the open doubts give other winners. Buried kiwis can change points, not tops."""
    if any(asked.doubt.reason in UNSEEN for asked in doubts):
        return True  # Somebody else's group may have come and gone.
    answerable = [asked for asked in doubts if asked.doubt.about is not None or asked.doubt.instead]
    if len(answerable) > MOST_DOUBTS_TRIED or (outcome.reason == "points" and len(answerable) < len(doubts)):
        return True
    for overturned in chain.from_iterable(combinations(answerable, n + 1) for n in range(len(answerable))):
        calls = corrected(log)
        for asked in overturned:
            calls.take(Entry(0, asked.frame, asked.time, Answer(asked.id, not asked.doubt.best_answer), by="players"))
        other = _play_to_outcome(rules, setup, calls)[0].outcome
        if other is None or set(other.winners) != set(outcome.winners):
            return True
    return False


def _last_undoable(log: Sequence[Entry], calls: Corrected, played: set[int]) -> int | None:
    """The latest correction by the players, or call that is on the scoreboard. Landings after a win are neither."""
    for entry in reversed(in_force(log)):
        call = calls.calls.get(entry.id)
        shown = call and entry.id in played and not isinstance(call.what, BoxSeen | Reached | Remark)
        if shown or entry.by == "players":
            return entry.id
    return None
