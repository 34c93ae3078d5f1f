"""What is agreed before a game starts."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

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

    def name_of(self, player: str) -> str:
        return self.names.get(player, player)
