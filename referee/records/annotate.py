"""Draws the referee's calls on a picture."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache

import cv2
import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from referee.imaging.arrays import Image, Points
from referee.language import color_name, tr, tr_later
from referee.vision.watcher import Mark, Rgb

PLAIN: Rgb = (255, 255, 255)
SHADE = (20, 20, 20)
# As fractions of the picture's shorter side.
TEXT_HEIGHT = 1 / 40
LINE_WIDTH = 1 / 360
INSET_SIDE = 1 / 3
# An inset shows this many times the width of its mark.
INSET_VIEW = 1.5
# The least that an inset shows, so that a gap of one pixel comes with the edges on both sides of it.
LEAST_ENLARGED = 1 / 16
# OpenCV draws at fractions of a pixel when coordinates are shifted by this many bits.
SUBPIXEL_BITS = 4
# The labels that are words, and not a colour's name or a number.
WORDS = (tr_later("askew"), tr_later("miss"), tr_later("hit"), tr_later("touching"), tr_later("gap"))


def draw(image: Image, marks: Sequence[Mark], swatches: Mapping[str, Rgb], caption: str = "") -> Image:
    """A copy of the picture with the marks, an inset for the latest ones to enlarge, and a caption at the bottom."""
    canvas, side = image.copy(), min(image.shape[:2])
    marks = [mark for mark in marks if len(mark.outline)]
    width, height = max(1, round(side * LINE_WIDTH)), max(11, round(side * TEXT_HEIGHT))
    for mark in marks:
        _outline(canvas, mark.outline, mark, swatches, width)
    for mark in marks:
        if mark.label:
            label = _lettering(_in_words(mark.label), height)
            x, y = np.mean(mark.outline, axis=0)
            _paste(canvas, label, round(x - label.shape[1] / 2), round(y - label.shape[0] / 2))
    for row, mark in enumerate([mark for mark in marks if mark.enlarge][-2:]):
        inset = _inset(image, mark, marks, swatches)
        if mark.label:
            _paste(inset, _lettering(_in_words(mark.label), height), 0, 0)
        _paste(canvas, inset, canvas.shape[1], row * inset.shape[0])
    if caption:
        _paste(canvas, _lettering(caption, round(1.4 * height)), 0, canvas.shape[0])
    return canvas


def write_at_top(canvas: Image, lines: Sequence[Mapping[str, Rgb]]) -> None:
    """Writes on the picture itself. A line is some phrases, each with its colour."""
    height = max(11, round(0.8 * min(canvas.shape[:2]) * TEXT_HEIGHT))
    for row, line in enumerate(lines):
        plates = [_lettering(words, height) * (np.array(color[::-1]) / 255) for words, color in line.items()]
        _paste(canvas, np.hstack(plates).astype(np.uint8), 0, row * len(plates[0]))


def _in_words(label: str) -> str:
    return tr(label) if label in WORDS else color_name(label)


def draw_line(canvas: Image, points: Points, closed: bool, *strokes: tuple[Sequence[int], int]) -> None:
    """Each stroke is a colour, in the picture's order, and a width. They are drawn one over another."""
    line = [np.round(np.asarray(points) * 2**SUBPIXEL_BITS).astype(np.int32)]
    for ink, width in strokes:
        cv2.polylines(canvas, line, closed, tuple(map(int, ink)), width, cv2.LINE_AA, SUBPIXEL_BITS)


def magnified(image: Image, middle: Points, side: float, pixels: int) -> tuple[Image, Callable[[Points], Points]]:
    """A square of the picture at another size, and what takes the picture's points into it."""
    zoom = pixels / side
    shift = pixels / 2 - zoom * middle
    warp = np.column_stack([zoom * np.eye(2), shift])
    return cv2.warpAffine(image, warp, (pixels, pixels), flags=cv2.INTER_CUBIC), lambda points: points * zoom + shift


def _outline(canvas: Image, points: Points, mark: Mark, swatches: Mapping[str, Rgb], width: int) -> None:
    # A piece's own colour would not show on its rim, so that line is cased in white.
    casing = (PLAIN, 3 * width) if mark.color else (SHADE, width + 2)
    draw_line(canvas, points, mark.closed, casing, (swatches.get(mark.color or "", PLAIN)[::-1], width))


def _inset(image: Image, mark: Mark, marks: Sequence[Mark], swatches: Mapping[str, Rgb]) -> Image:
    pixels, low, high = max(2, round(min(image.shape[:2]) * INSET_SIDE)), mark.outline.min(0), mark.outline.max(0)
    side = max(INSET_VIEW * (high - low).max(), min(image.shape[:2]) * LEAST_ENLARGED)
    inset, placed = magnified(image, (low + high) / 2, side, pixels)
    for other in marks:
        _outline(inset, placed(other.outline), other, swatches, 1)
    return cv2.rectangle(inset, (0, 0), (pixels - 1, pixels - 1), PLAIN, 2)


@lru_cache(maxsize=128)
def _lettering(text: str, height: int) -> Image:
    """White words on a dark plate. Pillow draws them, since OpenCV 4 has no accents."""
    font, text, margin = _font(height), " ".join(text.split()), height // 4
    plate = PIL.Image.new("RGB", (round(font.getlength(text)) + 2 * margin, height + 2 * margin), SHADE)
    ImageDraw.Draw(plate).text((margin, plate.height / 2), text, PLAIN, font, anchor="lm")
    return np.asarray(plate)


@cache
def _font(height: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    for name in ("DejaVuSans.ttf", "Arial Unicode.ttf", "arial.ttf"):
        try:
            return ImageFont.truetype(name, height)
        except OSError:
            continue
    return ImageFont.load_default(height)


def _paste(canvas: Image, patch: Image, left: int, top: int) -> None:
    """Puts the patch as near to that place as keeps it inside the picture."""
    patch = patch[: canvas.shape[0], : canvas.shape[1]]
    height, width = patch.shape[:2]
    left, top = min(max(0, left), canvas.shape[1] - width), min(max(0, top), canvas.shape[0] - height)
    canvas[top : top + height, left : left + width] = patch
