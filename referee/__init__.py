"""A camera referee for Flying Kiwis and Splish Splash Catapult.

The names in `__all__` are the public API. They are imported on first use, so that `referee --help` loads no vision.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from referee.errors import RefereeError

if TYPE_CHECKING:
    from referee.api.calibrating import calibrate
    from referee.api.inspecting import inspect
    from referee.api.replaying import replay

__all__ = ["RefereeError", "__version__", "calibrate", "inspect", "replay"]
__version__ = "0.1.0"

_HOMES = {"calibrate": "calibrating", "inspect": "inspecting", "replay": "replaying"}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'referee' has no attribute {name!r}")
    return getattr(import_module(f"referee.api.{_HOMES[name]}"), name)
