"""Text on its way to a terminal."""

import unicodedata


def printable(text: str) -> str:
    """Disarms the escapes and line breaks that a name or a file's name may hold."""
    return "".join("\ufffd" if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in text)


def say(text: str) -> None:
    print(printable(text), flush=True)
