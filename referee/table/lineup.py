"""Who plays the next round, and by which house rules."""

import time
from contextlib import suppress
from dataclasses import replace

from referee.errors import RefereeError
from referee.games import agree, check_names, game_named
from referee.records.storage.games import Games
from referee.rules.setup import Setup
from referee.table.game_tables import GameTable
from referee.table.party.party import Party

# After this long with no launch, other people are at the table: longer than a trip to the loo, shorter than a meal.
IDLE_SECONDS = 10 * 60
# How many stored games are looked through at a restart, to find where the present family began.
MOST_RECALLED = 20


class Lineup:
    """What was asked for comes first, then a party's next group, then the same as last time."""

    def __init__(self, games: Games, party: Party) -> None:
        self._games, self._party = games, party
        self._asked_for: Setup | None = None
        self._begun_with: Setup | None = None
        self._first_round = _first_of_the_family(games)
        """Earlier rounds were other people's."""
        self._active: float | None = None

    @property
    def has_played(self) -> bool:
        """Whether the people at the table have."""
        return self._first_round <= self._games.last_id

    def upcoming(self, table: GameTable) -> Setup:
        if self._asked_for and self._asked_for.game == table.game:
            with suppress(RefereeError):  # A new calibration may lack its colours.
                return self.agreed(self._asked_for, table)
        return self.following(table)

    def following(self, table: GameTable) -> Setup:
        """For a round that nobody asks for."""
        return _opened(self._party.seat(self._as_last_time(table), list(table.table.swatches)), table)

    def agreed(self, setup: Setup, table: GameTable) -> Setup:
        """At a party, a round that names nobody is for the next group."""
        is_for_guests = self._party.is_on and not (setup.players or setup.names)
        setup = agree(self._party.seat(setup, list(table.table.swatches)) if is_for_guests else setup, table.colors)
        check_names(map(setup.name_of, setup.players or dict.fromkeys([*table.colors, *setup.names])))
        return _opened(setup, table)

    def ask_for(self, setup: Setup | None) -> None:
        self._asked_for, self._active = setup, None

    def note_start(self) -> None:
        self._asked_for, self._begun_with, self._active = None, self._asked_for, None

    def note_practice(self) -> None:
        """The round that was asked for is still to come."""
        self._asked_for = self._begun_with

    def note_play(self, round_id: int) -> None:
        self._first_round, self._active = min(self._first_round, round_id), None

    def lapses(self, now: float) -> bool:
        """Forgets the names and rules once the table has been idle for long, and then says so once."""
        if self._active is None or self._party.is_on:
            self._active = now
        if now - self._active < IDLE_SECONDS:
            return False
        self._asked_for = self._begun_with = None
        self._first_round, self._active = self._games.last_id + 1, float("inf")
        return True

    def _as_last_time(self, table: GameTable) -> Setup:
        options = game_named(table.game).options
        with suppress(RefereeError):
            if last := self._games.latest(table.game):
                is_theirs = last.id >= self._first_round or self._party.is_on
                return (
                    options.once_more(last.ruling().state, table.colors)
                    if is_theirs
                    else options.for_newcomers(last.setup)
                )
        return Setup(table.game)


def _opened(setup: Setup, table: GameTable) -> Setup:
    """With no calibration, the list of players is what gives the colours their names, so it must hold."""
    is_open = game_named(setup.game).rules.players_are_colors and not (table.learning and setup.players)
    return replace(setup, others_may_join=is_open)


def _first_of_the_family(games: Games) -> int:
    """The first round since the table was last idle for long."""
    first, later = games.last_id + 1, time.time()
    for game in games.readable(games.ids(most=MOST_RECALLED)):
        if later - game.started - (game.log[-1].time if game.log else 0) >= IDLE_SECONDS:
            break
        first, later = game.id, game.started
    return first
