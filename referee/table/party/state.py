"""What follows from a party's guest list and the results of its rounds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from referee.records.storage.party import Guest, StoredParty
from referee.table.party.heats import Heat, Part, Standing, standings


@dataclass(frozen=True, eq=False)
class PartyState:
    stored: StoredParty
    results: Mapping[int, Mapping[str, Part]] = field(default_factory=dict)
    """For each round's id, what each of its players did."""

    @cached_property
    def listed(self) -> list[Guest]:
        return [guest for guest in self.stored.guests if guest.status != "left"]

    @cached_property
    def playing(self) -> list[Guest]:
        return [guest for guest in self.stored.guests if guest.status == "playing"]

    @cached_property
    def heats(self) -> list[Heat]:
        """The rounds that guests have played to a result, oldest first."""
        return [heat for id in sorted(self.stored.rounds) if (heat := self._heat(id))]

    @cached_property
    def parts(self) -> list[Part]:
        """What anybody did in those rounds, on the list or not."""
        return [part for id in self.stored.rounds if self._heat(id) for part in self.results[id].values()]

    @cached_property
    def standings(self) -> list[Standing]:
        """Of those who have gone home, only a champion is still shown."""
        shown = [guest for guest in self.stored.guests if guest.status != "left" or guest in self.champions]
        return standings(shown, self.heats)

    @cached_property
    def finalists(self) -> list[Guest]:
        """Those whose final is still to be won."""
        by_id = {guest.id: guest for guest in self.stored.guests}
        return [] if self._winners_of(self.stored.finals) else [by_id[id] for id in self.stored.finalists]

    @cached_property
    def champions(self) -> list[Guest]:
        """The winners of the latest final that anybody won, unless another has been called."""
        winners = (self._winners_of(final) for final in range(self.stored.finals, 0, -1))
        return [] if self.finalists else next(filter(None, winners), [])

    @property
    def can_hold_final(self) -> bool:
        """Everybody has played, and somebody has won."""
        table = standings(self.playing, self.heats)
        return not self.finalists and all(one.rounds for one in table) and any(one.wins for one in table)

    def names_in(self, round: int) -> dict[str, str]:
        """What its players who are guests are called now."""
        names = {guest.id: guest.name for guest in self.stored.guests}
        return {player: names[id] for player, id in self.stored.rounds[round].seats.items()}

    def _heat(self, round: int) -> Heat:
        seats = self.stored.rounds[round].seats
        return {seats[player]: part for player, part in self.results.get(round, {}).items() if player in seats}

    def _winners_of(self, final: int) -> list[Guest]:
        for id, round in sorted(self.stored.rounds.items()):
            if final and round.final == final and (won := [id for id, part in self._heat(id).items() if part.won]):
                return [guest for guest in self.stored.guests if guest.id in won]
        return []
