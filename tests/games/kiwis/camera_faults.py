"""What real cameras do to a recording. Each function takes frames and yields spoiled ones."""

from dataclasses import replace

import cv2
import numpy as np

from tests.games.kiwis.living_room import each_image, lit, moved, shaded
from tests.games.splash.disturbances import banded, smeared

# In the first game's video, three kiwis land in this spell and one after it.
SPELL = (1.3, 2.4)


def during_the_spell(change):
    return each_image(lambda image, time: change(image) if SPELL[0] < time < SPELL[1] else image)


def saturated(image, factor):
    grey = cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    return cv2.addWeighted(image, factor, grey, 1 - factor, 0)


def grainy(frames, levels, gain=1.0):
    rng, grain = np.random.default_rng(0), None
    for frame in frames:
        height, width = frame.image.shape[:2]
        grain = rng.normal(0, levels, (height + 40, width + 40, 3)).astype(np.int16) if grain is None else grain
        down, across = rng.integers(0, 40, 2)
        noise = grain[down : down + height, across : across + width]
        yield replace(frame, image=cv2.add(lit(frame.image, gain), noise, dtype=cv2.CV_8U))


def grain(frames):
    return grainy(frames, 14)


def dusk(frames):
    return grainy(frames, 7, gain=0.4)


@each_image
def dark_start(image, time):
    return cv2.subtract(saturated(image, 0.6), (60, 60, 60, 0)) if time < 0.06 else image


@each_image
def torn_frames(image, time):
    return (
        np.vstack([image[: len(image) // 2], image[len(image) // 2 :] | 255]) if round(30 * time) % 13 == 0 else image
    )


@each_image
def vivid_camera(image, _):
    return saturated(image, 1.45)


@each_image
def dull_camera(image, _):
    return cv2.LUT(saturated(image, 0.6), np.uint8(255 * np.linspace(0, 1, 256) ** 0.8))


@each_image
def trembling_stand(image, time):
    return moved(image, 0.003 * np.sin(69 * time), 0.003 * np.sin(51 * time))


@each_image
def patch_of_sun(image, time):
    return shaded(image, 1 + 0.4 * (np.abs(np.linspace(0, 1, image.shape[1]) - 0.55) < 0.1)) if time > 1.3 else image


@each_image
def soft_focus(image, _):
    return cv2.GaussianBlur(image, (0, 0), len(image) / 300)


@each_image
def drop_in_resolution(image, time):
    return cv2.resize(image, (480, 400), interpolation=cv2.INTER_AREA) if time > 1.1 else image


@each_image
def dimmed_led(image, time):
    return banded(image, time)


@each_image
def turning_over(image, time):
    return cv2.rotate(image, cv2.ROTATE_180) if time > 2.2 else image


def stale_start(frames):
    """The camera's buffers still hold the end of the last game."""
    return (replace(frame, image=frames[-1].image.copy()) if frame.index < 5 else frame for frame in frames)


def five_frames_a_second(frames):
    return (frame for frame in frames if frame.index % 6 == 0)


blackout = during_the_spell(np.zeros_like)
monochrome = during_the_spell(lambda image: saturated(image, 0))


@during_the_spell
def half_covered(image):
    return cv2.rectangle(image.copy(), (image.shape[1] // 2, 0), image.shape[1::-1], (150, 90, 60), -1)


smear = during_the_spell(smeared)


def paused(frames):
    return (frame for frame in frames if not SPELL[0] < frame.time < SPELL[1])


def frozen(frames):
    shown = None
    for frame in frames:
        shown = shown.copy() if SPELL[0] < frame.time < SPELL[1] else frame.image
        yield replace(frame, image=shown)


def blizzard(frames):
    return grainy(frames, 70, gain=0.3)
