"""Pairs the referee's calls with the true ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from referee.benchmark.evaluation.truth import TrueCall
from referee.rules.words import tidy

# In a video, a call counts from this long before the piece is down: that moment is known only to a few frames.
EARLY_SECONDS = 0.15
# It counts until this long after the piece is at rest, when the players have moved on. A photo has no slack.
LATE_SECONDS = 1.0
# A throw that ends out of view may be glimpsed at any time in its flight and roll, this long either side of its rest.
GLIMPSED_SECONDS = 3.0
# One that is not seen at all may be worked out only from the next throw, up to this long after.
UNSEEN_SECONDS = 10.0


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
class Window:
    """When a call counts as made in time. Photos have no `fps`."""

    fps: float | None

    def frames(self, seconds: float) -> float:
        return seconds * (self.fps or 0)

    def holds(self, said: int, true: int, earliest: int | None = None) -> bool:
        first = true if earliest is None else earliest
        return first - self.frames(EARLY_SECONDS) <= said <= true + self.frames(LATE_SECONDS)

    def delay(self, said: int, true: int) -> float | None:
        return max(0, said - true) / self.fps if self.fps else None


def paired(
    truth: Sequence[TrueCall], made: Sequence[TrueCall], window: Window
) -> tuple[list[tuple[TrueCall, TrueCall]], list[WrongCall]]:
    """Right calls are paired first. A missed call with a false one at the same moment is then one error, not two."""
    spare, right, missed = list(made), [], []

    def take(true: TrueCall, fits: Callable[[TrueCall, TrueCall, Window], bool]) -> TrueCall | None:
        for said in spare:
            if fits(true, said, window):
                spare.remove(said)
                return said
        return None

    for true in sorted(truth, key=_leeway):
        if said := take(true, _is_right):
            right.append((true, said))
        elif not (true.arguable and true.cell):
            missed.append(true)
    wrong = [WrongCall(true, take(true, _is_on_time)) for true in missed]
    wrong += [WrongCall(None, said) for said in spare]
    return right, sorted(wrong, key=lambda one: one.calls[0].frame)


def folded(value: object) -> object:
    """Names are compared whatever their case."""
    return tidy(value).casefold() if isinstance(value, str) else value


def _leeway(true: TrueCall) -> tuple[bool, int]:
    """The true calls that allow least choose first, so that a lenient one does not take another's only match."""
    return true.arguable or true.color is None, 0 if true.earliest is None else true.frame - true.earliest


def _is_on_time(true: TrueCall, said: TrueCall, window: Window) -> bool:
    return window.holds(said.frame, true.frame, true.earliest)


def _is_right(true: TrueCall, said: TrueCall, window: Window) -> bool:
    if true.color is None:
        return _passes_the_turn(true, said, window)
    keys = {"color", "cell", "player"} if true.arguable else {"color", "cell", "player", "hit", "collected"}
    return _agree(true, said, keys) and _is_on_time(true, said, window)


def _passes_the_turn(true: TrueCall, said: TrueCall, window: Window) -> bool:
    """Of a throw that ended out of view, a camera can know only that this player missed."""
    first = true.frame - window.frames(GLIMPSED_SECONDS)
    last = true.frame + window.frames(GLIMPSED_SECONDS if said.color else UNSEEN_SECONDS)
    return said.hit is False and _agree(true, said, {"player"}) and first <= said.frame <= last


def _agree(true: TrueCall, said: TrueCall, keys: set[str]) -> bool:
    return all(folded(getattr(true, key)) == folded(getattr(said, key)) for key in keys & true.model_fields_set)
