"""Learns a table's look from its calibration photos."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from calibration.arrays import Floats, Image
from calibration.errors import CalibrationError
from calibration.file import Calibration, Photo
from calibration.splash.colors import Palette, ring_samples, tone_apart
from calibration.splash.contrast import BURNT_OUT
from calibration.splash.edges import clearness
from calibration.splash.outline import Footprint
from calibration.splash.pieces import Exhibit, Piece, find_pieces, of_common_size
from calibration.splash.portraits import Portrait
from calibration.splash.shapes import common_outline, laid_on

# Two colours nearer in tone than this are confused by an ordinary change of light.
LEAST_COLOR_DISTANCE = 0.03
# A balloon smaller than this, in pixels of radius, leaves no gap to be measured.
LEAST_RADIUS = 6
MOST_RABBITS = 12
# A tracing follows any edge, so an outline of the right shape finds only about this share as much edge as it does.
NEARLY_AS_CLEAR = 0.8


@dataclass(frozen=True, eq=False)
class Look:
    """Sizes are in the pixels of the rabbits' photo, and levels in its light; without one, of the bare table's."""

    table: Image
    rabbits: tuple[Portrait, ...]
    balloon: Footprint
    """A balloon's outline and size."""
    palette: Palette


def learn_look(calibration: Calibration) -> Look:
    empty = calibration.empty.image
    rabbits = _pieces_in(calibration.rabbits, empty, "rabbits") if calibration.rabbits else []
    if calibration.rabbits and len(rabbits) > MOST_RABBITS:
        raise CalibrationError(
            f"{calibration.rabbits.name} shows over {MOST_RABBITS} pieces; photograph the rabbits with nothing else."
        )
    samples = {color: _pieces_in(photo, empty, f"{color} balloons") for color, photo in calibration.samples.items()}
    home = rabbits[0].exhibit if rabbits else None
    outline, size = _balloon_outline(calibration, samples, home.zoom if home else 1.0)
    light = home.light if home else np.ones(3)
    examples = {color: [_example(piece, outline, light) for piece in pieces] for color, pieces in samples.items()}
    _check_distinct(calibration, examples)
    balloon = Footprint(outline, np.zeros(2), np.eye(2) * size)
    return Look(home.table if home else empty, _portraits(rabbits), balloon, Palette(examples))


def _pieces_in(photo: Photo, empty: Image, what: str) -> list[Piece]:
    pieces = find_pieces(Exhibit.of(photo.image, empty))
    if not pieces:
        raise CalibrationError(
            f"No {what} can be seen in {photo.name}; lay a few on the same bare table, in full view, and retake it."
        )
    return pieces


def _balloon_outline(calibration: Calibration, samples: dict[str, list[Piece]], zoom: float) -> tuple[Floats, float]:
    """The outline and radius that all colours share. Pieces of another size are dropped from `samples`."""
    common = of_common_size([piece for pieces in samples.values() for piece in pieces], by_area=False)
    for color, pieces in samples.items():
        pieces[:] = [piece for piece in pieces if piece in common]
        if not pieces:
            raise CalibrationError(
                f"The pieces in {calibration.samples[color].name} are not the size of the other balloons; "
                f"retake it with a few {color} balloons lying apart, from the same height."
            )
    size = float(np.median([piece.size for piece in common])) * zoom
    if size < LEAST_RADIUS:
        name = next(iter(calibration.samples.values())).name
        raise CalibrationError(
            f"The balloons in {name} are too small to judge; bring the camera closer and retake the photos."
        )
    alone = [piece for piece in common if piece.alone]
    return common_outline(alone if len(alone) >= 3 else common), size


def _example(piece: Piece, outline: Floats, light: Floats) -> Floats:
    levels = ring_samples(piece.exhibit.image, laid_on(outline, piece))
    return np.where(levels > BURNT_OUT, 255, np.minimum(levels * light / piece.exhibit.light, 255))


def _portraits(rabbits: list[Piece]) -> tuple[Portrait, ...]:
    """Rabbits of one shape share their outline, which is then truer than any one tracing."""
    if not rabbits:
        return ()
    outline = common_outline(rabbits)
    return tuple(Portrait(rabbit.exhibit.image, _truest(rabbit, outline)) for rabbit in rabbits)


def _truest(rabbit: Piece, outline: Floats) -> Footprint:
    shared, own = laid_on(outline, rabbit), rabbit.footprint
    shared_edge, own_edge = (clearness(one, rabbit.exhibit.image, rabbit.exhibit.table).mean() for one in (shared, own))
    return shared if shared_edge > NEARLY_AS_CLEAR * own_edge else own


def _check_distinct(calibration: Calibration, examples: dict[str, list[Floats]]) -> None:
    for one, other in combinations(examples, 2):
        if tone_apart(examples[one], examples[other]) < LEAST_COLOR_DISTANCE:
            raise CalibrationError(
                f"The balloons in {calibration.samples[one].name} ({one}) and {calibration.samples[other].name} "
                f"({other}) look alike; retake them in even light without glare, with one colour in each photo."
            )
