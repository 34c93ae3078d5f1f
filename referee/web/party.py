"""The routes about the guest list, the final and the end of the party."""

from collections.abc import Callable

from fastapi import APIRouter, Depends
from pydantic import BaseModel, Field

from referee.errors import RefereeError
from referee.evidence import history
from referee.games import check_names
from referee.language import tr
from referee.live.game_flow import GameFlow
from referee.live.loop import Live
from referee.live.screen import party_json, without_farewell
from referee.party.party import Party
from referee.storage.games import reading
from referee.web.access import host, player
from referee.web.match_thread import FirstVisible, Referee, ask

router = APIRouter(prefix="/api/party", dependencies=[Depends(player)], tags=["party"])


class GuestList(BaseModel, extra="forbid", str_max_length=200):
    guests: list[str]
    resting: list[str] = Field([], description="Those of the guests who sit out for now.")
    at_once: int | None = Field(None, ge=2, le=5, description="How many play in a round; by default, all that fit.")


async def _party_after(live: Live, change: Callable[[GameFlow, Party], None]) -> dict[str, object]:
    def changed(flow: GameFlow) -> dict[str, object]:
        flow.change_party(lambda party: change(flow, party))
        return party_json(flow)

    return await ask(live, changed)


def _first_game(flow: GameFlow) -> int:
    return flow.games.last_id + (flow.phase != "playing")


@router.get("")
def party(live: Referee, first: FirstVisible) -> dict[str, object]:
    """Each player's wins today, or since the party began if that was later; and the guest list, as it stands."""
    live.ask(lambda flow: flow.games.catch_up()).result()
    guests = live.ask(party_json).result()
    with reading(live.settings.state_dir) as games:
        return {"wins": history.wins(games.readable(games.party())), **(without_farewell(guests) if first else guests)}


@router.post("", dependencies=[Depends(host)], status_code=204)
async def new_party(live: Referee) -> None:
    """Counts wins from nothing again, starting with any game that is being played. Guest links end; no game does."""

    def begin(flow: GameFlow, party: Party) -> None:
        party.begin_again(_first_game(flow))
        flow.games.new_party(_first_game(flow))

    await _party_after(live, begin)


@router.put("/guests")
async def invite(live: Referee, asked: GuestList) -> dict[str, object]:
    """Sets the guest list. From then on, a round that names no players is for the next group."""
    check_names(asked.guests)
    guests = {name: name in asked.resting for name in asked.guests}
    return await _party_after(live, lambda flow, party: party.invite(guests, asked.at_once, _first_game(flow)))


@router.post("/final")
async def final(live: Referee) -> dict[str, object]:
    """Makes the next round a final between those with most wins."""
    return await _party_after(live, lambda flow, party: party.hold_final(flow.upcoming, flow.colors))


@router.delete("/final")
async def no_final(live: Referee) -> dict[str, object]:
    """Goes back to the heats."""
    return await _party_after(live, lambda _, party: party.call_off_final())


@router.post("/end", dependencies=[Depends(host)])
async def end(live: Referee) -> dict[str, object]:
    """Says something kind about every guest, puts the list away, and ends the guest links."""

    def end_it(flow: GameFlow, party: Party) -> None:
        if flow.phase in ("playing", "countdown"):
            raise RefereeError(tr("This game is still being played; finish it first."))
        if flow.round and flow.round.unconfirmed:
            flow.finish()
        party.end()
        flow.games.new_party(_first_game(flow))

    return await _party_after(live, end_it)
