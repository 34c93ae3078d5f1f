"""What each child did in a round, and the standings that follow."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from referee.games.kiwis.rules import KiwiState
from referee.records.storage.party import Guest
from referee.rules.log import Landed
from referee.rules.ruling import Ruling


@dataclass(frozen=True)
class Part:
    place: str
    """Their colour, or their place in the throwing order."""
    won: bool = False
    kiwis: int = 0
    """That landed flat."""
    tower: int = 0
    """The tallest stack that they ended on top of."""
    hits: int = 0
    haul: int = 0
    """The most balloons from one hit."""


Heat: TypeAlias = Mapping[int, Part]
"""By each guest's id."""


def parts_of(ruling: Ruling) -> dict[str, Part]:
    """By player, unless the round is unfinished or abandoned. A provisional one was played, but is nobody's win."""
    state, parts = ruling.state, {}
    if not (ruling.outcome and ruling.outcome.winners):
        return {}
    for position, player in enumerate(state.players):
        won = player in ruling.outcome.winners and not ruling.provisional
        if isinstance(state, KiwiState):
            kiwis = sum(isinstance(e.call.what, Landed) and e.call.what.color == player for e in state.events)
            tower = max((len(stack) for stack in state.stacks.values() if stack[-1].color == player), default=0)
            part = Part(player, won, kiwis, tower)
        else:
            owed = [e.facts.get("collected") for e in state.events if e.facts.get("player") == player]
            hauls = [count for count in owed if isinstance(count, int) and count]
            place = (position - state.setup.first) % len(state.players)
            part = Part(str(place), won, hits=len(hauls), haul=max(hauls, default=0))
        parts[player] = part
    return parts


@dataclass(frozen=True)
class Standing:
    guest: Guest
    parts: Sequence[Part]

    @property
    def rounds(self) -> int:
        return len(self.parts)

    @property
    def wins(self) -> int:
        return sum(part.won for part in self.parts)

    @property
    def kiwis(self) -> int:
        return sum(part.kiwis for part in self.parts)

    @property
    def hits(self) -> int:
        return sum(part.hits for part in self.parts)


def standings(guests: Iterable[Guest], heats: Sequence[Heat]) -> list[Standing]:
    """Most wins first, and then whoever landed most in a round."""
    everybody = [Standing(guest, [heat[guest.id] for heat in heats if guest.id in heat]) for guest in guests]
    return sorted(everybody, key=lambda one: (-one.wins, -(one.kiwis + one.hits) / max(1, one.rounds)))
