"""The party at the table and the last one before it, kept in step with the database."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal, TypeAlias

from referee.errors import tr_error
from referee.games import game_named
from referee.records.storage.games import Games
from referee.records.storage.party import Guest, PartyRound, StoredParty
from referee.records.storage.wall_clock import Instant
from referee.rules.ruling import Ruling
from referee.rules.setup import Setup
from referee.rules.words import name_key
from referee.table.party.guest_list import FEWEST_GUESTS, MOST_GUESTS, Guests
from referee.table.party.heats import parts_of, standings
from referee.table.party.rotation import next_group, seated
from referee.table.party.state import PartyState

Stage: TypeAlias = Literal["none", "heats", "final", "decided", "ended"]


class Party:
    """For the match thread only, except that any thread may read `link`."""

    def __init__(self, games: Games) -> None:
        self._games = games
        if not (parties := games.parties()):
            games.save_parties(*(parties := [StoredParty()]))
        *earlier, latest = parties
        self._latest = self._loaded(latest)
        self._earlier = self._loaded(earlier[-1]) if earlier else None
        self._next_day = _after(latest)
        self._former_names: dict[str, int] = {}
        """A group may have been called by names that were corrected before its round began."""

    @property
    def today(self) -> PartyState:
        """A party that was left overnight is put away, so that today's rounds are not credited to its guests."""
        return self._next_day if self._latest.stored.has_lapsed else self._latest

    @property
    def last(self) -> PartyState | None:
        """The latest party with a guest list that is over."""
        return self._latest if self.today is not self._latest and self._latest.stored.guests else self._earlier

    @property
    def link(self) -> str:
        return self._latest.stored.link

    @property
    def first_round(self) -> int:
        """If none has been played yet, the one that will be first."""
        return min(self.today.stored.rounds, default=self._games.last_id + 1)

    @property
    def is_on(self) -> bool:
        return bool(self.today.stored.guests)

    @property
    def stage(self) -> Stage:
        today, last = self.today, self.last
        if today.stored.guests:
            return "final" if today.finalists else "decided" if today.champions else "heats"
        has_just_ended = last and last.stored.ended and last.stored.id + 1 == today.stored.id
        return "ended" if has_just_ended and not today.stored.rounds else "none"

    def seat(self, setup: Setup, colors: Sequence[str]) -> Setup:
        """The next group, under the house rules of `setup`. Nobody can be given a colour before two are known."""
        today, seats = self.today, self._seats(setup, colors)
        if not today.stored.guests or seats < FEWEST_GUESTS:
            return replace(setup, players=(), names={}, first=0) if self._guests_played_last(setup.game) else setup
        group = today.finalists[:seats] or next_group(today.playing, today.heats, seats)
        if not game_named(setup.game).rules.players_are_colors:
            order = seated(group, [str(place) for place in range(len(group))], today.heats)
            return replace(setup, players=tuple(guest.name for guest in order), names={}, first=0)
        in_use = sorted(colors, key=lambda color: color not in setup.players)[: len(group)]
        places = tuple(color for color in colors if color in in_use)
        names = {place: guest.name for place, guest in zip(places, seated(group, places, today.heats), strict=True)}
        return replace(setup, players=places, names=names, first=len(today.heats) % len(places))

    # What happens at the table.

    def begin_round(self, id: int, ruling: Ruling) -> None:
        today = self.today
        seats = self._guests_among(ruling, {})
        called = {guest.id for guest in today.finalists[: len(seats)]}
        is_final = len(seats) == len(ruling.state.players) >= FEWEST_GUESTS and set(seats.values()) == called
        round = PartyRound(seats=seats, final=today.stored.finals if is_final else 0)
        self._former_names.clear()
        self._change(rounds={**today.stored.rounds, id: round})

    def note(self, id: int, ruling: Ruling) -> None:
        """A round has changed. Somebody may have joined the latest one, or been put on the list meanwhile."""
        self._latest = _with_result(self._latest, id, ruling)
        self._earlier = self._earlier and _with_result(self._earlier, id, ruling)
        rounds = self.today.stored.rounds
        if id in rounds and id == max(rounds):
            round = rounds[id].model_copy(update={"seats": self._guests_among(ruling, rounds[id].seats)})
            if round != rounds[id] or ruling.outcome:
                self._change(rounds={**rounds, id: round})

    def forget(self, ids: Collection[int]) -> None:
        """These rounds have been deleted."""

        def without(party: PartyState) -> PartyState:
            rounds = {id: round for id, round in party.stored.rounds.items() if id not in ids}
            return replace(party, stored=party.stored.model_copy(update={"rounds": rounds}))

        self._keep(without(self._latest), self._earlier and without(self._earlier))

    def follow_clock(self) -> None:
        """To be called every few seconds."""
        stored = self._latest.stored
        if (active := stored.active.by_the_present_clock()) is not stored.active:
            self._keep(replace(self._latest, stored=stored.model_copy(update={"active": active})), self._earlier)

    # What the owner can ask for.

    def set_guests(self, guests: Guests) -> None:
        """A final that is still to be played is called off if a finalist stops playing."""
        playing = {guest.id for guest in guests if guest.status == "playing"}
        finalists = self.today.stored.finalists
        self._former_names |= {name_key(guest.name): guest.id for guest in self.today.listed}
        self._change(guests=guests, finalists=finalists if playing.issuperset(finalists) else ())

    def set_group_size(self, at_once: int | None) -> None:
        self._change(at_once=at_once)

    def hold_final(self, setup: Setup, colors: Sequence[str]) -> None:
        """For those with most wins. If only one child has won, the best of the others joins them."""
        today = self.today
        if not today.can_hold_final:
            raise tr_error("A final comes once everybody has played", "play another round first.")
        table = standings(today.playing, today.heats)
        count = max(FEWEST_GUESTS, min(self._seats(setup, colors), sum(one.wins > 0 for one in table)))
        self._change(finalists=tuple(one.guest.id for one in table[:count]), finals=today.stored.finals + 1)

    def call_off_final(self) -> None:
        self._change(finalists=())

    def end(self) -> None:
        """Ends the guest links too."""
        today = self.today
        ended = replace(today, stored=today.stored.model_copy(update={"ended": True}))
        self._keep(PartyState(StoredParty(id=today.stored.id + 1)), ended if self.is_on else self.last)

    def begin_again(self, in_play: int | None) -> None:
        """The same guests, with no wins and new links. A round that is `in_play` is the first."""
        today = self.today
        guests = tuple(Guest(id=guest.id, name=guest.name, status=guest.status) for guest in today.listed)
        ids = {guest.id for guest in guests}
        rounds = {}
        if in_play:
            seats = today.stored.rounds.get(in_play, PartyRound()).seats
            rounds[in_play] = PartyRound(seats={player: id for player, id in seats.items() if id in ids})
        stored = StoredParty(id=today.stored.id + 1, guests=guests, at_once=today.stored.at_once, rounds=rounds)
        self._keep(PartyState(stored), self.last)

    def carry_on(self) -> None:
        """Takes the last party out again with its wins. After a restart, a wrong clock can make a night of a minute."""
        today, last = self.today.stored, self.last
        if today.guests or not last:
            raise tr_error("There is no party to carry on with", "start one with a guest list.")
        changes = {"id": today.id + 1, "rounds": last.stored.rounds | today.rounds, "ended": False}
        self._keep(replace(last, stored=last.stored.model_copy(update={**changes, "active": Instant.now()})), None)

    def erase_names(self) -> None:
        """Of this party and the last. Its guest links go on working."""
        today = self.today.stored
        self._former_names.clear()
        rounds = dict.fromkeys(today.rounds, PartyRound())
        self._keep(PartyState(StoredParty(id=today.id, link=today.link, rounds=rounds)), None)

    def _guests_among(self, ruling: Ruling, seats: dict[str, int]) -> dict[str, int]:
        """A player is known by name only once. From then on the seat says who they are."""
        ids = self._former_names | {name_key(guest.name): guest.id for guest in self.today.listed}
        seats = dict(seats)
        for player in ruling.state.players:
            id = ids.get(name_key(ruling.state.setup.name_of(player)))
            if id and id not in seats.values():
                seats.setdefault(player, id)
        return seats

    def _guests_played_last(self, game: str) -> bool:
        rounds = {**(self._earlier.stored.rounds if self._earlier else {}), **self._latest.stored.rounds}
        return any(id in rounds and rounds[id].seats for id in self._games.ids(game, most=1))

    def _seats(self, setup: Setup, colors: Sequence[str]) -> int:
        rules = game_named(setup.game).rules
        most = min(rules.player_range[-1], self.today.stored.at_once or MOST_GUESTS)
        return min(most, len(colors)) if rules.players_are_colors else most

    def _loaded(self, stored: StoredParty) -> PartyState:
        games = self._games.readable([id for id, round in stored.rounds.items() if round.seats])
        return PartyState(stored, {game.id: parts_of(game.ruling()) for game in games})

    def _change(self, **changes: object) -> None:
        today = self.today
        stored = today.stored.model_copy(update={**changes, "active": Instant.now()})
        self._keep(replace(today, stored=stored), self.last)

    def _keep(self, latest: PartyState, earlier: PartyState | None) -> None:
        if latest.stored.id != self._latest.stored.id:
            self._former_names.clear()
        self._latest, self._earlier, self._next_day = latest, earlier, _after(latest.stored)
        self._games.save_parties(*(party.stored for party in (earlier, latest) if party))


def _after(party: StoredParty) -> PartyState:
    """It keeps the link, since a television shows the code before the day's first round."""
    return PartyState(StoredParty(id=party.id + 1, link=party.link))


def _with_result(party: PartyState, id: int, ruling: Ruling) -> PartyState:
    if id not in party.stored.rounds or (parts := parts_of(ruling)) == party.results.get(id, {}):
        return party
    return replace(party, results={**party.results, id: parts})
