"""Turns what happened into what to say."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from referee.match import Update
from referee.questions import question
from referee.rules.log import Answer, Flipped, Landed, Reached, Remark, Skipped, Thrown
from referee.rules.ruling import Ruling
from referee.rules.setup import Setup
from referee.rules.state import Event
from referee.rules.words import capital, cell_name
from referee.sentences import event_text
from referee.voice.phrases import Phrases


@dataclass(frozen=True)
class SpokenLine:
    text: str
    urgent: bool = False
    """It cuts in, and whatever was waiting to be said is dropped."""


class Commentary:
    def __init__(self, phrases: Phrases, setup: Setup) -> None:
        self._phrases, self._setup = phrases, setup

    def line(self, name: str, *, urgent: bool = False, **words: object) -> SpokenLine:
        return SpokenLine(self._phrases.say(name, self._setup.game, **words), urgent)

    def on(self, update: Update) -> Iterator[SpokenLine]:
        before, after = update.before, update.after
        corrected = update.entries[0].by == "players"
        verdict_changed = _verdict(after) != _verdict(before)
        calls = [line for event in update.new_events for line in self._call(event)]
        if corrected:
            yield self.line("play_on" if before.outcome and not after.outcome else "corrected", urgent=True)
        elif before.outcome and not after.outcome:
            yield self.line("play_on", urgent=True)
        yield from self._best_calls(update)
        if not (after.outcome and after.outcome.cells):
            yield from calls
        if verdict_changed:
            yield from self._result(after)
        asked = set() if corrected else {doubt.id for doubt in before.doubts}
        yield from (self.line("doubt", question=question(d.doubt)) for d in after.doubts if d.id not in asked)
        if corrected or after.state.turn != before.state.turn:
            yield from self.turn(after)

    def on_practice(self, update: Update) -> Iterator[SpokenLine]:
        for event in update.new_events:
            match event.call.what:
                case Landed(cell, color):
                    yield self.line("practice_landed", urgent=True, color=color, crate=cell_name(cell))
                case Thrown(_, hit):
                    yield self.line("practice_hit" if hit else "practice_miss", urgent=True)

    def turn(self, ruling: Ruling) -> Iterator[SpokenLine]:
        if ruling.state.turn and not ruling.outcome:
            yield self.line("turn", player=self._name(ruling.state.turn))

    def win_calls(self, players: Iterable[str]) -> list[str]:
        """What may have to be said at an instant's notice."""
        return [self.line("group_win", winners=self._name(player)).text for player in players]

    def _call(self, event: Event) -> Iterator[SpokenLine]:
        player, count = self._name(str(event.facts.get("player", ""))), event.facts.get("collected")
        match event.call.what:
            case Thrown(None):
                yield self.line("off_table")
            case Thrown(color, True):
                yield self.line("hit_one" if count == 1 else "hit", player=player, color=color, count=count)
            case Thrown():
                yield self.line("miss")
            case Skipped():
                yield self.line("skipped", player=player)
            case Reached():
                yield self.line("hands_away")
            case Remark() | Flipped():
                yield self.line("remark", message=event_text(event, self._setup))

    def _best_calls(self, update: Update) -> Iterator[SpokenLine]:
        questions = {asked.id: question(asked.doubt) for asked in update.before.doubts}
        for entry in update.entries:
            if entry.by == "camera" and isinstance(entry.what, Answer) and entry.what.id in questions:
                yield self.line("doubt_yes" if entry.what.yes else "doubt_no", question=questions[entry.what.id])

    def _result(self, ruling: Ruling) -> Iterator[SpokenLine]:
        if not (outcome := ruling.outcome) or not outcome.winners:
            return
        winners = self._phrases.names([self._setup.name_of(winner) for winner in outcome.winners], self._setup.game)
        shared = "_shared" if len(outcome.winners) > 1 else ""
        if outcome.unconfirmed:
            yield self.line("in_the_lead", winners=winners)
        elif ruling.provisional:
            yield self.line("maybe_win", urgent=bool(outcome.cells), winners=winners)
        elif outcome.scores is None:
            yield self.line("group_win" + shared, urgent=True, winners=winners)
        else:
            for player, count in sorted(outcome.scores.items(), key=lambda score: score[1]):
                yield self.line("score_one" if count == 1 else "score", player=self._name(player), count=count)
            yield self.line("points_win" + shared, winners=winners)

    def _name(self, player: str) -> str:
        return capital(self._setup.name_of(player))


def _verdict(ruling: Ruling) -> object:
    return ruling.outcome and (
        ruling.outcome.winners,
        ruling.outcome.scores,
        ruling.provisional,
        ruling.state.has_ended,
    )
