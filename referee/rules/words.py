"""Names and lists as people write and say them."""

import unicodedata
from collections.abc import Sequence
from typing import TypeAlias

Cell: TypeAlias = tuple[int, int]
"""Row and column, from 0 at the top left of the game's first picture."""


def cell_name(cell: Cell) -> str:
    """Row 2, column 1 is B3."""
    row, column = cell
    return f"{chr(ord('A') + column)}{row + 1}"


def tidy(name: str) -> str:
    """A typed name with its accents composed and stray spaces removed."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def same_name(one: str, other: str) -> bool:
    return tidy(one).casefold() == tidy(other).casefold()


def capital(text: str) -> str:
    """Starts a sentence without flattening the rest, as `str.capitalize` would do to McKay."""
    return text[:1].upper() + text[1:]


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
