"""The result of one check."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

from referee.errors import RefereeError
from referee.rules.words import capital

Verdict: TypeAlias = Literal["ok", "warning", "fault", "skipped"]


@dataclass(frozen=True)
class CheckResult:
    check: str
    verdict: Verdict
    """A fault prevents fair play; with a warning, a game can go ahead."""
    seen: str
    remedy: str = ""

    @classmethod
    def of_error(cls, check: str, verdict: Verdict, error: RefereeError) -> Self:
        return cls(check, verdict, error.cause.removesuffix(".") + ".", capital(error.remedy))
