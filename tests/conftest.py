"""Fixtures for every test: the rendered set-ups, their calibrations, and the command line."""

import gc
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from calibration.file import Calibration, Photo
from referee.cli import main
from referee.games import learn
from referee.language import use_language
from tests.clocks import clocks  # noqa: F401
from tests.remembering import each_photo_is_read_once  # noqa: F401
from tests.shortcuts import no_waiting_for_the_disk, no_waiting_for_uvicorn, one_worker_for_all_referees  # noqa: F401

IMAGES = Path(__file__).parents[1] / "fixtures" / "images"

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


def pytest_collection_finish():
    """What has been imported is never garbage, and looking through it made every full collection slow."""
    gc.freeze()


@pytest.fixture(autouse=True)
def back_to_english():
    yield
    use_language("en")


@pytest.fixture(scope="session")
def images():
    """The folder of the rendered set-ups."""
    return IMAGES


@pytest.fixture(scope="session")
def truth_of():
    """`truth_of("kiwis-3")` is that set-up's truth.json."""
    return lambda name: json.loads((IMAGES / name / "truth.json").read_text())


@pytest.fixture(scope="session")
def calibration_of(truth_of):
    """`calibration_of("kiwis-3")` is that set-up's Calibration."""

    @cache
    def calibration(name):
        def photo(stem):
            path = IMAGES / name / "calibration" / f"{stem}.jpg"
            return Photo(path.name, path.read_bytes()) if path.exists() else None

        truth = truth_of(name)
        samples = {color: photo(color) for color in truth["colors"]}
        return Calibration(truth["game"], photo("empty"), samples, photo("rabbit"))

    return calibration


@pytest.fixture(scope="session")
def calibration_file_of(calibration_of, tmp_path_factory):
    """`calibration_file_of("kiwis-3")` is the path of that calibration, saved."""

    @cache
    def saved(name):
        path = tmp_path_factory.mktemp("calibrations") / f"{name}.calibration"
        calibration_of(name).save(path)
        return path

    return saved


@pytest.fixture(scope="session")
def table_of(calibration_of):
    """`table_of("kiwis-3")` is that set-up's Table, learned once for all tests."""
    return cache(lambda name: learn(calibration_of(name)))


@dataclass
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture
def run(capsys):
    """`run("replay", path)` runs the command in this process."""

    def command(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Ran(stopped.value.code, *capsys.readouterr())

    return command
