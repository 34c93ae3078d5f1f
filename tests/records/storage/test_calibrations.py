import shutil
import time
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from calibration.file import Calibration
from referee.errors import RefereeError
from referee.records.storage.calibrations import Calibrations
from referee.rules.words import tidy

VERSION_1 = Path(__file__).parents[2] / "formats" / "version-1.calibration"
KITCHEN = Calibration.load(VERSION_1)
GARDEN = replace(KITCHEN, grid=(5, 5))
SPLASH = replace(KITCHEN, game="splash")


@pytest.fixture
def saved(tmp_path):
    calibrations = Calibrations(tmp_path)
    calibrations.save("Kitchen", KITCHEN)
    calibrations.save("garden", GARDEN)
    return calibrations


def test_a_new_state_directory_has_nothing_and_is_not_created(tmp_path):
    saved = Calibrations(tmp_path / "state")
    assert (
        saved.names("kiwis") == []
        and saved.current("kiwis") is saved.current_name("kiwis") is saved.current(None) is None
    )
    assert not (tmp_path / "state").exists()


def test_the_one_saved_or_chosen_last_is_current_after_a_restart(saved, tmp_path):
    assert (saved.names("kiwis"), saved.current("kiwis")) == (["garden", "Kitchen"], GARDEN)
    saved.choose("kiwis", "KITCHEN")
    assert (Calibrations(tmp_path).current_name("kiwis"), Calibrations(tmp_path).current(None)) == ("Kitchen", KITCHEN)


def test_each_game_has_its_own_current_one(saved):
    saved.save("Kitchen", SPLASH)
    assert (saved.current("kiwis"), saved.current("splash"), saved.current(None)) == (GARDEN, SPLASH, SPLASH)
    assert saved.load("kiwis", "Kitchen") == KITCHEN


def test_a_clock_set_back_changes_nothing(saved, monkeypatch):
    monkeypatch.setattr(time, "time", lambda: 86400.0)
    saved.choose("kiwis", "Kitchen")
    assert saved.current_name("kiwis") == "Kitchen"


def test_a_name_in_another_case_replaces_the_calibration(saved):
    saved.save(" kitchen ", GARDEN)
    assert saved.names("kiwis") == ["garden", "Kitchen"] and saved.load("kiwis", "Kitchen") == GARDEN


def test_deleting_the_current_one_brings_back_the_one_before(saved):
    saved.delete("kiwis", "garden")
    assert saved.current("kiwis") == KITCHEN
    with pytest.raises(RefereeError, match="no saved calibration called 'garden'; choose from Kitchen"):
        saved.load("kiwis", "garden")


def test_a_file_copied_into_the_folder_is_found(tmp_path):
    (tmp_path / "calibrations/kiwis").mkdir(parents=True)
    shutil.copy(VERSION_1, tmp_path / "calibrations/kiwis/Café 1%2F2.calibration")
    assert Calibrations(tmp_path).load("kiwis", "café 1/2") == KITCHEN


def test_a_damaged_file_is_named_and_the_others_still_load(saved, tmp_path):
    (tmp_path / "calibrations/kiwis/garden.calibration").write_bytes(b"PK")
    with pytest.raises(RefereeError, match=r"^The saved calibration garden is damaged"):
        saved.current("kiwis")
    assert saved.load("kiwis", "Kitchen") == KITCHEN


@pytest.mark.parametrize("name", ["", "  ", "x" * 41, "bell\a"])
def test_an_unusable_name_is_refused(saved, name):
    with pytest.raises(RefereeError, match="name cannot be used"):
        saved.save(name, KITCHEN)


def test_a_state_directory_that_cannot_be_made_is_explained_without_its_path(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(RefereeError, match=r"^Cannot change the saved calibrations [^/]*$"):
        Calibrations(tmp_path / "file").save("Kitchen", KITCHEN)


@settings(max_examples=40)
@given(st.text("./\\%2Fa é青🥝:*[~", min_size=1, max_size=40).filter(str.strip))
def test_any_name_is_kept_as_text_inside_the_folder(tmp_path_factory, name):
    state = tmp_path_factory.mktemp("state")
    Calibrations(state).save(name, KITCHEN)
    assert Calibrations(state).names("kiwis") == [tidy(name)]
    assert [path.parent for path in state.rglob("*") if path.is_file()] == [state / "calibrations/kiwis"]
