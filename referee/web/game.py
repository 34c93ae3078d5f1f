"""The routes that start, show and correct a game."""

from collections.abc import Callable
from typing import Annotated, Literal, TypeAlias

from fastapi import APIRouter, Body, Depends, HTTPException, Query
from pydantic import BaseModel, Field

from referee.language import tr
from referee.rules.log import (
    Answer,
    Askew,
    Correction,
    Insert,
    Landed,
    Missed,
    Replace,
    Retract,
    Seated,
    Skipped,
    Thrown,
    TurnOf,
)
from referee.rules.setup import BALLOONS, RABBITS, SHAPES, Mode, Setup, Shape
from referee.table.game_flow import GameFlow
from referee.table.loop import Live
from referee.table.screen import round_json
from referee.web.access import player
from referee.web.match_thread import FirstVisible, Referee, ask
from referee.web.teacher import Teaching

router = APIRouter(prefix="/api/game", tags=["game"])


async def _visible(live: Referee, first: FirstVisible) -> None:
    """To a party's guest, the last game of an earlier party does not exist."""
    if first and await ask(live, lambda flow: flow.round is not None and flow.round.id < first):
        raise HTTPException(404, tr("No game has been played yet; start one."))


STARTING, CHANGING = [Depends(player)], [Depends(player), Depends(_visible)]


class NewGame(BaseModel, extra="forbid", str_max_length=200):
    # Checking the length also refuses half a surrogate pair, which could be neither stored nor sent.
    game: str
    players: tuple[str, ...] = ()
    mode: Mode = "classic"
    win: tuple[Shape, ...] = SHAPES
    first: int = 0
    names: dict[str, str] = {}
    kiwis: dict[str, int] = {}
    balloons: int = BALLOONS
    rabbits: int = RABBITS
    relaunch: bool = False
    others_may_join: bool = Field(False, description="Ignored, so that a game's `setup` can be sent back.")

    def setup(self) -> Setup:
        return Setup(**self.model_dump())


EnteredCall: TypeAlias = Annotated[Landed | Askew | Missed | Thrown | Skipped, Field(discriminator="type")]


class Retraction(BaseModel, extra="forbid"):
    type: Literal["retract"]
    id: int

    def correction(self) -> Correction:
        return Retract(self.id)


class Replacement(BaseModel, extra="forbid"):
    type: Literal["replace"]
    id: int
    call: EnteredCall

    def correction(self) -> Correction:
        return Replace(self.id, self.call)


class Insertion(BaseModel, extra="forbid"):
    type: Literal["insert"]
    id: int | None = Field(None, description="The call that it follows: 0 for the start, or none for the latest.")
    call: EnteredCall

    def correction(self) -> Correction:
        return Insert(self.call, self.id)


class Reply(BaseModel, extra="forbid"):
    type: Literal["answer"]
    id: int
    yes: bool

    def correction(self) -> Correction:
        return Answer(self.id, self.yes)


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


def _check(flow: GameFlow, revision: str | None) -> None:
    if revision is not None and revision != (flow.round and flow.round.revision):
        raise HTTPException(409, tr("Somebody has just changed the game; look again before you tap."))


async def _do(live: Live, change: Callable[[GameFlow], None], revision: str | None = None) -> None:
    def checked(flow: GameFlow) -> None:
        _check(flow, revision)
        change(flow)

    await ask(live, checked)


async def _game_after(live: Live, change: Callable[[GameFlow], None], revision: str | None = None) -> dict[str, object]:
    def changed(flow: GameFlow) -> dict[str, object]:
        _check(flow, revision)
        change(flow)
        return round_json(flow.current)

    return await ask(live, changed)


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
    live: Referee,
    teaching: Teaching,
    asked: Annotated[Retraction | Replacement | Insertion | Reply, Body(discriminator="type")],
    revision: Revision = None,
) -> dict[str, object]:
    """Retracts or replaces a call, inserts one after another, or answers a doubt."""
    game = await _game_after(live, teaching.after(lambda flow: flow.correct(asked.correction())), revision)
    await teaching.done()
    return game


@router.post("/undo", dependencies=CHANGING)
async def undo(live: Referee, teaching: Teaching, revision: Revision = None) -> dict[str, object]:
    """Withdraws the last call or correction."""
    game = await _game_after(live, teaching.after(GameFlow.undo), revision)
    await teaching.done()
    return game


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
    """Says how many play Splish Splash Catapult: in the round on the table, or else in the next."""
    await _do(live, lambda flow: flow.seat(Seated(asked.count), from_the_start=not asked.from_now), revision)


@router.post("/turn", dependencies=STARTING, status_code=204)
async def turn(live: Referee, asked: Turn, revision: Revision = None) -> None:
    """Says who throws the next balloon."""
    await _do(live, lambda flow: flow.seat(TurnOf(asked.player)), revision)


@router.post("/how-to-play", dependencies=STARTING, status_code=204)
async def how_to_play(live: Referee) -> None:
    """Has the rules of the game on the table read out."""
    await _do(live, GameFlow.teach)


@router.post("/pause", dependencies=CHANGING)
async def pause(live: Referee, asked: Pause) -> dict[str, object]:
    """Stops or starts the round's timers. Whatever lands meanwhile still counts."""
    return await _game_after(live, lambda flow: flow.pause(asked.paused))
