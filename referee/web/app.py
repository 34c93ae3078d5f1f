"""Puts the routes, the static files and the guards together."""

import mimetypes
from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from referee.errors import RefereeError
from referee.games import GAMES
from referee.language import tr
from referee.sources import phone
from referee.table.camera_choice import CameraChoice
from referee.table.loop import BusyError, Live
from referee.table.teaching import Teacher
from referee.web import camera, check, devices, game, history, pages, party, preferences, streams, tv
from referee.web.access import Access, Gate
from referee.web.https import Https
from referee.web.uploads import routes as uploads
from referee.web.uploads.jobs import ScoringJobs
from referee.web.wizard import routes as wizard
from referee.web.wizard.open_drafts import OpenDrafts

ROUTES = (pages, game, streams, devices, camera, history, check, party, preferences, tv, wizard, uploads)
STATUS: dict[type, int] = {phone.NotTheCamera: 409, BusyError: 429, phone.TooManyPictures: 429}


def create_app(live: Live, access: Access, https: Https) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(title="Table referee", version=version("table-referee"), docs_url=None, redoc_url=None)
    app.state.live, app.state.access, app.state.picture = live, access, devices.LivePicture(live)
    server, most_upload = live.settings.server, live.settings.server.max_upload_mb * 2**20
    app.state.drafts = OpenDrafts()
    app.state.jobs = ScoringJobs(live.settings.state_dir, most_upload, live.give_way)
    app.state.https, app.state.cameras = https, CameraChoice(live.capture, live.settings)
    app.state.pairing = tv.Pairing()
    app.state.teacher = Teacher(live.pictures)
    for module in ROUTES:
        app.include_router(module.router)
    # Windows may have scripts registered as plain text, which browsers refuse to run as modules.
    mimetypes.add_type("text/javascript", ".js")
    for name, kind in GAMES.items():
        app.mount(f"/static/{name}", StaticFiles(directory=kind.folder / "static"))
    app.mount("/static", StaticFiles(directory=pages.STATIC))
    for mistake in (RefereeError, RequestValidationError):
        app.add_exception_handler(mistake, _refuse)
    larger = {"/api/uploads/": most_upload, camera.PICTURES: phone.MOST_BYTES}
    app.add_middleware(Gate, names=(server.host, *server.names), larger=larger)
    return app


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    if not isinstance(error, RequestValidationError):
        return JSONResponse({"detail": str(error)}, STATUS.get(type(error), 400))
    first = error.errors()[0]
    place = ".".join(str(part) for part in first["loc"][1:] if isinstance(part, str)) or "the body"
    detail = tr("Cannot use {place} ({cause}); change it and try again.", place=place, cause=first["msg"])
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, 422)
