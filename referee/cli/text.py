"""Text on its way to a terminal."""

import os
import sys
import unicodedata


def printable(text: str) -> str:
    """Disarms the escapes and line breaks that a name or a file's name may hold."""
    return "".join("\ufffd" if unicodedata.category(letter) in ("Cc", "Cs") else letter for letter in text)


def say(text: str) -> None:
    print(printable(text), flush=True)


def is_at_a_desktop() -> bool:
    """A service has no terminal, and over SSH a browser would open on another screen, or in the terminal itself."""
    has_windows = sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())
    return sys.stdout.isatty() and has_windows and "SSH_CONNECTION" not in os.environ
