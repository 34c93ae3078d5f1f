"""Reads a log's entries as any version stored them, so that the rules meet only today's."""

from typing import Any

from pydantic import TypeAdapter

from referee.rules.log import Entry
from referee.rules.reasons import Reason

ENTRY = TypeAdapter(Entry)


def read_entry(fields: Any, *, before_version_3: bool = False) -> Entry:
    """Raises `ValueError` for a damaged one. A database keeps each entry as it was written, so no version is known."""
    match fields:
        case {"what": {"message": str(text)} as what} if text:
            what.update(reason=Reason.WORDED, values={"text": text})
        case {"what": {"cause": "cleared", "provisional": True} as what}:
            # Version 2 marked in this way that a table which is cleared early is nobody's win.
            what.update(provisional=False)
        case {"what": {"cause": "cleared"} as what} if before_version_3 or "provisional" not in what:
            # Version 1 counted the points however early that was, as a request to finish still does.
            what.update(cause="asked")
    return ENTRY.validate_python(fields)
