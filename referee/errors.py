"""Errors that are the user's to put right."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from referee.language import tr, tr_later

ASK_OWNER = tr_later("ask whoever set the referee up.")


class RefereeError(ValueError):
    """A request or file cannot be used. The message is one sentence: the cause, a semicolon and the remedy."""

    def __init__(self, cause: str, remedy: str = "", *, page_remedy: str | None = None) -> None:
        """`page_remedy` is for whoever reads the scoreboard, if the usual one needs a terminal."""
        super().__init__(f"{cause}; {remedy}" if remedy else cause)
        self.cause, self.remedy = cause, remedy
        self.on_page = f"{cause}; {page_remedy}" if page_remedy else str(self)

    def reworded(self, change: Callable[[str], str]) -> "RefereeError":
        return RefereeError(change(self.cause), change(self.remedy))


def tr_error(cause: str, remedy: str = "", kind: type[RefereeError] = RefereeError, /, **words: object) -> RefereeError:
    """In the table's language. Either part may have blanks for the `words`."""
    return kind(tr(cause, **words), remedy and tr(remedy, **words))


@contextmanager
def os_errors(cause: str, remedy: str, /, **words: object) -> Iterator[None]:
    """Raises a `tr_error` in place of the system's. The blank `{cause}` gets the system's own words."""
    try:
        yield
    except OSError as error:
        raise tr_error(cause, remedy, cause=error.strerror or error, **words) from error
