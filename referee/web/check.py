"""The routes of "Check my table": the doctor's findings, what was learned in play, and why each call was made."""

import asyncio
from dataclasses import replace
from typing import Annotated, cast

import numpy as np
from fastapi import APIRouter, Depends, HTTPException, Response
from pydantic import BaseModel

from calibration.file import MOST_LESSONS, Calibration, Lesson
from referee.games import GAMES
from referee.language import tr
from referee.records.evidence import closeups
from referee.records.evidence.why import grounds_of, why
from referee.records.storage.pictures import GameFolder
from referee.rules.corrections import corrected
from referee.table.game_tables import GameTable
from referee.vision.watcher import Calibrated, JudgesPosture, Region
from referee.web import history
from referee.web.access import OWNER
from referee.web.doctor import separation
from referee.web.doctor.from_inside import check_live
from referee.web.match_thread import Referee, TheTeacher, ask

router = APIRouter(tags=["check"])

# The side of a lesson's close-up, as a share of its photo's shorter side: about a crate.
CLOSEUP_SHARE = 0.22


class BoxChoice(BaseModel, extra="forbid"):
    mine: bool


@router.get("/api/check", dependencies=OWNER)
async def findings(live: Referee) -> dict[str, object]:
    """What `referee doctor` would find, and whether the box in view is refused as another. It takes some seconds."""
    tables = await ask(live, lambda flow: replace(flow.tables, by_game=dict(flow.tables.by_game)))
    return await asyncio.to_thread(check_live, live, tables)


@router.get("/api/learned", dependencies=OWNER)
async def learned(live: Referee, teacher: TheTeacher) -> dict[str, object]:
    """For each game with a saved calibration: how well its samples separate, and what the owner has added."""
    tables = await ask(live, lambda flow: [table for table in flow.tables.by_game.values() if table.home])
    games = await asyncio.wrap_future(teacher.after_lessons(lambda: list(map(_learned_json, tables))))
    return {"games": games, "most_lessons": MOST_LESSONS, "keeps_pictures": live.pictures.store.cap_bytes > 0}


def _learned_json(table: GameTable) -> dict[str, object]:
    calibration, known = table.unpacked(), cast(Calibrated, table.table)
    readings, standings = known.sample_readings, known.lessons.standings
    posture = separation.of_posture(readings, known.least_tilt) if isinstance(known, JudgesPosture) else None
    return {
        "game": table.game,
        "title": GAMES[table.game].title,
        "swatches": {color: list(map(int, rgb)) for color, rgb in known.swatches.items()},
        "colors": separation.of_colors(readings),
        "posture": posture,
        "lessons": [
            {"id": lesson.id, "color": lesson.color, "flat": lesson.flat, "standing": standings[lesson.id]}
            for lesson in reversed(calibration.lessons)
        ],
        "box_confirmed": calibration.box_confirmed,
        "unsaved": table.unsaved,
    }


async def _table(live: Referee, game: str) -> GameTable:
    if (table := await ask(live, lambda flow: flow.tables.by_game.get(game))) and table.home:
        return table
    raise HTTPException(404, tr("This game has no saved calibration; choose Calibrate in the menu."))


SavedTable = Annotated[GameTable, Depends(_table)]


def _lesson(table: SavedTable, id: str) -> Lesson:
    if lesson := next((lesson for lesson in table.unpacked().lessons if lesson.id == id), None):
        return lesson
    raise HTTPException(404, tr("There is no such lesson; it may have been removed already."))


TheLesson = Annotated[Lesson, Depends(_lesson)]


@router.get("/api/learned/{game}/lessons/{id}", dependencies=OWNER, response_class=Response)
def lesson_picture(lesson: TheLesson) -> Response:
    """A close-up of the lesson's piece, as a JPEG."""
    image = lesson.photo.decode()
    around = Region.around(np.multiply([lesson.at], image.shape[1::-1]), CLOSEUP_SHARE * min(image.shape[:2]) / 2)
    return Response(closeups.closeup(image, around), media_type="image/jpeg")


@router.delete("/api/learned/{game}/lessons/{id}", dependencies=OWNER, status_code=204)
async def forget(live: Referee, teacher: TheTeacher, table: SavedTable, lesson: TheLesson) -> None:
    """Takes a lesson and its picture out of the calibration."""

    def without(calibration: Calibration) -> Calibration:
        return replace(calibration, lessons=tuple(other for other in calibration.lessons if other.id != lesson.id))

    await asyncio.wrap_future(await ask(live, lambda flow: teacher.amend(flow, table, without)))


@router.put("/api/learned/{game}/box", dependencies=OWNER, status_code=204)
async def confirm_box(live: Referee, teacher: TheTeacher, table: SavedTable, choice: BoxChoice) -> None:
    """With `mine`, no box is refused as another one any more. Without, the test is made again from the next round."""

    def confirmed(calibration: Calibration) -> Calibration:
        return replace(calibration, box_confirmed=choice.mine)

    await asyncio.wrap_future(await ask(live, lambda flow: teacher.amend(flow, table, confirmed)))


@router.get("/api/games/{id}/calls/{call}/why", dependencies=history.PICTURES)
def why_called(live: Referee, game: history.Game, call: int) -> dict[str, object]:
    """Why the referee made a call and what came second, as sentences."""
    if call not in (calls := corrected(game.log)).calls:
        raise HTTPException(404, tr("There is no call {id} in this game; it may have been withdrawn already.", id=call))
    kept = grounds_of(GameFolder(live.pictures.store, game.id), game.log, call)
    return {"why": why(game.setup.game, calls, call, kept.grounds if kept else None)}
