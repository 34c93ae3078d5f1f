"""The routes of the settings page, and the catalogue that every page loads."""

import json

from fastapi import APIRouter, Response

from referee.errors import tr_error
from referee.language import current
from referee.language.catalogue import catalogue_for, language_of, languages
from referee.records.storage.preferences import Preferences
from referee.table.loop import Live
from referee.table.voice import output, synthesis
from referee.web.access import OWNER
from referee.web.match_thread import Referee

router = APIRouter(tags=["settings"])


def _choices(live: Live) -> dict[str, list[str]]:
    settings = live.settings
    voices = synthesis.piper_voices(settings.voices_dir, settings.voice.language)
    return {
        "language": [*dict.fromkeys([*languages(), settings.voice.language])],
        "name": [*dict.fromkeys(["", synthesis.ESPEAK, *voices, settings.voice.name])],
        "device": [*dict.fromkeys(["", *output.devices(), settings.voice.device])],
    }


@router.get("/api/settings", dependencies=OWNER)
def settings(live: Referee) -> dict[str, object]:
    """What a parent can change, and the `choices` for the language, the voice's `name` and the sound `device`."""
    now = {**dict(live.settings.voice), **dict(live.settings.play)}
    titles = {code: catalogue_for(code).name for code in languages() if code == language_of(code)}
    about = {"choices": _choices(live), "languages": titles, "problem": live.speaker.problem}
    return {**{name: now[name] for name in Preferences.model_fields}, **about}


@router.patch("/api/settings", dependencies=OWNER)
def change(live: Referee, changes: Preferences) -> dict[str, object]:
    """Takes effect at once, and is kept across restarts. An ALSA name can open files, so only the `choices` will do."""
    for name, choices in _choices(live).items():
        if getattr(changes, name) not in (None, *choices):
            raise tr_error("That is not on offer", "load the page again, and choose from its list.")
    live.prefer(changes)
    return settings(live)


@router.delete("/api/settings", dependencies=OWNER)
def reset(live: Referee) -> dict[str, object]:
    """Goes back to the settings file."""
    live.prefer(None)
    return settings(live)


@router.get("/static/catalogue.js", include_in_schema=False)
async def catalogue() -> Response:
    """A module, so that a page has its words before its first line runs."""
    language = current()
    data = {"code": language.code, "sentences": language.sentences, "colors": language.colors}
    script = f"export default {{ ...{json.dumps(data)}, pluralOf: (n) => Number({language.plural_rule}) }};"
    return Response(script, media_type="text/javascript")
