"""Saves a replay with its calls drawn on: as a video, a folder of pictures, or its last picture."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path

import av
import cv2
import PIL.Image

from referee.api.arguments import writing
from referee.api.replaying import Replay
from referee.api.tracing import TraceLayers
from referee.errors import RefereeError
from referee.games.sentences import announcement, event_text
from referee.imaging.arrays import Image
from referee.match import Step
from referee.records.annotate import draw
from referee.records.evidence.clips import MILLISECOND
from referee.sources.frame import Frame
from referee.sources.photos import SUFFIXES

VIDEO_SUFFIXES = (".mp4", ".mov", ".mkv", ".avi")


def annotated(steps: Iterable[Step], replay: Replay, out: Path, layers: TraceLayers | None = None) -> Iterator[Step]:
    """Passes the steps on and saves their pictures. What was read before a damaged frame is saved too."""
    suffix = out.suffix.lower()
    held: tuple[Frame, Image] | None = None
    if replay.recording.fps and suffix not in (*SUFFIXES, *VIDEO_SUFFIXES):
        raise RefereeError(f"{out} is not a video's name", "end it with .mp4, or with .png for the last frame.")

    def keep(frame: Frame, image: Image, *, is_last: bool) -> None:
        if film:
            film.add(frame, image)
        elif suffix not in SUFFIXES:
            out.mkdir(exist_ok=True)
            save_picture(image, out / f"annotated-{frame.index:04}.png")
        elif is_last:
            save_picture(image, out)

    with writing(out):
        film = _Film(out, replay.recording.fps or 1) if suffix in VIDEO_SUFFIXES else None
        try:
            for step in steps:
                # The last frame comes twice, the second time with the verdict.
                if held and held[0] is not step.frame:
                    keep(*held, is_last=False)
                marks = step.match.watcher.marks(step.match.ruling.believed)
                image = draw(step.frame.image, marks, replay.table.swatches, _caption(step))
                held = step.frame, layers.drawn_on(image, step) if layers else image
                yield step
        finally:
            if held:
                keep(*held, is_last=True)
            if film:
                film.close()


def save_picture(image: Image, path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise RefereeError(f"{path} is not a picture's name", "end it with .png or .jpg.")
    with writing(path):
        PIL.Image.fromarray(cv2.cvtColor(image, cv2.COLOR_BGR2RGB)).save(path, quality=92)


def _caption(step: Step) -> str:
    ruling = step.match.ruling
    return announcement(ruling) or next(
        (event_text(event, step.match.setup) for event in reversed(ruling.state.events)), ""
    )


class _Film:
    def __init__(self, path: Path, fps: float) -> None:
        self._container = av.open(f"file:{path}", "w")
        rate = Fraction(fps).limit_denominator(1001)
        self._stream = self._container.add_stream("libx264", rate)
        self._codec = self._stream.codec_context
        self._codec.options = {"preset": "veryfast", "crf": "20"}
        # AVI has no timestamps, only a slot for every tick.
        self._tick = self._codec.time_base = 1 / rate if path.suffix.lower() == ".avi" else MILLISECOND
        self._stamp, self._failed = -1, False

    def add(self, frame: Frame, image: Image) -> None:
        if self._stamp < 0:
            # H.264 stores colour at half size, so both sides must be even.
            self._codec.height, self._codec.width = (side + side % 2 for side in image.shape[:2])
        picture = av.VideoFrame.from_ndarray(image, "bgr24")
        self._stamp = max(self._stamp + 1, round(frame.time / self._tick))
        picture.pts, picture.time_base = self._stamp, self._tick
        self._write(picture)

    def close(self) -> None:
        with self._container:
            if self._stamp >= 0:
                self._write(None)

    def _write(self, picture: av.VideoFrame | None) -> None:
        """FFmpeg crashes the process if it is given more after a write has failed."""
        if not self._failed:
            self._failed = True
            self._container.mux(self._stream.encode(picture))
            self._failed = False
