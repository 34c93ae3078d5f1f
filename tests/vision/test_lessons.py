"""What a lesson does to the calls that follow it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.file import Lesson, Photo
from referee.games import learn
from referee.games.kiwis.calibration.taught import Taught, TaughtPosture, weigh_postures
from referee.games.kiwis.detection.posture import Posture
from referee.match import Match
from referee.rules.log import Askew, Landed, Replace
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from referee.vision.lessons import Likeness, Standing, weigh_colors
from tests.vision.misjudged import ORANGE, OTHER_ORANGE, OTHER_RED, RED, Balloons, Crates


class Class:
    """A table that is shown photos, and taught about the piece that it called last."""

    def __init__(self, calibration, bare):
        self.calibration, self.table, self._bare = calibration, learn(calibration), bare
        self.table.lessons.learn(calibration)
        self.new_round()

    def new_round(self):
        self.match = Match(Setup(self.calibration.game), self.table.watcher())
        self.show(self._bare)

    def show(self, picture):
        """Each call's type and colour, and the reason of any question about it."""
        index = self.match.frame + 1
        update = self.match.see(Frame(picture, index, index, still=True))
        seen = [one for one in dict.fromkeys(update.sightings.values()) if one.grounds] if update else []
        self._last = (picture, seen[-1].grounds) if seen else None
        return [(one.what.type, one.grounds.color, one.doubt and one.doubt.reason) for one in seen]

    def teach(self, color, flat=None):
        """The standings of all the lessons so far."""
        (picture, grounds), lessons = self._last, self.calibration.lessons
        at = tuple(np.divide(grounds.centre, picture.shape[1::-1]))
        lesson = Lesson(str(len(lessons)), Photo.of("", picture), at, color, flat)
        self.calibration = replace(self.calibration, lessons=(*lessons, lesson))
        self.table.lessons.learn(self.calibration)
        return list(self.table.lessons.standings.values())

    def correct(self, call):
        self.match.correct(Replace(self.match.ruling.state.events[-1].call.id, call))


@pytest.fixture(scope="module")
def crates(calibration_of):
    return Crates(calibration_of("kiwis-6"))


@pytest.fixture
def kiwis(crates):
    return Class(crates.calibration, crates.empty)


def test_a_corrected_colour_holds_from_the_next_landing_and_takes_no_others_kiwis(kiwis, crates):
    assert kiwis.show(crates.holding(ORANGE)) == [("landed", "red", None)]
    kiwis.correct(Landed(ORANGE[1], "orange"))
    assert kiwis.teach("orange") == [Standing.IN_USE]
    assert kiwis.show(crates.holding(ORANGE, OTHER_ORANGE)) == [("landed", "orange", None)]
    three = crates.holding(ORANGE, OTHER_ORANGE, RED)
    assert kiwis.show(three) == [("landed", "red", None)]
    kiwis.show(crates.warped(three, ORANGE[1], shift=(-0.06, 0)))
    assert kiwis.match.ruling.state.launched == {"orange": 2, "red": 1}, "the first was only shoved"


def test_a_kiwi_that_looks_like_another_colours_samples_teaches_nothing(kiwis, crates):
    kiwis.show(crates.holding(RED))
    assert kiwis.teach("orange") == [Standing.CONTRADICTED]
    assert kiwis.show(crates.holding(RED, OTHER_RED)) == [("landed", "red", None)]
    assert kiwis.teach("orange") == [Standing.CONTRADICTED] * 2, "however often it is said"


def test_a_later_correction_overrules_a_lesson(kiwis, crates):
    kiwis.show(crates.holding(ORANGE))
    kiwis.teach("orange")
    kiwis.show(crates.holding(ORANGE, OTHER_ORANGE))
    assert kiwis.teach("red") == [Standing.OVERRULED, Standing.IN_USE]
    kiwis.new_round()
    assert kiwis.show(crates.holding(ORANGE)) == [("landed", "red", None)]


def test_a_lesson_whose_picture_shows_no_kiwi_there_is_set_aside(kiwis, crates):
    pictures = crates.holding(ORANGE), np.full((90, 120, 3), 90, np.uint8)
    lessons = tuple(Lesson(str(id), Photo.of("", one), (0.5, 0.5), "orange") for id, one in enumerate(pictures))
    kiwis.table.lessons.learn(replace(crates.calibration, lessons=lessons))
    assert set(kiwis.table.lessons.standings.values()) == {Standing.UNREADABLE}


