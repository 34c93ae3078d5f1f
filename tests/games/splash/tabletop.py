"""A drawn table with exact geometry, and a game played on it frame by frame."""

from dataclasses import dataclass, field, replace
from functools import cache

import cv2
import numpy as np

from calibration.file import Calibration, Photo
from referee.games.splash.calibration.table import SplashTable
from referee.match import Match
from referee.records.game_json import game_json
from referee.rules.setup import Setup
from referee.sources.frame import Frame

WIDTH, HEIGHT = 720, 540
RABBIT, BALLOON = 40, 20
"""Half the side of a square rabbit, and the radius of a round balloon."""
PAINTS = {"red": (50, 45, 200), "blue": (200, 110, 40), "yellow": (50, 200, 225)}
FINE = 4


@dataclass(frozen=True)
class Tile:
    """A balloon if it has a colour's name, a rabbit if it has a number."""

    face: str | int
    x: float
    y: float
    turn: float = 0


LAID = tuple(
    Tile(number, *place)
    for number, place in enumerate([(270, 180), (360, 170), (450, 190), (260, 280), (341, 270), (450, 290), (350, 370)])
)
SPREAD = tuple(Tile(n, 130 + 150 * (n % 4), 170 + 190 * (n // 4), 25 * n) for n in range(7))


def beside(color, gap, rabbit=LAID[5]):
    """A balloon to the right of a rabbit, this many pixels from it."""
    return Tile(color, rabbit.x + RABBIT + BALLOON + gap, rabbit.y)


@cache
def _sprite(face):
    side = 2 * 64 * FINE
    picture, middle = np.zeros((side, side, 4), np.uint8), side // 2
    if isinstance(face, str):
        cv2.circle(picture, (middle, middle), BALLOON * FINE, (*PAINTS[face], 255), -1)
        cv2.circle(picture, (middle + 25, middle - 20), 14, (235, 235, 235, 255), -1)
        return cv2.resize(picture, (128, 128), interpolation=cv2.INTER_AREA)
    rng, half = np.random.default_rng(face), RABBIT * FINE
    picture[middle - half : middle + half, middle - half : middle + half] = (110, 175, 90, 255)
    for color in [*PAINTS.values(), (230, 230, 230), (60, 70, 90)] * 2:
        centre, axes = middle + rng.integers(-95, 95, 2), rng.integers(18, 48, 2)
        cv2.ellipse(picture, centre.tolist(), axes.tolist(), rng.uniform(0, 180), 0, 360, (*color, 255), -1)
    return cv2.resize(picture, (128, 128), interpolation=cv2.INTER_AREA)


@cache
def _cloth():
    weave = cv2.resize(np.random.default_rng(0).normal(0, 5, (30, 40)), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
    return (weave[..., None] + (140, 150, 160)).astype(np.float32)


@cache
def photo(tiles=(), hand=None):
    """The table with these tiles on it, lowest first, and an arm reaching from below to the point `hand`."""
    image = _cloth().copy()
    for tile in tiles:
        left, top = int(tile.x) - 64, int(tile.y) - 64
        move = cv2.getRotationMatrix2D((63.5, 63.5), tile.turn, 1)
        move[:, 2] += (tile.x - left - 63.5, tile.y - top - 63.5)
        sprite = cv2.warpAffine(_sprite(tile.face), move, (128, 128)).astype(np.float32)
        under = image[top : top + 128, left : left + 128]
        shade = cv2.blur(np.roll(sprite[..., 3], (2, 2), (0, 1)), (5, 5))[..., None] / 255
        under[:] = under * (1 - 0.25 * shade) * (1 - sprite[..., 3:] / 255) + sprite[..., :3]
    if hand:
        cv2.line(image, hand, (hand[0], HEIGHT + 50), (120, 150, 205), 70)
        cv2.line(image, (hand[0], hand[1] + 150), (hand[0], HEIGHT + 50), PAINTS["red"], 76)
    grain = np.random.default_rng(len(tiles)).standard_normal((HEIGHT, WIDTH, 1), np.float32) * 1.5
    return np.clip(cv2.GaussianBlur(image, (0, 0), 0.7) + grain, 0, 255).astype(np.uint8)


def samples_of(color):
    return Tile(color, 200, 150), Tile(color, 420, 260, 100), Tile(color, 300, 400, 200)


@cache
def calibration():
    samples = {color: Photo.of(f"{color}.jpg", photo(samples_of(color))) for color in PAINTS}
    return Calibration("splash", Photo.of("empty.jpg", photo()), samples, Photo.of("rabbits.jpg", photo(SPREAD)))


@cache
def table():
    return SplashTable(calibration())


@dataclass
class Game:
    """Shows a match what happens on the table, as video, or as photos if `fps` is none."""

    fps: int | None = 15
    tiles: list = field(default_factory=lambda: list(LAID))
    log: tuple = ()
    setup: Setup = field(default_factory=lambda: Setup("splash", ("Ann", "Bob")))
    camera: object = None
    """Spoils each picture, given its number."""
    learned: object = None

    def __post_init__(self):
        self.watcher = (self.learned or table()).watcher()
        self.match = Match(self.setup, self.watcher, self.log)
        self.index, self.sightings = 0, []
        self.show(0.9 if len(self.tiles) > len(LAID) else 0.4)  # Balloons in the first few frames are not believed.

    def show(self, seconds=0.4, hand=None, also=(), filter=lambda image: image):
        image = filter(photo((*self.tiles, *also), hand))
        for _ in range(max(1, round(seconds * self.fps)) if self.fps else 1):
            seen = self.camera(image, self.index) if self.camera else image
            update = self.match.see(Frame(seen, self.index, self.index / (self.fps or 1), still=not self.fps))
            self.sightings += dict.fromkeys(update.sightings.values()) if update else []
            self.index += 1

    def throw(self, *balloons):
        for balloon in balloons:
            if self.fps:
                self.show(0.07, also=[replace(balloon, x=balloon.x - 30)])
            self.tiles.append(balloon)
            self.show()

    def reach(self, take=(), put=()):
        """A hand comes over each tile in turn, and leaves without the ones to `take` and with those to `put` lying."""
        for tile in (*take, *put):
            if self.fps:
                self.show(0.3, hand=(int(tile.x), int(tile.y)))
            self.tiles.remove(tile) if tile in take else self.tiles.append(tile)
        self.show(1.5)

    @property
    def told(self):
        return game_json(self.match.ruling)

    @property
    def throws(self):
        return [(e["color"], e["collected"]) for e in self.told["events"] if e["type"] == "thrown"]

    @property
    def remarks(self):
        return [event["message"] for event in self.told["events"] if event["type"] == "remark"]

    @property
    def doubts(self):
        return [asked.doubt for asked in self.match.ruling.doubts]

    @property
    def is_cleared(self):
        return any(entry.what.type == "finished" for entry in self.match.log)
