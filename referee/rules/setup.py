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
    relaunch: bool = False
    """The house rule that a kiwi which misses the box is fetched and launched again."""
    others_may_join: bool = False
    """A colour that is not among `players` joins them with its first kiwi."""

    @property
    def only_colors(self) -> tuple[str, ...]:
        """The colours that can appear in the box, or none if any can."""
        return () if self.others_may_join else self.players

    def name_of(self, player: str) -> str:
        return self.names.get(player, player)
