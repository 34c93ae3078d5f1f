"""What a living room does to a recording. Each function takes frames and yields disturbed ones."""

from dataclasses import replace

import cv2
import numpy as np

SKIN = (125, 150, 205)


def each_image(change):
    """Makes a disturbance from a function of the picture and its time."""
    return lambda frames: (replace(frame, image=change(frame.image, frame.time)) for frame in frames)


def lit(image, gains):
    return cv2.multiply(image, (*np.broadcast_to(gains, 3).tolist(), 0))


def shaded(image, factors):
    return (
        (image * np.broadcast_to(factors, image.shape[:2])[..., None].astype(np.float32)).clip(0, 255).astype(np.uint8)
    )


def moved(image, across=0.0, down=0.0, degrees=0.0, size=1.0):
    height, width = image.shape[:2]
    motion = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, size)
    motion[:, 2] += across * height, down * height
    return cv2.warpAffine(image, motion, (width, height), borderMode=cv2.BORDER_REFLECT)


def with_arm(image, tip, skin=SKIN):
    """An arm from the bottom edge to a point given as shares of the picture's width and height."""
    height, width = image.shape[:2]
    image, hand = image.copy(), (round(tip[0] * width), round(tip[1] * height))
    cv2.line(image, (hand[0] + height // 10, 3 * height // 2), hand, skin, height // 7, cv2.LINE_AA)
    cv2.circle(image, hand, height // 10, skin, -1, cv2.LINE_AA)
    return image


@each_image
def lamp_switched(image, time):
    return lit(image, (0.5, 0.62, 0.72)) if time // 4 % 2 else image


@each_image
def drifting_exposure(image, time):
    return lit(
        image, (0.85 + 0.15 * np.sin(time)) * np.array([1 + 0.12 * np.sin(time / 2), 1, 1 - 0.12 * np.sin(time / 2)])
    )


@each_image
def passing_shadow(image, time):
    across = np.linspace(0, 1, image.shape[1])
    return shaded(image, 1 - 0.4 / (1 + np.exp((np.abs(across - (time / 3 % 1.6 - 0.3)) - 0.15) * 40)))


@each_image
def mains_flicker(image, time):
    return shaded(image, 1 + 0.05 * np.sin(np.linspace(0, 20, image.shape[0])[:, None] + 61 * time))


@each_image
def glare(image, time):
    if time <= 5:
        return image
    height, width = image.shape[:2]
    down, across = np.ogrid[:height, :width]
    spot = np.exp(-((across - 0.48 * width) ** 2 + (down - 0.45 * height) ** 2) / (0.11 * height) ** 2)
    return cv2.add(image, cv2.cvtColor((80 * spot).astype(np.uint8), cv2.COLOR_GRAY2BGR))


@each_image
def out_of_focus(image, time):
    return cv2.GaussianBlur(image, (0, 0), image.shape[0] / 180) if 3 < time % 4 < 3.6 else image


@each_image
def knocked(image, time):
    knocks = int(time // 3.7)
    return (
        moved(image, 0.035 * np.sin(2.1 * knocks), 0.03 * np.sin(4 * knocks), 3 * np.sin(knocks)) if knocks else image
    )


@each_image
def held_in_the_hand(image, time):
    return moved(
        image, 0.015 * np.sin(2 * time), 0.01 * np.sin(3.1 * time), np.sin(1.3 * time), 1 + 0.02 * np.sin(time)
    )


@each_image
def put_back_elsewhere(image, _):
    return lit(moved(image, 0.09, -0.03, 12, 0.92), (0.9, 0.75, 0.65))


@each_image
def half_the_resolution(image, _):
    return cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


@each_image
def turned_a_quarter(image, _):
    return cv2.rotate(image, cv2.ROTATE_90_COUNTERCLOCKWISE)


def ten_frames_a_second(frames):
    return (frame for frame in frames if frame.index % 3 == 0)


def sixty_frames_a_second(frames):
    for frame in frames:
        yield frame
        yield replace(frame, time=frame.time + 1 / 60)


def photographed_by_hand(frames, seed=0):
    """Each photo from its own distance, angle and slant, with its own exposure."""
    rng = np.random.default_rng(seed)
    for frame in frames:
        height, width = frame.image.shape[:2]
        corners = np.float32([[0, 0], [width, 0], [width, height], [0, height]])
        slant = cv2.getPerspectiveTransform(
            corners, corners + rng.uniform(-0.04, 0.04, (4, 2)).astype(np.float32) * height
        )
        image = cv2.warpPerspective(frame.image, slant, (width, height), borderMode=cv2.BORDER_REFLECT)
        image = moved(image, *rng.uniform(-0.05, 0.05, 2), rng.uniform(-14, 14), rng.uniform(0.75, 1.05))
        yield replace(frame, image=lit(image, rng.uniform(0.7, 1.1) * rng.uniform(0.93, 1.07, 3)))
