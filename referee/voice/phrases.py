"""The editable phrases."""

import re
from collections.abc import Mapping
from pathlib import Path

from referee.errors import RefereeError
from referee.games import GAMES
from referee.rules.words import capital
from referee.toml_file import read_toml

BUILT_IN = Path(__file__).with_name("phrases.toml")
VERSION = 1
BLANK = re.compile(r"\{([^{}]*)\}")


class Phrases:
    def __init__(self, path: Path | None = None) -> None:
        built_in = _read(BUILT_IN)
        own = _read(path) if path else {}
        for (_, name), text in own.items():
            _check(path, name, text, built_in)
        self._layers = (own, built_in)

    def say(self, name: str, game: str = "", **words: object) -> str:
        """Fills the blanks in one pass, so braces in a player's name stay as they are."""
        text = next(layer[key] for layer in self._layers for key in ((game, name), ("", name)) if key in layer)
        return BLANK.sub(lambda blank: str(words[blank[1]]), text)

    def names(self, names: list[str], game: str = "") -> str:
        *others, last = map(capital, names)
        return f"{', '.join(others)} {self.say('and', game)} {last}" if others else last


def _read(path: Path) -> dict[tuple[str, str], str]:
    """Each phrase by its game ("" for all) and name."""
    example = 'a line looks like miss = "Oh no!"'
    table = read_toml(path, "phrases", if_missing="check `phrases` in the settings", if_invalid=example)
    if table.pop("version", VERSION) != VERSION:
        raise RefereeError(f"{path} is not a version {VERSION} phrases file; write version = {VERSION}, or upgrade.")
    sections = {game: table.pop(game) for game in GAMES if isinstance(table.get(game), dict)} | {"": table}
    return {(game, name): text for game, section in sections.items() for name, text in section.items()}


def _check(path: Path | None, name: str, text: object, built_in: Mapping[tuple[str, str], str]) -> None:
    if ("", name) not in built_in:
        raise RefereeError(f"In {path}, there is no phrase called {name}; take the names from {BUILT_IN}.")
    if not isinstance(text, str):
        raise RefereeError(f"In {path}, {name} is not text; put it in quotes.")
    allowed = BLANK.findall(built_in["", name])
    for blank in BLANK.findall(text):
        if blank not in allowed:
            remedy = "use " + ", ".join(f"{{{word}}}" for word in allowed) if allowed else "take it out"
            raise RefereeError(f"In {path}, {name} cannot use {{{blank}}}; {remedy}.")
