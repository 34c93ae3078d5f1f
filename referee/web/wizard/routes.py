"""The wizard's routes. Its work is slow, so each request does it on a worker thread."""

import asyncio
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated, Literal, TypeAlias

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from pydantic import BaseModel, Field

from calibration.file import MOST_CRATES_A_SIDE, Corners, Photo
from referee.errors import RefereeError, tr_error
from referee.games import GAMES, game_named
from referee.imaging.arrays import Image
from referee.language import tr
from referee.records.evidence.picture_names import embedded
from referee.records.storage.calibrations import Calibrations
from referee.rules.words import same_name, tidy
from referee.sources.photos import read_photo
from referee.table.game_flow import GameFlow
from referee.table.loop import Live
from referee.web.access import owner
from referee.web.devices import jpeg, unstored
from referee.web.match_thread import Referee, ask, shared
from referee.web.uploads.routes import RAW_BODY, FileName, receive
from referee.web.wizard.draft import CAMERA_PHOTO, Draft
from referee.web.wizard.open_drafts import OpenDrafts
from referee.web.wizard.session import StepName, Wizard

router = APIRouter(prefix="/api", dependencies=[Depends(owner)], tags=["calibrating"])

Json: TypeAlias = dict[str, object]
PhotoStep: TypeAlias = Literal["empty", "colors", "rabbits"]

# Pieces that are laid out for the wizard are no throws. Each look renews the pause, for longer than a Pi takes to
# learn a colour; a page that is closed without a word holds play up no longer than this.
PAUSE_SECONDS = 15.0
# Pixels: sharp across a phone.
PREVIEW_WIDTH = 720


Drafts = Annotated[OpenDrafts, shared("drafts")]


class _Named:
    """The draft that a request names."""

    def __init__(self, drafts: Drafts, draft: Annotated[str, Query(max_length=64, description="Its `id`.")]) -> None:
        self._drafts, self.wizard = drafts, drafts[draft]

    async def do(self, work: Callable[[Wizard], Json | None]) -> Json:
        """Answers with what `work` gives, and the draft as it is afterwards."""
        return await self._drafts.do(lambda: {**(work(self.wizard) or {}), "draft": self.wizard.as_json()})

    async def change(self, change: Callable[[Draft], Draft], *, moves_pieces: bool = True) -> Json:
        return await self.do(lambda wizard: wizard.change(change, moves_pieces=moves_pieces))


Named = Annotated[_Named, Depends(_Named)]


class NewDraft(BaseModel, extra="forbid", str_max_length=200):
    game: str
    name: str | None = Field(None, description="A saved calibration to change.")
    learned: bool = Field(False, description="Start from what has been learned in play without a calibration.")


class StepChoice(BaseModel, extra="forbid"):
    step: StepName
    color: int | None = Field(None, description="The id of the colour that is being redone.")


class GridChoice(BaseModel, extra="forbid", allow_inf_nan=False):
    rows: int = Field(ge=2, le=MOST_CRATES_A_SIDE)
    cols: int = Field(ge=2, le=MOST_CRATES_A_SIDE)
    corners: Corners


class NameChoice(BaseModel, extra="forbid", str_max_length=200):
    name: str


class SavedChoice(NameChoice):
    game: str


class SaveChoice(NameChoice):
    overwrite: bool = Field(False, description="If false, it replaces only the calibration that it was opened from.")


@router.get("/wizard")
async def overview(live: Referee, drafts: Drafts, draft: str = "") -> Json:
    """The draft with this id, all that are open, the saved calibrations, the camera and the limits."""
    learned = await ask(live, _learned_colors)
    saved = await asyncio.to_thread(_saved, live)
    games = {
        name: {"title": game.title, "needs": asdict(game.needs), "learned": learned.get(name), **saved[name]}
        for name, game in GAMES.items()
    }
    limits = {"max_upload_mb": live.settings.server.max_upload_mb, "max_crates": MOST_CRATES_A_SIDE}
    table = {"camera": live.capture.health().camera, "mute": live.speaker.mute, "voice_problem": live.speaker.problem}
    opened = {id: wizard.as_json() for id, wizard in drafts.copy().items()}
    return {"draft": opened.get(draft), "drafts": list(opened.values()), "games": games, **table, **limits}


