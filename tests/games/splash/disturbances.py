"""What a living room does to a picture. Each takes the picture and its number."""

import cv2
import numpy as np


def lit(image, gains):
    return cv2.transform(image, np.diag(gains))


def moved(image, shift=(0, 0), degrees=0.0, zoom=1.0, slant=(0, 0)):
    height, width = image.shape[:2]
    to_middle = np.array([[1, 0, -width / 2], [0, 1, -height / 2], [0, 0, 1]])
    view = np.vstack([cv2.getRotationMatrix2D((0, 0), degrees, zoom), [*np.divide(slant, width), 1]])
    view[:2, 2] = shift
    homography = np.linalg.inv(to_middle) @ view @ to_middle
    return cv2.warpPerspective(image, homography, (width, height), borderMode=cv2.BORDER_REPLICATE)


def by_hand(image, number):
    rng = np.random.default_rng(number)
    view = moved(
        image, rng.uniform(-25, 25, 2), rng.uniform(-15, 15), rng.uniform(0.78, 1.0), rng.uniform(-0.15, 0.15, 2)
    )
    return lit(view, rng.uniform(0.75, 1.15) * rng.uniform(0.94, 1.06, 3))


def shaded(image, edge, depth=0.3):
    """A soft shadow over everything left of `edge`, a share of the width."""
    across = np.linspace(0, 1, image.shape[1], dtype=np.float32)
    return (image * (1 - depth / (1 + np.exp((across - edge) * 30)))[:, None]).astype(np.uint8)


def flickering(image, number):
    bands = 1 + 0.04 * np.sin(np.arange(len(image), dtype=np.float32) / 30 + number * 1.7)
    return cv2.multiply(image, cv2.resize(np.repeat(bands[:, None, None], 3, 2), image.shape[1::-1]), dtype=cv2.CV_8U)


def banded(image, time):
    """The stripes of a dimmed LED, along the picture's longer side."""
    lines = np.linspace(0, 28, min(image.shape[:2]))
    gains = np.dstack([0.82 + 0.18 * np.sin(lines + 9 * time)] * 3).astype(np.float32)
    gains = gains if image.shape[0] > image.shape[1] else gains.swapaxes(0, 1)
    return cv2.multiply(image, cv2.resize(gains, image.shape[1::-1]), dtype=cv2.CV_8U)


def smeared(image):
    """A decoder has repeated the last line that reached it."""
    return image[np.minimum(np.arange(len(image)), len(image) // 2)]


PHOTOS = {
    "other light": lambda image, _: lit(image, (0.6, 0.72, 0.85)),
    "quarter turn": lambda image, _: cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE),
    "fewer pixels": lambda image, _: cv2.resize(image, None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA),
    "more pixels": lambda image, _: cv2.resize(image, None, fx=1.5, fy=1.5, interpolation=cv2.INTER_CUBIC),
    "soft focus": lambda image, _: cv2.GaussianBlur(image, (0, 0), 1.3),
    "by hand": by_hand,
    "phone turned": lambda image, number: cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE) if number % 4 > 1 else image,
}

VIDEO = {
    "lamp switched": lambda image, number: lit(image, (0.55, 0.68, 0.8)) if number % 100 > 55 else image,
    "passing shadow in drifting light": lambda image, number: lit(
        shaded(image, 0.7 * np.sin(number / 30)), 1 + np.array([0.15, 0.25, 0.3]) * np.sin(number / 25)
    ),
    "deep shadow": lambda image, number: shaded(image, 0.2 + number % 37 / 50, depth=0.42),
    "flicker": flickering,
    "knocks": lambda image, number: moved(image, (9 * (number // 47 % 3), -7 * (number // 47 % 2)), number // 47 % 3),
    "out of focus": lambda image, number: cv2.GaussianBlur(image, (0, 0), 4) if number % 50 > 44 else image,
}
