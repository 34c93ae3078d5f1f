"""Why each call of a replay was or was not made: as JSON lines, and as layers to draw on its pictures."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import cv2
import numpy as np
from pydantic_core import to_json

from referee.api.arguments import writing
from referee.imaging.arrays import Image
from referee.match import Step
from referee.records.annotate import PLAIN, draw, write_at_top
from referee.vision.trace import Note
from referee.vision.watcher import Mark, Rgb

VERSION = 1
DECIMALS = 3
LAYERS: dict[str, Rgb] = {"unread": (255, 210, 0), "covered": (200, 0, 255), "motion": (0, 230, 255)}
REJECTED: Rgb = (255, 70, 70)
OPACITY = 0.35
# A candidate is rejected in one frame, and stays on the video for long enough to pause at it.
SHOWN_SECONDS = 0.5


def traced(steps: Iterable[Step], out: Path) -> Iterator[Step]:
    """Passes the steps on, and writes a line for each frame that has news."""
    with writing(out), out.open("wb") as file:
        line: dict[str, Any] = {}
        last, round_number, told = None, 0, None

        def write() -> None:
            nonlocal told
            if line and (line["notes"] or line["log"] or (line["status"], line["trouble"]) != told):
                told = line["status"], line["trouble"]
                file.write(to_json(line, inf_nan_mode="null") + b"\n")

        try:
            for step in steps:
                round_number += last is None or step.match is not last.match
                # The last frame comes twice, the second time with the end of the round.
                if last is None or step.frame is not last.frame:
                    write()
                    line = _line(step, round_number)
                line["log"] += step.update.entries if step.update else ()
                last = step
                yield step
        finally:
            write()


def _line(step: Step, round_number: int) -> dict[str, Any]:
    view = step.match.watcher.view
    return {
        "version": VERSION,
        "round": round_number,
        "frame": step.frame.index,
        "time": round(step.frame.time, DECIMALS),
        "status": view.status,
        "trouble": view.trouble,
        "notes": [_note_json(note) for note in view.trace.notes],
        "log": [],
    }


def _note_json(note: Note) -> dict[str, object]:
    return {
        "stage": note.stage,
        "finding": note.finding,
        "rejected": bool(note.is_rejected),
        "at": None if note.outline is None else np.mean(note.outline, axis=0).round().tolist(),
        "facts": {name: _plain(value) for name, value in note.facts.items()},
    }


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return round(value, DECIMALS) if isinstance(value, float) else value


class TraceLayers:
    """Is given each step in turn, with its picture."""

    def __init__(self) -> None:
        self._rejected: list[Note] = []
        self._until = -np.inf

    def drawn_on(self, image: Image, step: Step) -> Image:
        frame, view = step.frame, step.match.watcher.view
        rejected = [note for note in view.trace.notes if note.is_rejected]
        if rejected or frame.still or frame.time > self._until:
            self._rejected, self._until = rejected, frame.time + SHOWN_SECONDS
        canvas = image.copy()
        for name, color in LAYERS.items():
            if (mask := view.trace.layers.get(name)) is not None and mask.any():
                where = cv2.resize(mask.astype(np.uint8), image.shape[1::-1], interpolation=cv2.INTER_NEAREST) > 0
                canvas[where] = (1 - OPACITY) * canvas[where] + OPACITY * np.array(color[::-1])
        named = list(zip(ascii_lowercase, self._rejected, strict=False))
        marks = [Mark(note.outline, "rejected", letter) for letter, note in named if note.outline is not None]
        canvas = draw(canvas, marks, {"rejected": REJECTED})
        heading = " ".join(filter(None, [f"frame {frame.index}", view.status, view.trouble]))
        scores = [{f"rejected {letter}": REJECTED, _scores(note): PLAIN} for letter, note in named]
        write_at_top(canvas, [LAYERS | {heading: PLAIN}, *scores])
        return canvas


def _scores(note: Note) -> str:
    facts = {name: _plain(value) for name, value in note.facts.items()}
    return ", ".join(f"{name} {value:.2f}" for name, value in facts.items() if isinstance(value, float))
