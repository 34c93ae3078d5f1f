"""The two yardsticks: decoding alone, and the pipeline of a textbook."""

import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2

from referee.errors import RefereeError
from referee.imaging.arrays import Image

# The textbook pipeline costs much the same on every frame, and too much to run on them all.
TEXTBOOK_FRAMES = 20


def textbook(path: Path) -> float:
    """Seconds of CPU a frame for decoding, background subtraction, a colour conversion and a search for circles."""
    background, frames, start = cv2.createBackgroundSubtractorMOG2(), 0, time.process_time()
    for image in islice(captured(path), TEXTBOOK_FRAMES):
        background.apply(image)
        brightness, side = cv2.extractChannel(cv2.cvtColor(image, cv2.COLOR_BGR2HSV), 2), min(image.shape[:2])
        smooth = cv2.medianBlur(brightness, 5)
        cv2.HoughCircles(smooth, cv2.HOUGH_GRADIENT, 1.5, side / 15, minRadius=side // 40, maxRadius=side // 12)
        frames += 1
    return (time.process_time() - start) / frames


def captured(path: Path) -> Iterator[Image]:
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    try:
        read, image = capture.read()
        if not read:
            raise RefereeError(f"OpenCV cannot decode {path}, so there is no yardstick", "use an H.264 video.")
        while read:
            yield image
            read, image = capture.read()
    finally:
        capture.release()
