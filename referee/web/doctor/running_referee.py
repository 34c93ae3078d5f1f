"""Asks a referee that is running on this computer, since it holds the camera and may hold the loudspeaker."""

import http.client
import json
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, Self

from referee.records.storage import keys
from referee.settings import Settings
from referee.web.doctor.check_result import CheckResult

# A referee on this computer answers at once, even on a busy Pi.
ANSWER_SECONDS = 5.0
# Its own check-up tests each calibration, which takes a Pi some tens of seconds.
CHECKING_SECONDS = 180.0
# A loudspeaker that cannot be opened has failed by then.
SPEAKING_SECONDS = 2.0


@dataclass(frozen=True)
class RunningReferee:
    """Where the referee last listened. Nothing may be there now, or some other program."""

    host: str
    port: int
    key: str

    @classmethod
    def of(cls, settings: Settings) -> Self | None:
        """None unless a referee answers there. No other program is shown the key."""
        saved = keys.load_keys(settings.state_dir) if (settings.state_dir / keys.FILE).exists() else None
        if not (saved and saved.host and saved.port):
            return None
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(saved.host, saved.host)
        return cls(host, saved.port, saved.owner) if "camera" in cls(host, saved.port, "").ask("/api/health") else None

    def ask(self, path: str, method: str = "GET", seconds: float = ANSWER_SECONDS) -> dict[str, Any]:
        """The answer's JSON, or nothing if there is none."""
        with (
            suppress(OSError, http.client.HTTPException, ValueError, TypeError),
            closing(http.client.HTTPConnection(self.host, self.port, timeout=seconds)) as connection,
        ):
            connection.request(method, path, headers={"Authorization": f"Bearer {self.key}"} if self.key else {})
            return dict(json.load(connection.getresponse()))
        return {}

    def findings(self) -> list[CheckResult]:
        """Those of "Check my table"."""
        return [CheckResult(**found) for found in self.ask("/api/check", seconds=CHECKING_SECONDS).get("findings", ())]

    def says_hello_on(self, device: str) -> bool:
        """Has it speak, if this is the device that it uses. Returns whether it did."""
        voice = self.ask("/api/settings")
        if voice.get("device") != device or voice.get("mute"):
            return False
        self.ask("/api/voice/test", "POST")
        time.sleep(SPEAKING_SECONDS)
        return self.ask("/api/settings").get("problem", "no answer") is None
