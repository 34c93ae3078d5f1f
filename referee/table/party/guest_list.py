"""Changes to the guest list. Each is about the children whom it names, so two phones never undo each other's."""

from collections.abc import Mapping
from typing import TypeAlias

from referee.errors import tr_error
from referee.games import check_names, check_printable
from referee.records.storage.party import Guest
from referee.rules.words import same_name, tidy
from referee.table.party.rotation import turns_had
from referee.table.party.state import PartyState

Guests: TypeAlias = tuple[Guest, ...]

# A game needs two.
FEWEST_GUESTS = 2
# A school class, with some to spare.
MOST_GUESTS = 40


def invited(party: PartyState, resting: Mapping[str, bool]) -> Guests:
    """With these names on it, each with whether they sit out for now. A child who comes back has their wins again."""
    check_names(resting)
    check_printable(resting)
    guests = {guest.id: guest for guest in party.stored.guests}
    for name, rests in resting.items():
        known = (guest for guest in (*party.listed, *party.stored.guests) if same_name(guest.name, name))
        guest = next(known, Guest(id=max(guests, default=0) + 1, name=name, status="left"))
        guests[guest.id] = _with_break(party, guest, rests).model_copy(update={"name": tidy(name)})
    return _checked(guests)


def changed(party: PartyState, id: int, name: str | None = None, resting: bool | None = None) -> Guests:
    guest = _listed(party, id)
    if name is not None:
        check_names([name])
        check_printable([name])
        guest = guest.model_copy(update={"name": tidy(name)})
    return _with(party, guest if resting is None else _with_break(party, guest, resting))


def without(party: PartyState, id: int) -> Guests:
    return _with(party, _listed(party, id).model_copy(update={"status": "left"}))


def _listed(party: PartyState, id: int) -> Guest:
    for guest in party.listed:
        if guest.id == id:
            return guest
    raise tr_error("That child is no longer on the guest list", "add them again.")


def _with_break(party: PartyState, guest: Guest, rests: bool) -> Guest:
    """Whoever joins in is not owed the rounds that they missed."""
    if rests or guest.status == "playing":
        return guest.model_copy(update={"status": "resting" if rests else "playing"})
    fewest = min((turns_had(other, party.heats) for other in party.playing), default=0)
    behind = max(0, fewest - turns_had(guest, party.heats))
    return guest.model_copy(update={"status": "playing", "excused": guest.excused + behind})


def _with(party: PartyState, guest: Guest) -> Guests:
    return _checked({one.id: one for one in (*party.stored.guests, guest)})


def _checked(guests: Mapping[int, Guest]) -> Guests:
    listed = [guest for guest in guests.values() if guest.status != "left"]
    if sum(guest.status == "playing" for guest in listed) < FEWEST_GUESTS or len(listed) > MOST_GUESTS:
        raise tr_error("A party needs {fewest} to {most} guests who play.", fewest=FEWEST_GUESTS, most=MOST_GUESTS)
    check_names(guest.name for guest in listed)
    return tuple(guests.values())
