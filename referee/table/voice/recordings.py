"""The family's own sounds: `miss 2.m4a` and `group_win pink.wav` replace phrases, and `plop.mp3` an effect."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

import av

from referee.errors import tr_error
from referee.rules.words import name_key
from referee.table.voice.audio import LONGEST_SECONDS, RATE, Sound, decode, trimmed

SUFFIXES = {".wav", ".mp3", ".m4a", ".aac", ".ogg", ".oga", ".opus", ".flac", ".aif", ".aiff", ".amr", ".3gp", ".mp4"}
# What it replaces, whom it is for, and a number that tells several takes apart.
NAME = re.compile(r"([a-z_]*)[ .-]*(.*?)[ .(-]*\d*\)?")


class Recordings:
    def __init__(self, folder: Path, names: Collection[str]) -> None:
        """`names` are those of the phrases and effects."""
        self._takes: defaultdict[tuple[str, str], list[Path]] = defaultdict(list)
        self.strays: list[str] = []
        """The sound files that replace nothing."""
        for path in sorted(folder.glob("[!.]*")):
            if path.suffix.lower() in SUFFIXES and (parts := NAME.fullmatch(name_key(path.stem))):
                self._takes[parts[1].rstrip("_"), parts[2]].append(path)
                self.strays += [] if parts[1].rstrip("_") in names else [path.name]

    def takes(self, name: str, about: Sequence[str] = ()) -> list[Path]:
        """Those for the first of `about` that has any, or else those for everybody."""
        return next(filter(None, (self._takes.get((name, name_key(whom))) for whom in (*about, ""))), [])


def recorded(path: Path) -> Sound:
    try:
        sound = decode(path)
    except (av.FFmpegError, OSError, LookupError, ValueError) as error:
        raise tr_error("{name} cannot be played", "record it again.", name=path.name) from error
    if len(sound) > LONGEST_SECONDS * RATE:
        raise tr_error("{name} is over {seconds} seconds long", "shorten it.", name=path.name, seconds=LONGEST_SECONDS)
    return trimmed(sound)
