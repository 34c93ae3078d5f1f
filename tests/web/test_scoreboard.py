"""The scoreboard in Chromium: a phone that plays, and a TV that follows."""

import re

from playwright.sync_api import expect

from referee.rules.log import Doubt, Landed, Thrown
from referee.storage.keys import Keys
from referee.vision.watcher import Sighting, View
from tests.live.scripted import scripted_tables
from tests.live.waiting import eventually


def tap(page, name):
    page.get_by_role("button", name=name, exact=isinstance(name, str)).click()


def headline(page):
    return page.locator("#banner h2")


def test_a_kiwi_video_is_won_corrected_and_undone_on_two_screens(serve_fixture, open_page, images):
    table = serve_fixture("kiwis-3", images / "kiwis-3" / "video.mp4")
    table.live.ask(lambda flow: flow.lend_camera(600))
    phone, tv = open_page(table.url), open_page(table.url, tv=True)
    tap(phone, "New game")
    phone.get_by_label("Blue plays").uncheck()
    phone.get_by_label("Who plays yellow").fill("<b>Zoë</b>")
    phone.get_by_role("dialog").get_by_role("button", name="Start").click()
    expect(headline(tv)).to_have_text("Flying kiwis! <b>Zoë</b> wins.")
    expect(tv.locator(".crate.winning")).to_have_count(4)
    expect(tv.get_by_role("img", name="The table")).to_be_visible()
    eventually(lambda: table.live.capture.ended)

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
    table.tables["kiwis"].table.show(Sighting(Landed((2, 1), "blue"), doubt=Doubt(message="Is it flat?", cell=(2, 1))))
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
    phone = open_page(table.url)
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
