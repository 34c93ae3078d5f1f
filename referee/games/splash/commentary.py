"""What is worth saying about Splish Splash Catapult."""

from collections.abc import Iterator

from referee.games.commentary import Comment, Commentator
from referee.games.splash.rules import SplashState
from referee.games.splash.words import SplashWords
from referee.rules.log import Flipped, Observation, Remark, Seated, Thrown, TurnOf
from referee.rules.state import Event

# With this many balloons of one colour lying around, that colour is worth pointing out.
HINT_BALLOONS = 3


class SplashCommentator(Commentator[SplashState]):
    foreseen = ("turn", "miss")

    def on_call(self, event: Event, state: SplashState) -> Iterator[Comment]:
        who, count = [str(event.facts.get("player"))], event.facts.get("collected")
        match event.call.what:
            case Thrown(None):
                yield Comment("off_table", who, effect="boing", topic="miss")
            case Thrown(color, True):
                yield Comment("hit_one" if count == 1 else "hit", who, {"color": color, "count": count}, "splash")
            case Thrown():
                yield Comment("miss", who, effect="plop", topic="miss")
            case Seated():
                # The camera's count is a guess. When it changes again, only whose turn it is gets said.
                yield Comment("seated" if event.call.by == "players" else "players", words={"count": len(state.seats)})
            case TurnOf(player) if event.call.by == "camera":
                yield Comment("thrower", [player])
            case Remark() | Flipped():
                yield Comment("remark", words={"message": SplashWords().event(event, state.setup)})
        yield from super().on_call(event, state)

    def on_late_call(self, event: Event, state: SplashState) -> Iterator[Comment]:
        """It is too late to cheer a miss, but the players must know why the turn has moved."""
        if isinstance(event.call.what, Thrown):
            yield Comment("overlooked")
        if event.facts.get("hit", True):
            yield from self.on_call(event, state)

    def on_mending(self, was: Observation, now: Event | None, state: SplashState) -> Iterator[Comment]:
        match was, now:
            case Thrown(str(color)), None:
                yield Comment("withdrawn", words={"color": color})
            case Thrown(), Event() as mended if was.hit or mended.facts.get("hit"):
                yield Comment("mended")
                yield from self.on_call(mended, state) if mended.facts.get("hit") else [Comment("no_hit")]
            case Thrown(), Event(call=call) if isinstance(call.what, Thrown) and call.what.color:
                yield Comment("mended")
                yield Comment("balloon_is", words={"color": call.what.color})

    def on_practice(self, call: Observation) -> Iterator[Comment]:
        if isinstance(call, Thrown):
            yield Comment("practice_hit", effect="splash") if call.hit else Comment("practice_miss", effect="plop")

    def prospects(self, before: SplashState, after: SplashState) -> Iterator[Comment]:
        if after.thrown > before.thrown:
            if after.setup.balloons - after.thrown == 1:
                yield Comment("last_balloon")
            elif (color := _worth_a_hint(after)) and color != _worth_a_hint(before):
                yield Comment("best_color", words={"color": color, "count": after.loose[color]})
        yield from super().prospects(before, after)


def _worth_a_hint(state: SplashState) -> str | None:
    best = state.best_colors()
    return best[0] if len(best) == 1 and state.loose[best[0]] >= HINT_BALLOONS else None
