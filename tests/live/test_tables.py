from referee.live.tables import load_tables
from referee.storage.calibrations import Calibrations


def test_saved_calibrations_are_loaded_and_each_game_is_recognised(calibration_of, tmp_path):
    saved = Calibrations(tmp_path)
    kiwis, splash = calibration_of("kiwis-3"), calibration_of("splash-1")
    saved.save("home", kiwis)
    saved.save("home", splash)
    tables = load_tables(tmp_path)
    assert tables["kiwis"].colors == list(kiwis.samples)
    assert tables.recognise(kiwis.empty.image, besides=tables["splash"]) is tables["kiwis"]
    assert tables.recognise(kiwis.empty.image, besides=tables["kiwis"]) is None
