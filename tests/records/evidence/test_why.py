from referee.records.evidence.why import KeptGrounds, grounds_of, keep_grounds, why
from referee.records.storage.pictures import GameFolder, PictureStore
from referee.rules.corrections import corrected
from referee.rules.log import Askew, Entry, Insert, Landed, Replace, Thrown
from referee.vision.watcher import Grounds, Region

KIWI = Entry(1, 0, 0.0, Landed((0, 0), "red"))


def test_each_part_of_a_call_has_its_runner_up_and_how_close_that_was():
    leaning = corrected([Entry(1, 0, 0.0, Askew((0, 0), "red"))])
    assert why("kiwis", leaning, 1, Grounds("red", "orange", 0.95, "samples", 0.3, 0.91)) == [
        "It looks most like the red samples. Runner-up: orange. It was fairly clear.",
        "I went by its outline, 91% as wide as long, and by how near the walls it comes. "
        "It leans, or lies on a wall. Runner-up: it lies flat. It was a close call.",
    ]
    hit = corrected([Entry(1, 0, 0.0, Thrown("red", hit=True))])
    assert why("splash", hit, 1, Grounds("red", None, 1.0, "samples", 0.999, new_chance=0.6))[1:] == [
        "Its outline meets a rabbit's. Runner-up: a miss. It was not close.",
        "It has just been launched. Runner-up: it was there before, and only moved. It was a close call.",
    ]


def test_the_referee_claims_no_reasons_that_it_did_not_have():
    changes = Replace(1, Landed((0, 0), "blue")), Insert(KIWI.what)
    calls = corrected([KIWI, *(Entry(id, 0, 0.0, what, by="players") for id, what in enumerate(changes, 2))])
    assert "last word" in why("kiwis", calls, 1, None)[0] and "not kept" in why("kiwis", calls, 1, None)[1]
    assert why("kiwis", calls, 3, None) == ["The players entered this. The camera did not call it."]


def test_the_cameras_last_word_counts_and_a_damaged_file_is_passed_over(tmp_path):
    folder, log = GameFolder(PictureStore(tmp_path, 10**6), 1), [KIWI, Entry(2, 9, 0.3, Replace(1, KIWI.what))]
    for entry in log:
        keep_grounds(folder, entry.id, KeptGrounds(Grounds("red", None, 1, "samples"), entry.frame, Region(0, 0, 9, 9)))
    assert grounds_of(folder, log, 1).frame == 9
    folder.keep("2-why.json", b"{")
    assert grounds_of(folder, log, 1).frame == 0 and grounds_of(folder, log, 7) is None
