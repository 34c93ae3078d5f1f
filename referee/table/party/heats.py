"""What each child did in a round, and the standings that follow."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from referee.games import GAMES
from referee.games.words import Feats
from referee.records.storage.party import Guest
from referee.rules.ruling import Ruling


@dataclass(frozen=True)
class Part:
    place: str
    """Their colour, or their place in the throwing order."""
    won: bool
    game: str
    feats: Feats


Heat: TypeAlias = Mapping[int, Part]
"""By each guest's id."""


def parts_of(ruling: Ruling) -> dict[str, Part]:
    """By player, unless the round is unfinished or abandoned. A provisional one was played, but is nobody's win."""
    state, parts = ruling.state, {}
    if not (ruling.outcome and ruling.outcome.winners):
        return {}
    for position, player in enumerate(state.players):
        won = player in ruling.outcome.winners and not ruling.provisional
        place = player if state.players_are_colors else str((position - state.setup.first) % len(state.players))
        parts[player] = Part(place, won, state.setup.game, GAMES[state.setup.game].words.feats(state, player))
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

    def good_shots(self, game: str | None = None) -> int:
        return sum(part.feats.good_shots for part in self.parts if game in (None, part.game))


def standings(guests: Iterable[Guest], heats: Sequence[Heat]) -> list[Standing]:
    """Most wins first, and then whoever landed most in a round."""
    everybody = [Standing(guest, [heat[guest.id] for heat in heats if guest.id in heat]) for guest in guests]
    return sorted(everybody, key=lambda one: (-one.wins, -one.good_shots() / max(1, one.rounds)))
