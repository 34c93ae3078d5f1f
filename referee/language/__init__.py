"""Puts sentences into the table's language, which is one for the whole program.

A sentence is written in English where it is used, with `{blanks}`. One that a catalogue lacks stays in English.
A blank whose name ends in `color`, and `{rival}`, hold a colour's name, which a translation can inflect: `{color:en}`.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from string import Formatter

from referee.language.catalogue import ENGLISH, Catalogue, catalogue_for

_current = ENGLISH


def use_language(tag: str) -> None:
    """Takes `de`, or a voice such as `de-AT`. With no catalogue for it, the words are English."""
    global _current
    _current = catalogue_for(tag)


@contextmanager
def speaking(tag: str) -> Iterator[None]:
    before = _current.code
    use_language(tag)
    try:
        yield
    finally:
        use_language(before)


def current() -> Catalogue:
    return _current


def tr(sentence: str, /, **words: object) -> str:
    return filled(_current.translations.gettext(sentence), sentence, words)


def tr_count(one: str, several: str, count: int, /, **words: object) -> str:
    english = one if count == 1 else several
    return filled(_current.translations.ngettext(one, several, count), english, {"count": count, **words})


def tr_later(sentence: str) -> str:
    """Marks a constant for the catalogues. Give it to `tr` when it is used."""
    return sentence


def filled(translated: str, english: str, words: Mapping[str, object]) -> str:
    """Fills the blanks in one pass, so braces in a player's name stay as they are."""
    try:
        return _Blanks().vformat(translated, (), words)
    except (LookupError, ValueError, AttributeError):
        return english.format_map(words)


def color_name(color: str) -> str:
    return _current.color(color)


def listed(words: Sequence[str]) -> str:
    *others, last = words or [""]
    return tr("{others} and {last}", others=", ".join(others), last=last) if others else last


class _Color(str):
    def __format__(self, form: str) -> str:
        return _current.color(str(self), form)


class _Blanks(Formatter):
    def get_value(self, key: int | str, args: Sequence[object], kwargs: Mapping[str, object]) -> object:
        value = kwargs[str(key)]
        return _Color(value) if re.search("color$|^rival$", str(key)) else value

    def format_field(self, value: object, format_spec: str) -> str:
        text = format(value, format_spec)
        return text.replace(".", _current.decimal_point) if isinstance(value, float) else text
