"""A network camera or a webcam app: MJPEG over HTTP, or RTSP.

Its address may hold a password anywhere after the scheme, so no message gives more of it than the host and port.
"""

import errno
import re
import ssl
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from referee.errors import RefereeError, tr_error
from referee.sources.decoded import Converter
from referee.sources.frame import Frame
from referee.sources.steady import STALL_SECONDS, numbered
from referee.sources.video import MOST_PIXELS

# Over UDP, each packet that Wi-Fi loses would smear the picture.
OVER_TCP = {"rtsp_transport": "tcp"}
# Each with its own options, since PyAV warns of any that go unused.
SCHEMES = {"http": {}, "https": {}, "rtsp": OVER_TCP, "rtsps": OVER_TCP}
ENCRYPTED = ("https", "rtsps")
# At the end of an address, this accepts any certificate. Most cameras make their own, which nobody vouches for.
UNCHECKED = "#unchecked"
# A camera answers at once, but H.264 shows nothing before its next key frame, which can be seconds away.
OPEN_SECONDS = 10.0
OPTIONS = {
    # Leaves out the formats, such as playlists, that make the decoder open other files or addresses.
    "format_whitelist": "mpjpeg,mjpeg,rtsp",
    "protocol_whitelist": "http,https,tcp,tls,rtp",
    # FFmpeg would otherwise study the stream for five seconds before it gave a picture.
    "probesize": "32",
    "fpsprobesize": "0",
}


def is_address(spec: str) -> bool:
    """Whether this was meant as a URL, even a mistyped one."""
    return bool(re.match(r"\s*(\w\w+:/|(https?|rtsps?):|[^\s/\\:]+:[^\\]*@)", spec, re.IGNORECASE))


@dataclass(frozen=True)
class Stream:
    url: str = field(repr=False)
    name: str
    clock: Callable[[], float] = time.perf_counter

    @classmethod
    def at(cls, url: str) -> Self:
        scheme, _, rest = url.strip().partition("://")
        if scheme.casefold() not in SCHEMES:
            raise tr_error("The camera's address cannot be used", "begin it with http://, https:// or rtsp://.")
        url = f"{scheme.casefold()}://{rest}"
        try:
            parts = urlsplit(url)
            is_clear = parts.hostname and parts.port != 0 and "@" not in parts.path + parts.query + parts.fragment
        except ValueError:
            is_clear = False
        if not is_clear:
            raise tr_error(
                "The camera's address has no clear host and port",
                "write it as "
                "rtsp://user:password@host:554/path, with %2F for /, %3F for ?, %23 for # and %40 for @ in "
                "a password.",
            )
        return cls(url, f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}")

    def frames(self) -> Iterator[Frame]:
        scheme, address = urlsplit(self.url).scheme, self.url.removesuffix(UNCHECKED)
        options, is_checked = OPTIONS | SCHEMES[scheme], scheme in ENCRYPTED and address == self.url
        if scheme in ENCRYPTED:
            options["tls_verify"] = str(int(is_checked))
        # PyAV's own build looks for the authorities where only Red Hat keeps them.
        if is_checked and (authorities := ssl.get_default_verify_paths().cafile):
            options["ca_file"] = authorities
        container = None
        try:
            with av.open(address, container_options=options, timeout=(OPEN_SECONDS, STALL_SECONDS)) as container:
                yield from numbered(self._shots(container))
        except av.FFmpegError as error:
            # The error names the whole address. FFmpeg has only EIO for a certificate that it refuses.
            is_untrusted = is_checked and container is None and error.errno == errno.EIO
            raise (self._untrusted() if is_untrusted else self._explained(error)) from None

    def _shots(self, container: InputContainer) -> Iterator[Frame]:
        """RTSP says when each picture was taken. MJPEG does not, so its pictures are timed as they arrive."""
        if not container.streams.video or not container.streams.video[0].codec_context:
            raise self._no_video()
        stream, converter, is_timed = container.streams.video[0], Converter(), container.format.name == "rtsp"
        stream.codec_context.thread_count = 1
        stream.codec_context.options = {"max_pixels": str(MOST_PIXELS)}
        deadline, taken = self.clock() + OPEN_SECONDS, None
        for packet in container.demux(stream):
            if (arrived := self.clock()) > deadline + STALL_SECONDS:
                break
            for decoded in self._whole_pictures(packet):
                stamp = decoded.time if is_timed else arrived
                if stamp is not None:
                    deadline, taken = arrived, stamp if taken is None else max(taken, stamp)
                    yield converter.frame(decoded, 0, taken)
        raise self._silent()

    def _whole_pictures(self, packet: "av.Packet[av.VideoStream]") -> list[av.VideoFrame]:
        """One damaged picture is a short gap, not a dead camera. One that is too large is refused by its header."""
        try:
            return [decoded for decoded in packet.decode() if not decoded.is_corrupt]
        except av.InvalidDataError:
            return []
        except av.ArgumentError:
            raise tr_error(
                "The camera at {name} sends over 4K", "set it to 1920×1080 or less.", name=self.name
            ) from None

    def _explained(self, error: av.FFmpegError) -> RefereeError:
        match error:
            case av.HTTPUnauthorizedError() | av.HTTPForbiddenError():
                return tr_error(
                    "The camera at {name} refuses the referee", "check the user and password.", name=self.name
                )
            case av.HTTPClientError() | ValueError():
                return self._no_video()
        return self._silent()

    def _untrusted(self) -> RefereeError:
        return tr_error(
            "The camera at {name} is unknown, or has a certificate that nobody vouches for",
            "check the address, and if the camera is your own, add #unchecked to its end.",
            name=self.name,
        )

    def _no_video(self) -> RefereeError:
        return tr_error(
            "The camera at {name} has no MJPEG or RTSP video at that path",
            "give the address of the video itself, not of its web page.",
            name=self.name,
        )

    def _silent(self) -> RefereeError:
        return tr_error(
            "The camera at {name} sends no pictures", "check that it is on, and on the same network.", name=self.name
        )
