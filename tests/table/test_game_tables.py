from contextlib import closing
from dataclasses import replace

import pytest

from referee.errors import RefereeError
from referee.games import GAMES
from referee.records.storage.calibrations import Calibrations
from referee.rules.setup import Setup
from referee.table import game_tables as module
from referee.table.game_tables import load_tables
from tests.table.room import Room
from tests.table.scripted import PINK_SQUARE, ScriptedTable


def test_saved_calibrations_are_loaded_and_each_game_is_recognised(calibration_of, table_of, tmp_path, monkeypatch):
    names = {"kiwis": "kiwis-3", "splash": "splash-1"}
    monkeypatch.setattr(module, "learn", lambda calibration: table_of(names[calibration.game]))
    for name in names.values():
        Calibrations(tmp_path).save("home", calibration_of(name))
    tables, box = load_tables(tmp_path), calibration_of("kiwis-3").empty.image
    assert tables.recognise(box, besides=tables["splash"]) is tables["kiwis"]
    assert tables.recognise(box, besides=tables["kiwis"]) is None


def test_with_nothing_saved_kiwis_are_learned_and_kept_with_the_game(calibration_of, tmp_path, monkeypatch):
    def learner(names):
        table = ScriptedTable("kiwis")
        table.swatches, table.names, table.calibration = {}, names, lambda: calibration_of("kiwis-3")
        return table

    monkeypatch.setitem(GAMES, "kiwis", replace(GAMES["kiwis"], uncalibrated=learner))
    room, tables = Room(tmp_path), load_tables(tmp_path)
    with closing(room.flow.games) as games:
        room.flow.use(tables)
        with pytest.raises(RefereeError, match="No calibration for Splish"):
            room.flow.start(Setup("splash"))
        room.flow.start(Setup("kiwis", ("pink", "teal")))
        assert tables["kiwis"].table.names == ("pink", "teal")
        tables["kiwis"].table.show(*PINK_SQUARE)
        room.wait(1)
        assert games.calibration(1).data == calibration_of("kiwis-3").to_bytes()


def test_a_named_calibration_is_only_read_and_what_it_was_taught_outlasts_a_restart(tmp_path, calibration_file_of):
    before = (path := calibration_file_of("kiwis-3")).read_bytes()
    load_tables(tmp_path, path)["kiwis"].amend(lambda calibration: replace(calibration, box_confirmed=True))
    assert path.read_bytes() == before and load_tables(tmp_path, path)["kiwis"].unpacked().box_confirmed
    load_tables(tmp_path, path)["kiwis"].amend(lambda calibration: calibration.untaught)
    assert not load_tables(tmp_path, path)["kiwis"].unpacked().box_confirmed
