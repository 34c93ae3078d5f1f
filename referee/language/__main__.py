"""`python -m referee.language [CODE...]` brings every catalogue up to date, and lists what is left to translate.

A code that has no catalogue yet, such as `fr`, starts one.
"""

import io
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from string import Formatter

from babel import Locale
from babel.messages.catalog import Catalog
from babel.messages.extract import extract
from babel.messages.pofile import read_po, write_po

from referee.imaging.color_names import HUES
from referee.language.catalogue import COLOR, FOLDER, SPOKEN, languages
from referee.table.voice.phrases import to_translate
from referee.web.pages import SENTENCE

ROOT = FOLDER.parents[1]
HEADERS = ("Language", "Plural-Forms", "MIME-Version", "Content-Type", "Content-Transfer-Encoding")
KEYWORDS = {"tr": None, "tr_later": None, "tr_count": (1, 2), "trCount": (1, 2)}
# These take a cause and a remedy, each of which is translated by itself.
ERRORS = ("tr_error", "os_errors")
COLORS = (*HUES, "white", "grey", "black", "brown", "gold", "silver", "violet")


class _Catalogue(Catalog):
    """Has only the headers that matter. Babel's others are dates and placeholders for a team."""

    @property
    def mime_headers(self) -> list[tuple[str, str]]:
        return [header for header in super().mime_headers if header[0] in HEADERS]

    @mime_headers.setter
    def mime_headers(self, headers: Iterable[tuple[str, str]]) -> None:
        self._set_mime_headers(headers)


def template() -> Catalog:
    """Every sentence of the program, its pages and its voice."""
    found = Catalog()
    for color in COLORS:
        found.add(color, context=COLOR, auto_comments=["The plain word, and then any forms as name: word"])
    for name, wording in to_translate():
        found.add(wording, context=SPOKEN, auto_comments=[name])
    for path in sorted(path for package in ("calibration", "referee") for path in (ROOT / package).rglob("*.*")):
        for sentence in _sentences_in(path):
            found.add(sentence, locations=[(path.relative_to(ROOT).as_posix(), 0)])
    for entry in found:
        entry.flags.clear()
    return found


def _sentences_in(path: Path) -> Iterator[str | tuple[str, ...]]:
    if path.suffix == ".html":
        yield from SENTENCE.findall(path.read_text("utf-8"))
    elif kind := {".py": "python", ".js": "javascript"}.get(path.suffix):
        code, options = path.read_bytes(), {"parse_template_string": True}
        for keywords in (KEYWORDS | dict.fromkeys(ERRORS, (1,)), dict.fromkeys(ERRORS, (2,))):
            if re.search(rf"\b({'|'.join(keywords)})\(".encode(), code):
                yield from (found[1] for found in extract(kind, io.BytesIO(code), keywords, options=options))


def updated(code: str, sentences: Catalog) -> Catalog:
    path = FOLDER / f"{code}.po"
    old = read_po(io.BytesIO(path.read_bytes() if path.exists() else b""), locale=code)
    new = _Catalogue(code, header_comment=f"# The table referee in {Locale.parse(code).english_name}.", fuzzy=False)
    for entry in filter(lambda entry: entry.id, sentences):
        entry, known = entry.clone(), old.get(entry.id if isinstance(entry.id, str) else entry.id[0], entry.context)
        entry.string = known.string if known else ("",) * new.num_plurals if entry.pluralizable else ""
        entry.flags = {"fuzzy"} if known and known.fuzzy else set()
        new[entry.id] = entry
    return new


def faults(catalogue: Catalog) -> Iterator[str]:
    """What is missing, and each translation with a blank or a colour's form that does not exist."""
    entries = [entry for entry in catalogue if entry.id]
    colors = ",".join(str(entry.string) for entry in entries if entry.context == COLOR)
    forms = {"", "title", *(form.rpartition(":")[0].strip() for form in colors.split(","))}
    for entry in entries:
        english, texts = (
            [words] if isinstance(words, str) else list(words or [""]) for words in (entry.id, entry.string)
        )
        given = {blank for text in english for blank in _blanks(text)}
        allowed = given | {(name, form) for name, _ in given for form in forms if name.endswith(("color", "rival"))}
        used = {blank for text in texts for blank in _blanks(text)}
        if not all(texts) or entry.fuzzy:
            yield f"not translated: {english[0]}"
        elif not used <= allowed or {name for name, _ in used} != {name for name, _ in given}:
            yield f"wrong blanks: {english[0]}"


def _blanks(text: str) -> set[tuple[str, str]]:
    return {(name, form or "") for _, name, form, _ in Formatter().parse(text) if name is not None}


def main(codes: list[str]) -> int:
    sentences, is_complete = template(), True
    for code in sorted({*languages()[1:], *codes}):
        catalogue = updated(code, sentences)
        with (FOLDER / f"{code}.po").open("wb") as file:
            write_po(file, catalogue, width=0, include_lineno=False)
        for fault in faults(catalogue):
            print(f"{code}.po, {fault}")
            is_complete = False
    return 0 if is_complete else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
