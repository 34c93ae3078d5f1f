"""Pictures as JPEG."""

import cv2
import numpy as np

from referee.imaging.arrays import Image

# From this quality on, a picture is one to referee from, and keeps all its colour: thin rings and gaps survive.
FAITHFUL_QUALITY = 92


def encoded(image: Image, quality: int) -> bytes:
    full_color = [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    options = [cv2.IMWRITE_JPEG_QUALITY, quality, *(full_color if quality >= FAITHFUL_QUALITY else ())]
    return cv2.imencode(".jpg", image, options)[1].tobytes()


def decoded(jpeg: bytes | None) -> Image | None:
    """For pictures whose size is known to be safe. None if it is missing or damaged."""
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR) if jpeg else None


def shrunk(image: Image, longest_side: int, interpolation: int = cv2.INTER_LINEAR) -> Image:
    if (shrink := longest_side / max(image.shape[:2])) >= 1:
        return image
    return cv2.resize(image, [max(1, round(side * shrink)) for side in image.shape[1::-1]], interpolation=interpolation)
