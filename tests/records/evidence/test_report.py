import re
from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.text = set(), [], ""
        self.feed(re.sub("<style>.*</style>", "", path.read_text("utf-8"), flags=re.DOTALL))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += f"{data}\n"


def test_a_splash_report_stands_alone_and_names_stay_text(run, images, calibration_file_of, tmp_path):
    photos, out = sorted((images / "splash-1" / "stills").iterdir())[:3], tmp_path / "game.html"
    options = ("--calibration", calibration_file_of("splash-1"), "--players", "<script>Zoë,Bo", "--report", out)
    verdict = run("replay", *photos, *options).out.splitlines()[-1]
    page = Page(out)
    assert verdict in page.text and "<script>Zoë misses with blue." in page.text and "The gap is" in page.text
    assert page.text.count("Measured") == 2 and "script" not in page.tags
    assert page.addresses and all(address.startswith(("data:image/jpeg", "#")) for address in page.addresses)


def test_a_kiwi_report_has_the_stacks_up_to_a_damaged_photo(run, images, calibration_file_of, tmp_path):
    (damaged := tmp_path / "003.jpg").write_bytes(b"?")
    photos, out = sorted((images / "kiwis-3" / "stills").iterdir())[:3], tmp_path / "game.html"
    ran = run("replay", *photos, damaged, "--calibration", calibration_file_of("kiwis-3"), "--report", out)
    text = Page(out).text
    assert ran.code == 2 and "A1\nPink\nYellow\n" in text
    assert "Played all at once" in text and "Yellow has 2 points: 2 from A1." in text


def test_a_report_never_replaces_a_file_that_is_no_page(run, images, tmp_path):
    (other := tmp_path / "game.mp4").write_text("mine")
    ran = run("replay", images / "kiwis-3" / "stills", "--report", other)
    assert (ran.code, other.read_text()) == (2, "mine") and ".html" in ran.err


def test_learning_from_a_box_that_is_not_empty_says_what_it_needs(run, images):
    ran = run("replay", images / "kiwis-3" / "stills" / "010.jpg", "--learn")
    assert "Nothing was played." in ran.out and "empty box" in ran.err and "--calibration" in ran.err
