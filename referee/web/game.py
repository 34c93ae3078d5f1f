"""The routes that start, show and correct a game."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Annotated, Literal, TypeAlias

from fastapi import APIRouter, Body, Depends, HTTPException, Query
from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, with_config

from referee.language import tr
from referee.records.storage.keys import Role
from referee.rules.log import Askew, Correction, Landed, Missed, Seated, Skipped, Thrown, TurnOf
from referee.rules.setup import Setup
from referee.table.game_flow import GameFlow
from referee.table.loop import Live
from referee.table.screen import round_json
from referee.table.teaching import Teacher
from referee.web.access import Player, player
from referee.web.match_thread import FirstVisible, Referee, TheTeacher, ask

router = APIRouter(prefix="/api/game", tags=["game"])

# The answer to a correction waits for its lesson, so that a program can rely on it, but no longer than this.
LEARNING_SECONDS = 2.0


async def _visible(live: Referee, first: FirstVisible) -> None:
    """To a party's guest, the last game of an earlier party does not exist."""
    if first and await ask(live, lambda flow: flow.round is not None and flow.round.id < first):
        raise HTTPException(404, tr("No game has been played yet; start one."))


STARTING = [Depends(player)]
CHANGING = [*STARTING, Depends(_visible)]


# Checking the length also refuses half a surrogate pair, which could be neither stored nor sent.
@with_config(ConfigDict(extra="forbid", str_max_length=200))
@dataclass(frozen=True)
class NewGame(Setup):
    """`others_may_join` is ignored, so that a game's `setup` can be sent back."""

    def setup(self) -> Setup:
        return Setup(**vars(self))


EnteredCall: TypeAlias = Annotated[Landed | Askew | Missed | Thrown | Skipped, Field(discriminator="type")]
CORRECTION = TypeAdapter[Correction](Correction)


class _Change(BaseModel, extra="forbid"):
    """The part of one of the log's corrections that the players may give."""

    def correction(self) -> Correction:
        return CORRECTION.validate_python(dict(self))


class Retraction(_Change):
    type: Literal["retract"]
    id: int


class Replacement(_Change):
    type: Literal["replace"]
    id: int
    call: EnteredCall


class Insertion(_Change):
    type: Literal["insert"]
    id: int | None = Field(None, description="The call that it follows: 0 for the start, or none for the latest.")
    call: EnteredCall


class Reply(_Change):
    type: Literal["answer"]
    id: int
    yes: bool


AnyChange: TypeAlias = Annotated[Retraction | Replacement | Insertion | Reply, Body(discriminator="type")]


class PlayerCount(BaseModel, extra="forbid"):
    count: int
    from_now: bool = Field(False, description="Somebody has come or gone. Otherwise it has been so from the start.")


class Turn(BaseModel, extra="forbid", str_max_length=200):
    player: str


class Pause(BaseModel, extra="forbid"):
    paused: bool


Revision: TypeAlias = Annotated[
    str | None,
    Query(description="The game's `revision` as last seen. If the players have changed it since, the answer is 409."),
]


def _change(flow: GameFlow, change: Callable[[GameFlow], None], revision: str | None) -> GameFlow:
    if revision is not None and revision != (flow.round and flow.round.revision):
        raise HTTPException(409, tr("Somebody has just changed the game; look again before you tap."))
    change(flow)
    return flow


async def _do(live: Live, change: Callable[[GameFlow], None], revision: str | None = None) -> None:
    await ask(live, lambda flow: _change(flow, change, revision))


async def _game_after(live: Live, change: Callable[[GameFlow], None], revision: str | None = None) -> dict[str, object]:
    return await ask(live, lambda flow: round_json(_change(flow, change, revision).current))


async def _learn_from(
    live: Live, teacher: Teacher, role: Role, change: Callable[[GameFlow], None], revision: str | None
) -> dict[str, object]:
    def changed(flow: GameFlow) -> tuple[dict[str, object], Future[None] | None]:
        return round_json(_change(flow, change, revision).current), teacher.note(flow, by_owner=role == "owner")

    game, learned = await ask(live, changed)
    if learned:
        await asyncio.wait([asyncio.wrap_future(learned)], timeout=LEARNING_SECONDS)
    return game


@router.get("", dependencies=[Depends(_visible)])
async def game(live: Referee) -> dict[str, object]:
    """The current game, or the last until another starts."""
    if found := await ask(live, lambda flow: flow.round and round_json(flow.round)):
        return found
    raise HTTPException(404, tr("No game has been played yet; start one."))


@router.post("", dependencies=STARTING)
async def start(live: Referee, new: NewGame) -> dict[str, object]:
    """Starts a game at once."""
    setup = new.setup()
    return await _game_after(live, lambda flow: flow.start(setup))


@router.post("/ready", dependencies=STARTING, status_code=204)
async def ready(live: Referee, new: NewGame | None = None, revision: Revision = None) -> None:
    """Gives the ready signal, for a countdown. With no body, the same players or a party's next group play."""
    setup = new.setup() if new else None
    await _do(live, lambda flow: flow.ready(setup), revision)


@router.post("/corrections", dependencies=CHANGING)
async def correct(
    live: Referee, teacher: TheTeacher, role: Player, asked: AnyChange, revision: Revision = None
) -> dict[str, object]:
    """Retracts or replaces a call, inserts one after another, or answers a doubt."""
    return await _learn_from(live, teacher, role, lambda flow: flow.correct(asked.correction()), revision)


@router.post("/undo", dependencies=CHANGING)
async def undo(live: Referee, teacher: TheTeacher, role: Player, revision: Revision = None) -> dict[str, object]:
    """Withdraws the last call or correction."""
    return await _learn_from(live, teacher, role, GameFlow.undo, revision)


@router.post("/finish", dependencies=CHANGING)
async def finish(live: Referee, revision: Revision = None) -> dict[str, object]:
    """Ends the round and counts the points."""
    return await _game_after(live, GameFlow.finish, revision)


@router.post("/abandon", dependencies=STARTING, status_code=204)
async def abandon(live: Referee, revision: Revision = None) -> None:
    """Gives the round up with no winner, or calls its countdown off."""
    await _do(live, GameFlow.abandon, revision)


@router.post("/players", dependencies=STARTING, status_code=204)
async def players(live: Referee, asked: PlayerCount, revision: Revision = None) -> None:
    """Says how many take turns: in the round on the table, or else in the next."""
    await _do(live, lambda flow: flow.seat(Seated(asked.count), from_the_start=not asked.from_now), revision)


@router.post("/turn", dependencies=STARTING, status_code=204)
async def turn(live: Referee, asked: Turn, revision: Revision = None) -> None:
    """Says whose turn it is."""
    await _do(live, lambda flow: flow.seat(TurnOf(asked.player)), revision)


@router.post("/how-to-play", dependencies=STARTING, status_code=204)
async def how_to_play(live: Referee) -> None:
    """Has the rules of the game on the table read out."""
    await _do(live, GameFlow.teach)


@router.post("/pause", dependencies=CHANGING)
async def pause(live: Referee, asked: Pause) -> dict[str, object]:
    """Stops or starts the round's timers. Whatever lands meanwhile still counts."""
    return await _game_after(live, lambda flow: flow.pause(asked.paused))
