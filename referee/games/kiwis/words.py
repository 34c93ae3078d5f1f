"""What is written about Flying Kiwis."""

from collections.abc import Iterator

from referee.games.kiwis.rules import KiwiState, majority_points, stack_points
from referee.games.words import Feats, Rule, Words
from referee.language import color_name, listed, tr, tr_count, tr_later
from referee.rules.log import Askew, Doubt, Landed, Missed, Observation
from referee.rules.reasons import Reason, Refusal
from referee.rules.setup import Setup, Shape
from referee.rules.state import Event
from referee.rules.words import capital, cell_name
from referee.vision.watcher import Grounds

QUESTIONS = {
    Reason.ALREADY_THERE: tr_later(
        "There were kiwis in the box already, and some may be buried. Are the stacks right?"
    ),
    Reason.SEVERAL_AT_ONCE: tr_later(
        "Several kiwis landed between two pictures, and some may be buried. Are the stacks right?"
    ),
    Reason.KIWI_COLOR: tr_later("Is the new kiwi in {crate} {color} rather than {rival}?"),
    Reason.ANOTHER_KIWI: tr_later("Did another {color} kiwi land in {crate}?"),
    Reason.POSTURE: tr_later("Is the {color} kiwi in {crate} lying flat?"),
    Reason.LEANING: tr_later("Is the {color} kiwi at {crate} leaning, or on a wall?"),
    Reason.FELL_UNDER: tr_later("Did the {color} kiwi fall flat in {crate}, under another one?"),
    Reason.TAKEN_OUT: tr_later("The {color} kiwi has gone from {crate}. Should it still count?"),
    Reason.UNDER_HAND: tr_later("A hand was over {crate}. Did the {color} kiwi land there by itself?"),
    Reason.NONE_LEFT: tr_later("{color} had no kiwis left. Did another {color} kiwi really land in {crate}?"),
    Reason.GROUP_UNCLEAR: tr_later("{crate} was not seen clearly. Is a {color} kiwi lying flat on top there?"),
}
LOOKS = {
    Reason.POSTURE: tr_later("see whether the {color} kiwi lies flat."),
    Reason.LEANING: tr_later("see whether the {color} kiwi lies flat."),
    Reason.KIWI_COLOR: tr_later("see whether that kiwi is {color} or {rival}."),
    Reason.GROUP_UNCLEAR: tr_later("see whether all four {color} kiwis lie flat on top."),
    Reason.UNDER_HAND: tr_later("a hand was in the way, so you decide whether the {color} kiwi flew in."),
    Reason.TAKEN_OUT: tr_later("a {color} kiwi has left the box, so you decide whether it counts."),
    Reason.NONE_LEFT: tr_later("count the {color} kiwis."),
}
SHAPES: dict[Shape, str] = {
    "square": tr_later("a square"),
    "line": tr_later("a row or column"),
    "diagonal": tr_later("a diagonal"),
}


