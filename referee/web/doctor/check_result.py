"""The result of one check."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

Verdict: TypeAlias = Literal["ok", "warning", "fault", "skipped"]


@dataclass(frozen=True)
class CheckResult:
    check: str
    verdict: Verdict
    """A fault prevents fair play; with a warning, a game can go ahead."""
    seen: str
    remedy: str = ""

    @classmethod
    def of_error(cls, check: str, verdict: Verdict, error: Exception | str) -> Self:
        """The referee's errors give the cause, a semicolon and the remedy."""
        cause, _, remedy = str(error).partition("; ")
        return cls(check, verdict, cause.removesuffix(".") + ".", remedy[:1].upper() + remedy[1:])
