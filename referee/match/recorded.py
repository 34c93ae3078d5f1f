"""Plays a recording through one match after another."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from referee.errors import RefereeError
from referee.match.match import Match
from referee.match.update import Update
from referee.rules.log import Finished
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from referee.vision.watcher import Watcher


@dataclass(frozen=True)
class Step:
    match: Match
    frame: Frame
    update: Update | None


def play(frames: Iterable[Frame], setup: Setup, watcher: Watcher) -> Iterator[Step]:
    """Referees a recording. Its end ends the game, and a cleared table starts another round in a new `Match`.

    The last frame comes twice if the end of the recording is what finishes the round. A round after the first is
    yielded only from its first launch. If `frames` raises, the round is finished before the error is passed on.
    """
    match, first, last = Match(setup, watcher), True, None
    shown = match
    try:
        for last in frames:
            update = match.see(last)
            if first or match.ruling.state.has_begun:
                shown = match
            yield Step(shown, last, update if shown is match else None)
            if update and update.cleared:
                match, first = Match(setup, watcher, after_clearing=True), False
    except RefereeError:
        yield from _ending(shown, last)
        raise
    yield from _ending(shown, last)


def _ending(match: Match, last: Frame | None) -> Iterator[Step]:
    if last and not match.ruling.outcome:
        yield Step(match, last, match.finish(Finished("recording")))