class KiwiWords(Words[KiwiState]):
    sought = tr_later("the box")
    winning_cry = tr_later("Flying kiwis!")
    questions = QUESTIONS
    looks = LOOKS

    def unnamed(self, player: str) -> str:
        return color_name(player)

    def event(self, event: Event, setup: Setup) -> str:
        match event.call.what:
            case Landed(cell, color, fell=True):
                return tr("The {color} kiwi falls flat in {crate}.", color=color, crate=cell_name(cell))
            case Landed(cell, color):
                return tr("{player} lands in {crate}.", player=self.player(setup, color), crate=cell_name(cell))
            case Askew(cell, color):
                return tr("The {color} kiwi at {crate} is not lying flat.", color=color, crate=cell_name(cell))
            case Missed(color):
                return tr("{player} misses the box.", player=self.player(setup, color))
        return super().event(event, setup)

    def refusal(self, refusal: Refusal, what: Observation, state: KiwiState) -> str:
        if refusal == Refusal.NOT_PLAYING and isinstance(what, Landed | Askew | Missed):
            others = ", ".join(map(color_name, state.players))
            return capital(tr("{color} is not playing; choose one of {others}.", color=what.color, others=others))
        if refusal == Refusal.NO_SUCH_CRATE:
            last = cell_name((state.rows - 1, state.cols - 1))
            return tr("There is no such crate; choose one from A1 to {crate}.", crate=last)
        return tr("Enter a kiwi that landed, lies askew or missed.")

    def what_to_count(self, doubt: Doubt, state: KiwiState) -> str:
        """Small children cannot find a crate by its letter and number, so a stack is named by the kiwi on top."""
        if doubt.cell and (top := state.top(doubt.cell)):
            return tr("count the stack under the {color} kiwi.", color=top)
        is_group_win = state.outcome is not None and bool(state.outcome.cells)
        return tr("you decide who had four first.") if is_group_win else tr("count the stacks yourselves.")

    def lie(self, chance: float, grounds: Grounds) -> Iterator[str]:
        percent = round(100 * (grounds.roundness or 1))
        yield tr(
            "I went by its outline, {percent}% as wide as long, and by how near the walls it comes.", percent=percent
        )
        if chance > 0.5:
            yield tr("It lies flat. Runner-up: it leans.")
        else:
            yield tr("It leans, or lies on a wall. Runner-up: it lies flat.")

    def how_to_play(self, setup: Setup) -> list[Rule]:
        flat = Rule("flat", tr("Only a kiwi that lies flat counts."))
        if setup.relaunch:
            hands = Rule("hands", tr("If you miss the box, try again. Keep your hands out of it."))
        else:
            hands = Rule("hands", tr("Each kiwi flies once. Keep your hands out of the box."))
        if setup.mode == "turns":
            launch = Rule("launch", tr("Pick a colour, and take turns to launch a kiwi into the box."))
            points = Rule("stack", tr("At the end, whoever has most kiwis in a crate gets a point for it."))
            return [launch, flat, points, hands]
        if "square" not in setup.win:
            group = Rule("line", tr("Four of yours on top, in a line, win at once."))
        elif set(setup.win) == {"square"}:
            group = Rule("square", tr("Four of yours on top, in a square, win at once."))
        else:
            group = Rule("square", tr("Four of yours on top, in a square or a line, win at once."))
        launch = Rule("launch", tr("Pick a colour, and all launch your kiwis into the box."))
        points = Rule("stack", tr("If nobody gets four, the kiwi on top wins its whole stack."))
        return [launch, flat, group, points, hands]

    def explanation(self, state: KiwiState) -> Iterator[str]:
        return self._groups(state) if state.outcome and state.outcome.cells else self._crates(state)

    def _groups(self, state: KiwiState) -> Iterator[str]:
        shapes = tr(", or ").join(tr(SHAPES[shape]) for shape in state.setup.win)
        yield tr("Played all at once: the first on top in {shapes} wins.", shapes=shapes)
        for group in state.groups():
            (top, left), (bottom, right) = group.cells[0], group.cells[-1]
            shape = tr("a row") if top == bottom else tr("a column") if left == right else tr(SHAPES[group.shape])
            crates = listed([cell_name(cell) for cell in group.cells])
            player = self.player(state.setup, group.color)
            yield tr("{player} is on top in {shape}: {crates}.", player=player, shape=shape, crates=crates)

    def _crates(self, state: KiwiState) -> Iterator[str]:
        if state.setup.mode == "classic":
            count = stack_points
            yield tr(
                "Played all at once, and nobody made a group. A crate gives whoever is on top a point for each kiwi."
            )
        else:
            count = majority_points
            yield tr("Played in turns. A crate gives one point to whoever has most kiwis in it, and a tie gives none.")
        points = {
            cell_name(cell): count([[kiwi.color for kiwi in state.stacks[cell]]]) for cell in sorted(state.stacks)
        }
        for player in state.players:
            won = {crate: paid[player] for crate, paid in points.items() if paid[player]}
            yield self.total(
                state, player, [tr("{count} from {crate}", count=won[crate], crate=crate) for crate in won]
            )

    def feats(self, state: KiwiState, player: str) -> Feats:
        """Their kiwis that lie flat, and the tallest stack that they ended on top of."""
        landed = sum(kiwi.color == player for stack in state.stacks.values() for kiwi in stack)
        return Feats(
            landed, max((len(stack) for stack in state.stacks.values() if stack[-1].color == player), default=0)
        )

    def praise(self, name: str, feats: Feats) -> str:
        if feats.best:
            return tr("{name} sat on top of the tallest tower, {count} kiwis high!", name=name, count=feats.best)
        return tr_count(
            "{name} flew a kiwi right into the box!",
            "{name} flew {count} kiwis into the box!",
            feats.good_shots,
            name=name,
        )
