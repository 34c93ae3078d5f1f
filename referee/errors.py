"""Errors that are the user's to put right."""

from referee.language import tr_later

ASK_OWNER = tr_later("ask whoever set the referee up.")


class RefereeError(ValueError):
    """A request or file cannot be used. The message is one sentence: the cause, a semicolon and the remedy."""

    def __init__(self, message: str, *, page_remedy: str | None = None) -> None:
        """`page_remedy` is for whoever reads the scoreboard, if the usual one needs a terminal."""
        super().__init__(message)
        self.cause, _, self.remedy = message.partition("; ")
        self.on_page = f"{self.cause}; {page_remedy}" if page_remedy else message
