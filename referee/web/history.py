"""The routes about past games and their evidence. Lists and pictures are read on the server's threads."""

import asyncio
from concurrent.futures import Future
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Path, Query, Response
from fastapi.responses import StreamingResponse

from calibration.file import Calibration
from referee.language import tr
from referee.records.evidence import history
from referee.records.evidence.archive import has_pictures, pack
from referee.records.evidence.picture_names import PICTURE
from referee.records.evidence.winning_shot import winning_shot
from referee.records.storage.games import StoredGame, reading
from referee.records.storage.pictures import GameFolder, delete_set_aside
from referee.rules.log import Answer
from referee.table.game_flow import GameFlow
from referee.web.access import OWNER, Player, player, viewer
from referee.web.game import Reply
from referee.web.match_thread import FirstVisible, Referee, TheTeacher, ask
from referee.web.uploads.routes import Jobs

router = APIRouter(tags=["history"])
PLAYER = [Depends(player)]

# About two screens of a phone.
GAMES_A_PAGE = 20
# A call is announced before its pictures are written, so a request for them waits, but no longer than this.
WRITING_SECONDS = 3.0
# SQLite's largest integer.
MOST_ID = 2**63 - 1


async def _visible(id: Annotated[int, Path(ge=1, le=MOST_ID)], first: FirstVisible) -> int:
    if id < first:
        raise _no_game(id)
    return id


GameId = Annotated[int, Depends(_visible)]


async def _written(live: Referee) -> None:
    await _done(live.pictures.caught_up())


async def _filmed(live: Referee) -> None:
    await _done(live.pictures.flush())


async def _done(work: "Future[None]") -> None:
    await asyncio.wait([asyncio.wrap_future(work)], timeout=WRITING_SECONDS)


PICTURES = [Depends(viewer), Depends(_written)]


def _game_in(flow: GameFlow, id: int) -> StoredGame:
    if game := flow.games.load(id):
        return game
    raise _no_game(id)


async def _stored(live: Referee, id: GameId) -> StoredGame:
    return await ask(live, lambda flow: _game_in(flow, id))


def _no_game(id: int) -> HTTPException:
    return HTTPException(404, tr("There is no game {id}; it may have been deleted.", id=id))


Game = Annotated[StoredGame, Depends(_stored)]


@router.get("/api/games", dependencies=PLAYER)
def past_games(
    live: Referee, first: FirstVisible, before: Annotated[int | None, Query(ge=1, le=MOST_ID)] = None
) -> dict[str, object]:
    """Twenty games, newest first. If there are more, `next` is the value of `before` that gives them.

    Those that cannot be read are only numbers, in `damaged`.
    """
    with reading(live.settings.state_dir) as games:
        ids = [id for id in games.ids(most=GAMES_A_PAGE + 1, before=before) if id >= first]
        page = {game.id: history.in_brief(game) for game in games.readable(ids[:GAMES_A_PAGE])}
    more = ids[GAMES_A_PAGE - 1] if len(ids) > GAMES_A_PAGE else None
    damaged = [id for id in ids[:GAMES_A_PAGE] if id not in page]
    return {"games": list(page.values()), "damaged": damaged, "next": more, "problem": live.pictures.store.problem}


@router.get("/api/games/{id}", dependencies=PLAYER)
def past_game(game: Game, entries: Annotated[int | None, Query(ge=0)] = None) -> dict[str, object]:
    """A game as it stands, or as it stood when its log had this many `entries`."""
    return history.as_it_stood(game, entries)


@router.post("/api/games/{id}/answers", dependencies=PLAYER, status_code=204)
async def answer(live: Referee, id: GameId, reply: Reply) -> None:
    """Answers a doubt that was left open, however long ago."""
    await ask(live, lambda flow: flow.answer(_game_in(flow, id), Answer(reply.id, reply.yes)))


@router.get("/api/games/{id}/timeline", dependencies=PICTURES)
def timeline(live: Referee, game: Game) -> dict[str, object]:
    """Each change and the result in words, the frames that have a picture, and whether the winning shot was filmed."""
    return history.changes(game, GameFolder(live.pictures.store, game.id))


@router.get("/api/games/{id}/pictures/{name}", dependencies=PICTURES, response_class=Response)
def picture(live: Referee, id: GameId, name: Annotated[str, Path(pattern=PICTURE, max_length=40)]) -> Response:
    """`ID-before.jpg`, `ID-after.jpg` or `ID-gap.jpg` for a call or doubt, or `table-FRAME.jpg`."""
    return Response(_kept(GameFolder(live.pictures.store, id).read(name)), media_type="image/jpeg")


@router.get("/api/games/{id}/shot", dependencies=PICTURES, response_class=Response)
def shot(live: Referee, game: Game) -> Response:
    """The frames of the winning shot, each with its time."""
    film = winning_shot(GameFolder(live.pictures.store, game.id), game.ruling())
    return Response(_kept(film.model_dump_json().encode() if film else None), media_type="application/json")


def _kept(data: bytes | None) -> bytes:
    if data:
        return data
    raise HTTPException(404, tr("There is no such picture; the camera took none, or it made room for newer ones."))


@router.get("/api/games/{id}/archive", dependencies=[*PLAYER, Depends(_filmed)], response_class=StreamingResponse)
def archive(live: Referee, game: Game, role: Player) -> Response:
    """The zip file of "Report a wrong call". Lessons are photos of other games, so only the owner's has them."""
    if not has_pictures(folder := GameFolder(live.pictures.store, game.id)):
        raise HTTPException(404, tr("This game has no pictures to send; the camera took none, or they made room."))
    calibration = live.ask(lambda flow: flow.games.calibration(game.id)).result()
    data = calibration.data if calibration else None
    if data and role != "owner":
        data = Calibration.from_bytes(data, tr("The calibration")).without_lessons().to_bytes()
    pieces = pack(game.setup, game.log, data, folder)
    name = f"wrong-call-{game.setup.game}-{game.id}.zip"
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(pieces, media_type="application/zip", headers=headers)


@router.delete("/api/games/{id}", dependencies=OWNER, status_code=204)
async def delete(live: Referee, id: GameId) -> None:
    """Deletes a game and its pictures."""

    def delete_one(flow: GameFlow) -> None:
        if id not in flow.games.every_id:
            raise _no_game(id)
        flow.delete(id)

    await ask(live, delete_one)
    await _written(live)


@router.delete("/api/games", dependencies=OWNER, status_code=204)
async def delete_all(live: Referee, teacher: TheTeacher, jobs: Jobs) -> None:
    """Deletes every game but the one that is being played, the guest lists, the lessons and the uploads."""

    def delete_finished(flow: GameFlow) -> "Future[None]":
        shown = {flow.round.id} if flow.round else set()
        older = flow.games.every_id - shown
        live.erase_names()
        flow.host.forget(*older)
        flow.games.delete(*older)
        if flow.round and flow.phase != "playing":
            flow.delete(flow.round.id)
        flow.party_changed()
        return live.pictures.keep_only(flow.games.every_id)

    await _done(await ask(live, delete_finished))
    await asyncio.wrap_future(await ask(live, lambda flow: teacher.forget_all(flow, live.settings.state_dir)))
    await asyncio.to_thread(delete_set_aside, live.settings.state_dir)
    await asyncio.to_thread(jobs.forget)