def test_a_bent_kiwi_is_flat_once_the_owner_has_said_so_and_a_leaner_still_leans(kiwis, crates):
    def bent(kiwi, towards_the_wall, width=0.91):
        return crates.warped(crates.holding(kiwi), kiwi[1], (1, width), (0, towards_the_wall))

    assert kiwis.show(bent(RED, 0.1))[0][0] == "askew"
    kiwis.correct(Landed(RED[1], "red"))
    assert kiwis.teach("red", flat=True) == [Standing.ON_TRIAL]
    kiwis.show(bent(RED, 0))
    assert kiwis.match.ruling.state.launched == {"red": 1}, "it has slid, and has not only now fallen flat"
    kiwis.new_round()
    assert kiwis.show(bent(OTHER_RED, 0.14)) == [("landed", "red", Reason.POSTURE)]
    assert kiwis.teach("red", flat=True) == [Standing.IN_USE] * 2
    kiwis.new_round()
    assert kiwis.show(bent(RED, 0.1)) == [("landed", "red", None)]
    kiwis.new_round()
    assert kiwis.show(bent(RED, 0.2, width=0.8)) == [("askew", "red", None)]
    assert kiwis.teach("red", flat=True)[-1] == Standing.CONTRADICTED


def test_a_kiwi_that_is_as_flat_as_the_samples_cannot_be_taught_to_lean(kiwis, crates):
    kiwis.show(crates.holding(RED))
    kiwis.correct(Askew(RED[1], "red"))
    assert kiwis.teach("red", flat=False) == [Standing.CONTRADICTED]
    assert kiwis.show(crates.holding(RED, OTHER_RED)) == [("landed", "red", None)]


def test_a_slight_lean_that_the_owner_has_ruled_out_is_askew(kiwis, crates):
    def leaning(kiwi, stretch):
        return crates.warped(crates.holding(kiwi), kiwi[1], (stretch, 1))

    assert kiwis.show(leaning(OTHER_RED, 0.955))[0][0] == "landed"
    assert kiwis.teach("red", flat=False)[0].counts
    kiwis.new_round()
    assert kiwis.show(leaning(OTHER_RED, 0.953))[0][0] == "askew"
    kiwis.new_round()
    assert kiwis.show(crates.holding(OTHER_RED)) == [("landed", "red", None)]


@pytest.fixture(scope="module")
def balloons(calibration_of):
    return Balloons(calibration_of("splash-1"))


@pytest.fixture
def splash(balloons):
    return Class(balloons.calibration, balloons.rabbits)


def test_a_balloons_colour_is_learned_too(splash, balloons):
    assert splash.show(balloons.holding(8)) == [("thrown", "red", None)]
    assert splash.teach("orange") == [Standing.IN_USE]
    assert splash.show(balloons.holding(8, 8)) == [("thrown", "orange", None)]
    assert splash.show(balloons.holding(8, 8, 0)) == [("thrown", "red", None)]
    assert splash.teach("orange") == [Standing.IN_USE, Standing.CONTRADICTED]


def test_a_lesson_that_may_be_a_slip_is_followed_with_a_question_until_another_agrees(splash, balloons):
    splash.show(balloons.holding(4))
    assert splash.teach("orange") == [Standing.ON_TRIAL]
    assert splash.show(balloons.holding(4, 4)) == [("thrown", "orange", Reason.BALLOON_COLOR)]
    assert splash.teach("orange") == [Standing.IN_USE] * 2
    assert splash.show(balloons.holding(4, 4, 4)) == [("thrown", "orange", None)]


def lesson(id, color="red", flat=None):
    return Lesson(str(id), Photo("", b""), (0, 0), color, flat)


@given(st.lists(st.tuples(st.floats(0, 1), st.sampled_from(["red", "blue"])), max_size=12))
def test_no_lessons_whatever_change_the_colour_of_a_piece_that_is_like_the_samples(said):
    """Looks are points on a line, with the red samples at 0 and the blue at 1."""
    pieces = [
        Likeness(lesson(id, color), {"red": at, "blue": 1 - at}, abs(1 - 2 * at), 0.05)
        for id, (at, color) in enumerate(said)
    ]
    standings = weigh_colors(pieces, lambda one, other: abs(said[int(one.id)][0] - said[int(other.id)][0]))
    taught = [said[int(id)] for id, standing in standings.items() if standing.counts]
    assert all(at > 0.03 for at, color in taught if color == "blue")
    assert all(at < 0.97 for at, color in taught if color == "red")


POSTURES = st.builds(Posture, st.floats(0, 0.3), st.floats(-0.1, 0.2), st.floats(-1, 1), st.floats(0, 1))


@given(st.lists(POSTURES, min_size=1, max_size=4), st.lists(st.tuples(POSTURES, st.booleans()), max_size=12))
def test_no_lessons_whatever_change_the_posture_of_the_samples(samples, said):
    postures = [TaughtPosture.of(lesson(id, flat=flat), seen, samples) for id, (seen, flat) in enumerate(said)]
    taught = Taught.of({}, postures, weigh_postures(postures), False)
    assert [taught.posture(sample) for sample in samples] == samples