@router.post("/wizard")
async def begin(live: Referee, drafts: Drafts, start: NewDraft) -> Json:
    """Starts a draft beside any others. Nothing that is saved changes until the draft is."""
    game, name = game_named(start.game).name, start.name
    learner = await ask(live, lambda flow: flow.tables[game]) if start.learned else None

    def begun() -> Wizard:
        if learner:
            return Wizard(Draft.of(learner.learned()))
        if name is None:
            return Wizard(Draft(game))
        original = _store(live).load(game, name)
        return Wizard(Draft.of(original), name, original)

    return {"draft": await drafts.do(lambda: drafts.add(begun()).as_json())}


@router.delete("/wizard")
async def discard(live: Referee, drafts: Drafts, draft: str) -> Json:
    """Drops the draft."""
    await rest(live)
    await drafts.do(lambda: drafts.pop(draft, None))
    return {"draft": None}


@router.post("/wizard/look")
async def look(live: Referee, draft: Named, place: StepChoice) -> Json:
    """Shows a step the camera's latest picture, which it may take. The referee makes no calls for 15 seconds."""
    await ask(live, lambda flow: flow.lend_camera(PAUSE_SECONDS))

    def looked(wizard: Wizard) -> Json:
        seen, drawn = wizard.look(place.step, place.color, _camera_image(live), time.monotonic())
        if update := seen.update:
            live.ask(lambda flow: [flow.say(line) for line in flow.commentary.on_practice(update)])
        advice = [one.as_json() for one in seen.advice]
        facts = {"state": seen.state, "text": seen.text, "advice": advice, "calls": seen.calls}
        return {**facts, "picture": _data_url(drawn)}

    return await draft.do(looked)


@router.post("/wizard/rest", status_code=204)
async def rest(live: Referee) -> None:
    """Lets the referee make calls again at once."""
    await ask(live, lambda flow: flow.lend_camera(0))


@router.post("/wizard/photos/{step}")
async def take(live: Referee, draft: Named, step: PhotoStep, color: int | None = None) -> Json:
    """Takes the camera's picture for a step now."""
    return await draft.do(lambda wizard: wizard.take(step, Photo.of(tr(CAMERA_PHOTO), _camera_image(live)), color))


@router.post("/uploads/wizard/{step}", openapi_extra=RAW_BODY)
async def upload(
    request: Request, drafts: Drafts, draft: Named, step: StepName, name: FileName, color: int | None = None
) -> Json:
    """Gives a step a photo. The last check keeps nothing, and answers with what it reads there."""
    with tempfile.TemporaryFile() as file:
        await receive(request, file, name)
        image = (await drafts.do(lambda: read_photo(file, name))).image
    if step != "check":
        return await draft.do(lambda wizard: wizard.take(step, Photo.of(name, image), color))

    def tried(wizard: Wizard) -> Json:
        lines, drawn = wizard.try_out(image, name)
        return {"calls": lines, "picture": _data_url(drawn)}

    return await draft.do(tried)


@router.get("/wizard/photos/{step}", response_class=Response)
async def photo(draft: Named, step: PhotoStep, color: int = 0) -> Response:
    """One of the draft's photos, as a JPEG."""
    photos = draft.wizard.draft
    if kept := photos.sample(color).photo if step == "colors" else photos.empty if step == "empty" else photos.rabbits:
        return unstored(kept.jpeg)
    raise HTTPException(404, tr("That photo has not been taken yet; take it first."))


@router.put("/wizard/grid")
async def grid(draft: Named, crates: GridChoice) -> Json:
    """Confirms or moves the grid. The corners are in the pixels of the draft's empty photo."""
    return await draft.change(lambda old: old.with_grid(crates.rows, crates.cols, crates.corners))


