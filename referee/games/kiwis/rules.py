"""Flying Kiwis: stacks in crates, groups of four, and points."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache
from itertools import product

from referee.rules.log import Askew, BoxSeen, Doubt, Finished, Landed, Missed, Observation, Reached
from referee.rules.reasons import Reason, Refusal
from referee.rules.setup import KIWIS_EACH, Setup, Shape
from referee.rules.state import MOST_UNLAUNCHED, Call, Event, Outcome, State
from referee.rules.words import Cell, cell_name

RETAIL_BOX = (4, 4)
# A blind spell of up to this many seconds can have buried one kiwi, and hardly two.
ONE_KIWI_SECONDS = 1.0
GROUPS: dict[Shape, tuple[tuple[Cell, ...], ...]] = {
    "square": (((0, 0), (0, 1), (1, 0), (1, 1)),),
    "line": (((0, 0), (0, 1), (0, 2), (0, 3)), ((0, 0), (1, 0), (2, 0), (3, 0))),
    "diagonal": (((0, 0), (1, 1), (2, 2), (3, 3)), ((0, 0), (1, -1), (2, -2), (3, -3))),
}


@dataclass(frozen=True)
class Kiwi:
    color: str
    id: int
    """The call that put it there."""


@dataclass(frozen=True)
class Group:
    color: str
    shape: Shape
    cells: tuple[Cell, ...]


class KiwiState(State):
    player_range = range(2, 5)
    players_are_colors = True
    pieces_stay = True

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.rows, self.cols = RETAIL_BOX
        self.stacks: dict[Cell, list[Kiwi]] = {}
        """The flat kiwis of each occupied crate, bottom first."""
        self._leaners: list[tuple[Askew, set[str]]] = []
        """Each kiwi that lies askew, with every colour that it has been called."""
        self.launched: Counter[str] = Counter()
        self.last_launcher: str | None = None
        self.warned = False

    def apply(self, call: Call) -> None:
        match call.what:
            case BoxSeen(rows, cols):
                self.rows, self.cols = rows, cols
            case Landed(cell, color, fell):
                self._arrive(call, call.what, fell)
                self.stacks.setdefault(cell, []).append(Kiwi(color, call.id))
                self.events.append(Event(call))
            case Askew():
                self._arrive(call, call.what, isinstance(call.first_called, Landed) and call.first_called.fell)
                self._leaners.append((call.what, _colors_called(call)))
                self.events.append(Event(call))
            case Missed(color):
                self._launch(color)
                if self.setup.relaunch:
                    self.launched[color] -= 1
                self.events.append(Event(call))
            case Reached() if not self.warned:
                self.warned = True
                self.events.append(Event(call))

    def _arrive(self, call: Call, kiwi: Landed | Askew, was_leaning: bool) -> None:
        if was_leaning and (leaner := self._take_leaner(kiwi.cell, _colors_called(call))):
            self._recolor(leaner.color, kiwi.color)
        else:
            self._launch(kiwi.color)

    def _launch(self, color: str) -> None:
        self.launched[color] += 1
        self.last_launcher = color

    def _take_leaner(self, cell: Cell, colors: set[str]) -> Askew | None:
        """The nearest that can be the kiwi which fell flat here, though only one of its two calls was recoloured."""
        candidates = [leaner for leaner in self._leaners if leaner[1] & colors]
        if not candidates:
            return None
        nearest = min(candidates, key=lambda each: abs(each[0].cell[0] - cell[0]) + abs(each[0].cell[1] - cell[1]))
        self._leaners.remove(nearest)
        return nearest[0]

    def _recolor(self, launched_as: str, color: str) -> None:
        self.launched[color] += 1
        self.launched[launched_as] -= 1
        if not self.launched[launched_as]:
            del self.launched[launched_as]

    @property
    def askew(self) -> list[Askew]:
        return [kiwi for kiwi, _ in self._leaners]

    def top(self, cell: Cell) -> str | None:
        return self.stacks[cell][-1].color if cell in self.stacks else None

    def groups(self) -> Iterator[Group]:
        """Every winning shape whose four crates have one player on top."""
        held: dict[str, set[Cell]] = {}
        for cell, stack in self.stacks.items():
            held.setdefault(stack[-1].color, set()).add(cell)
        for cell, stack in self.stacks.items():
            color = stack[-1].color
            for shape, cells in _groups_from(cell, self.setup.win):
                if held[color].issuperset(cells) and color in self.players:
                    yield Group(color, shape, cells)

    def one_short(self) -> set[str]:
        """The players who hold three crates of a group, and have a kiwi left for the fourth."""
        found = set[str]()
        for cell in product(range(self.rows), range(self.cols)) if self.setup.mode == "classic" else ():
            for _, cells in _groups_from(cell, self.setup.win):
                color, held = Counter(map(self.top, cells)).most_common(1)[0]
                fits = all(row < self.rows and 0 <= column < self.cols for row, column in cells)
                if color and held == len(cells) - 1 and fits and color in self.players and self.kiwis_left(color):
                    found.add(color)
        return found

    def won_with(self, landings: Sequence[Landed]) -> set[Cell]:
        """The crates of the groups that would win after these landings."""
        trial = copy(self)
        trial.stacks = self.stacks | {landed.cell: [Kiwi(landed.color, 0)] for landed in landings}
        return {cell for group in trial.groups() for cell in group.cells} if self.setup.mode == "classic" else set()

    def accounts_for(self, cell: Cell, color: str) -> bool:
        """Whether a kiwi that shows on top is no news: it is the top, or the players have overruled the camera."""
        overruled = {call.color for call in self.overruled if isinstance(call, Landed) and call.cell == cell}
        is_under_theirs = self.top(cell) in overruled and any(kiwi.color == color for kiwi in self.stacks[cell])
        return color == self.top(cell) or color in overruled or is_under_theirs

    def decided(self, frame: int) -> Outcome | None:
        groups = list(self.groups()) if self.setup.mode == "classic" else []
        if not groups:
            return None
        winners = tuple(player for player in self.players if any(group.color == player for group in groups))
        return Outcome(
            winners,
            "square" if any(group.shape == "square" for group in groups) else "line",
            frame,
            cells=tuple(sorted({cell for group in groups for cell in group.cells})),
        )

    def scores(self) -> dict[str, int]:
        count = stack_points if self.setup.mode == "classic" else majority_points
        points = count([[kiwi.color for kiwi in stack] for stack in self.stacks.values()])
        return {player: points[player] for player in self.players}

    def kiwis_left(self, color: str) -> int:
        return max(0, self.setup.kiwis.get(color, KIWIS_EACH) - self.launched[color])

    def objection(self, what: Observation) -> Doubt | None:
        if isinstance(what, Landed) and (what.under_hand or not (what.fell or self.kiwis_left(what.color))):
            return Doubt(
                Reason.UNDER_HAND if what.under_hand else Reason.NONE_LEFT, what.cell, values={"color": what.color}
            )
        return None

    def hidden_by(self, doubt: Doubt) -> list[Observation] | None:
        crates, seconds = doubt.values.get("crates"), doubt.values.get("seconds")
        if not (isinstance(crates, tuple) and isinstance(seconds, int | float) and seconds <= ONE_KIWI_SECONDS):
            return None
        return [Landed(cell, color) for cell in self.stacks if cell_name(cell) in crates for color in self.players]

    def refusal(self, what: Observation) -> Refusal | None:
        if not isinstance(what, Landed | Askew | Missed):
            return None if isinstance(what, Finished) else Refusal.OTHER_GAME
        if self.setup.players and what.color not in self.players:
            return Refusal.NOT_PLAYING
        if not isinstance(what, Missed) and not (0 <= what.cell[0] < self.rows and 0 <= what.cell[1] < self.cols):
            return Refusal.NO_SUCH_CRATE
        return None

    def board(self) -> dict[str, object]:
        crates = [[self.stacks.get((row, column), []) for column in range(self.cols)] for row in range(self.rows)]
        return {
            "stacks": [[[kiwi.color for kiwi in stack] for stack in row] for row in crates],
            "stack_ids": [[[kiwi.id for kiwi in stack] for stack in row] for row in crates],
            "askew": [{"cell": list(kiwi.cell), "color": kiwi.color} for kiwi in self.askew],
            "kiwis_left": {player: self.kiwis_left(player) for player in self.players},
        }

    @property
    def players(self) -> tuple[str, ...]:
        return self.setup.only_colors or tuple(dict.fromkeys([*self.setup.players, *self.launched]))

    @property
    def turn(self) -> str | None:
        """The next player with a kiwi after whoever launched last, so an unseen miss does not put the turn out."""
        players = self.players
        if self.setup.mode == "classic" or not self.setup.players:
            return None
        start = players.index(self.last_launcher) + 1 if self.last_launcher in players else self.setup.first
        return next((player for player in players[start:] + players[:start] if self.kiwis_left(player)), None)

    @property
    def has_begun(self) -> bool:
        return bool(self.launched)

    @property
    def pieces_lying(self) -> int:
        return len(self._leaners) + sum(map(len, self.stacks.values()))

    @property
    def share_unlaunched(self) -> float:
        return self._share_left_to(self.players)

    @property
    def is_far_from_over(self) -> bool:
        """Where colours come and go as they like, one that has launched nothing is not waited for."""
        present = tuple(self.launched) if self.setup.others_may_join else self.players
        return self._share_left_to(present) > MOST_UNLAUNCHED

    def _share_left_to(self, players: Sequence[str]) -> float:
        """A game takes two, so a second player who has yet to appear still has every kiwi."""
        absent = KIWIS_EACH * max(0, self.player_range[0] - len(players))
        supply = sum(self.setup.kiwis.get(player, KIWIS_EACH) for player in players)
        return (absent + sum(map(self.kiwis_left, players))) / (absent + supply)


def stack_points(stacks: Sequence[Sequence[str]]) -> Counter[str]:
    """Each crate pays the player on top one point for every kiwi in it."""
    points: Counter[str] = Counter()
    for stack in stacks:
        points[stack[-1]] += len(stack)
    return points


def majority_points(stacks: Sequence[Sequence[str]]) -> Counter[str]:
    """Each crate pays one point to the player with the most kiwis in it; a tie there pays nobody."""
    points: Counter[str] = Counter()
    for stack in stacks:
        (leader, most), *others = Counter(stack).most_common()
        if all(count < most for _, count in others):
            points[leader] += 1
    return points


def _colors_called(call: Call) -> set[str]:
    return {what.color for what in (call.what, call.first_called) if isinstance(what, Landed | Askew)}


@cache
def _groups_from(cell: Cell, shapes: tuple[Shape, ...]) -> list[tuple[Shape, tuple[Cell, ...]]]:
    row, column = cell
    return [
        (shape, tuple((row + down, column + across) for down, across in offsets))
        for shape in shapes
        for offsets in GROUPS[shape]
    ]
