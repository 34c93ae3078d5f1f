"""Turns what happened into what to say."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from referee.match import Update
from referee.questions import question
from referee.rules.kiwis import KiwiState
from referee.rules.log import Answer, Askew, Flipped, Landed, Missed, Reached, Remark, Skipped, Thrown
from referee.rules.ruling import Ruling
from referee.rules.setup import Setup
from referee.rules.state import Event
from referee.rules.words import cell_name
from referee.sentences import event_text, player_name
from referee.voice.line import COUNTDOWN, SpokenLine
from referee.voice.phrases import Phrases

TOWER_KIWIS = 4


class Commentary:
    def __init__(self, phrases: Phrases, setup: Setup) -> None:
        self._phrases, self._setup = phrases, setup

    def line(self, name: str, who: Sequence[str] = (), *, urgent: bool = False, **words: object) -> SpokenLine:
        """`who` fills `{player}`, `{players}` and `{winners}`."""
        text = self._phrases.say(name, self._setup.game, **self._named(who) | words)
        return SpokenLine(text, urgent, name, self._about(who))

    def on(self, update: Update) -> Iterator[SpokenLine]:
        before, after = update.before, update.after
        corrected = update.entries[0].by == "players"
        if corrected:
            yield self.line("play_on" if before.outcome and not after.outcome else "corrected", urgent=True)
        elif before.outcome and not after.outcome:
            yield self.line("play_on", urgent=True)
        yield from self._best_calls(update)
        calls = [line for event in update.new_events for line in self._call(event)]
        is_group_win = after.outcome and after.outcome.cells
        yield from (SpokenLine("", effect=line.effect) for line in calls) if is_group_win else calls
        if not (corrected or after.outcome):
            yield from self._cheers(update)
        if _verdict(after) != _verdict(before):
            yield from self._result(after)
        asked = set() if corrected else {doubt.id for doubt in before.doubts}
        for doubt in after.doubts:
            if doubt.id not in asked:
                yield self.line("doubt", question=question(doubt.doubt, aloud=True))
        if corrected or after.state.turn != before.state.turn:
            yield from self.turn(after)

    def on_practice(self, update: Update) -> Iterator[SpokenLine]:
        for event in update.new_events:
            match event.call.what:
                case Landed(cell, color):
                    line = self.line("practice_landed", [color], urgent=True, color=color, crate=cell_name(cell))
                    yield replace(line, effect="plop")
                case Thrown(_, hit):
                    line = self.line("practice_hit" if hit else "practice_miss", urgent=True)
                    yield replace(line, effect="splash" if hit else "plop")

    def turn(self, ruling: Ruling) -> Iterator[SpokenLine]:
        if ruling.state.turn and not ruling.outcome:
            yield replace(self.line("turn", [ruling.state.turn]), topic="turn")

    def next_up(self, *, final: bool) -> SpokenLine:
        """Calls this set-up's players to the table, each with their colour if they have one."""
        setup = self._setup
        called = [self.line("with_color", [one], color=one).text for one in setup.players if one in setup.names]
        words = {"players": self._phrases.names(called, setup.game)} if called else {}
        return replace(self.line("final" if final else "next_up", setup.players, urgent=False, **words), topic="next")

    def foreseen(self, players: Sequence[str]) -> Iterator[SpokenLine]:
        """What may have to be said at an instant's notice, the most pressing first."""
        by_player = ["group_win", "maybe_win", "one_more"] if self._setup.game == "kiwis" else ["turn", "miss"]
        needed = [(COUNTDOWN, []), ("go", []), *((name, [one]) for name in by_player for one in players)]
        for name, who in needed:
            for text in self._phrases.wordings(name, self._setup.game, **self._named(who)):
                yield SpokenLine(text, phrase=name, about=self._about(who))

    def _call(self, event: Event) -> Iterator[SpokenLine]:
        who, count = [str(event.facts.get("player", ""))], event.facts.get("collected")
        match event.call.what:
            case Landed() | Askew():
                yield SpokenLine("", effect="plop")
            case Missed(color):
                at_once = self._setup.mode == "classic"
                yield replace(self.line("missed_box", [color]), effect="boing", aside=at_once, topic="miss")
            case Thrown(None):
                yield replace(self.line("off_table", who), effect="boing", topic="miss")
            case Thrown(color, True):
                line = self.line("hit_one" if count == 1 else "hit", who, color=color, count=count)
                yield replace(line, effect="splash")
            case Thrown():
                yield replace(self.line("miss", who), effect="plop", topic="miss")
            case Skipped():
                yield self.line("skipped", who)
            case Reached():
                yield self.line("hands_away")
            case Remark() | Flipped():
                yield self.line("remark", message=event_text(event, self._setup))

    def _cheers(self, update: Update) -> Iterator[SpokenLine]:
        before, after = update.before.state, update.after.state
        if not (isinstance(before, KiwiState) and isinstance(after, KiwiState)):
            return
        were_short, are_short = before.one_short(), after.one_short()
        if were_short - are_short:
            yield SpokenLine("", topic="one_more")  # It may be true no longer.
        for color in sorted(are_short - were_short):
            yield replace(self.line("one_more", [color]), topic="one_more")
        for what in (event.call.what for event in update.new_events):
            if not isinstance(what, Landed):
                continue
            if len(after.stacks[what.cell]) >= TOWER_KIWIS:
                yield replace(self.line("tower"), aside=True)
            elif after.kiwis_left(what.color) == 1:
                yield replace(self.line("last_kiwi", [what.color]), aside=True)
            elif all(kiwi.color != what.color for stack in before.stacks.values() for kiwi in stack):
                yield replace(self.line("first_kiwi", [what.color]), aside=True)

    def _best_calls(self, update: Update) -> Iterator[SpokenLine]:
        doubts = {asked.id: asked.doubt for asked in update.before.doubts}
        for entry in update.entries:
            if entry.by == "camera" and isinstance(entry.what, Answer) and entry.what.id in doubts:
                asked = question(doubts[entry.what.id], aloud=True)
                yield self.line("doubt_yes" if entry.what.yes else "doubt_no", question=asked)

    def _result(self, ruling: Ruling) -> Iterator[SpokenLine]:
        if not (outcome := ruling.outcome) or not outcome.winners:
            return
        shared = "_shared" if len(outcome.winners) > 1 else ""
        if outcome.unconfirmed:
            yield self.line("in_the_lead", outcome.winners)
        elif ruling.provisional:
            yield self.line("maybe_win" + shared, outcome.winners, urgent=bool(outcome.cells))
        elif outcome.scores is None:
            yield replace(self.line("group_win" + shared, outcome.winners, urgent=True), fanfare=True)
        else:
            for player, count in sorted(outcome.scores.items(), key=lambda score: score[1]):
                if count:
                    yield self.line("score_one" if count == 1 else "score", [player], count=count)
            yield replace(self.line("points_win" + shared, outcome.winners), fanfare=True, topic="turn")

    def _named(self, who: Sequence[str]) -> dict[str, object]:
        names = self._phrases.names([player_name(self._setup, one) for one in who] or [""], self._setup.game)
        return dict.fromkeys(("player", "players", "winners"), names)

    def _about(self, who: Sequence[str]) -> tuple[str, ...]:
        one = (player_name(self._setup, who[0]), who[0]) if len(who) == 1 else ()
        return (*one, self._setup.game)


def _verdict(ruling: Ruling) -> object:
    return ruling.outcome and (
        ruling.outcome.winners,
        ruling.outcome.scores,
        ruling.provisional,
        ruling.state.has_ended,
    )
