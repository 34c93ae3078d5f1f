"""Asks a referee that is running on this computer, since it holds the camera and may hold the loudspeaker."""

import http.client
import json
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, Self

from referee.records.storage import keys
from referee.settings import Settings

# A referee on this computer answers at once, even on a busy Pi.
ANSWER_SECONDS = 5.0
# A loudspeaker that cannot be opened has failed by then.
SPEAKING_SECONDS = 2.0


@dataclass(frozen=True)
class RunningReferee:
    """Where the referee last listened. Nothing may be there now, or some other program."""

    host: str
    port: int
    key: str

    @classmethod
    def of(cls, settings: Settings) -> Self:
        saved = keys.load_keys(settings.state_dir) if (settings.state_dir / keys.FILE).exists() else None
        host, port = (saved and saved.host) or settings.server.host, (saved and saved.port) or settings.server.port
        return cls({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port, saved.owner if saved else "")

    def request(self, method: str, path: str) -> bytes:
        """The answer's body, or nothing if there was no answer or a refusal."""
        with (
            suppress(OSError, http.client.HTTPException),
            closing(http.client.HTTPConnection(self.host, self.port, timeout=ANSWER_SECONDS)) as connection,
        ):
            connection.request(method, path, headers={"Authorization": f"Bearer {self.key}"} if self.key else {})
            answer = connection.getresponse()
            return answer.read() if answer.status == http.HTTPStatus.OK else b""
        return b""

    def read(self, path: str) -> dict[str, Any]:
        with suppress(ValueError, TypeError):
            return dict(json.loads(self.request("GET", path)))
        return {}

    def says_hello_on(self, device: str) -> bool:
        """Has it speak, if this is the device that it uses. Returns whether it did."""
        voice = self.read("/api/settings") if self.key else {}
        if voice.get("device") != device or voice.get("mute"):
            return False
        self.request("POST", "/api/voice/test")
        time.sleep(SPEAKING_SECONDS)
        return self.read("/api/settings").get("problem", "no answer") is None
