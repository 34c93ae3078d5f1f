"""Tells the party what came of each round, and says between rounds who is next and who has won."""

from collections.abc import Callable, Collection, Iterator

from referee.games import USUAL_GAME
from referee.records.storage.games import Games
from referee.rules.ruling import Ruling
from referee.rules.setup import Setup
from referee.table.party.awards import awards
from referee.table.party.party import Party
from referee.table.voice.commentary import Commentary
from referee.table.voice.line import SpokenLine
from referee.table.voice.phrases import Phrases


class Host:
    """For the match thread only."""

    def __init__(self, games: Games, phrases: Phrases) -> None:
        self.party, self._phrases = Party(games), phrases
        self.on_forget: Callable[[Collection[int]], None] = lambda ids: None
        self._newest_round = games.last_id
        self._called: object = None
        self._cheered, self._thanked = self._champions, self._ended

    def note(self, round_id: int, ruling: Ruling) -> None:
        """A round has begun or changed."""
        if round_id > self._newest_round:
            self._newest_round, self._called = round_id, None
            self.party.begin_round(round_id, ruling)
        self.party.note(round_id, ruling)

    def forget(self, *round_ids: int) -> None:
        """These rounds have been deleted."""
        self.party.forget(round_ids)
        self.on_forget(round_ids)

    def news(self, group: Setup | None) -> Iterator[SpokenLine]:
        """It says each thing once."""
        party, by_name = self.party, Commentary(self._phrases, Setup(USUAL_GAME))
        if party.stage == "ended" and party.last and self._thanked != self._ended:
            self._thanked = self._ended
            yield by_name.line("farewell", urgent=True)
            for name, text in awards(party.last).items():
                yield by_name.line("award", [name], message=text)
            yield SpokenLine("", fanfare=True)
        is_just_decided = bool(self._champions) and self._champions != self._cheered
        self._cheered = self._champions
        if is_just_decided:
            yield by_name.line("champion", [guest.name for guest in party.today.champions])
        # After the final the party may well be over, so nobody is called until another round has been played.
        if group and (called := (party.stage, group.players, group.names)) != self._called:
            self._called = called
            if not is_just_decided:
                yield Commentary(self._phrases, group).next_up(final=party.stage == "final")

    @property
    def _champions(self) -> list[int]:
        return [guest.id for guest in self.party.today.champions]

    @property
    def _ended(self) -> int | None:
        return self.party.last.stored.id if self.party.last else None
