"""Names and lists as people write and say them."""

import unicodedata
from typing import TypeAlias

Cell: TypeAlias = tuple[int, int]
"""Row and column, from 0 at the top left of the game's first picture."""

LONGEST_NAME = 40
# Invisible, but part of how a name is written: the joiners of Persian, Indic scripts and emoji, the marks that
# right-to-left keyboards add, and the tags of regional flags.
_SPELLING_MARKS = {"\u200c", "\u200d", "\u200e", "\u200f", "\u061c", *map(chr, range(0xE0020, 0xE0080))}
# Unicode's categories for controls, formatting, half a surrogate pair, and line and paragraph breaks.
_UNPRINTED = {"Cc", "Cf", "Cs", "Zl", "Zp"}


def cell_name(cell: Cell) -> str:
    """Row 2, column 1 is B3."""
    row, column = cell
    return f"{chr(ord('A') + column)}{row + 1}"


def tidy(name: str) -> str:
    """A typed name with its accents composed and stray spaces removed."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def is_name(typed: str) -> bool:
    """Whether this can name a player, a colour or a calibration: short, visible and free of control characters."""
    letters = "".join(letter for letter in typed.strip() if letter not in _SPELLING_MARKS)
    controls = _UNPRINTED.intersection(map(unicodedata.category, letters))
    return bool(letters.strip()) and len(tidy(typed)) <= LONGEST_NAME and not controls


def name_key(name: str) -> str:
    """Equal for two spellings of one name."""
    return tidy(name).casefold()


def same_name(one: str, other: str) -> bool:
    return name_key(one) == name_key(other)


def capital(text: str) -> str:
    """Starts a sentence without flattening the rest, as `str.capitalize` would do to McKay."""
    return text[:1].upper() + text[1:]


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
