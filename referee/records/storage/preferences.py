"""What was chosen on the settings page. It overrides the settings file, which the service cannot write."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from referee.records.storage.private_file import read_choice, write_private
from referee.settings import PlaySettings, Settings, VoiceSettings

FILE = "preferences.json"


class Preferences(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    """Each has the name of a setting under [voice] or [play]. None leaves that as the file has it."""

    language: str | None = Field(default=None, pattern=r"^[\w+-]{1,40}$")
    name: str | None = Field(default=None, pattern=r"^[^\x00-\x1f]{0,200}$")
    device: str | None = Field(default=None, pattern=r"^[^\x00-\x1f]{0,200}$")
    volume: int | None = Field(default=None, ge=0, le=100)
    mute: bool | None = None
    effects: bool | None = None
    quiet_seconds: float | None = Field(default=None, gt=0, le=3600)
    doubt_seconds: float | None = Field(default=None, gt=0, le=3600)

    def updated(self, changes: "Preferences") -> "Preferences":
        return self.model_copy(update=changes.model_dump(exclude_none=True))

    def over(self, settings: Settings) -> Settings:
        voice = self.model_dump(include=set(VoiceSettings.model_fields), exclude_none=True)
        play = self.model_dump(include=set(PlaySettings.model_fields), exclude_none=True)
        changes = {"voice": settings.voice.model_copy(update=voice), "play": settings.play.model_copy(update=play)}
        return settings.model_copy(update=changes)


class _Saved(BaseModel):
    version: Literal[1] = 1
    chosen: Preferences


def load_preferences(state_dir: Path) -> Preferences:
    saved = read_choice(state_dir / FILE, _Saved, "choose the settings again")
    return saved.chosen if saved else Preferences()


def save_preferences(state_dir: Path, chosen: Preferences) -> None:
    write_private(state_dir / FILE, _Saved(chosen=chosen).model_dump_json(indent=1, exclude_none=True).encode())
