"""What is written about Splish Splash Catapult."""

from collections import Counter
from collections.abc import Iterator, Sequence

from referee.games.splash.rules import UNNAMED_PLAYERS, SplashState
from referee.games.words import Feats, Rule, Words
from referee.language import color_name, listed, tr, tr_count, tr_later
from referee.rules.log import Doubt, Flipped, Observation, Remark, Thrown
from referee.rules.reasons import Reason, Refusal
from referee.rules.setup import Setup
from referee.rules.state import Event
from referee.rules.words import capital
from referee.vision.watcher import Grounds

QUESTIONS = {
    Reason.TOUCHING: tr_later("Is the {color} balloon touching a rabbit?"),
    Reason.CLEAR: tr_later("Is the {color} balloon clear of every rabbit?"),
    Reason.BALLOON_COLOR: tr_later("Is that balloon {color}, and not {rival}?"),
    Reason.THROWN: tr_later("Did somebody just throw the {color} balloon?"),
    Reason.PUT_DOWN: tr_later("Was the {color} balloon thrown, and not put down by hand?"),
    Reason.THROWER: tr_later("Did {player} throw out of turn?"),
    Reason.FLEW_OFF: tr_later("Did a balloon just fly off the table?"),
    Reason.ORDER: tr_later("Several balloons came at once. Was the order {order}?"),
    Reason.UNSEEN_HIT: tr_later("{balloons} went. Did a throw of that colour hit a rabbit between two photos?"),
    Reason.PICKED_UP: tr_later("The {color} balloon was picked up. Did it touch a rabbit?"),
    Reason.LEFT_LYING: tr_later("The {color} balloon was left lying. Did it miss every rabbit?"),
    Reason.FLIPPED: tr_later("Was a {rival} balloon knocked over, so that it is {color} now?"),
    Reason.ONE_TOO_MANY: tr_later(
        "One balloon too many came, so a throw was taken back. Does the scoreboard match the game?"
    ),
    Reason.BALLOONS_EARLY: tr_later(
        "{balloons} landed before the camera was watching. Does the scoreboard match the game?"
    ),
    Reason.BALLOONS_MISSING: tr_later("The camera cannot see {balloons}. Does the scoreboard match the game?"),
    Reason.RABBITS_MISSING: tr_later("The camera sees only {count} of the {expected} rabbits. Is that all there are?"),
}
LOOKS = {
    Reason.TOUCHING: tr_later("you decide whether the {color} balloon touched a rabbit."),
    Reason.CLEAR: tr_later("you decide whether the {color} balloon touched a rabbit."),
}


class SplashWords(Words[SplashState]):
    sought = tr_later("the rabbits")
    questions = QUESTIONS
    looks = LOOKS

    def unnamed(self, player: str) -> str:
        return tr("Player {number}", number=UNNAMED_PLAYERS.index(player) + 1) if player in UNNAMED_PLAYERS else player

    def score(self, count: int) -> str:
        return tr_count("{count} balloon", "{count} balloons", count)

    def prize(self, count: int) -> str:
        return tr_count("with {count} balloon", "with {count} balloons", count)

    def event(self, event: Event, setup: Setup) -> str:
        player = self.player(setup, str(event.facts.get("player")))
        match event.call.what:
            case Thrown(None):
                return tr("{player} misses the table.", player=player)
            case Thrown(str(color)) if isinstance(owed := event.facts["collected"], int) and owed:
                return tr(
                    "{player} hits a rabbit and takes {balloons}.", player=player, balloons=_balloons([color] * owed)
                )
            case Thrown(color):
                return tr("{player} misses with {color}.", player=player, color=color)
            case Flipped(_, color):
                return tr("A {old_color} balloon flips over to {color}.", old_color=event.facts["was"], color=color)
            case Remark(Reason.PUT_BACK, {"colors": tuple(colors)}):
                return tr("Put back {balloons} that nobody has won.", balloons=_balloons(colors))
            case Remark(Reason.PICK_UP, {"colors": tuple(colors)}):
                return tr("Pick up {balloons} that somebody has already won.", balloons=_balloons(colors))
        return super().event(event, setup)

    def refusal(self, refusal: Refusal, what: Observation, state: SplashState) -> str:
        if refusal == Refusal.HIT_WITHOUT_COLOR:
            return tr("A balloon that left the table cannot be a hit; give its colour.")
        if refusal == Refusal.OTHER_GAME:
            return tr("Enter a throw or a skipped turn.")
        return super().refusal(refusal, what, state)

    def blanks(self, doubt: Doubt) -> dict[str, object]:
        words = {**doubt.values, "player": capital(self.unnamed(str(doubt.values.get("player"))))}
        if isinstance(colors := doubt.values.get("colors"), tuple):
            words |= {"balloons": _balloons(colors), "order": tr(", then ").join(map(color_name, colors))}
        return dict(words)

    def what_to_count(self, doubt: Doubt, state: SplashState) -> str:
        return tr("count your balloons.")

    def measurement(self, call: Observation) -> str:
        if not isinstance(call, Thrown) or call.gap is None:
            return ""
        percent = round(100 * abs(call.gap))
        if call.gap < 0 and percent:
            return tr("It overlaps the rabbit by {percent}% of a balloon.", percent=percent)
        if call.hit:
            return tr("It touches the rabbit.")
        if call.gap < 1:
            return tr("The gap is {percent}% of a balloon.", percent=percent)
        return tr("The gap is {gap:.1f} balloons wide.", gap=call.gap)

    def lie(self, chance: float, grounds: Grounds) -> Iterator[str]:
        if chance > 0.5:
            yield tr("Its outline meets a rabbit's. Runner-up: a miss.")
        else:
            yield tr("There is a gap to the nearest rabbit. Runner-up: a hit.")

    def how_to_play(self, setup: Setup) -> list[Rule]:
        return [
            Rule("start", tr("Whoever last had a water fight starts.")),
            Rule("pick", tr("Take turns. Pick a balloon without looking at its back, and launch it at the rabbits.")),
            Rule("hit", tr("If it touches a rabbit, take it, and every balloon of that colour that lies around.")),
            Rule("win", tr("If not, leave it lying. Most balloons wins.")),
        ]

    def explanation(self, state: SplashState) -> Iterator[str]:
        yield tr("Played in turns. A hit takes its balloon and every loose one of that colour, and most balloons wins.")
        throws = [(event.call.what.color, event.facts) for event in state.events if isinstance(event.call.what, Thrown)]
        for player in state.players:
            hits = [
                tr("{count} {color} from throw {number}", count=facts["collected"], color=color, number=number)
                for number, (color, facts) in enumerate(throws, 1)
                if facts["player"] == player and facts["collected"]
            ]
            yield self.total(state, player, hits)

    def feats(self, state: SplashState, player: str) -> Feats:
        """Their hits, and the most balloons from one of them."""
        owed = [event.facts.get("collected") for event in state.events if event.facts.get("player") == player]
        hauls = [count for count in owed if isinstance(count, int) and count]
        return Feats(len(hauls), max(hauls, default=0))

    def praise(self, name: str, feats: Feats) -> str:
        if feats.best:
            return tr("{name} made the biggest splash: {count} balloons at once!", name=name, count=feats.best)
        return tr_count(
            "{name} splashed a rabbit!", "{name} splashed the rabbits {count} times!", feats.good_shots, name=name
        )


def _balloons(colors: Sequence[str]) -> str:
    counts = Counter(colors).items()
    return listed([tr_count("{count} {color} balloon", "{count} {color} balloons", n, color=c) for c, n in counts])
