"""The `referee` command. Its modules import what is heavy inside their functions, so that `--help` is quick."""

import io
import os
import sys
from typing import Annotated

import typer

from referee import __version__
from referee.cli import benchmark, calibrate, demo, doctor, evaluate, inspect, replay, serve
from referee.cli.text import printable
from referee.errors import RefereeError

USER_MISTAKE = 2

app = typer.Typer(
    name="referee",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    demo.demo,
    calibrate.calibrate,
    inspect.inspect,
    replay.replay,
    serve.serve,
    serve.link,
    doctor.doctor,
    evaluate.evaluate,
    benchmark.benchmark,
):
    app.command(short_help=command.__doc__)(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"referee {__version__}")
        raise typer.Exit


@app.callback()
def _referee(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A camera referee for Flying Kiwis and Splish Splash Catapult. Try `referee demo`."""


def main(arguments: list[str] | None = None) -> None:
    # The work comes in pieces so small that more threads only spin. The libraries read this as they are imported.
    for threads in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(threads, "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(arguments, prog_name="referee")
    except RefereeError as error:
        print(printable(str(error)), file=sys.stderr)
        sys.exit(USER_MISTAKE)
