"""The scoreboard in Chromium: a phone that plays, and a TV that follows."""

import re

from playwright.sync_api import expect

from referee.records.storage.keys import Keys
from referee.rules.log import Doubt, Landed, Thrown
from referee.rules.reasons import Reason
from referee.table.game_tables import Tables
from referee.table.voice.speaker import Speaker
from referee.vision.watcher import Sighting, View
from tests.rules.games import lands
from tests.table.scripted import PINK_SQUARE, scripted_tables
from tests.table.waiting import eventually


def tap(page, name):
    page.get_by_role("button", name=name, exact=isinstance(name, str)).click()


def headline(page):
    return page.locator("#banner h2")


def test_a_kiwi_game_is_won_corrected_and_undone_on_two_screens(serve, open_page):
    table = serve()
    phone, tv = open_page(table.url), open_page(table.url, tv=True)
    tap(phone, "New game")
    phone.get_by_label("Blue plays").uncheck()
    phone.get_by_label("Who plays yellow").fill("<b>Zoë</b>")
    phone.get_by_role("dialog").get_by_role("button", name="Start").click()
    eventually(lambda: table.live.ask(lambda flow: flow.phase == "playing").result())
    table.tables["kiwis"].table.show(*lands("green", "A4"), *lands("yellow", "C2 D2 C3 D3"))
    expect(headline(tv)).to_have_text("Flying kiwis! <b>Zoë</b> wins.")
    expect(tv.locator(".crate.winning")).to_have_count(4)
    expect(tv.get_by_role("img", name="The table")).to_be_visible()

    tap(phone, "A4: green on top, 1 high")
    tap(phone, "Make it pink")
    expect(tv.get_by_label("A4: pink on top, 1 high")).to_be_visible()
    tap(phone, "A1: empty")
    tap(phone, "Add green")
    expect(tv.get_by_label("A1: green on top, 1 high")).to_be_visible()

    for undone in ("A1: empty", "A4: green on top, 1 high"):
        tap(phone, "Undo")
        expect(phone.get_by_label(undone)).to_be_visible()
    tap(phone, "Undo")
    expect(tv.locator(".crate.winning")).to_have_count(0)
    expect(headline(tv)).to_have_text("Launch!")
    tap(phone, "Finish")
    expect(headline(tv)).to_contain_text("points")


def test_splash_photos_are_scored_and_a_call_is_flipped_on_two_screens(serve_fixture, open_page, images, truth_of):
    truth = truth_of("splash-1")["recordings"]["stills"]
    first_hit = next(throw for throw in truth["events"] if throw["hit"])
    table = serve_fixture("splash-1", *sorted((images / "splash-1" / "stills").iterdir())[: first_hit["frame"] + 1])
    phone, tv = open_page(table.url), open_page(table.url, tv=True)
    table.http.post("/api/game", json={"game": "splash", "players": truth["players"]})
    won = re.compile(f"{first_hit['player']} wins with {first_hit['collected']} balloon", re.IGNORECASE)
    expect(headline(tv)).to_have_text(won)

    expect(headline(phone)).to_have_text(won)
    tap(phone, "Fix the last throw")
    tap(phone, "It was a miss")
    expect(headline(tv)).to_contain_text("share the win with 0 balloons")
    tap(phone, "Undo")
    expect(headline(tv)).to_have_text(won)

    tap(phone, "Undo")
    expect(headline(tv)).to_contain_text("turn")
    turn = headline(tv).inner_text()
    tap(phone, "Skip")
    expect(headline(tv)).not_to_have_text(turn)


