"""The routes that score an uploaded recording. They never touch the game at the table."""

import asyncio
from typing import Annotated, BinaryIO, Literal, TypeAlias

from fastapi import APIRouter, Depends, Header, Query, Request
from pydantic import BaseModel, Field
from starlette.requests import ClientDisconnect

from referee.errors import os_errors, tr_error
from referee.games import GAMES, agree, game_named
from referee.match import Match
from referee.match.checks import as_entered
from referee.rules.words import Cell
from referee.table import screen
from referee.web.access import owner
from referee.web.game import AnyChange, NewGame
from referee.web.match_thread import Referee, ask, shared
from referee.web.uploads.files import MOST_PHOTOS, UPLOADS_OF_ROOM
from referee.web.uploads.jobs import ScoringJobs

router = APIRouter(prefix="/api", dependencies=[Depends(owner)], tags=["scoring a recording"])

Json: TypeAlias = dict[str, object]


Jobs = Annotated[ScoringJobs, shared("jobs")]
FileName = Annotated[str, Query(min_length=1, max_length=255, description="The file's own name, with its suffix.")]
RAW_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": {}}}}


async def receive(request: Request, file: BinaryIO, name: str) -> None:
    """An upload is the request's whole body. It is never held in memory."""
    try:
        async for chunk in request.stream():
            await asyncio.to_thread(file.write, chunk)
        await asyncio.to_thread(file.seek, 0)
    except ClientDisconnect as error:
        raise tr_error("Only part of {name} arrived", "send it again.", name=name) from error
    except OSError as error:
        raise tr_error("Cannot store {name} ({cause})", "free some space.", name=name, cause=error.strerror) from error


class NewRecording(BaseModel, extra="forbid", str_max_length=255):
    setup: NewGame
    learn: bool = False
    files: list[str] = Field(max_length=MOST_PHOTOS, description="Their names in order, so that a gap is noticed.")


class StackChange(BaseModel, extra="forbid", str_max_length=200):
    cell: Cell
    change: Literal[1, -1]
    color: str | None = None


@router.get("/recordings")
async def offer(live: Referee) -> Json:
    """The games that can be scored, and the limits."""
    boards = await ask(live, screen.boards)
    most = live.settings.server.max_upload_mb
    limits = {"max_upload_mb": most, "max_photos": MOST_PHOTOS, "max_total_mb": most * UPLOADS_OF_ROOM}
    return {"games": boards["games"], "can_learn": [name for name in GAMES if GAMES[name].uncalibrated], **limits}


@router.post("/recordings")
async def new(live: Referee, jobs: Jobs, asked: NewRecording) -> Json:
    """Makes room for a recording. It is read with the calibration in use; with none, or with `learn`, by learning."""
    game = game_named(asked.setup.game)
    in_use = await ask(live, lambda flow: flow.tables.by_game.get(game.name))
    table = in_use.table if in_use and not (in_use.learning or asked.learn) else None
    if table is None and not game.uncalibrated:
        raise tr_error("{title} needs a calibration", "make one from photos first.", title=game.title)
    setup = agree(asked.setup.setup(), table.swatches if table else ())
    return await asyncio.to_thread(lambda: jobs.new(setup, table, asked.files).as_json())


@router.post("/uploads/recordings/{id}", status_code=204, openapi_extra=RAW_BODY)
async def upload(
    request: Request,
    jobs: Jobs,
    id: str,
    name: FileName,
    position: Annotated[int, Query(description="Its place, from 0, in the recording's `files`.")],
    content_length: Annotated[int, Header()] = 0,
) -> None:
    """Adds a photo, or the one video. A photo that is refused and not sent again becomes a doubt."""
    files = jobs[id].files
    storing = os_errors("Cannot store {name} ({cause})", "start again.", name=name)
    with files.receiving(name, position, content_length) as (slot, path), storing:
        with await asyncio.to_thread(path.open, "wb") as file:
            await receive(request, file, name)
        await asyncio.to_thread(files.add, slot, path)


@router.post("/recordings/{id}/score")
def score(jobs: Jobs, id: str) -> Json:
    """Starts the work, and answers at once."""
    jobs[id].start()
    return jobs[id].as_json()


@router.get("/recordings/{id}")
def progress(jobs: Jobs, id: str) -> Json:
    """How far the work is, and then each round as `replay --json` prints it."""
    return jobs[id].as_json()


@router.delete("/recordings/{id}", status_code=204)
def forget(jobs: Jobs, id: str) -> None:
    """Stops the work, and drops the files and the verdict."""
    jobs.forget(id)


@router.post("/recordings/{id}/rounds/{round}/stacks")
def fill_in(jobs: Jobs, id: str, round: int, asked: StackChange) -> Json:
    """Makes a stack one buried piece higher or lower. `color` is needed when taking turns."""

    def restack(match: Match) -> None:
        options, state = GAMES[match.setup.game].options, match.ruling.state
        match.correct(options.restack(state, match.log, asked.cell, higher=asked.change > 0, color=asked.color))

    return jobs[id].change(round, restack)


@router.post("/recordings/{id}/rounds/{round}/corrections")
def correct(jobs: Jobs, id: str, round: int, asked: AnyChange) -> Json:
    """As for the game at the table."""
    job = jobs[id]
    return job.change(
        round, lambda match: match.correct(as_entered(asked.correction(), match.ruling.state, job.swatches))
    )


@router.post("/recordings/{id}/rounds/{round}/undo")
def undo(jobs: Jobs, id: str, round: int) -> Json:
    return jobs[id].change(round, Match.undo)
