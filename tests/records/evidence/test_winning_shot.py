import base64
import shutil
from contextlib import closing
from pathlib import Path

from referee.records.evidence.history import changes
from referee.records.evidence.winning_shot import SHOT_SECONDS, winning_shot
from referee.records.storage.games import Games
from referee.records.storage.pictures import GameFolder, PictureStore
from referee.rules.log import Finished, Insert, Landed, Replace, Retract, Thrown
from referee.vision.watcher import Region
from tests.records.evidence.painted import DARK, FPS, LIGHT, PaintedRound, shade
from tests.table.scripted import PINK_SQUARE

CRATE_IN_FILM = Region(10, 10, 30, 30)


def test_it_is_short_however_long_the_round_and_goes_when_the_win_is_undone(tmp_path):
    round = PaintedRound(tmp_path)
    for kiwi in PINK_SQUARE[:3]:
        round.land(kiwi, DARK)
    round.wait(0.9)
    won_at = round.land(PINK_SQUARE[3], LIGHT)
    shot = round.shot()
    assert shot.frame == won_at and len(shot.frames) >= FPS
    assert shot.frames[-1].time - shot.frames[0].time <= SHOT_SECONDS + 0.01
    ends = [base64.b64decode(shot.frames[end].picture.partition(",")[2]) for end in (0, -1)]
    assert [shade(picture, CRATE_IN_FILM) for picture in ends] == [DARK, LIGHT]
    round.match.undo()
    assert round.shot() is None


def test_on_points_it_is_the_winners_best_throw_as_corrected_even_after_a_restart(tmp_path):
    round = PaintedRound(tmp_path, "splash")
    throws = [Thrown("red"), Thrown("red"), Thrown("red", hit=True), Thrown("blue", hit=True), Thrown("blue")]
    frames = [round.land(throw) for throw in throws]
    round.match.finish(Finished())
    assert round.shot().frame == frames[2]
    round.restart()
    round.match.correct(Replace(3, Thrown("red")))
    assert (round.match.ruling.outcome.winners, round.shot().frame) == (("Player 2",), frames[3])
    round.match.undo()
    round.match.correct(Retract(1))
    assert (round.match.ruling.outcome.winners, round.shot().frame) == (("Player 2",), frames[2])


def test_it_outlasts_the_clips_and_a_correction_that_is_undone(tmp_path):
    round = PaintedRound(tmp_path)
    won_at = [round.land(kiwi) for kiwi in PINK_SQUARE][-1]
    round.shot()
    for clip in tmp_path.rglob("clip-*"):
        clip.unlink()
    round.match.correct(Retract(1))
    assert round.shot() is None
    round.match.undo()
    assert round.shot().frame == won_at


def test_a_winning_kiwi_that_the_camera_never_saw_has_no_film(tmp_path):
    round = PaintedRound(tmp_path)
    for kiwi in PINK_SQUARE[:3]:
        round.land(kiwi)
    round.land(Landed((3, 3), "blue"))
    round.match.correct(Insert(PINK_SQUARE[3]))
    assert round.match.ruling.outcome and round.shot() is None


def test_the_pictures_of_version_1_are_found(tmp_path):
    """pictures-1.zip is a state directory in which pink has made a square."""
    shutil.unpack_archive(Path(__file__).parents[2] / "formats" / "pictures-1.zip", tmp_path)
    folder = GameFolder(PictureStore(tmp_path, 10**6), 1)
    with closing(Games(tmp_path)) as games:
        game = games.load(1)
    assert (changes(game, folder)["tables"], changes(game, folder)["shot"]) == ([1, 58, 72, 87, 101], True)
    assert winning_shot(folder, game.ruling()).frame == 101 and folder.read("4-after.jpg")
