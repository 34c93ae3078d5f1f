"""The routes about the guest list, the final and the end of the party. Only the owner can change them."""

from collections.abc import Callable
from typing import TypeAlias

from fastapi import APIRouter, Depends, HTTPException
from pydantic import BaseModel, Field

from referee.errors import tr_error
from referee.games import check_names
from referee.language import tr
from referee.records.evidence import history
from referee.records.storage.games import reading
from referee.table.game_flow import GameFlow
from referee.table.loop import Live
from referee.table.party import guest_list
from referee.table.party.party import Party
from referee.table.party.party_json import guests_json, party_json
from referee.table.screen import without_farewell
from referee.web.access import OWNER, player
from referee.web.match_thread import FirstVisible, Referee, ask

router = APIRouter(prefix="/api/party", tags=["party"])

Json: TypeAlias = dict[str, object]


class GuestList(BaseModel, extra="forbid", str_max_length=200):
    guests: list[str]
    resting: list[str] = Field([], description="Those of these guests who sit out for now.")
    at_once: int | None = Field(
        None, ge=2, le=5, description="How many play in a round, or null for all that fit. Left out, it stays as it is."
    )


class GuestChange(BaseModel, extra="forbid", str_max_length=200):
    name: str | None = None
    resting: bool | None = None


async def _party_after(live: Live, change: Callable[[GameFlow, Party], None]) -> Json:
    def changed(flow: GameFlow) -> Json:
        change(flow, flow.host.party)
        flow.party_changed()
        return party_json(flow.host.party, flow.next_group)

    return await ask(live, changed)


@router.get("", dependencies=[Depends(player)])
def party(live: Referee, first: FirstVisible) -> Json:
    """Each player's wins today, or since the party began if that was later; and the guest list, as it stands."""
    today, guests = live.ask(
        lambda flow: (flow.host.party.today, party_json(flow.host.party, flow.next_group))
    ).result()
    with reading(live.settings.state_dir) as games:
        wins = history.wins(games.readable(sorted(today.stored.rounds)), today.names_in)
    return {"wins": wins, **(without_farewell(guests) if first else guests)}


@router.get("/last", dependencies=OWNER)
async def last(live: Referee) -> Json:
    """The guests and awards of the latest party that is over."""
    if over := await ask(live, lambda flow: flow.host.party.last):
        return guests_json(over, with_awards=True)
    raise HTTPException(404, tr("No party has ended yet; start one with a guest list."))


@router.post("/last", dependencies=OWNER)
async def carry_on(live: Referee) -> Json:
    """Makes that party the present one again, with its wins."""
    return await _party_after(live, lambda _, party: party.carry_on())


@router.post("", dependencies=OWNER, status_code=204)
async def new_party(live: Referee) -> None:
    """Counts wins from nothing again, starting with any game that is being played. Guest links end; no game does."""
    await _party_after(
        live, lambda flow, party: party.begin_again(flow.current.id if flow.phase == "playing" else None)
    )


@router.put("/guests", dependencies=OWNER)
async def invite(live: Referee, asked: GuestList) -> Json:
    """Puts these names on the guest list, and takes none off. A round that names no players is for the next group."""
    check_names(asked.guests)

    def add(flow: GameFlow, party: Party) -> None:
        party.set_guests(guest_list.invited(party.today, {name: name in asked.resting for name in asked.guests}))
        if "at_once" in asked.model_fields_set:
            party.set_group_size(asked.at_once)

    return await _party_after(live, add)


@router.patch("/guests/{id}", dependencies=OWNER)
async def change_guest(live: Referee, id: int, asked: GuestChange) -> Json:
    """Corrects the name of one of the `guest_ids`, or begins or ends their break. They keep their wins."""
    return await _party_after(
        live, lambda _, party: party.set_guests(guest_list.changed(party.today, id, asked.name, asked.resting))
    )


@router.delete("/guests/{id}", dependencies=OWNER)
async def remove_guest(live: Referee, id: int) -> Json:
    """For a child who has gone home. Put on the list again, they have their wins back."""
    return await _party_after(live, lambda _, party: party.set_guests(guest_list.without(party.today, id)))


@router.post("/final", dependencies=OWNER)
async def final(live: Referee) -> Json:
    """Makes the next round a final between those with most wins."""
    return await _party_after(live, lambda flow, party: party.hold_final(flow.upcoming, flow.colors))


@router.delete("/final", dependencies=OWNER)
async def no_final(live: Referee) -> Json:
    """Goes back to the heats."""
    return await _party_after(live, lambda _, party: party.call_off_final())


@router.post("/end", dependencies=OWNER)
async def end(live: Referee) -> Json:
    """Says something kind about every guest, puts the list away, and ends the guest links."""

    def end_it(flow: GameFlow, party: Party) -> None:
        if flow.phase in ("playing", "countdown"):
            raise tr_error("This game is still being played", "finish it first.")
        if flow.round and flow.round.unconfirmed:
            flow.finish()
        party.end()

    return await _party_after(live, end_it)
