"""One language's gettext catalogue. The `.po` files beside this one are read as they are, with no compiling step."""

import io
import re
from dataclasses import dataclass, field
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path

FOLDER = Path(__file__).parent
COLOR = "colour"
"""The context of the entries that give a colour's forms: `blau, e: blaue, en: blauen`."""
SPOKEN = "spoken"
"""The context of the voice's phrases."""


@dataclass(frozen=True)
class Catalogue:
    code: str = "en"
    name: str = "English"
    decimal_point: str = "."
    plural_rule: str = "n != 1"
    """In C, which JavaScript reads too."""
    translations: NullTranslations = field(default_factory=NullTranslations)
    sentences: dict[str, list[str]] = field(default_factory=dict)
    """Each with its plurals, for the pages."""
    colors: dict[str, dict[str, str]] = field(default_factory=dict)
    """Each colour's forms, by its English name. The plain form is ""."""

    def color(self, name: str, form: str = "") -> str:
        """A name that the players typed is inflected if it ends with a known colour, as "hellblau" does."""
        if form == "title":
            return (plain := self.color(name))[:1].upper() + plain[1:]
        typed = name.lower()
        if forms := self.colors.get(typed):
            return forms.get(form, forms[""])
        for forms in self.colors.values():
            if form in forms and form and typed.endswith(forms[""]):
                return typed.removesuffix(forms[""]) + forms[form]
        return name


ENGLISH = Catalogue()


def languages() -> list[str]:
    return [ENGLISH.code, *sorted(path.stem for path in FOLDER.glob("*.po"))]


def language_of(tag: str) -> str:
    """`de` for `de`, `de-AT` and `de+f2`."""
    return re.split("[-_+]", tag.lower())[0]


def catalogue_for(tag: str) -> Catalogue:
    code = language_of(tag)
    return _load(FOLDER / f"{code}.po") if code in languages()[1:] else ENGLISH


@cache
def _load(path: Path) -> Catalogue:
    from babel import Locale
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po
    from babel.numbers import get_decimal_symbol

    with path.open("rb") as file:
        entries = read_po(file, locale=path.stem)
    write_mo(compiled := io.BytesIO(), entries)
    sentences, colors = {}, {}
    for entry in entries:
        english = entry.id if isinstance(entry.id, str) else entry.id[0]
        forms = [entry.string] if isinstance(entry.string, str) else list(entry.string or [""])
        if english and all(forms) and not entry.fuzzy:
            if entry.context == COLOR:
                pairs = (form.rpartition(":") for form in forms[0].split(","))
                colors[english] = {form.strip(): word.strip() for form, _, word in pairs}
            elif not entry.context:
                sentences[english] = forms
    name, point = Locale.parse(path.stem).display_name or path.stem, get_decimal_symbol(path.stem)
    translations = GNUTranslations(io.BytesIO(compiled.getvalue()))
    return Catalogue(path.stem, name, point, entries.plural_expr, translations, sentences, colors)
