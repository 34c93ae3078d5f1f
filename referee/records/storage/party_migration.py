"""Takes parties into version 3 of games.sqlite. Before it, a party was party.json and a range of games and dates."""

import sqlite3
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, TypeAdapter, ValidationError

from referee.records.storage.party import NIGHT_SECONDS, Guest, PartyRound, StoredParty, is_a_night, new_link
from referee.records.storage.private_file import read_choice
from referee.records.storage.wall_clock import Instant
from referee.rules.setup import Setup
from referee.rules.words import name_key

FILE = "party.json"
# No longer used, or drafts that a full disk left behind. The room that they take may be needed for migrating.
LEFTOVERS = ("clock.json", "games.spare", ".party*", ".clock*")


class _Guest(BaseModel):
    name: str
    resting: bool = False
    excused: int = 0


class _File(BaseModel):
    version: Literal[1] = 1
    id: str = ""
    guests: tuple[_Guest, ...] = ()
    at_once: int | None = None
    first_game: int = 1
    finalists: tuple[str, ...] = ()
    final_from: int = 0
    last_game: int | None = None
    changed: float = 0


def earlier_parties(db: sqlite3.Connection, state_dir: Path) -> list[StoredParty]:
    """From a database of version 2. The present party is last, after any guest list that is over."""
    # With no file, nobody can tell whether a party was ended, so no earlier link may work.
    file = read_choice(state_dir / FILE, _File, "enter the guests again") or _File(id=new_link())
    starts = dict(db.execute("SELECT id, started + 0 FROM games WHERE started BETWEEN 0 AND 1e10 ORDER BY id"))
    (first_game,) = db.execute("SELECT total(first_game) FROM parties").fetchone()
    active, today = max([file.changed, *list(starts.values())[-1:]]), dict[int, PartyRound]()
    later = active
    for id, started in reversed(starts.items()):
        if id < first_game or is_a_night(started, later):
            break
        today[id], later = PartyRound(), started
    present = StoredParty(id=2, link=file.id, active=Instant(wall=active), rounds=today)
    if not file.guests:
        return [present]
    listed = _with_guests(db, file, starts)
    if listed.ended or active - listed.active.wall > NIGHT_SECONDS:
        return [listed, present]
    return [listed.model_copy(update={"rounds": today | listed.rounds})]


def delete(state_dir: Path, *patterns: str) -> None:
    for path in (path for pattern in patterns for path in state_dir.glob(pattern)):
        with suppress(OSError):
            path.unlink()


def _with_guests(db: sqlite3.Connection, file: _File, starts: Mapping[int, float]) -> StoredParty:
    guests = tuple(
        Guest(id=id, name=guest.name, status="resting" if guest.resting else "playing", excused=guest.excused)
        for id, guest in enumerate(file.guests, 1)
    )
    ids = {name_key(guest.name): guest.id for guest in guests}
    finalists = tuple(ids[key] for key in map(name_key, file.finalists) if key in ids)
    active, rounds = file.changed, dict[int, PartyRound]()
    for id, started in starts.items():
        if file.first_game <= id <= (id if file.last_game is None else file.last_game):
            if started - active > NIGHT_SECONDS:
                break
            seats = _seats(db, id, ids)
            is_final = finalists and id >= file.final_from and set(seats.values()) == set(finalists)
            active, rounds[id] = max(active, started), PartyRound(seats=seats, final=1 if is_final else 0)
    return StoredParty(
        link=file.id,
        active=Instant(wall=active),
        guests=guests,
        at_once=file.at_once,
        rounds=rounds,
        finals=1 if finalists else 0,
        finalists=finalists,
        ended=file.last_game is not None,
    )


def _seats(db: sqlite3.Connection, game: int, ids: Mapping[str, int]) -> dict[str, int]:
    (text,) = db.execute("SELECT CAST(setup AS BLOB) FROM games WHERE id = ?", (game,)).fetchone()
    with suppress(ValidationError):
        setup = TypeAdapter(Setup).validate_json(text)
        keys = {player: name_key(setup.name_of(player)) for player in (*setup.players, *setup.names)}
        return {player: ids[key] for player, key in keys.items() if key in ids}
    return {}
