"""Errors that are the user's to put right."""


class RefereeError(ValueError):
    """A request or file cannot be used. The message is one sentence that names the cause and the remedy."""
