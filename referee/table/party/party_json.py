"""A party as the pages and programs see it."""

from dataclasses import asdict

from referee.rules.setup import Setup
from referee.table.party.awards import awards
from referee.table.party.party import Party
from referee.table.party.state import PartyState


def party_json(party: Party, next_group: Setup | None) -> dict[str, object]:
    stage = party.stage
    shown = party.last if stage == "ended" else party.today
    if stage == "none" or shown is None:
        return {"id": party.link, "stage": "none"}
    return {
        "id": party.link,
        "stage": stage,
        **guests_json(shown, with_awards=stage == "ended"),
        "next": next_group and asdict(next_group),
        "can_hold_final": party.today.can_hold_final,
    }


def guests_json(party: PartyState, *, with_awards: bool) -> dict[str, object]:
    return {
        "guests": [guest.name for guest in party.listed],
        "guest_ids": [guest.id for guest in party.listed],
        "resting": [guest.name for guest in party.listed if guest.status == "resting"],
        "at_once": party.stored.at_once,
        "standings": [{"name": one.guest.name, "rounds": one.rounds, "wins": one.wins} for one in party.standings],
        "champions": [guest.name for guest in party.champions],
        "awards": [{"name": name, "text": text} for name, text in awards(party).items()] if with_awards else [],
    }
