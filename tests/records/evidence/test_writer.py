from types import SimpleNamespace

from referee.records.evidence.writer import PictureWriter
from referee.records.storage.pictures import PictureStore


def test_each_kind_of_failure_is_logged_once_a_round(tmp_path, caplog):
    writer = PictureWriter(PictureStore(tmp_path, 10**6))
    for game in (1, 2):
        writer.take(SimpleNamespace(game_id=game, frame=None, update=None))
        for _ in range(3):
            writer.flush(lambda: 1 / 0)
            writer.flush(lambda: {}["picture"])
    writer.stop()
    assert [record.exc_info[0] for record in caplog.records] == [ZeroDivisionError, KeyError] * 2
