"""Writes small videos as cameras and phones do."""

from fractions import Fraction

import av
import numpy as np

MILLISECOND = Fraction(1, 1000)


def write_film(path, images, fps=15, times=None, rotation=0, sound_seconds=0, quality=18, **options):
    mjpeg = "mjpeg" in path.name
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream("mjpeg" if mjpeg else "libx264", fps)
        codec = stream.codec_context
        codec.height, codec.width = images[0].shape[:2]
        codec.pix_fmt = "yuvj420p" if mjpeg else "yuv420p"
        codec.options = {"qmax": "3"} if mjpeg else {"preset": "superfast", "crf": str(quality), "threads": "1"}
        if times:
            codec.time_base = MILLISECOND
        if rotation:
            stream.set_display_rotation(rotation)
        sound = container.add_stream("aac", 8000) if sound_seconds else None
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "bgr24")
            if times:
                frame.pts, frame.time_base = round(times[index] * 1000), MILLISECOND
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        if sound:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * sound_seconds), np.float32), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            container.mux([*sound.encode(silence), *sound.encode()])
    return path


def truncate(path, fraction):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * fraction)])
    return path
