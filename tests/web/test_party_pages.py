"""A party in German on a phone and a TV, and what older televisions need of the pages."""

import re

from playwright.sync_api import expect

from referee.records.storage.keys import Keys
from referee.rules.reasons import Reason
from referee.vision.watcher import View
from referee.web.pages import STATIC
from tests.rules.games import lands
from tests.table.scripted import BARE, HAND
from tests.table.waiting import eventually
from tests.web.test_scoreboard import headline, tap

KEYS = Keys(owner="o" * 22)
CHILDREN = ["Mia", "Ben", "Zoë", "Emil", "Ida", "Noah", "Lea", "<i>Paul</i>"]
# What came after Chromium 85 and would leave a page broken, not just plainer.
NEWER_CSS = r":has\(|:is\(|:where\(|@container|\dcq|color-mix|(?<![\w-])(inset|translate|rotate|scale|margin-inline):"
NEWER_JS = r"structuredClone|randomUUID|\.toSorted|\.toReversed|\.findLastIndex|groupBy|AbortSignal\.|^await |:has\("
AS_CHROMIUM_85 = "delete Array.prototype.at; delete Array.prototype.findLast; delete Object.hasOwn; delete Element.prototype.replaceChildren"  # noqa: E501


def test_a_german_party_of_eight_plays_heats_and_a_final_on_a_phone_and_a_tv(serve, open_page):
    table = serve(keys=KEYS)
    box = table.tables["kiwis"].table
    phone, tv = open_page(f"{table.url}/settings?key={KEYS.owner}"), open_page("about:blank", tv=True)
    phone.get_by_label("Pages and voice").select_option("de")
    phone.get_by_role("link", name="Anzeige").click()

    tv.add_init_script(AS_CHROMIUM_85)
    tv.set_viewport_size({"width": 960, "height": 540})
    tv.goto(f"{table.url}/tv")
    tap(phone, "Menü")
    phone.get_by_text("Mehr", exact=True).click()
    tap(phone, "Fernseher verbinden")
    tv.get_by_label("Code").fill(phone.locator(".digits").inner_text())
    tv.keyboard.press("Enter")
    expect(tv.get_by_role("img", name="QR-Code des Gäste-Links")).to_be_visible()
    tap(phone, "Schließen")
    tap(phone, "Menü")
    tap(phone, "Gästeliste")
    phone.get_by_label("Die Namen der Kinder").fill("\n".join(CHILDREN) + "\n")
    tap(phone, "Party starten")

    def play(group, winner, color):
        expect(tv.locator("[data-phase=waiting] #players .name")).to_have_text(group)
        expect(phone.locator(".next-up bdi")).to_have_text(group)
        box.view = HAND
        expect(headline(tv)).to_have_text("Los!")
        box.show(*lands(color, "A1 A2 B1 B2"))
        expect(headline(tv)).to_have_text(f"Fliegende Kiwis! {winner} gewinnt.")
        expect(tv.get_by_label(f"{winner}: ")).to_be_visible()
        expect(tv.get_by_role("img", name="QR-Code des Gäste-Links")).to_be_in_viewport(ratio=1)
        expect(tv.locator("button:enabled")).to_have_count(0)
        expect(tv.locator("#players")).to_be_in_viewport(ratio=1)
        box.view = BARE

    play(CHILDREN[:4], "Zoë", "green")
    play(CHILDREN[4:], "<i>Paul</i>", "blue")
    expect(tv.get_by_label("Zoë: 1 Sieg")).to_be_visible()
    tap(phone, "Finale spielen")
    expect(headline(tv)).to_have_text("Zeit fürs Finale!")
    box.view = View("watching", clear=True, trouble=Reason.GRAINY)
    expect(tv.locator("#banner")).to_contain_text("Das Bild ist ganz krisselig.")
    box.view = BARE
    play(["Zoë", "<i>Paul</i>"], "Zoë", "pink")
    tap(phone, "Party beenden")
    phone.get_by_role("dialog").get_by_role("button", name="Party beenden").click()
    for page in (phone, tv):
        expect(page.locator(".awards li")).to_have_count(8)
        expect(page.locator(".awards li").first).to_have_text("Zoë hat das Finale gewonnen!")
    expect(tv.locator(".awards li").last).to_be_in_viewport(ratio=1)


def test_a_class_fits_on_the_tv_and_two_phones_keep_each_others_changes(serve, open_page):
    table = serve()
    table.http.put("/api/party/guests", json={"guests": [f"Maximiliane {number}" for number in range(1, 40)]})
    one, other, tv = open_page(table.url), open_page(table.url), open_page(f"{table.url}/tv", tv=True)
    for phone in (one, other):
        tap(phone, "Guest list")
    one.get_by_role("textbox", name="More children").fill("Late")
    tap(one, "Done")
    expect(tv.locator(".standings li")).to_have_count(40)
    other.get_by_label("The name of Maximiliane 1", exact=True).fill("Maxi")
    other.get_by_label("Maximiliane 2 takes a break").check()
    expect(tv.locator(".standings .resting")).to_have_text("Maximiliane 2")
    expect(tv.locator(".standings li").last).to_have_text("Late")
    expect(tv.locator(".standings li").first).to_have_text("Maxi")

    def all_fit(selector):
        for width, height in ((960, 540), (1920, 1080)):
            tv.set_viewport_size({"width": width, "height": height})
            for item in (tv.locator(selector).nth(13), tv.locator(selector).last):
                expect(item).to_be_in_viewport(ratio=0.99)

    all_fit(".standings li")
    table.http.post("/api/party/end")
    all_fit(".awards li")

    table.http.post("/api/game", json={"game": "kiwis"})
    expect(one.locator(".awards")).to_be_hidden()
    tap(one, "Menu")
    tap(one, "Guest list")
    tap(one, "Use its names")
    expect(one.get_by_role("textbox")).to_have_value(re.compile("^Maxi\\n.*\\nLate$", re.DOTALL))
    tap(one, "Show its awards")
    expect(one.locator(".awards li")).to_have_count(40)
    for button in ("Close", "Menu", "Guest list", "Carry on"):
        tap(one, button)
    eventually(lambda: len(table.http.get("/api/party").json().get("guests", ())) == 40)


def test_a_hidden_tab_lets_go_of_its_stream_and_an_old_browser_is_told_so(serve, open_page):
    table = serve()
    phone = open_page(table.url)
    hide = "hidden => { Object.defineProperty(document, 'hidden', { value: hidden, configurable: true }); "
    hide += "document.dispatchEvent(new Event('visibilitychange')); }"
    for hidden in (False, True, False):
        phone.evaluate(hide, hidden)
        eventually(lambda hidden=hidden: table.live.screens.clients == (not hidden))
    expect(headline(phone)).to_have_text("Ready to play?")
    phone.add_init_script("delete String.prototype.replaceAll")
    phone.reload()
    expect(phone.get_by_role("heading", name="This browser is too old")).to_be_visible()


def test_the_pages_use_nothing_that_chromium_85_lacks():
    """The wizard's style sheet uses :has only to make its pages prettier."""
    for path in [*STATIC.rglob("*.css"), *STATIC.rglob("*.js")]:
        text = path.read_text("utf-8").replace(":has(", "" if path.name == "wizard.css" else ":has(")
        assert not re.search(NEWER_CSS if path.suffix == ".css" else NEWER_JS, text, re.MULTILINE), path
