"""What is agreed before a game starts."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from referee.errors import RefereeError
from referee.rules.words import LONGEST_NAME, name_key

Mode: TypeAlias = Literal["classic", "turns"]
Shape: TypeAlias = Literal["square", "line", "diagonal"]

SHAPES: tuple[Shape, ...] = ("square", "line", "diagonal")
KIWIS_EACH = 10
BALLOONS = 30
RABBITS = 7

MOST_PIECES = 200


@dataclass(frozen=True)
class Setup:
    game: str
    players: tuple[str, ...] = ()
    """Kiwis: the colours in play, or none for those that appear. Splash: names in throwing order."""
    mode: Mode = "classic"
    win: tuple[Shape, ...] = SHAPES
    first: int = 0
    """The position in `players` of whoever starts."""
    names: dict[str, str] = field(default_factory=dict)
    """Who plays a colour, where the players would rather hear a name."""
    kiwis: dict[str, int] = field(default_factory=dict)
    """The colours that have other than ten kiwis."""
    balloons: int = BALLOONS
    rabbits: int = RABBITS

    def __post_init__(self) -> None:
        for name in (*self.players, *self.names.values()):
            if not name.strip() or len(name) > LONGEST_NAME:
                raise RefereeError(f"A name is empty or too long; give each one 1 to {LONGEST_NAME} characters.")
        earlier = set[str]()
        for name in self.players:
            if name_key(name) in earlier:
                raise RefereeError(f"{name!r} is listed twice; give every player a name of their own.")
            earlier.add(name_key(name))
        if not self.win or not set(self.win) <= set(SHAPES):
            raise RefereeError(f"The winning shapes must be one or more of {', '.join(SHAPES)}.")
        if self.first < 0 or (self.players and self.first >= len(self.players)):
            raise RefereeError("The player chosen to start is not in the game; choose one of the players.")
        if not all(1 <= count <= MOST_PIECES for count in (*self.kiwis.values(), self.balloons, self.rabbits)):
            raise RefereeError(f"A piece count is out of range; give a number from 1 to {MOST_PIECES}.")

    def name_of(self, player: str) -> str:
        return self.names.get(player, player)
