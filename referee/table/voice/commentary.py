"""Turns what happened into what to say."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from referee.games import GAMES
from referee.games.commentary import Comment
from referee.games.questions import what_to_look_at
from referee.games.sentences import player_name
from referee.match import Update
from referee.rules.log import Doubt, Finished, Insert, Launch, Replace, Retract, Seated, Skipped, TurnOf, gist
from referee.rules.ruling import Ruling
from referee.rules.setup import Setup
from referee.rules.state import State
from referee.table.voice.line import COUNTDOWN, SpokenLine
from referee.table.voice.phrases import Phrases


class Commentary:
    def __init__(self, phrases: Phrases, setup: Setup) -> None:
        self._phrases, self._setup, self._game = phrases, setup, GAMES[setup.game]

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
            for line in self._spoken(self._game.commentator.on_practice(event.call.what)):
                yield replace(line, urgent=True)

    def doubt(self, doubt: Doubt, state: State) -> SpokenLine:
        return replace(self.line("doubt", question=what_to_look_at(doubt, state)), kept=True, topic="doubt")

    def after_practice(self, update: Update) -> Iterator[SpokenLine]:
        if update.sightings and update.before.state.has_begun:
            yield replace(self.line("practice"), news=True)

    def how_to_play(self, *, urgent: bool) -> Iterator[SpokenLine]:
        for place, rule in enumerate(self._game.words.how_to_play(self._setup)):
            yield self.line("how_to_play", urgent=urgent and not place, message=rule.text)

    def invitation(self, *, is_first: bool) -> Iterator[SpokenLine]:
        """Players who have given no names are told how many the referee takes them for."""
        state = self._game.rules(self._setup)
        if is_a_guess := self._game.options.is_a_guess(state):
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
        by_player = self._game.commentator.foreseen
        needed = [(COUNTDOWN, []), ("go", []), *((name, [one]) for name in by_player for one in players)]
        for name, who in needed:
            for text in self._phrases.wordings(name, self._setup.game, **self._named(who)):
                yield SpokenLine(text, phrase=name, about=self._about(who))

    def _about_change(self, update: Update) -> Iterator[SpokenLine]:
        before, after, first, commentator = update.before, update.after, update.entries[0], self._game.commentator
        change = first.what.call if isinstance(first.what, Insert) else first.what
        is_by_players = first.by == "players"
        is_correction = is_by_players and not isinstance(change, Finished | Seated | TurnOf | Skipped)
        if not is_by_players:
            yield from self._second_thoughts(update)
        if before.outcome and not after.outcome:
            yield self.line("play_on", urgent=is_by_players or (before.state.has_ended and not update.new_events))
        elif is_correction:
            yield self.line("corrected", urgent=True)
        late = {entry.id for entry in update.entries if isinstance(entry.what, Insert) and not is_by_players}
        for event in sorted(update.new_events, key=lambda event: not isinstance(event.call.what, Launch)):
            for line in self._spoken(() if event.call.id in late else commentator.on_call(event, after.state)):
                yield SpokenLine("", effect=line.effect) if after.outcome and after.outcome.cells else line
        if not (is_by_players or after.outcome):
            yield from self._spoken(commentator.cheers(before.state, after.state, update.new_events))
        if _verdict(after) != _verdict(before):
            yield from self._result(after)
        is_new_turn = any(
            "player" in one.facts or isinstance(one.call.what, Seated | TurnOf) for one in update.new_events
        )
        if is_by_players or is_new_turn or after.state.turn != before.state.turn:
            yield from self.turn(after)
        if not (is_by_players or after.outcome):
            yield from self._spoken(commentator.prospects(before.state, after.state))

    def _second_thoughts(self, update: Update) -> Iterator[SpokenLine]:
        """A call that the camera takes back, changes or adds late. Of several at once, only one is worth the time."""
        before, after, commentator = update.before.state, update.after.state, self._game.commentator
        mendings = {entry.what.id for entry in update.entries if isinstance(entry.what, Retract | Replace)}
        late = {entry.id for entry in update.entries if isinstance(entry.what, Insert)}
        now = {event.call.id: event for event in after.events}
        thoughts = [list(commentator.on_late_call(now[id], after)) for id in now if id in late]
        for was in (event.call for event in before.events if event.call.id in mendings):
            if not (mended := now.get(was.id)) or gist(mended.call.what) != gist(was.what):
                thoughts.append(list(commentator.on_mending(was.what, mended, after)))
        return self._spoken(next(filter(None, reversed(thoughts)), ()))

    def _spoken(self, comments: Iterable[Comment]) -> Iterator[SpokenLine]:
        for comment in comments:
            line = (
                self.line(comment.phrase, comment.who, urgent=False, **comment.words)
                if comment.phrase
                else SpokenLine("")
            )
            yield replace(line, effect=comment.effect, aside=comment.aside, topic=comment.topic)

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


def _verdict(ruling: Ruling) -> object:
    return ruling.outcome and (
        ruling.outcome.winners,
        ruling.outcome.scores,
        ruling.provisional,
        ruling.state.has_ended,
    )
