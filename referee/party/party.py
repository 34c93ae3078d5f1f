"""The party as it stands. Only the guest list is stored; the rest is worked out from the games."""

import secrets
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, TypeAlias

from referee.errors import RefereeError
from referee.games import check_names, check_printable, game_named
from referee.language import tr
from referee.party.heats import Heat, Standing, heat_of, standings
from referee.party.rotation import next_group, seated, turns_had
from referee.rules.ruling import Ruling, judge
from referee.rules.setup import Setup
from referee.rules.words import name_key, tidy
from referee.storage.games import NIGHT_SECONDS, Games
from referee.storage.party import Guest, StoredParty, load_party, save_party

Stage: TypeAlias = Literal["none", "heats", "final", "decided", "ended"]

FEWEST_GUESTS, MOST_GUESTS = 2, 40


class Party:
    """For the match thread only, except that any thread may read `stored`."""

    def __init__(self, state_dir: Path, games: Games) -> None:
        self._state_dir, self._games = state_dir, games
        self.stored = load_party(state_dir)
        self._heats: dict[int, Heat] = {}
        self._active, self._moved = self.stored.changed, 0.0
        self.reload()

    def reload(self) -> None:
        self._follow_clock()
        self._heats = {}
        ids = [id for id in reversed(self._games.ids()) if self._includes(id)] if self.stored.guests else []
        for game in self._games.readable(ids):
            if game.started - self._active > NIGHT_SECONDS:
                break
            self._heats[game.id] = heat_of(judge(game_named(game.setup.game).rules, game.setup, game.log))
            self._active = max(self._active, game.started)

    def note(self, id: int, ruling: Ruling) -> None:
        """A round has begun or changed."""
        if self.stage != "none" and self._includes(id):
            self._heats[id], self._active = heat_of(ruling), time.time()

    @property
    def stage(self) -> Stage:
        """A list that was left overnight is put away, so that today's rounds are not credited to yesterday's guests."""
        self._follow_clock()
        stored = self.stored
        if not stored.guests or time.time() - self._active > NIGHT_SECONDS:
            return "none"
        if stored.last_game is not None:
            return "ended" if stored.last_game == self._games.last_id else "none"
        return "heats" if not stored.finalists else "decided" if self.champions else "final"

    @property
    def is_on(self) -> bool:
        return self.stage not in ("none", "ended")

    @property
    def standings(self) -> list[Standing]:
        return standings((guest.name for guest in self.stored.guests), self._played)

    @property
    def champions(self) -> list[str]:
        finalists = {name_key(name): name for name in self.stored.finalists}
        for id, heat in sorted(self._heats.items()):
            is_final = id >= self.stored.final_from and heat.keys() == finalists.keys()
            if is_final and (winners := [finalists[key] for key, part in heat.items() if part.won]):
                return winners
        return []

    @property
    def can_hold_final(self) -> bool:
        """Everybody has played, and somebody has won."""
        present = {guest.name for guest in self._present}
        table = [one for one in self.standings if one.name in present]
        return (
            self.stage in ("heats", "decided") and all(one.rounds for one in table) and any(one.wins for one in table)
        )

    def seat(self, setup: Setup, colors: Sequence[str]) -> Setup:
        """The next group, under the house rules of `setup`. Nobody can be given a colour before two are known."""
        if not self.is_on:
            is_the_partys = (
                any(id in self._heats for id in self._games.ids(setup.game, most=1)) if self._heats else False
            )
            return replace(setup, players=(), names={}, first=0) if is_the_partys else setup
        heats, seats = self._played, self._seats(setup, colors)
        if seats < FEWEST_GUESTS:
            return setup
        group = self.stored.finalists[:seats] if self.stage == "final" else next_group(self._present, heats, seats)
        if not game_named(setup.game).rules.players_are_colors:
            order = seated(group, [str(place) for place in range(len(group))], heats)
            return replace(setup, players=order, names={}, first=0)
        in_use = sorted(colors, key=lambda color: color not in setup.players)[: len(group)]
        places = tuple(color for color in colors if color in in_use)
        names = dict(zip(places, seated(group, places, heats), strict=True))
        return replace(setup, players=places, names=names, first=len(heats) % len(places))

    def invite(self, resting: Mapping[str, bool], at_once: int | None, first_game: int) -> None:
        """Sets the guest list: each name, and whether they sit out for now. A new list counts from `first_game`."""
        if sum(not rests for rests in resting.values()) < FEWEST_GUESTS or len(resting) > MOST_GUESTS:
            raise RefereeError(
                tr("A party needs {fewest} to {most} guests who play.", fewest=FEWEST_GUESTS, most=MOST_GUESTS)
            )
        check_names(resting)
        check_printable(resting)
        is_new = not self.is_on
        party = StoredParty(id=self.stored.id, first_game=first_game) if is_new else self.stored
        heats = [] if is_new else self._played
        known = {name_key(guest.name): guest for guest in party.guests}
        fewest = min((turns_had(guest, heats) for guest in party.guests if not guest.resting), default=0)
        guests = []
        for name, rests in resting.items():
            before = known.get(name_key(name), Guest(name=name, resting=True))
            behind = max(0, fewest - turns_had(before, heats)) if before.resting else 0
            guests.append(Guest(name=tidy(name), resting=rests, excused=before.excused + behind))
        present = {guest.name for guest in guests if not guest.resting}
        is_final_on = self.stage == "decided" or present.issuperset(party.finalists)
        self._keep(party, guests=tuple(guests), at_once=at_once, finalists=party.finalists if is_final_on else ())
        if is_new:
            self.reload()

    def hold_final(self, setup: Setup, colors: Sequence[str]) -> None:
        """For those with most wins. If only one child has won, the best of the others joins them."""
        if not self.can_hold_final:
            raise RefereeError(tr("A final comes once everybody has played; play another round first."))
        present = {guest.name for guest in self._present}
        table = [one for one in self.standings if one.name in present]
        count = max(FEWEST_GUESTS, min(self._seats(setup, colors), sum(one.wins > 0 for one in table)))
        finalists = tuple(one.name for one in table[:count])
        self._keep(self.stored, finalists=finalists, final_from=self._games.last_id + 1)

    def call_off_final(self) -> None:
        if self.stage == "final":
            self._keep(self.stored, finalists=())

    def end(self) -> None:
        """Ends the guest links too."""
        self._keep(self.stored if self.is_on else StoredParty(), id=secrets.token_hex(8), last_game=self._games.last_id)

    def begin_again(self, first_game: int) -> None:
        """The same guests, with no wins and new links."""
        guests = tuple(Guest(name=guest.name, resting=guest.resting) for guest in self.stored.guests if self.is_on)
        party = StoredParty(id=secrets.token_hex(8), guests=guests, at_once=self.stored.at_once, first_game=first_game)
        self._keep(party)
        self.reload()

    @property
    def _present(self) -> list[Guest]:
        return [guest for guest in self.stored.guests if not guest.resting]

    @property
    def _played(self) -> list[Heat]:
        return [heat for _, heat in sorted(self._heats.items()) if heat]

    def _includes(self, id: int) -> bool:
        last = self.stored.last_game
        return self.stored.first_game <= id <= (id if last is None else last)

    def _seats(self, setup: Setup, colors: Sequence[str]) -> int:
        rules = game_named(setup.game).rules
        most = min(rules.player_range[-1], self.stored.at_once or MOST_GUESTS)
        return min(most, len(colors)) if rules.players_are_colors else most

    def _follow_clock(self) -> None:
        """The list moves with the games, or a clock that is put forward would pass for a night."""
        if jump := self._games.seconds_moved() - self._moved:
            self._moved, self._active = self._moved + jump, self._active + jump
            self.stored = self.stored.model_copy(update={"changed": self.stored.changed + jump})
            with suppress(RefereeError):
                save_party(self._state_dir, self.stored)

    def _keep(self, party: StoredParty, **changes: object) -> None:
        party = party.model_copy(update={**changes, "changed": time.time()})
        save_party(self._state_dir, party)
        self.stored, self._active = party, party.changed