def test_a_guest_answers_a_doubt_and_the_page_outlives_a_restart(serve, open_page):
    keys = Keys(owner="o" * 22)
    table = serve(keys=keys)
    phone = open_page(table.url)
    expect(phone.get_by_role("heading")).to_have_text("This table has a key")
    phone.goto(f"{table.url}/?key={keys.for_party(table.live.party_link)}")
    tap(phone, "Start")
    expect(headline(phone)).to_have_text("Launch!")
    table.tables["kiwis"].table.show(
        Sighting(Landed((2, 1), "blue"), doubt=Doubt(Reason.WORDED, values={"text": "Is it flat?"}, cell=(2, 1)))
    )
    expect(headline(phone)).to_have_text("Is it flat?")

    table.stop()
    expect(phone.locator(".status")).to_have_text("Offline")
    table = serve(keys=keys, port=table.port)
    expect(phone.get_by_label(re.compile("B3: blue"))).to_be_visible()
    tap(phone, "No")
    expect(phone.get_by_label("B3: empty")).to_be_visible()
    table.tables["kiwis"].table.view = View("dark")
    expect(headline(phone)).to_have_text("Too dark!")


# Both taps are timed inside the page, so a busy machine cannot stretch the gap. Each hits what is there by then.
DOUBLE_TAP = """async (button) => {
  const { x, y, width, height } = button.getBoundingClientRect();
  const tap = () => document.elementFromPoint(x + width / 2, y + height / 2).closest("button")?.click();
  tap();
  await new Promise((done) => setTimeout(() => done(tap()), 200));
}"""


def is_above_the_fold(page, element, fold):
    box = element.bounding_box()
    return 0 <= box["y"] < box["y"] + box["height"] <= (fold or page.viewport_size["height"])


def test_a_double_tap_acts_once_and_a_shared_win_leaves_the_scores_in_view(serve, open_page):
    table, names = serve(), ["Annabelle", "Bartholomew", "Christopher", "Dominique", "Evangeline"]
    phone = open_page(table.url, hurried=False)
    phone.set_viewport_size({"width": 375, "height": 667})
    table.http.post("/api/game", json={"game": "splash", "players": names})
    table.tables["splash"].table.show(*[Thrown("red", hit=True)] * 6)
    for name, throws in (("Undo", 6), ("Missed the table", 5), ("Finish", 6)):
        expect(phone.locator("#calls li")).to_have_count(throws)
        button = phone.get_by_role("button", name=name, exact=True)
        button.click(trial=True)
        button.evaluate(DOUBLE_TAP)
    phone.get_by_role("button", name="Play again").click(trial=True)
    assert table.live.ask(lambda flow: (flow.phase, len(flow.current.match.log))).result() == ("over", 9)
    expect(phone.locator(".score").first).to_have_text("1 balloon")
    assert is_above_the_fold(phone, phone.locator("#players"), phone.locator("#tools").bounding_box()["y"])


def test_turns_go_in_the_chosen_order_and_the_page_follows_the_round(serve, open_page):
    table = serve()
    phone = open_page(table.url)
    phone.set_viewport_size({"width": 375, "height": 667})
    tap(phone, "New game")
    phone.get_by_label("Taking turns").check()
    for color in ("Blue", "Yellow"):
        tap(phone, f"{color} goes earlier")
    phone.get_by_role("dialog").evaluate("sheet => sheet.scrollTo(0, 0)")
    start = phone.get_by_role("dialog").get_by_role("button", name="Start")
    assert is_above_the_fold(phone, start, None)
    start.click()
    expect(headline(phone)).to_contain_text("Yellow")
    assert table.http.get("/api/game").json()["players"] == ["yellow", "pink", "blue", "green"]

    tap(phone, "Pause")
    expect(headline(phone)).to_have_text("Paused")
    tap(phone, "A1: empty")
    recalibrated = scripted_tables()
    recalibrated["kiwis"].table.swatches = {"teal": (0, 128, 128)}
    table.live.ask(lambda flow: flow.use(recalibrated))
    table.tables["kiwis"].table.show(Landed((0, 0), "yellow"), Landed((0, 0), "pink"))
    expect(phone.get_by_role("button", name="Kiwi 2: pink")).to_be_visible()
    tap(phone, "Close")
    tap(phone, "Resume")
    expect(headline(phone)).to_contain_text("Blue")
    phone.set_viewport_size({"width": 1280, "height": 720})


