"""`referee benchmark`."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli.options import FoldersArgument, JsonOption
from referee.cli.text import say
from referee.errors import RefereeError

if TYPE_CHECKING:
    from referee.benchmark.measures import Measures


def benchmark(
    folders: FoldersArgument,
    repeats: Annotated[
        int, typer.Option(metavar="N", min=1, help="How often to time each video; the cheapest run counts.")
    ] = 1,
    slowdown: Annotated[
        int, typer.Option(metavar="N", min=1, help="Simulate live play on a computer this many times slower.")
    ] = 10,
    times_as_long: Annotated[
        int, typer.Option("--long", metavar="N", min=1, help="Measure memory over the video N times in a row, too.")
    ] = 1,
    as_json: JsonOption = False,
) -> None:
    """Measure the referee's CPU time and memory on videos whose truth is known."""
    from concurrent.futures import ProcessPoolExecutor

    from referee.benchmark.evaluation.truth import KnownSetup
    from referee.benchmark.measures import measure
    from referee.sources.recording import open_recording
    from referee.sources.video import Video

    videos = [
        (folder, name)
        for folder in folders
        for name in KnownSetup.load(folder).truth.recordings
        if isinstance(open_recording([folder / name]), Video)
    ]
    if not videos:
        raise RefereeError("These folders have no video", "give one whose truth.json lists a video.")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as new_process:
        for folder, name in videos:
            measures = new_process.submit(measure, folder, name, repeats, slowdown, times_as_long).result()
            for line in [json.dumps(asdict(measures))] if as_json else _in_words(measures, slowdown):
                say(line)


def _in_words(measures: "Measures", slowdown: int) -> Iterator[str]:
    speed, slow, memory = measures.speed, measures.slow, measures.memory
    rows = {
        "decoding alone": f"{speed.decode_ms:6.2f} ms a frame   1.00×",
        "referee": f"{speed.referee_ms:6.2f} ms a frame {speed.ratio:6.2f}×",
        "textbook pipeline": f"{speed.textbook_ms:6.2f} ms a frame {speed.textbook_ratio:6.2f}×",
        "finding the table": f"{speed.finding_ms:.0f} ms, once",
        "analysis of a frame": (
            f"p50 {speed.p50_ms:.2f}, p95 {speed.p95_ms:.2f}, p99 {speed.p99_ms:.2f}, most {speed.max_ms:.1f} ms"
        ),
        "idle table": f"{speed.idle_ms:.2f} ms a frame",
        f"{slowdown} times slower": (
            f"{'the same calls as' if slow.same_calls else 'OTHER CALLS than'} a replay"
            + f", verdict {'right' if slow.verdict_right else 'WRONG'}"
            + ("" if slow.win_ms is None else f" after {slow.win_ms:.0f} ms")
            + f", wrong calls {slow.wrong_calls}, doubts {slow.doubts}, frames dropped {slow.dropped}"
            + f", longest gap {slow.longest_gap_ms:.0f} ms, at most {slow.most_behind_ms:.0f} ms behind"
        ),
    }
    if memory.once_mb:
        longer = f", and {memory.long_mb:.0f} MB over the long run" if memory.long_mb else ""
        rows["peak memory"] = f"{memory.once_mb:.0f} MB{longer}"
    yield f"{measures.name}, {speed.frames} frames"
    yield from (f"  {title:<21}{figures}" for title, figures in rows.items())
