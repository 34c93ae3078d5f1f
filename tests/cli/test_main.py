import subprocess
import sys

import referee

HEAVY = ("numpy", "cv2", "av", "PIL", "scipy", "pydantic", "fastapi", "rich")


def test_help_lists_the_commands_and_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "referee", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "typer" in imported and not imported & set(HEAVY)
    for command in ("demo", "calibrate", "inspect", "replay", "serve", "evaluate", "benchmark", "doctor", "link"):
        assert f"\n  {command} " in done.stdout


def test_the_version_is_the_packages(run):
    assert run("--version").out == f"referee {referee.__version__}\n"


def test_an_unknown_option_is_named(run):
    ran = run("replay", "game.mp4", "--player", "pink")
    assert (ran.code, ran.out) == (2, "") and "--player" in ran.err
