"""A Raspberry Pi camera module, through picamera2."""

import gc
import logging
import math
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import cv2

from referee.errors import ASK_OWNER, RefereeError, tr_error
from referee.imaging.arrays import Image
from referee.language import tr
from referee.settings import CameraSettings
from referee.sources.frame import Frame, reduced_yuv
from referee.sources.steady import STALL_SECONDS, flicker_period, steady_frames

log = logging.getLogger(__name__)

# A sweep of the lens takes about a second in good light.
FOCUS_SECONDS = 4.0
# Where the lens waits when it finds nothing to focus on: the middle of the mounting heights.
USUAL_DISTANCE_CM = 55
# Beyond this gain, noise does more harm than the blur of a longer exposure.
QUIET_GAIN = 4.0
# An exposure may be stretched by this much to reach one period of flicker, though no gain is left to take away.
OVEREXPOSURE = 1.25
# A sensor rounds exposure to whole lines and gain to its own steps; libcamera's tests allow this much.
HELD_TOLERANCE = 0.05
# A sensor needs the rest of each frame's time for itself.
LONGEST_EXPOSURE_SHARE = 0.97
# In pixels: a Pi's image processor wants a width that is a multiple of this.
ROW_ALIGNMENT = 64

# Values of libcamera's enumerations.
FOCUS_MANUAL = 0
FLICKER_MANUAL = 1


class NoPiCamera(RefereeError):
    """There is no camera module or no picamera2, as opposed to one that does not work."""


class Exposure(NamedTuple):
    seconds: float
    gain: float


def flicker_safe(metered: Exposure, settings: CameraSettings, gains: tuple[float, float]) -> Exposure:
    """The same brightness from the fewest whole periods of flicker that keep the gain low.

    libcamera's own flicker avoidance ends when the exposure is fixed. Light too strong for even one period is
    usually daylight, which does not flicker.
    """
    light, period, (least, most) = metered.seconds * metered.gain, flicker_period(settings.mains_hz), gains
    if light * OVEREXPOSURE < period * least:
        return Exposure(light / least, least)
    fitting = math.floor(LONGEST_EXPOSURE_SHARE / settings.fps / period)
    seconds = period * max(1, min(fitting, math.ceil(light / period / min(QUIET_GAIN, most))))
    return Exposure(seconds, min(max(light / seconds, least), most))


@dataclass(frozen=True)
class PiCamera:
    settings: CameraSettings

    def frames(self) -> Iterator[Frame]:
        device = _open_tuned()
        try:
            device.configure(_configuration(device, self.settings))
            device.start()
            yield from steady_frames(_Running(device, self.settings))
        except TimeoutError as error:
            raise tr_error(
                "The Pi camera has stopped sending pictures", "switch the Pi off and reseat both ends of the ribbon."
            ) from error
        except (RuntimeError, OSError) as error:
            raise tr_error(
                "The Pi camera failed ({cause})", "restart the Pi, and check the ribbon.", cause=error
            ) from error
        finally:
            # Stopping queues behind any capture that timed out, and would wait for ever.
            device.cancel_all_and_flush()
            with suppress(RuntimeError):
                device.close()


class _Running:
    def __init__(self, device: Any, settings: CameraSettings) -> None:
        self._device, self._settings = device, settings
        self._metadata: dict[str, Any] = {}
        self._fixed: dict[str, float] = {}
        self._needs_focus = "LensPosition" in device.camera_controls
        if self._needs_focus and settings.focus_cm:
            self._hold_lens(100 / settings.focus_cm)
            self._needs_focus = False

    def read(self) -> Frame:
        request = self._device.capture_request(wait=STALL_SECONDS)
        try:
            self._metadata = request.get_metadata()
            yuv, width = request.make_array("main"), request.config["main"]["size"][0]
            return Frame.drawn_by(partial(_reduced, yuv, width), 0, self._metadata["SensorTimestamp"] / 1e9)
        finally:
            request.release()

    def hold(self) -> None:
        seen = self._metadata
        metered = Exposure(seen["ExposureTime"] / 1e6, seen["AnalogueGain"] * seen.get("DigitalGain", 1.0))
        exposure = flicker_safe(metered, self._settings, self._device.camera_controls["AnalogueGain"][:2])
        self._fixed = {"ExposureTime": max(1, round(exposure.seconds * 1e6)), "AnalogueGain": float(exposure.gain)}
        self._set({**self._fixed, "ColourGains": seen.get("ColourGains", (0.0, 0.0))})
        if self._needs_focus:
            self._find_focus()

    def is_held(self) -> bool:
        return all(math.isclose(self._metadata[key], to, rel_tol=HELD_TOLERANCE) for key, to in self._fixed.items())

    def let_go(self) -> None:
        self._set({"ExposureTime": 0, "AnalogueGain": 0.0, "ColourGains": (0.0, 0.0)})

    def _find_focus(self) -> None:
        """A search that fails, as it does in a dark room, is made again when the light has changed."""
        try:
            self._needs_focus = not self._device.autofocus_cycle(wait=FOCUS_SECONDS)
        except TimeoutError:
            self._device.cancel_all_and_flush()
        self.read()
        self._hold_lens(100 / USUAL_DISTANCE_CM if self._needs_focus else self._metadata["LensPosition"])

    def _hold_lens(self, dioptres: float) -> None:
        self._set({"AfMode": FOCUS_MANUAL, "LensPosition": dioptres})

    def _set(self, controls: dict[str, Any]) -> None:
        self._device.set_controls(_advertised(self._device, controls))


