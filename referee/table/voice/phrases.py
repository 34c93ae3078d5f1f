"""The editable phrases. The built-in ones are translated; the family's own are said as they were written."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import cache, reduce
from operator import or_
from pathlib import Path
from typing import Any, TypeAlias

from referee.errors import RefereeError
from referee.games import GAMES
from referee.language import current, filled
from referee.language.catalogue import SPOKEN
from referee.rules.words import capital
from referee.settings import read_toml

BUILT_IN = Path(__file__).with_name("phrases.toml")
VERSION = 2
BLANK = re.compile(r"\{([^{}:]*)(:[^{}]*)?\}")
SINGULAR = "_one"
# Nothing says these any more, but a family's file may still have them.
RETIRED = {"doubt_yes", "doubt_no"}
# Version 1 had these, and a family's file may still use them.
FORMER_BLANKS = {"practice_landed": ["crate"]}
# Version 1 had one phrase for both.
FORMER_NAMES = {"maybe_win_shared": "maybe_win"}

Wordings: TypeAlias = dict[tuple[str, str], list[str]]
"""The ways to say each phrase, by its game ("" for all) and name."""


class Phrases:
    def __init__(self, path: Path | None = None) -> None:
        self._own = _migrated(_read(path)) if path else {}
        for (_, name), texts in self._own.items():
            _check(path, name, texts)
        self._times_said: Counter[str] = Counter()

    def say(self, name: str, game: str = "", **words: object) -> str:
        """The next of the phrase's wordings."""
        texts = self.wordings(name, game, **words)
        self._times_said[name] += 1
        return texts[(self._times_said[name] - 1) % len(texts)]

    def wordings(self, name: str, game: str = "", **words: object) -> list[str]:
        if own := _look_up(self._own, game, name):
            return [BLANK.sub(lambda blank: filled(blank[0], f"{{{blank[1]}}}", words), text) for text in own]
        catalogue, english = current().translations, _look_up(built_in(), game, name)
        if (forms := _plural_forms(game, name)) and isinstance(count := words["count"], int):
            return [filled(catalogue.npgettext(SPOKEN, *forms, count), english[0], words)]
        return [filled(catalogue.pgettext(SPOKEN, text), text, words) for text in english]

    def names(self, names: list[str], game: str = "") -> str:
        *others, last = map(capital, names)
        return f"{', '.join(others)} {self.say('and', game)} {last}" if others else last


@cache
def built_in() -> Wordings:
    return reduce(or_, (_read(game.folder / BUILT_IN.name) for game in GAMES.values()), _read(BUILT_IN))


def to_translate() -> Iterator[tuple[str, str | tuple[str, str]]]:
    """Each built-in phrase's name with a wording, or with its singular and plural."""
    for (game, name), texts in built_in().items():
        if forms := _plural_forms(game, name):
            yield name, forms
        else:
            yield from ((name, text) for text in texts if BLANK.sub("", text))


def _look_up(wordings: Wordings, game: str, name: str) -> list[str]:
    return wordings.get((game, name)) or wordings.get(("", name), [])


def _plural_forms(game: str, name: str) -> tuple[str, str] | None:
    name = name.removesuffix(SINGULAR)
    one = _look_up(built_in(), game, name + SINGULAR)
    return (one[0], _look_up(built_in(), game, name)[0]) if one else None


def _read(path: Path) -> Wordings:
    example = 'a line looks like miss = "Oh no!"'
    table = read_toml(path, "phrases", if_missing="check `phrases` in the settings", if_invalid=example)
    if table.pop("version", VERSION) not in (1, VERSION):
        raise RefereeError(f"{path} is not a version {VERSION} phrases file", f"write version = {VERSION}, or upgrade.")
    sections: Mapping[str, dict[str, Any]]
    sections = {game: table.pop(game) for game in GAMES if isinstance(table.get(game), dict)} | {"": table}
    return {
        (game, name): (texts or [""]) if isinstance(texts, list) else [texts]
        for game, section in sections.items()
        for name, texts in section.items()
    }


def _migrated(own: Wordings) -> Wordings:
    """An older file as it would be written today."""
    split = {
        (game, new): texts for (game, name), texts in own.items() for new, old in FORMER_NAMES.items() if name == old
    }
    return {key: texts for key, texts in (split | own).items() if key[1] not in RETIRED}


def _check(path: Path | None, name: str, texts: list[str]) -> None:
    if ("", name) not in built_in():
        raise RefereeError(
            f"In {path}, there is no phrase called {name}",
            f"take the names from {BUILT_IN}, or the files that it names.",
        )
    if not all(isinstance(text, str) for text in texts):
        raise RefereeError(f"In {path}, {name} is not text", "put it in quotes.")
    allowed = [*dict(BLANK.findall(" ".join(built_in()["", name]))), *FORMER_BLANKS.get(name, ())]
    for text in texts:
        for blank, _ in BLANK.findall(text):
            if blank not in allowed:
                remedy = "use " + ", ".join(f"{{{word}}}" for word in allowed) if allowed else "take it out"
                raise RefereeError(f"In {path}, {name} cannot use {{{blank}}}", f"{remedy}.")
