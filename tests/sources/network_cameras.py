"""An MJPEG server and an RTSP server, on loopback."""

import base64
import queue
import re
import socketserver
import ssl
import struct
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler
from itertools import takewhile

import av

from referee.sources import stream
from tests.sources.phone_stand_in import jpeg
from tests.sources.room import Sensor

LOGIN = "admin:s3cret"
HANG_UP = object()


@contextmanager
def listening(handler, certificate=None):
    """Gives the host and port. With a certificate, it speaks TLS."""

    class Server(socketserver.ThreadingTCPServer):
        daemon_threads = True

    with Server(("127.0.0.1", 0), handler) as server:
        if certificate:
            (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate)
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()


class Mjpeg:
    """Sends each JPEG that is put in `pictures`, at /video, to a client that has the password."""

    def __init__(self):
        self.pictures = queue.Queue()

    @contextmanager
    def serving(self, certificate=None):
        camera = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                with suppress(OSError):
                    camera.answer(self)

            def log_message(self, *_):
                pass

        with listening(Handler, certificate) as self.host:
            self.url = f"{'https' if certificate else 'http'}://{LOGIN}@{self.host}/video"
            yield self
            self.pictures.put(HANG_UP)

    def answer(self, request):
        if request.headers["Authorization"] != f"Basic {base64.b64encode(LOGIN.encode()).decode()}":
            request.wfile.write(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="camera"\r\n\r\n')
        elif request.path != "/video":
            request.send_error(200 if request.path == "/" else 404)
        else:
            request.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=next\r\n\r\n")
            for picture in iter(self.pictures.get, HANG_UP):
                head = f"--next\r\nContent-Type: image/jpeg\r\nContent-Length: {len(picture)}\r\n\r\n"
                request.wfile.write(head.encode() + picture + b"\r\n")


class RoomCamera(Mjpeg):
    """Sends the room's picture only when the referee waits for one, so a reader that held any back would hang."""

    def __init__(self, room, monkeypatch):
        super().__init__()
        self.room, self.sensor = room, Sensor(room)
        for _ in range(40):
            self.sensor.expose((2, 2), 0)
        for limit in ("OPEN_SECONDS", "STALL_SECONDS"):
            monkeypatch.setattr(stream, limit, 30)

    def source(self, settings):
        camera, room = self, self.room

        class Stepped(stream.Stream):
            def frames(self):
                frames, camera.pictures = super().frames(), queue.Queue()
                while True:
                    works = room.plugged_in and not (room.busy or room.stalled)
                    camera.pictures.put(jpeg(camera.sensor.expose((640, 360), 1 / settings.fps)) if works else HANG_UP)
                    yield next(frames)

        return Stepped(self.url, f"http://{self.host}", lambda: room.time)


@contextmanager
def rtsp(pictures, certificate=None):
    """Sends (seconds, image) pairs as H.264, all at once, and hangs up. Gives the address."""
    encoder = av.CodecContext.create("libx264", "w")
    encoder.height, encoder.width = pictures[0][1].shape[:2]
    encoder.pix_fmt, encoder.options = "yuv420p", {"tune": "zerolatency", "threads": "1"}
    described = "v=0\r\ns=camera\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"
    extra = {
        "DESCRIBE": f"Content-Type: application/sdp\r\nContent-Length: {len(described)}\r\n\r\n{described}",
        "SETUP": "Session: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n\r\n",
    }

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            with suppress(OSError):
                while asked := b"".join(takewhile(bytes.strip, self.rfile)).decode():
                    method, number = asked.split()[0], re.search(r"CSeq: (\d+)", asked)[1]
                    self.wfile.write((f"RTSP/1.0 200 OK\r\nCSeq: {number}\r\n" + extra.get(method, "\r\n")).encode())
                    if method == "PLAY":
                        self.play()
                        break

        def play(self):
            count = 0
            for seconds, image in pictures:
                (packet,) = encoder.encode(av.VideoFrame.from_ndarray(image, "bgr24"))
                units = re.split(b"\0?\0\0\1", bytes(packet))[1:]
                for unit in units:
                    count, kind = count + 1, 96 | (128 if unit is units[-1] else 0)
                    rtp = struct.pack(">BBHII", 128, kind, count, round(seconds * 90000), 1) + unit
                    self.wfile.write(struct.pack(">cBH", b"$", 0, len(rtp)) + rtp)

    with listening(Handler, certificate) as host:
        yield f"{'rtsps' if certificate else 'rtsp'}://{host}/video"