# There is no voice in a test's browser, so this one keeps what it is given.
STAND_IN_VOICE = """window.spoken = [];
speechSynthesis.speak = (utterance) => { spoken.push(utterance.text); setTimeout(() => utterance.onend?.()); };"""


def test_a_table_with_no_loudspeaker_is_heard_on_the_page_after_one_tap_and_a_reload(serve, open_page, monkeypatch):
    monkeypatch.setattr(Speaker, "is_silent", True)
    table = serve()
    monkeypatch.setattr(table.live.speaker, "say", lambda line: None)
    table.live.speaker.mute, table.live.speaker.wake = False, lambda: None
    phone = open_page(table.url)
    phone.add_init_script(STAND_IN_VOICE)
    tap(phone, "Tap to hear the referee")
    phone.reload()
    expect(headline(phone)).to_have_text("Ready to play?")
    table.tables["kiwis"].table.show(Landed((0, 0), "green"))
    eventually(lambda: "Here we go! Green is in the box." in phone.evaluate("spoken"))

    tap(phone, "Menu")
    tap(phone, "How to play")
    expect(phone.locator(".rules li")).to_have_count(5)
    eventually(lambda: "Only a kiwi that lies flat counts." in phone.evaluate("spoken"))
    phone.go_back()
    expect(phone.get_by_role("dialog")).to_be_hidden()
    tap(phone, "Menu")
    tap(phone, "Give up")
    expect(phone.get_by_role("dialog")).to_contain_text("Nobody wins it.")
    tap(phone, "Give up")
    expect(headline(phone)).to_have_text("Ready to play?")


def test_the_splash_players_are_counted_and_given_the_turn_by_a_tap(serve, open_page):
    table = serve(Tables({"splash": scripted_tables()["splash"]}))
    phone = open_page(table.url)
    tap(phone, "3 players")
    expect(phone.locator("#players li")).to_have_count(3)
    table.tables["splash"].table.show(*[Thrown("red")] * 3, Thrown("red", hit=True))
    expect(headline(phone)).to_have_text("Player 2’s turn")
    tap(phone, "4 players")
    tap(phone, "Since the first throw")
    expect(phone.get_by_role("listitem", name="Player 4").locator(".score")).to_have_text("4 balloons")
    tap(phone, "It is Player 3’s turn.")
    expect(headline(phone)).to_have_text("Player 3’s turn")


def test_a_small_german_phone_shows_four_scores_and_a_win_in_a_pause_and_answers_it_later(serve, open_page):
    table = serve(language="de")
    phone = open_page(table.url)
    phone.set_viewport_size({"width": 360, "height": 640})
    tap(phone, "Neues Spiel")
    phone.get_by_text("Mehr", exact=True).click()
    phone.get_by_label("Wer danebenschießt, darf noch mal").check()
    phone.locator("dialog [type=submit]").click()
    table.tables["kiwis"].table.show(*PINK_SQUARE[:3])
    tap(phone, "Pause")
    assert table.http.get("/api/game").json()["setup"]["relaunch"]
    expect(phone.locator(".score")).to_have_count(4)
    assert is_above_the_fold(phone, phone.locator("#players"), phone.locator("#tools").bounding_box()["y"])
    overflowing = "all => all.filter((button) => button.scrollWidth > button.clientWidth).length"
    assert phone.locator("#tools, #tools .button").evaluate_all(overflowing) == 0
    table.tables["kiwis"].table.show(Sighting(PINK_SQUARE[3], doubt=Doubt(Reason.WORDED, values={"text": "Flach?"})))
    expect(phone.locator("#banner p")).to_contain_text("gewonnen")

    table.http.post("/api/game", json={"game": "kiwis"})
    phone.goto(f"{table.url}/history#1")
    tap(phone, "Ja")
    expect(phone.get_by_role("heading")).to_contain_text("gewinnt")
