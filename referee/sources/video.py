"""Reads a video file: upright, in sRGB, scaled down, and timed by its own timestamps."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

from referee.errors import RefereeError, tr_error
from referee.language import tr
from referee.sources.decoded import Converter
from referee.sources.frame import Frame
from referee.sources.photos import too_small

# Streams without a container, by suffix. They carry no timestamps.
RAW_FORMATS = {".h264": "h264", ".264": "h264", ".mjpeg": "mjpeg", ".mjpg": "mjpeg"}
# What rpicam-vid records unless it is told otherwise.
RAW_FPS = 30.0
# Leaves out the formats, such as playlists, that make the decoder open other files or addresses.
FORMATS = "mov,matroska,avi,mpegts,h264,mjpeg"
# Room for 4K.
MOST_PIXELS = 4096 * 2304
# A whole file can end this much before the length in its header, which muxers round to a block of sound.
SHORT_SECONDS = 0.25
END_OF_JPEG = b"\xff\xd9"

# Old cameras write titles that are not UTF-8. PyAV 18, the last for Python 3.11, has to be told to let them pass.
_ANY_METADATA: dict[str, Any] = {"metadata_errors": "replace"} if av.__version__.startswith("18.") else {}


@dataclass(frozen=True)
class Video:
    path: Path
    fps: float
    """The average rate."""
    length: int | None
    """Frames, where the file says."""

    @classmethod
    def open(cls, path: Path, fps: float | None = None) -> "Video":
        """Checks that the file is a video. `fps` is the rate of a raw stream."""
        with _container(path) as container:
            stream = container.streams.video[0]
            if _is_raw(container):
                return cls(path, fps or _stated_rate(stream) or RAW_FPS, None)
            rate = float(stream.average_rate or stream.guessed_rate or RAW_FPS)
            return cls(path, rate, stream.frames or round(_promised_seconds(container) * rate) or None)

    def frames(self) -> Iterator[Frame]:
        converter, count, time, start, name = Converter(), 0, -1 / self.fps, None, str(self.path)
        with _container(self.path) as container:
            try:
                for decoded, stamp in _decoded(container, self.fps):
                    if refusal := size_refusal(decoded.width, decoded.height, f"Frame {count} of {name}"):
                        raise refusal
                    if stamp is None:
                        time += 1 / self.fps
                    else:
                        start = stamp if start is None else start
                        time = max(time, stamp - start)
                    yield converter.frame(decoded, count, time)
                    count += 1
            except (av.FFmpegError, EOFError) as error:
                raise self._damaged(count, time) from error
            if not count:
                raise self._damaged(count, time)

    def _damaged(self, frames: int, time: float) -> RefereeError:
        where = tr("after {count} frames ({seconds:.1f} seconds)", count=frames, seconds=time)
        where = where if frames else tr("before its first frame")
        return tr_error(
            "{path} is truncated or damaged {where}", "copy it from the camera again.", path=self.path, where=where
        )


def _container(path: Path) -> InputContainer:
    options = {"format_whitelist": FORMATS, "protocol_whitelist": "file"}
    try:
        container: InputContainer = av.open(
            f"file:{path}",
            "r",
            RAW_FORMATS.get(path.suffix.lower()),
            container_options=options,
            **_ANY_METADATA,
        )
    except (FileNotFoundError, PermissionError) as error:
        raise tr_error("Cannot read {path} ({cause})", "check the name.", path=path, cause=error.strerror) from error
    except av.FFmpegError as error:
        raise tr_error(
            "{path} is truncated, damaged or not a video",
            "use a whole .mp4, .mov, .mkv, .avi, .h264 or .mjpeg file.",
            path=path,
        ) from error
    if refusal := _refusal(container, path):
        container.close()
        raise refusal
    return container


def _refusal(container: InputContainer, path: Path) -> RefereeError | None:
    if not container.streams.video or not container.streams.video[0].codec_context:
        return tr_error("{path} has no pictures that can be read", "use an H.264 or MJPEG video.", path=path)
    codec = container.streams.video[0].codec_context
    return size_refusal(codec.width, codec.height, str(path)) if codec.width else None


def size_refusal(width: int, height: int, name: str) -> RefereeError | None:
    if width * height > MOST_PIXELS:
        size = f"{width}×{height}"
        return tr_error("{name} is {size}, which is over 4K", "record at 1920×1080 or less.", name=name, size=size)
    return too_small(width, height, name)


def _is_raw(container: InputContainer) -> bool:
    return container.format.name in RAW_FORMATS.values()


def _stated_rate(stream: av.VideoStream) -> float:
    return float(stream.codec_context.framerate or 0) if stream.codec_context.name == "h264" else 0.0


def _promised_seconds(container: InputContainer) -> float:
    return (container.duration or 0) / av.time_base


def _ends_early(container: InputContainer, packets: int, seconds: float) -> bool:
    """Whether the header promises more than was read."""
    stream = container.streams.video[0]
    if 0 < stream.frames <= packets:
        return False
    if container.format.name == "avi":
        # FFmpeg scales the duration to the bytes that are left, and leaves the count of frames alone.
        return (stream.duration or 0) < stream.frames
    return seconds + SHORT_SECONDS < _promised_seconds(container)


def _decoded(container: InputContainer, fps: float) -> Iterator[tuple[av.VideoFrame, float | None]]:
    """Each whole frame with its timestamp. Raises `EOFError` at the first damage."""
    stream, raw, avi = container.streams.video[0], _is_raw(container), container.format.name == "avi"
    stream.codec_context.thread_count, tick = 1, float(stream.time_base or 0)
    for packet in _packets(container, fps):
        for decoded in stream.decode(packet):
            if decoded.is_corrupt:
                raise EOFError
            # AVI keeps only the order of decoding, and that is in step with the frames as they come out.
            ticks = None if raw else decoded.dts if avi else decoded.pts
            yield decoded, None if ticks is None else ticks * tick


def _packets(container: InputContainer, fps: float) -> "Iterator[av.Packet[Any] | None]":
    """The pictures' packets up to any damage, and then None, which draws out the frames that the decoder holds."""
    video, count, reached, whole = container.streams.video[0].index, 0, 0.0, True
    bare_jpegs = container.format.name == "mjpeg"
    tick_of = {stream.index: float(stream.time_base or 0) for stream in container.streams}
    for packet in container.demux():
        ticks = (packet.pts or packet.dts or 0) + (packet.duration or 0)
        reached = max(reached, ticks * tick_of.get(packet.stream_index, 0))
        if packet.size and packet.stream_index == video:
            if packet.is_corrupt or (bare_jpegs and END_OF_JPEG not in bytes(packet)):
                whole = False
                break
            count += 1
            yield packet
    yield None
    if not whole or _ends_early(container, count, reached + 1 / fps):
        raise EOFError