@router.put("/wizard/colors/{id}")
async def rename(draft: Named, id: int, named: NameChoice) -> Json:
    return await draft.change(lambda old: old.renamed(id, named.name), moves_pieces=False)


@router.delete("/wizard/colors/{id}")
async def remove(draft: Named, id: int) -> Json:
    return await draft.change(lambda old: old.without(id))


@router.get("/wizard/alike")
async def alike(draft: Named) -> Json:
    """The pairs of colours that are told apart with little to spare."""
    return await draft.do(lambda wizard: {"alike": wizard.draft.alike_colors()})


@router.post("/calibrations")
async def save(live: Referee, drafts: Drafts, asked: SaveChoice, draft: str) -> Json:
    """Saves the draft under this name. A new one becomes the `chosen` one, and an edit leaves the choice alone."""

    def saved() -> tuple[str, bytes, bool]:
        wizard = drafts[draft]
        calibration = wizard.finished()
        if not asked.overwrite and _would_lose_another(_store(live), wizard, asked.name):
            raise HTTPException(
                409, tr("Another calibration is saved as {name}; choose another name.", name=tidy(asked.name))
            )
        is_edit = same_name(asked.name, wizard.name or "")
        chosen = (is_edit and _store(live).current_name(calibration.game)) or asked.name
        _store(live).save(asked.name, calibration)
        _store(live).choose(calibration.game, chosen)
        del drafts[draft]
        live.reload()
        return calibration.game, calibration.to_bytes(), same_name(chosen, asked.name)

    game, data, is_chosen = await drafts.do(saved)
    await rest(live)
    table = await ask(live, lambda flow: flow.tables.by_game.get(game))
    return {"chosen": is_chosen, "in_use": bool(table and table.calibration and table.calibration.data == data)}


@router.post("/calibrations/choose", status_code=204)
async def choose(live: Referee, drafts: Drafts, saved: SavedChoice) -> None:
    """Makes a saved calibration its game's current one. A damaged one is refused."""

    def chosen() -> None:
        _store(live).load(saved.game, saved.name)
        _store(live).choose(saved.game, saved.name)
        live.reload()

    await drafts.do(chosen)


@router.post("/calibrations/delete", status_code=204)
async def delete(live: Referee, drafts: Drafts, saved: SavedChoice) -> None:
    def deleted() -> None:
        current = _store(live).current_name(saved.game)
        _store(live).delete(saved.game, saved.name)
        if _store(live).current_name(saved.game) != current:
            live.reload()

    await drafts.do(deleted)


def _store(live: Live) -> Calibrations:
    return Calibrations(live.settings.state_dir)


def _would_lose_another(store: Calibrations, wizard: Wizard, name: str) -> bool:
    """Whether the name is taken by anything but the calibration that was opened, as it was then."""
    game = wizard.draft.game
    if not any(same_name(name, taken) for taken in store.names(game)):
        return False
    return not (same_name(name, wizard.name or "") and store.load(game, name) == wizard.original)


def _saved(live: Live) -> dict[str, Json]:
    return {game: {"saved": _store(live).names(game), "current": _store(live).current_name(game)} for game in GAMES}


def _learned_colors(flow: GameFlow) -> dict[str, list[str]]:
    """For each game that is played without a calibration."""
    return {game: list(table.table.swatches) for game, table in flow.tables.by_game.items() if table.learning}


def _camera_image(live: Live) -> Image:
    """The last frame of a camera that has been unplugged is no picture of the table."""
    health, frame = live.capture.health(), live.frame
    if frame is None or health.camera not in ("running", "ended"):
        problem = health.problem or tr_error("The camera has sent no picture yet", "wait a moment, or use photos.")
        raise RefereeError(problem.cause, problem.remedy)
    return frame.image


def _data_url(image: Image) -> str:
    return embedded(jpeg(image, PREVIEW_WIDTH))
