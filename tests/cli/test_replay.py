import json
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from calibration.file import Calibration
from referee.rules.log import Doubt, Finished, Landed, Missed, Replace, Retract, Thrown
from referee.rules.reasons import Reason
from referee.sources.video import Video
from referee.vision.trace import Note, Trace
from referee.vision.watcher import View
from tests.sources.films import write_film

SQUARE = [Landed(cell, "pink") for cell in [(0, 0), (0, 1), (1, 0), (1, 1)]]


@pytest.fixture
def kiwis(table, calibrate):
    """Pink lands on blue in A1, and completes a square in photo 3."""
    calibrate()
    table.script = {1: [Landed((0, 0), "blue")], 2: SQUARE[:3], 3: SQUARE[3:]}
    return table


def test_calls_board_and_verdict_are_told_in_plain_words(run, kiwis, photos):
    ran = run("replay", photos)
    lines = ran.out.splitlines()
    assert (ran.code, ran.err) == (0, "")
    assert lines[0].split() == ["photo", "1", "Blue", "lands", "in", "A1."]
    assert next(line for line in lines if "*" in line).replace("│", "").split() == ["1", "*pink", "2", "*pink", "1"]
    assert lines[-1] == "Flying kiwis! Pink wins."


def test_doubts_and_changes_of_mind_are_told(run, kiwis, photos):
    kiwis.script = {
        1: [Landed((0, 0), "blue"), Landed((1, 1), "blue")],
        2: [
            Retract(1),
            Replace(2, Landed((1, 1), "pink")),
            Doubt(Reason.WORDED, values={"text": "Is a kiwi buried in B2?"}),
        ],
    }
    out = run("replay", photos).out
    assert "Withdrawn: Blue lands in A1." in out and "Corrected: Pink lands in B2." in out
    assert "Not sure: Is a kiwi buried in B2?" in out and "Provisional scores: Pink (1)" in out


def test_practice_that_is_cleared_away_gets_no_verdict(run, kiwis, photos):
    kiwis.script = {0: [Landed((3, 3), "blue")], 1: [Finished("cleared")], 2: SQUARE}
    (only,) = map(json.loads, run("replay", photos, "--json").out.splitlines())
    assert (only["result"]["winners"], only["stacks"][3][3]) == (["pink"], [])


@pytest.mark.parametrize(("options", "left"), [([], 9), (["--relaunch"], 10)])
def test_the_house_rule_gives_a_miss_back(run, kiwis, photos, options, left):
    kiwis.script = {1: [Missed("blue")]}
    assert json.loads(run("replay", photos, "--json", *options).out)["kiwis_left"] == {"blue": left}


def test_json_is_one_line_for_each_round_and_nothing_else(run, kiwis, photos):
    kiwis.script |= {4: [Finished("cleared")], 5: [Landed((2, 2), "blue")]}
    first, second = map(json.loads, run("replay", photos, "--json").out.splitlines())
    assert (first["result"]["winners"], first["result"]["frame"], first["stacks"][0][0]) == (
        ["pink"],
        3,
        ["blue", "pink"],
    )
    assert second["result"]["scores"] == {"blue": 1}


@pytest.mark.parametrize(
    ("options", "scores"),
    [(["--win", "Line, diagonal"], {"pink": 5, "blue": 0}), (["--mode", "TURNS"], {"pink": 3, "blue": 0})],
)
def test_the_rules_follow_the_options(run, kiwis, photos, options, scores):
    assert (
        json.loads(run("replay", photos, "--players", "PINK, Blue", *options, "--json").out)["result"]["scores"]
        == scores
    )


def test_names_are_neither_markup_nor_escapes(run, table, calibrate, photos):
    calibrate("--game", "splash")
    table.script = {1: [Thrown("pink", hit=True)], 2: [Thrown("blue")]}
    out = run("replay", photos, "--players", "[/b]Zoë :smile:,Юля").out
    assert "Юля misses" in out
    refused = run("replay", photos, "--players", "Zoë,\x1b[2JЮля")
    assert (refused.code, "\x1b" in refused.out + refused.err) == (2, False)
    assert out.endswith("[/b]Zoë :smile: wins with 1 balloon.\n")


