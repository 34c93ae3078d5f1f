"""Words the refusals of this package. A program that has other languages puts its own `translator` here."""

from collections.abc import Callable

translator: Callable[..., str] = str.format


def tr(sentence: str, /, **words: object) -> str:
    return translator(sentence, **words)
