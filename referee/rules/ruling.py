"""The fold from a log to where the game stands."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, combinations

from referee.rules.corrections import Corrected, OpenDoubt, corrected, in_force, overruled
from referee.rules.log import Answer, BoxSeen, Correction, Doubt, Entry, Insert, Reached, Remark
from referee.rules.reasons import UNSEEN
from referee.rules.setup import Setup
from referee.rules.state import Outcome, State

# A call that is less likely than this to be right is put to the players.
SURE = 0.9
# A winner is announced outright when the chance that somebody else has won is below this.
WINNER_RISK = 0.05
# Every way of answering this many open doubts is played out; with more, a result is provisional without asking.
MOST_DOUBTS_TRIED = 6
# The landings of a blind spell are called within this many seconds before the doubt about it.
CATCHING_UP_SECONDS = 1.0


@dataclass(frozen=True)
class Ruling:
    state: State
    """The game up to its outcome."""
    believed: State
    """The table as it lies now, including whatever landed after a win."""
    doubts: tuple[OpenDoubt, ...]
    deciding: tuple[OpenDoubt, ...]
    """The doubts on which the winner hangs: with other answers, somebody else has won, or nobody yet."""
    last_undoable: int | None
    called: int | None
    """The frame in which these winners were called. It is after the outcome's if a mended call made them."""

    @property
    def outcome(self) -> Outcome | None:
        return self.state.outcome

    @property
    def provisional(self) -> bool:
        return self.outcome is not None and (self.outcome.unconfirmed or bool(self.deciding))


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
    deciding, last_undoable = _deciding(state, doubts, log), _last_undoable(log, calls, played)
    return Ruling(state, believed, doubts, deciding, last_undoable, _called(state, log))


def _called(state: State, log: Sequence[Entry]) -> int | None:
    if not state.outcome:
        return None
    for entry in reversed(log):
        is_mending = entry.by == "camera" and isinstance(entry.what, Correction)
        if is_mending and entry.frame > state.outcome.frame and _changes_winners(state, log[: entry.id - 1], ()):
            return entry.frame
    return state.outcome.frame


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


def changes_winners(state: State, log: Sequence[Entry], doubts: Sequence[Doubt]) -> bool:
    """Whether somebody else has won, or nobody, if these doubts are all raised and answered against the referee."""
    frame, time = log[-1].frame, log[-1].time
    raised = [OpenDoubt(len(log) + place, frame, time, doubt) for place, doubt in enumerate(doubts, start=1)]
    entries = [Entry(asked.id, frame, time, asked.doubt) for asked in raised]
    return _changes_winners(state, log, [*entries, *map(_overturned, raised)])


def _deciding(state: State, doubts: Sequence[OpenDoubt], log: Sequence[Entry]) -> tuple[OpenDoubt, ...]:
    """The fewest doubts that can give other winners. While play goes on, only the latest is tried, to save time."""
    answerable = [asked for asked in doubts if asked.doubt.about is not None or asked.doubt.instead]
    if not state.outcome:
        return tuple(asked for asked in answerable[-1:] if _changes_winners(state, log, [_overturned(asked)]))
    for asked in doubts:
        if _may_hide_a_winner(state, asked, log):
            return (asked,)
    most_overturned = len(answerable) if len(answerable) <= MOST_DOUBTS_TRIED else 1
    for some in chain.from_iterable(combinations(answerable, n + 1) for n in range(most_overturned)):
        is_likely = len(some) == 1 or math.prod(_chance_of_error(asked) for asked in some) > WINNER_RISK
        if is_likely and _changes_winners(state, log, list(map(_overturned, some))):
            return some
    return tuple(answerable) if most_overturned < len(answerable) else ()


def _may_hide_a_winner(state: State, asked: OpenDoubt, log: Sequence[Entry]) -> bool:
    """Buried pieces can change points, and in a part that went unread, another's group may have come and gone."""
    doubt = asked.doubt
    if (hidden := state.hidden_by(doubt)) is not None:
        earlier = (event.call.id for event in state.events if event.call.time < asked.time - CATCHING_UP_SECONDS)
        after = [0, *earlier][-1]
        inserts = (Entry(-1, asked.frame, asked.time, Insert(what, after), by="players") for what in hidden)
        return any(_changes_winners(state, log, [insert]) for insert in inserts)
    is_on_points = state.outcome is not None and state.outcome.reason == "points"
    return doubt.reason in UNSEEN or (is_on_points and doubt.about is None and not doubt.instead)


def _chance_of_error(asked: OpenDoubt) -> float:
    """The rules can object to a call that the camera is sure of, and it is then taken as an even chance."""
    return 1 - asked.confidence if asked.confidence < SURE else 0.5


def _overturned(asked: OpenDoubt) -> Entry:
    return Entry(0, asked.frame, asked.time, Answer(asked.id, not asked.doubt.best_answer), by="players")


def _changes_winners(state: State, log: Sequence[Entry], corrections: Sequence[Entry]) -> bool:
    calls = corrected(log)
    for entry in corrections:
        calls.take(entry)
    other = _play_to_outcome(type(state), state.setup, calls)[0]
    return _winners(other) != _winners(state)


def _winners(state: State) -> set[str] | None:
    return set(state.outcome.winners) if state.outcome else None


def _last_undoable(log: Sequence[Entry], calls: Corrected, played: set[int]) -> int | None:
    """The latest correction by the players, or call that is on the scoreboard. Landings after a win are neither."""
    for entry in reversed(in_force(log)):
        call = calls.calls.get(entry.id)
        shown = call and entry.id in played and not isinstance(call.what, BoxSeen | Reached | Remark)
        if shown or entry.by == "players":
            return entry.id
    return None