def test_the_saved_calibration_is_the_latest_unless_a_game_is_named(run, kiwis, calibrate, photos):
    calibrate("--game", "splash")
    kiwis.script = {}
    assert json.loads(run("replay", photos, "--json").out)["game"] == "splash"
    assert json.loads(run("replay", photos, "--game", "kiwis", "--json").out)["game"] == "kiwis"


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_what_came_before_the_damage_is_printed_and_drawn(run, kiwis, refused, photos, tmp_path, options):
    (photos / "4.jpg").write_bytes((photos / "4.jpg").read_bytes()[:-30])
    ran = run("replay", photos, "--annotate", tmp_path / "drawn", *options)
    refused(ran, "4.jpg is truncated")
    assert "Flying kiwis! Pink wins." in ran.out and len(list((tmp_path / "drawn").iterdir())) == 4


def test_with_no_saved_calibration_the_kiwis_are_learned(run, table, photos):
    ran = run("replay", photos, "--players", "mauve,teal", "--json")
    assert table.learned == [("mauve", "teal")] and "no saved calibration" in ran.err
    assert json.loads(ran.out)["players"] == ["mauve", "teal"]


@pytest.mark.parametrize(("lost_bytes", "code"), [(0, 0), (30, 2)])
def test_what_was_learned_is_saved_even_from_a_damaged_recording(run, kiwis, photos, tmp_path, lost_bytes, code):
    (photos / "5.jpg").write_bytes((photos / "5.jpg").read_bytes()[: -lost_bytes or None])
    assert run("replay", photos, "--learn", "--save-calibration", tmp_path / "mine").code == code
    assert () in kiwis.learned and list(Calibration.load(tmp_path / "mine").samples) == ["learned"]


def test_an_annotated_video_has_every_frame_at_its_time(run, kiwis, tmp_path):
    times = [0, 0.05, 0.1, 0.3, 0.35]
    video = write_film(tmp_path / "game.mp4", [np.full((120, 160, 3), 128, np.uint8)] * 5, times=times)
    assert run("replay", video, "--annotate", tmp_path / "drawn.mp4").code == 0
    frames = list(Video.open(tmp_path / "drawn.mp4").frames())
    assert [frame.time for frame in frames] == pytest.approx(times, abs=0.002)
    assert np.ptp(frames[0].image) < 10 < 100 < np.ptp(frames[-1].image)


@pytest.mark.parametrize("name", ["drawn.png", "drawn.JPG", "drawn.jfif", "drawn.webp"])
def test_one_annotated_picture_is_the_last(run, kiwis, photos, tmp_path, name):
    assert run("replay", *sorted(photos.iterdir()), "--annotate", tmp_path / name).code == 0
    drawn = np.asarray(PIL.Image.open(tmp_path / name)).astype(int)
    assert drawn[60, 80] == pytest.approx(150, abs=2) and drawn[-1, 0].max() < 60


@pytest.mark.parametrize("name", ["drawn.mp4", "drawn.avi", "drawn.mkv"])
def test_photos_of_any_size_can_be_annotated_as_a_video(run, kiwis, photos, tmp_path, name):
    PIL.Image.new("RGB", (161, 121)).save(photos / "0.jpg")
    assert run("replay", photos, "--annotate", tmp_path / name).code == 0
    assert len(list(Video.open(tmp_path / name).frames())) == 6


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--players", "pink,mauve"], "no colour called 'mauve'"),
        (["--players", "pink"], "2 to 4 players"),
        (["--mode", "fast"], "classic or turns"),
        (["--win", "star"], "square, line, diagonal"),
        (["--game", "splash"], "needs a calibration"),
        (["--calibration", "gone"], "Cannot read gone"),
        (["--calibration", __file__], "is not a calibration"),
        (["--calibration", "mine", "--learn"], "leave out --calibration"),
        (["--annotate", "no/such/folder.mp4"], "There is no folder"),
        (["\x1b[2J.jpg"], "Cannot read \ufffd[2J.jpg"),
    ],
)
def test_a_mistake_is_one_sentence(run, kiwis, refused, photos, options, words):
    ran = run("replay", photos, *options)
    refused(ran, words)
    assert ran.out == ""


