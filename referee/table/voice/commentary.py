"""Turns what happened into what to say."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from referee.games import game_named
from referee.games.kiwis.rules import KiwiState
from referee.games.splash.rules import UNNAMED_PLAYERS, SplashState
from referee.language.questions import what_to_look_at
from referee.language.sentences import event_text, player_name
from referee.match import Update
from referee.rules.log import (
    Askew,
    Doubt,
    Finished,
    Flipped,
    Insert,
    Landed,
    Launch,
    Missed,
    Reached,
    Remark,
    Replace,
    Retract,
    Seated,
    Skipped,
    Thrown,
    TurnOf,
)
from referee.rules.ruling import Ruling
from referee.rules.setup import Setup
from referee.rules.state import Event, State
from referee.rules.words import cell_name
from referee.table.voice.how_to_play import how_to_play
from referee.table.voice.line import COUNTDOWN, SpokenLine
from referee.table.voice.phrases import Phrases

TOWER_KIWIS = 4
# With this many balloons of one colour lying around, that colour is worth pointing out.
HINT_BALLOONS = 3
# The score is told when these shares of the pieces are left.
SCORE_SHARES = (2 / 3, 1 / 3)


class Commentary:
    def __init__(self, phrases: Phrases, setup: Setup) -> None:
        self._phrases, self._setup = phrases, setup

    def line(self, name: str, who: Sequence[str] = (), *, urgent: bool = False, **words: object) -> SpokenLine:
        """`who` fills `{player}`, `{players}` and `{winners}`."""
        text = self._phrases.say(name, self._setup.game, **self._named(who) | words)
        return SpokenLine(text, urgent, name, self._about(who))

    def on(self, update: Update) -> Iterator[SpokenLine]:
        """The first thing to say about a change is news, and the rest follows it unless there is other news by then."""
        is_first = True
        for line in self._about_change(update):
            is_news = is_first and bool(line.text) and not line.aside
            is_first &= not is_news
            yield replace(line, news=is_news)

    def on_practice(self, update: Update) -> Iterator[SpokenLine]:
        """For the shots that try a calibration out."""
        for event in update.new_events:
            match event.call.what:
                case Landed(cell, color):
                    line = self.line("practice_landed", [color], urgent=True, color=color, crate=cell_name(cell))
                    yield replace(line, effect="plop")
                case Thrown(_, hit):
                    line = self.line("practice_hit" if hit else "practice_miss", urgent=True)
                    yield replace(line, effect="splash" if hit else "plop")

    def doubt(self, doubt: Doubt, state: State) -> SpokenLine:
        return replace(self.line("doubt", question=what_to_look_at(doubt, state)), kept=True)

    def after_practice(self, update: Update) -> Iterator[SpokenLine]:
        if update.sightings and update.before.state.has_begun:
            yield replace(self.line("practice"), news=True)

    def how_to_play(self, *, urgent: bool) -> Iterator[SpokenLine]:
        for place, rule in enumerate(how_to_play(self._setup)):
            yield self.line("how_to_play", urgent=urgent and not place, message=rule.text)

    def invitation(self, *, is_first: bool) -> Iterator[SpokenLine]:
        """Players who have given no names are told how many the referee takes them for."""
        state = game_named(self._setup.game).rules(self._setup)
        is_a_guess = not state.players_are_colors and set(state.players) <= set(UNNAMED_PLAYERS)
        if is_a_guess:
            yield self.line("players" if is_first else "seated", count=len(state.players))
        yield self.line("ready")
        if state.turn and (self._setup.players or not is_a_guess):
            yield self.line("starts", [state.turn])

    def seating(self) -> Iterator[SpokenLine]:
        players = self._setup.players
        yield replace(self.line("seated", count=len(players)), news=True)
        yield self.line("starts", [players[self._setup.first]])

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

    def _about_change(self, update: Update) -> Iterator[SpokenLine]:
        before, after, first = update.before, update.after, update.entries[0]
        change = first.what.call if isinstance(first.what, Insert) else first.what
        is_by_players = first.by == "players"
        is_correction = is_by_players and not isinstance(change, Finished | Seated | TurnOf | Skipped)
        if not is_by_players:
            yield from self._second_thoughts(update)
        if before.outcome and not after.outcome:
            yield self.line("play_on", urgent=is_by_players or (before.state.has_ended and not update.new_events))
        elif is_correction:
            yield self.line("corrected", urgent=True)
        events = sorted(update.new_events, key=lambda event: not isinstance(event.call.what, Launch))
        calls = [line for event in events for line in self._call(event, after.state)]
        is_group_win = after.outcome and after.outcome.cells
        yield from (SpokenLine("", effect=line.effect) for line in calls) if is_group_win else calls
        if not (is_by_players or after.outcome):
            yield from self._cheers(update)
        if _verdict(after) != _verdict(before):
            yield from self._result(after)
        if is_by_players or after.state.turn != before.state.turn:
            yield from self.turn(after)
        if not (is_by_players or after.outcome):
            yield from self._prospects(update)

    def _second_thoughts(self, update: Update) -> Iterator[SpokenLine]:
        """A call that the camera takes back or changes. Of several at once, only the latest is worth the time."""
        mendings = {entry.what.id for entry in update.entries if isinstance(entry.what, Retract | Replace)}
        now = {event.call.id: event for event in update.after.state.events}
        for was in [event.call for event in update.before.state.events if event.call.id in mendings][-1:]:
            mended = now.get(was.id)
            if mended is None and (color := getattr(was.what, "color", None)):
                yield self.line("withdrawn", color=color)
            elif mended and isinstance(call := mended.call.what, Landed | Askew | Thrown) and call != was.what:
                yield self.line("mended")
                if isinstance(call, Thrown):
                    yield from self._call(mended, update.after.state)
                else:
                    is_raised = isinstance(call, Askew) and not isinstance(was.what, Askew)
                    yield self.line("leaner" if is_raised else "recolored", color=call.color)

    def _call(self, event: Event, state: State) -> Iterator[SpokenLine]:
        who, count = [str(event.facts.get("player", ""))], event.facts.get("collected")
        match event.call.what:
            case Landed() | Askew():
                yield SpokenLine("", effect="plop")
            case Missed(color) if self._setup.relaunch:
                yield replace(self.line("relaunch", [color]), effect="boing", aside=state.turn is None, topic="miss")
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
            case Seated(players):
                yield self.line("seated", count=players)
            case Reached():
                yield self.line("hands_away")
                if not state.is_far_from_over:
                    yield self.line("or_finish")
            case Remark() | Flipped():
                yield self.line("remark", message=event_text(event, self._setup))

    def _cheers(self, update: Update) -> Iterator[SpokenLine]:
        before, after = update.before.state, update.after.state
        if not (isinstance(before, KiwiState) and isinstance(after, KiwiState)):
            return
        for place, color in enumerate(after.players):
            if color not in before.players:
                yield self.line("joins" if place else "first_launch", [color])
        were_short, are_short = before.one_short(), after.one_short()
        if were_short - are_short:
            yield SpokenLine("", topic="one_more")  # It may be true no longer.
        for color in sorted(are_short - were_short):
            yield replace(self.line("one_more", [color]), topic="one_more")
        had_a_leaner = any(isinstance(event.call.what, Askew) for event in before.events)
        calls = [event.call.what for event in update.new_events]
        for leaner in [what for what in calls if isinstance(what, Askew) and not had_a_leaner][:1]:
            yield self.line("leaner", color=leaner.color)
        for landed in (what for what in calls if isinstance(what, Landed)):
            if len(after.stacks[landed.cell]) >= TOWER_KIWIS:
                yield replace(self.line("tower"), aside=True)
            elif after.kiwis_left(landed.color) == 1:
                yield replace(self.line("last_kiwi", [landed.color]), aside=True)
            elif landed.color in before.players and not before.launched[landed.color]:
                yield replace(self.line("first_kiwi", [landed.color]), aside=True)

    def _prospects(self, update: Update) -> Iterator[SpokenLine]:
        before, after = update.before.state, update.after.state
        if isinstance(before, SplashState) and isinstance(after, SplashState) and after.thrown > before.thrown:
            if after.setup.balloons - after.thrown == 1:
                yield self.line("last_balloon")
            elif (color := _worth_a_hint(after)) and color != _worth_a_hint(before):
                yield self.line("best_color", color=color, count=after.loose[color])
        is_due = any(before.share_unlaunched > share >= after.share_unlaunched for share in SCORE_SHARES)
        ranked = Counter(after.scores()).most_common(2)
        is_beside_the_point = isinstance(after, KiwiState) and after.one_short()
        if is_due and len(ranked) > 1 and ranked[0][1] and not is_beside_the_point:
            (leader, most), (_, next_most) = ranked
            line = self.line("leads", [leader], count=most, next=next_most) if most > next_most else self.line("level")
            yield replace(line, aside=after.turn is None)

    def _result(self, ruling: Ruling) -> Iterator[SpokenLine]:
        if not (outcome := ruling.outcome) or not outcome.winners:
            yield from [self.line("abandoned")] if outcome and ruling.state.has_begun else []
            return
        shared = "_shared" if len(outcome.winners) > 1 else ""
        if outcome.unconfirmed:
            yield self.line("in_the_lead", outcome.winners)
        elif ruling.provisional:
            yield replace(self.line("maybe_win" + shared, outcome.winners, urgent=bool(outcome.cells)), kept=True)
        elif outcome.scores is None:
            yield replace(self.line("group_win" + shared, outcome.winners, urgent=True), fanfare=True, kept=True)
        else:
            for player, count in sorted(outcome.scores.items(), key=lambda score: score[1]):
                if count:
                    yield self.line("score_one" if count == 1 else "score", [player], count=count)
            yield replace(self.line("points_win" + shared, outcome.winners), fanfare=True, kept=True)

    def _named(self, who: Sequence[str]) -> dict[str, object]:
        names = self._phrases.names([player_name(self._setup, one) for one in who] or [""], self._setup.game)
        return dict.fromkeys(("player", "players", "winners"), names)

    def _about(self, who: Sequence[str]) -> tuple[str, ...]:
        one = (player_name(self._setup, who[0]), who[0]) if len(who) == 1 else ()
        return (*one, self._setup.game)


def _worth_a_hint(state: SplashState) -> str | None:
    best = state.best_colors()
    return best[0] if len(best) == 1 and state.loose[best[0]] >= HINT_BALLOONS else None


def _verdict(ruling: Ruling) -> object:
    return ruling.outcome and (
        ruling.outcome.winners,
        ruling.outcome.scores,
        ruling.provisional,
        ruling.state.has_ended,
    )
