"""Which pictures are kept, on a grey table where pieces are squares that are painted on."""

import base64

import cv2
import numpy as np

from referee.evidence.picture_names import SHOT, WinningShot, table_frames
from referee.evidence.recorder import FrameFilter, Recorder, Snapshot
from referee.evidence.slow_motion import MOST_FRAMES, SHOT_SECONDS
from referee.match import Match
from referee.rules.log import Doubt, Finished, Landed, Thrown
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from referee.vision.watcher import Mark, Region, Sighting, View
from tests.live.scripted import PINK_SQUARE, ScriptedTable

AREA, CRATE, ELSEWHERE = Region(300, 200, 500, 400), Region(320, 220, 360, 260), Region(440, 340, 480, 380)
GREY, DARK, LIGHT, FPS = 120, 20, 230, 30


def shade(jpeg, place=None):
    """The grey level in the middle of a picture, or of a place in the camera's frame."""
    image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE)
    x, y = np.array(image.shape[::-1]) // 2
    if place:
        x, y = x + (place.left + place.right) // 2 - 400, y + (place.top + place.bottom) // 2 - 300
    return min((GREY, DARK, LIGHT), key=lambda level: abs(level - int(image[y, x])))


class Scene:
    def __init__(self, game="kiwis"):
        self.table, self.kept, self.index = ScriptedTable(game), {}, 0
        self.match, self.frame_filter = Match(Setup(game), self.table), FrameFilter()
        self.recorder, self.image = Recorder(self.kept.__setitem__), np.full((600, 800, 3), GREY, np.uint8)
        self.wait(1)

    def paint(self, place, level):
        self.image = self.image.copy()
        place.cut_from(self.image)[:] = level

    def frame(self, *sightings, moving=False, status="watching"):
        self.table.script.extend(sightings)
        self.table.view = View(status, moving=moving, area=AREA)
        frame, self.index = Frame(self.image, self.index, self.index / FPS), self.index + 1
        self.tell(self.match.see(frame), frame)

    def tell(self, update, frame=None):
        if self.frame_filter.passes(snapshot := Snapshot.of(self.match, frame, update)):
            self.recorder.see(snapshot)

    def wait(self, seconds, **view):
        for _ in range(round(seconds * FPS)):
            self.frame(**view)

    def land(self, what, level=DARK, moving=False, **more):
        self.paint(CRATE, level)
        self.wait(0.2, moving=True)
        self.frame(Sighting(what, focus=CRATE, **more), moving=moving)
        return self.index - 1

    @property
    def tables(self):
        return [self.kept[f"table-{frame}.jpg"] for frame in table_frames(self.kept)]


def test_each_call_and_doubt_has_its_place_before_and_after_even_in_quick_play():
    scene = Scene()
    scene.land(Landed((0, 0), "pink"), DARK)
    scene.land(Landed((0, 0), "blue"), LIGHT, doubt=Doubt(message="Blue?"))
    sides = [[shade(scene.kept[f"{id}-{side}.jpg"]) for side in ("before", "after")] for id in (1, 2, 3)]
    assert sides == [[GREY, DARK], [DARK, LIGHT], [DARK, LIGHT]]


def test_a_hand_is_not_what_was_there_before():
    scene = Scene()
    scene.paint(CRATE, LIGHT)
    scene.wait(3, status="hand")
    scene.land(Landed((0, 0), "pink"))
    assert shade(scene.kept["1-before.jpg"]) == GREY


def test_the_table_is_kept_cropped_at_the_start_and_after_a_change_that_was_not_called():
    scene = Scene()
    scene.wait(0.3, moving=True)
    scene.wait(1)
    scene.paint(CRATE, DARK)
    scene.wait(0.3, moving=True)
    scene.wait(1)
    assert [shade(picture, CRATE) for picture in scene.tables] == [GREY, DARK]
    assert cv2.imdecode(np.frombuffer(scene.tables[0], np.uint8), cv2.IMREAD_COLOR).size < 0.6 * scene.image.size


def test_a_piece_in_the_air_is_left_out_of_a_calls_table_but_the_called_piece_never_is():
    for covered, expected in ((False, [DARK, GREY]), (True, [DARK, LIGHT])):
        scene = Scene()
        scene.paint(CRATE, DARK)
        scene.wait(0.2, moving=True)
        scene.paint(ELSEWHERE, LIGHT)
        scene.frame(Sighting(Landed((0, 0), "pink"), focus=CRATE), moving=True)
        scene.paint(ELSEWHERE, GREY)
        scene.paint(CRATE, LIGHT if covered else DARK)
        scene.wait(1, moving=True)
        assert [shade(scene.tables[1], place) for place in (CRATE, ELSEWHERE)] == expected


def test_the_winning_shot_is_short_however_long_the_round_and_goes_when_the_win_is_undone():
    scene = Scene()
    for kiwi in PINK_SQUARE[:3]:
        scene.land(kiwi, DARK)
    scene.wait(4, moving=True)
    won_at = scene.land(PINK_SQUARE[3], LIGHT)
    shot = WinningShot.model_validate_json(scene.kept[SHOT])
    assert shot.frame == won_at and FPS <= len(shot.frames) <= MOST_FRAMES
    assert shot.frames[-1].time - shot.frames[0].time <= SHOT_SECONDS + 0.01
    first, last = (base64.b64decode(shot.frames[end].picture.partition(",")[2]) for end in (0, -1))
    assert (shade(first, CRATE), shade(last, CRATE)) == (DARK, LIGHT)
    scene.tell(scene.match.undo())
    assert scene.kept[SHOT] is None


def test_a_win_on_points_shows_the_winners_best_throw_and_a_throw_shows_its_gap():
    scene, square = Scene("splash"), np.array([[0, 0], [15, 0], [15, 15], [0, 15]], float)
    outlines = tuple(Mark(np.add(square, (left, 230))) for left in (320, 345))
    scene.land(Thrown("red"), marks=outlines)
    scene.land(Thrown("red"))
    best = scene.land(Thrown("red", hit=True))
    scene.land(Thrown("blue", hit=True))
    scene.land(Thrown("blue", hit=True))
    scene.tell(scene.match.finish(Finished()))
    assert WinningShot.model_validate_json(scene.kept[SHOT]).frame == best
    assert [name for name in scene.kept if "gap" in name] == ["1-gap.jpg"]
