"""The settings file: where it is, what it may say, and what is wrong with it."""

import difflib
import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, ValidationInfo
from pydantic_core import ErrorDetails, PydanticCustomError

from referee.errors import RefereeError

APPLICATION = "table-referee"
# Twenty times the settings file with every setting and its explanation.
MOST_BYTES = 64 * 1024


def _one_line(value: object) -> object:
    """In double quotes, the backslashes of a Windows path turn into tabs and line breaks."""
    if isinstance(value, str) and (not value or any(letter < " " for letter in value)):
        raise PydanticCustomError("place", "It should name a file or folder, in single quotes if it has a backslash")
    return value


def _beside_the_file(path: Path, info: ValidationInfo) -> Path:
    """A relative path means the same to the service and to a person in any folder."""
    return Path(info.context or "") / os.path.expanduser(path)  # noqa: PTH111 (Path's raises for an unknown user)


_Place = Annotated[Path, Field(strict=False), BeforeValidator(_one_line), AfterValidator(_beside_the_file)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class CameraSettings(_Section):
    source: str = Field(default="auto", min_length=1, repr=False)
    mains_hz: Literal[50, 60] = 50
    width: int = Field(default=1280, ge=640, le=1920)
    """Pixels. The height follows from the sensor, so that the whole view is kept."""
    fps: int = Field(default=30, ge=10, le=60)
    focus_cm: float = Field(default=0, ge=0, le=500)
    """0 lets a Pi camera find the distance itself."""


class ServerSettings(_Section):
    host: str = Field(default="127.0.0.1", min_length=1)
    port: int = Field(default=8000, ge=0, le=65535)
    https_port: int = Field(default=8443, ge=0, le=65535)
    """For a phone that is the camera."""
    names: tuple[str, ...] = Field(default=(), strict=False)
    """Host names that the page answers to, besides this computer's own."""
    max_clients: int = Field(default=32, ge=1, le=1000)
    max_upload_mb: int = Field(default=300, ge=1, le=2000)


class VoiceSettings(_Section):
    device: str = ""
    """An ALSA device; empty for the system's default."""
    volume: int = Field(default=80, ge=0, le=100)
    mute: bool = False
    language: str = Field(default="en", min_length=1)
    """An espeak-ng voice. It also chooses the catalogue of the pages and the phrases."""
    name: str = ""
    """A Piper voice, or `espeak-ng`; empty for the first Piper voice of the language, if there is one."""
    effects: bool = True
    phrases: _Place | None = None
    voices: _Place | None = None
    sounds: _Place | None = None


class PlaySettings(_Section):
    quiet_seconds: float = Field(default=45, gt=0, le=3600)
    """A five-year-old can take over half a minute to load and aim."""
    doubt_seconds: float = Field(default=30, gt=0, le=3600)
    """How long a question stays at the top of the scoreboard while play goes on."""


class StorageSettings(_Section):
    picture_cap_mb: int = Field(default=500, ge=0)


class MqttSettings(_Section):
    host: str = ""
    """Empty for no MQTT."""
    port: int = Field(default=1883, ge=1, le=65535)
    username: str = ""
    password: str = Field(default="", repr=False)
    topic: str = Field(default=APPLICATION, pattern=r"^[^+#\x00]{1,200}$")
    discovery_prefix: str = Field(default="homeassistant", pattern=r"^[^+#\x00]{0,200}$")


def _default_state_dir() -> Path:
    given_by_systemd = os.environ.get("STATE_DIRECTORY")
    return Path(given_by_systemd) if given_by_systemd else platformdirs.user_data_path(APPLICATION, appauthor=False)


class Settings(_Section):
    version: Literal[1, 2] = 2
    """Version 2 only added keys."""
    state_dir: _Place = Field(default_factory=_default_state_dir)
    camera: CameraSettings = CameraSettings()
    server: ServerSettings = ServerSettings()
    voice: VoiceSettings = VoiceSettings()
    play: PlaySettings = PlaySettings()
    storage: StorageSettings = StorageSettings()
    mqtt: MqttSettings = MqttSettings()

    @property
    def voices_dir(self) -> Path:
        return self.voice.voices or self.state_dir / "voices"

    @property
    def sounds_dir(self) -> Path:
        return self.voice.sounds or self.state_dir / "sounds"


def settings_path() -> Path:
    """Where the settings file is looked for. It need not exist."""
    named = os.environ.get("REFEREE_SETTINGS")
    return Path(named) if named else platformdirs.user_config_path(APPLICATION, appauthor=False) / "settings.toml"


def load_settings(path: Path | None = None) -> Settings:
    """Reads `path`, or else the usual file. Only the usual file may be missing, which leaves every default."""
    if path is None:
        path = settings_path()
        if not os.environ.get("REFEREE_SETTINGS") and not path.exists():
            return Settings()
    example = "write key = 5, key = true or key = 'text', with straight quotes"
    table = read_toml(path, "settings", if_missing="check its name and permissions", if_invalid=example)
    try:
        return Settings.model_validate(table, context=path.absolute().parent)
    except ValidationError as error:
        cause, remedy = _complaint(error.errors()[0])
        raise RefereeError(f"In {path}, {cause}", f"{remedy}.") from error


def read_toml(path: Path, kind: str, *, if_missing: str, if_invalid: str) -> dict[str, Any]:
    """Reads a file that a person typed. `kind` is what messages call the file, and the other two are their remedies."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise RefereeError(f"Cannot read {path} ({error.strerror})", f"{if_missing}.") from error
    if len(data) > MOST_BYTES:
        raise RefereeError(f"{path} is over {MOST_BYTES >> 10} kB, so it is no {kind} file", "check the name.")
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise RefereeError(f"{path} is not UTF-8 text", "save it again with the encoding UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise RefereeError(f"{path} is not valid TOML: {error}", f"{if_invalid}.") from error


def _complaint(error: ErrorDetails) -> tuple[str, str]:
    key = ".".join(part for part in error["loc"] if isinstance(part, str))
    match error["type"]:
        case "extra_forbidden":
            return f"there is no setting {key}", _suggestion(key)
        case "literal_error" if key == "version" and type(error["input"]) is int:
            return f"version is {error['input']!r}, and this referee reads up to 2", "upgrade the referee"
        case "model_type":
            return f"{key} is a section", f"write [{key}] on a line of its own, above its settings"
        case "tuple_type":
            wanted = 'should be a list, such as ["one", "two"]'
        case "bool_type":
            wanted = "should be true or false, without quotes"
        case "int_type" | "float_type":
            wanted = f"should be a {'whole ' * (error['type'] == 'int_type')}number, without quotes"
        case "string_pattern_mismatch":
            wanted = "should be a topic, with no + or #"
        case "path_type":
            wanted = "should be a path in quotes"
        case _:
            wanted = error["msg"].partition(" ")[2]
    # A camera's address may hold a password.
    given = "what it is" if key in ("camera.source", "mqtt.password") and error["input"] else repr(error["input"])
    return f"{key} cannot be {given}", f"it {wanted}"


def _suggestion(wrong: str) -> str:
    """The setting that was probably meant, which may belong in another section."""
    homes: dict[str, str] = {}
    for name, value in Settings():
        homes[name] = f"[{name}]" if isinstance(value, _Section) else f"{name}, above the first section"
        if isinstance(value, _Section):
            homes.update({key: f"{key} under [{name}]" for key, _ in value})
    close = difflib.get_close_matches(wrong.rpartition(".")[2].casefold(), homes, n=1)
    return f"write {homes[close[0]]}" if close else "remove it, or look it up in docs/settings.md"