def _reduced(yuv: Image, width: int, factor: int) -> Image:
    """picamera2 gives the three planes one below the other, with any padding still at the end of each row."""
    if factor == 1:
        return cv2.cvtColor(yuv, cv2.COLOR_YUV2BGR_I420)[:, :width].copy()
    height, stride = len(yuv) * 2 // 3, yuv.shape[1]
    blue, red = yuv[height:].reshape(2, height // 2, stride // 2)
    return reduced_yuv(yuv[:height, :width], blue, red, factor)


def _advertised(device: Any, controls: dict[str, Any]) -> dict[str, Any]:
    """Modules and versions of libcamera differ, and picamera2 refuses a control that this one lacks."""
    known = device.camera_controls
    return {name: value for name, value in controls.items() if name in known}


def _configuration(device: Any, settings: CameraSettings) -> Any:
    from libcamera import ColorSpace

    sensor_width, sensor_height = device.sensor_resolution
    width = min(settings.width, sensor_width) // ROW_ALIGNMENT * ROW_ALIGNMENT
    controls = {
        "FrameDurationLimits": (round(1e6 / settings.fps),) * 2,
        "AeFlickerMode": FLICKER_MANUAL,
        "AeFlickerPeriod": round(1e6 * flicker_period(settings.mains_hz)),
    }
    return device.create_video_configuration(
        # Half the bytes of RGB, and far cheaper to reduce. The colour space is BT.601, as OpenCV converts it.
        main={"format": "YUV420", "size": (width, 2 * round(width * sensor_height / sensor_width / 2))},
        colour_space=ColorSpace.Smpte170m(),
        raw=None,
        # Every module's half-size mode sees the whole sensor. Left to choose, libcamera takes a mode that crops.
        sensor={"output_size": (sensor_width // 2, sensor_height // 2)},
        buffer_count=4,
        controls=_advertised(device, controls),
    )


def has_pi_camera() -> bool:
    try:
        _first_module(_library())
    except RefereeError:
        return False
    return True


def _first_module(library: Any) -> tuple[int, dict[str, Any]]:
    try:
        cameras = library.global_camera_info()
    except RuntimeError as error:
        raise RefereeError(
            tr("libcamera does not start ({cause})", cause=error),
            tr("run sudo apt full-upgrade, and restart."),
            page_remedy=tr(ASK_OWNER),
        ) from error
    for number, info in enumerate(cameras):
        if "/usb" not in info["Id"]:
            return number, info
    raise tr_error("No Pi camera was found", "switch the Pi off and check both ends of the ribbon.", NoPiCamera)


def _open_tuned() -> Any:
    """Opens the first camera module, with the adjustments that outlast a fixed exposure switched off.

    The tuning depends on the model, and libcamera reads it only when it starts. Closing the camera ends libcamera,
    so the camera is opened twice.
    """
    library = _library()
    number, info = _first_module(library)
    device = _open(library, number, None)
    try:
        tuning = library.load_tuning_file(f"{info['Model']}.json")
        library.find_tuning_algo(tuning, "rpi.contrast")["ce_enable"] = 0
        library.find_tuning_algo(tuning, "rpi.alsc")["n_iter"] = 0
    except (RuntimeError, KeyError, StopIteration):
        log.info("No tuning is known for %s, so its contrast and shading keep adapting.", info["Model"])
        return device
    device.close()
    gc.collect()  # libcamera lives, with its old tuning, for as long as anything refers to it.
    return _open(library, number, tuning)


def _open(library: Any, number: int, tuning: object) -> Any:
    # Made in two steps, so that whatever a failed constructor holds can be given back.
    device = library.__new__(library)
    try:
        device.__init__(number, tuning=tuning)
    except (RuntimeError, IndexError, OSError) as error:
        _give_back(device)
        raise tr_error(
            "The Pi camera is busy or out of reach", "close any program that uses it, and join the group video."
        ) from error
    finally:
        # picamera2 leaves this naming a file that it has deleted, and libcamera's next start would find no camera.
        os.environ.pop("LIBCAMERA_RPI_TUNING_FILE", None)
    return device


def _give_back(device: Any) -> None:
    """Frees the camera and the pipe of a half-made Picamera2. A camera that fails is tried again all day."""
    if getattr(device, "is_open", False):
        # `close` releases the camera first, and then trips over what the constructor never got to.
        with suppress(AttributeError, KeyError, OSError, RuntimeError):
            device.close()
        device.is_open = False
    if hasattr(device, "notifymeread") and not device.notifymeread.closed:
        device.notifymeread.close()
        os.close(device.notifyme_w)


def _library() -> Any:
    try:
        from picamera2 import Picamera2
    except ModuleNotFoundError as error:
        raise NoPiCamera(
            tr("A Pi camera needs picamera2 from apt"),
            tr("on a Raspberry Pi, install the referee with systemd/install.sh."),
            page_remedy=tr(ASK_OWNER),
        ) from error
    except (ImportError, ValueError) as error:
        raise RefereeError(
            tr("picamera2 does not load ({cause})", cause=error),
            tr("run systemd/install.sh again, which keeps apt's numpy."),
            page_remedy=tr(ASK_OWNER),
        ) from error
    return Picamera2
