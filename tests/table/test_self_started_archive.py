import referee
from referee.records.evidence.archive import pack
from referee.records.evidence.writer import PictureWriter
from referee.records.storage.games import CalibrationFile
from referee.records.storage.pictures import GameFolder, PictureStore
from referee.sources.frame import Frame
from referee.table.game_tables import GameTable, Tables
from tests.rules.games import lands
from tests.table.filmed_box import FilmedBox
from tests.table.room import Room

FPS = 15


def test_the_archive_of_a_round_that_its_first_launch_started_replays_with_no_doubt(tmp_path, calibration_of, table_of):
    calibration, table = calibration_of("kiwis-3"), table_of("kiwis-3")
    box, file = FilmedBox(calibration, table, 2 / 3), CalibrationFile(calibration.to_bytes())
    room = Room(tmp_path, Tables({"kiwis": GameTable("kiwis", table, file)}))
    writer = PictureWriter(PictureStore(tmp_path, 10**8))
    room.flow.listeners.append(lambda moment: (writer.take(moment), writer.caught_up().result()))
    shots = [(1.5, box.picture()), *box.launch(*lands("pink", "B2"), *lands("blue", "C3"), seconds=1)]
    for index, picture in enumerate(picture for seconds, picture in shots for _ in range(round(seconds * FPS))):
        room.see(Frame(picture, index, index / FPS))
    writer.stop()
    game = room.flow.current.stored
    room.flow.games.close()
    (path := tmp_path / "game.zip").write_bytes(
        b"".join(pack(game.setup, game.log, file.data, GameFolder(writer.store, 1)))
    )

    (replayed,) = referee.replay(path)
    assert [(event["cell"], event["color"]) for event in replayed["events"]] == [([1, 1], "pink"), ([2, 2], "blue")]
    assert replayed["doubts"] == []