def test_the_other_games_calibration_is_named(run, table, calibrate, refused, photos, tmp_path):
    calibrate("--out", tmp_path / "mine")
    ran = run("replay", photos, "--game", "splash", "--calibration", tmp_path / "mine")
    refused(ran, "mine is a calibration for Flying Kiwis")


def test_annotating_never_writes_over_or_among_the_photos(run, kiwis, refused, photos):
    refused(run("replay", photos, "--annotate", photos), "would replace")
    refused(run("replay", photos, "--annotate", photos / "1.jpg"), "would replace")


@pytest.mark.parametrize(
    ("view", "cause"),
    [
        (View("searching"), "No picture shows the box"),
        (View("dark"), "too dark"),
        (View("searching", trouble=Reason.WRONG_BOX), "not the calibrated box"),
    ],
)
def test_a_recording_in_which_the_table_is_never_seen_has_no_verdict(run, refused, kiwis, photos, view, cause):
    kiwis.view, kiwis.script = view, {}
    for options in ([], ["--json"]):
        refused(ran := run("replay", photos, *options), cause)
        assert ran.out == ""


def test_the_trace_has_a_line_for_each_frame_with_news(run, kiwis, photos, tmp_path):
    kiwis.script = {1: [Landed((0, 0), "blue")]}
    facts = {"cell": (np.int64(0), 1), "flat": np.float32(0.25), "odds": -np.inf, "seen": np.True_}
    note = Note("detection", "kiwi", facts, np.array([[100.0, 60], [140, 60], [140, 100], [100, 100]]), np.True_)
    views = {2: View("hand", trouble=Reason.HAND), 3: View("hand", trouble=Reason.HAND)}
    kiwis.views = views | {
        5: View("watching", trace=Trace([note], {"covered": np.array([[False, False], [True, False]])}))
    }
    assert run("replay", photos, "--trace", tmp_path / "why", "--annotate", tmp_path / "drawn.png").code == 0
    assert (tmp_path / "why").read_text() == (Path(__file__).parents[1] / "formats/trace-1.jsonl").read_text()
    drawn = np.asarray(PIL.Image.open(tmp_path / "drawn.png")).astype(int)
    covered, rejected, untouched = drawn[70, 20], drawn[100, 120], drawn[50, 150]
    assert covered[2] - covered[1] > 50 and rejected[0] - rejected[1] > 100 and np.ptp(untouched) == 0


def test_the_trace_is_kept_from_a_refused_recording_and_replaces_nothing(run, refused, kiwis, photos, tmp_path):
    kiwis.view, kiwis.script, out = View("dark"), {}, tmp_path / "why.png"
    refused(run("replay", photos, "--trace", out), "too dark")
    assert json.loads(out.read_text().splitlines()[0])["status"] == "dark"
    refused(run("replay", photos, "--trace", photos / "1.jpg"), "would replace")
    refused(run("replay", photos, "--trace", out, "--annotate", out), "the same file")
    refused(run("replay", photos, "--trace", tmp_path), "Cannot write")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_annotating_to_a_full_disk_says_so(run, kiwis, tmp_path):
    grain = np.random.default_rng(0).integers(0, 255, (120, 120, 160, 3), np.uint8)
    (tmp_path / "drawn.mp4").symlink_to("/dev/full")
    ran = run("replay", write_film(tmp_path / "game.mp4", list(grain)), "--annotate", tmp_path / "drawn.mp4")
    assert ran.code == 2 and "No space left" in ran.err
