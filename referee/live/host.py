"""What the referee says to a party between rounds. It says each thing once."""

from collections.abc import Iterator

from referee.party.awards import awards
from referee.party.party import Party
from referee.rules.setup import Setup
from referee.voice.commentary import Commentary
from referee.voice.line import SpokenLine
from referee.voice.phrases import Phrases


class Host:
    def __init__(self, party: Party, phrases: Phrases) -> None:
        self._party, self._phrases = party, phrases
        self._stage = party.stage
        self._called: object = None

    def note_start(self) -> None:
        self._called = None

    def news(self, group: Setup | None) -> Iterator[SpokenLine]:
        party, by_name = self._party, Commentary(self._phrases, Setup(""))
        reached = party.stage if party.stage != self._stage else None
        self._stage = party.stage
        if reached == "ended":
            yield by_name.line("farewell", urgent=True)
            for name, text in awards(party.standings, party.champions).items():
                yield by_name.line("award", [name], message=text)
            yield SpokenLine("", fanfare=True)
        elif reached == "decided":
            yield by_name.line("champion", party.champions)
        # After the final the party may well be over, so nobody is called until another round has been played.
        if group and (called := (self._stage, group.players, group.names)) != self._called:
            self._called = called
            if reached != "decided":
                yield Commentary(self._phrases, group).next_up(final=self._stage == "final")
