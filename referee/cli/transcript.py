"""A replay at the terminal: progress on standard error; calls, board and verdict on standard output."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.color import Color
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.style import Style
from rich.table import Table as Grid
from rich.text import Text

from referee.api.annotating import annotated
from referee.api.replaying import Replay, rounds
from referee.api.tracing import TraceLayers, traced
from referee.api.unreadable import refusing_unreadable
from referee.cli.text import printable
from referee.games.sentences import announcement, player_name
from referee.language import color_name, tr
from referee.match import Match, Step, Update
from referee.records.evidence.report import reported
from referee.records.evidence.timeline import lines_of
from referee.records.game_json import game_json
from referee.rules.log import Entry
from referee.rules.ruling import Ruling
from referee.rules.words import cell_name
from referee.sources.frame import Frame
from referee.vision.watcher import Rgb

# A swatch whose channels average more than this takes black lettering.
LIGHT_SWATCH = 110


def show(
    prepared: Replay,
    as_json: bool = False,
    annotate: Path | None = None,
    report: Path | None = None,
    trace: Path | None = None,
    *,
    learning: bool = False,
) -> None:
    steps = prepared.steps()
    if trace:
        steps = traced(steps, trace)
    if annotate:
        steps = annotated(steps, prepared, annotate, TraceLayers() if trace else None)
    if report:
        steps = reported(steps, prepared.table, report)
    steps = refusing_unreadable(steps)
    if learning:
        steps = _explaining_silence(steps)
    steps = with_progress(steps, prepared.recording.length)
    if as_json:
        for match in rounds(steps):
            print(json.dumps(game_json(match.ruling)), flush=True)
    else:
        commentate(prepared, steps)


def _explaining_silence(steps: Iterable[Step]) -> Iterator[Step]:
    """Learning takes the first picture for the empty box, and so misses what is in it."""
    played = False
    for step in steps:
        played = played or step.match.ruling.state.has_begun
        yield step
    if not played:
        print(
            "No kiwi was seen to land. Learning needs the empty box in the first picture; "
            "start with that, or give a --calibration.",
            file=sys.stderr,
        )


def with_progress(steps: Iterable[Step], length: int | None) -> Iterator[Step]:
    console = Console(stderr=True)
    if not console.is_terminal:
        yield from steps
        return
    columns = (BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as progress:
        task = progress.add_task("", total=length)
        for step in steps:
            progress.update(task, completed=step.frame.index + 1)
            yield step


def commentate(replay: Replay, steps: Iterable[Step]) -> None:
    """Prints each call as it is made, and the board and the verdict as each round ends."""
    console = Console(highlight=False, soft_wrap=True)

    def told() -> Iterator[Step]:
        for step in steps:
            yield step
            for line in _news(step.update, step.match.log) if step.update else ():
                _print(console, Text.assemble((_moment(step.frame), "dim"), "  ", line))

    for match in rounds(told()):
        _sum_up(console, match, replay.table.swatches)


def _print(console: Console, what: Text | Grid | str = "") -> None:
    """Goes through `sys.stdout`, which the progress bar intercepts to stay below the text."""
    with console.capture() as captured:
        console.print(what)
    print(captured.get(), end="", flush=True)


def _moment(frame: Frame) -> str:
    return tr("photo {number:<3}", number=frame.index) if frame.still else tr("{seconds:6.1f} s", seconds=frame.time)


def _news(update: Update, log: Sequence[Entry]) -> Iterator[Text]:
    for line in lines_of(update, log):
        if line.kind == "doubt":
            yield Text(printable(tr("Not sure: {question}", question=line.text)), "yellow")
        elif line.kind != "result":
            yield Text(printable(line.text))


def _sum_up(console: Console, match: Match, swatches: Mapping[str, Rgb]) -> None:
    ruling = match.ruling
    facts: dict[str, Any] = game_json(ruling)
    _print(console)
    if "stacks" in facts:
        _print(console, _board(facts["stacks"], ruling, swatches))
    if ruling.outcome and ruling.outcome.scores:
        scores = ", ".join(f"{player_name(match.setup, who)} ({n})" for who, n in ruling.outcome.scores.items())
        label = tr("Provisional scores") if ruling.provisional else tr("Scores")
        _print(console, Text(printable(f"{label}: {scores}")))
    _print(console, Text(printable(announcement(ruling) or ""), "bold"))


def _board(stacks: list[list[list[str]]], ruling: Ruling, swatches: Mapping[str, Rgb]) -> Grid:
    """Each crate's top colour and the height of its stack. Stars mark the winning group."""
    board = Grid("", box=box.SQUARE, show_lines=True)
    for column in range(len(stacks[0])):
        board.add_column(cell_name((0, column))[0], justify="center", min_width=10)
    winning = ruling.outcome.cells if ruling.outcome else ()
    for row, crates in enumerate(stacks):
        board.add_row(str(row + 1), *(_crate(stack, (row, c) in winning, swatches) for c, stack in enumerate(crates)))
    return board


def _crate(stack: list[str], winning: bool, swatches: Mapping[str, Rgb]) -> Text:
    if not stack:
        return Text()
    words = printable(f"{'*' if winning else ' '}{color_name(stack[-1])} {len(stack)} ")
    if (swatch := swatches.get(stack[-1])) is None:
        return Text(words)
    ink = "black" if sum(swatch) / 3 > LIGHT_SWATCH else "bright_white"
    return Text.assemble((words, Style(color=ink, bgcolor=Color.from_rgb(*swatch))))
