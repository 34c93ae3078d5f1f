"""Learns a table's look from its calibration photos."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from calibration.file import Calibration, Photo
from referee.errors import tr_error
from referee.games.splash.calibration.pieces import Piece, TablePhoto, find_pieces, of_common_size
from referee.games.splash.calibration.shapes import common_outline, laid_on
from referee.games.splash.detection.palette import ring_samples, tone_apart
from referee.games.splash.outlines.borders import card_size
from referee.games.splash.outlines.contrast import BURNT_OUT
from referee.games.splash.outlines.footprint import Footprint, radii_of
from referee.games.splash.registration.alignment import size_of
from referee.games.splash.registration.plane import Plane
from referee.imaging.arrays import Floats, Image
from referee.language import tr

# Two colours nearer in tone than this are confused by an ordinary change of light.
LEAST_COLOR_DISTANCE = 0.03
# A balloon smaller than this, in pixels of radius, leaves no gap to be measured.
LEAST_RADIUS = 6
# A photo with more pieces than this has something in it besides the rabbits.
MOST_RABBITS = 12


@dataclass(frozen=True, eq=False)
class Appearance:
    """Sizes are in the pixels of the rabbits' photo, and levels in its light; without one, of the bare table's."""

    table: Image
    plane: Plane
    rabbit_photo: Image
    rabbits: tuple[Footprint, ...]
    balloon: Footprint
    """A balloon's outline and size on the plane."""
    card_size: float | None
    """In radii of that outline, if it is only the picture on a round card that has the table's colour."""
    examples: dict[str, list[Floats]]
    """`ring_samples` of each colour."""


def learn_appearance(calibration: Calibration) -> Appearance:
    empty = calibration.empty.image
    rabbits = _pieces_in(calibration.rabbits, empty, tr("rabbits")) if calibration.rabbits else []
    if calibration.rabbits and len(rabbits) > MOST_RABBITS:
        raise tr_error(
            "{name} shows over {most} pieces",
            "photograph the rabbits with nothing else.",
            name=calibration.rabbits.name,
            most=MOST_RABBITS,
        )
    home = rabbits[0].photo if rabbits else TablePhoto(empty, empty, np.ones(3), 1.0, np.zeros(0))
    plane = _plane_under(rabbits, home.image)
    samples = {
        color: [_upright(piece, plane) for piece in _pieces_in(photo, empty, tr("{color} balloons", color=color))]
        for color, photo in calibration.samples.items()
    }
    outline, size = _balloon_outline(calibration, samples, home.zoom)
    examples = {color: [_example(one, outline, home.light) for one in pieces] for color, pieces in samples.items()}
    _check_distinct(calibration, examples)
    tiles = of_common_size([_upright(rabbit, plane) for rabbit in rabbits], by_area=True)
    places = tuple(map(partial(laid_on, common_outline(tiles)), tiles)) if tiles else ()
    balloon, card = Footprint(outline, np.zeros(2), np.eye(2) * size), _card_size(samples, size / home.zoom)
    return Appearance(home.table, plane, home.image, places, balloon, card, examples)


def _plane_under(rabbits: list[Piece], photo: Image) -> Plane:
    """Takes the rabbits for one size, and as long as wide on average."""
    plane, places = Plane(size_of(photo)), [rabbit.footprint for rabbit in rabbits]
    if len(places) < 4:
        return plane
    spreads = [np.cov(place.points.T, aweights=place.radii**2) for place in places]
    return replace(plane.fitted([place.centre for place in places], list(np.linalg.cholesky(spreads))), zoom=1.0)


def _upright(piece: Piece, plane: Plane) -> Piece:
    """The same tracing, as a shape on the table."""
    traced, plane = piece.footprint, replace(plane, size=size_of(piece.photo.image))
    unit = replace(traced, axes=plane.axes_at(traced.centre))
    radii = radii_of(unit.unplace(traced.points))
    footprint = Footprint(radii / radii.mean(), traced.centre, unit.axes * radii.mean())
    return replace(piece, footprint=footprint, nearness=unit.radius)


def _pieces_in(photo: Photo, empty: Image, what: str) -> list[Piece]:
    pieces = find_pieces(TablePhoto.of(photo.image, empty))
    if not pieces:
        raise tr_error(
            "No {what} can be seen in {name}",
            "lay a few on the same bare table, in full view, and retake it.",
            what=what,
            name=photo.name,
        )
    return pieces


def _balloon_outline(calibration: Calibration, samples: dict[str, list[Piece]], zoom: float) -> tuple[Floats, float]:
    """The outline and radius that all colours share. Pieces of another size are dropped from `samples`."""
    common = of_common_size([piece for pieces in samples.values() for piece in pieces], by_area=False)
    for color, pieces in samples.items():
        pieces[:] = [piece for piece in pieces if piece in common]
        if not pieces:
            raise tr_error(
                "The pieces in {name} are not the size of the other balloons",
                "retake it with a few {color} balloons lying apart, from the same height.",
                name=calibration.samples[color].name,
                color=color,
            )
    size = float(np.median([piece.size for piece in common])) * zoom
    if size < LEAST_RADIUS:
        name = next(iter(calibration.samples.values())).name
        raise tr_error(
            "The balloons in {name} are too small to judge", "bring the camera closer and retake the photos.", name=name
        )
    alone = [piece for piece in common if piece.alone]
    return common_outline(alone if len(alone) >= 3 else common), size


def _card_size(samples: dict[str, list[Piece]], size: float) -> float | None:
    """By the first piece of each colour."""
    firsts = (pieces[0] for pieces in samples.values())
    places = ((replace(one.footprint, axes=one.footprint.axes * size / one.size), one.photo) for one in firsts)
    return card_size([(place, photo.image, photo.table) for place, photo in places])


def _example(piece: Piece, outline: Floats, light: Floats) -> Floats:
    levels = ring_samples(piece.photo.image, laid_on(outline, piece))
    return np.where(levels > BURNT_OUT, 255, np.minimum(levels * light / piece.photo.light, 255))


def _check_distinct(calibration: Calibration, examples: dict[str, list[Floats]]) -> None:
    for one, other in combinations(examples, 2):
        if tone_apart(examples[one], examples[other]) < LEAST_COLOR_DISTANCE:
            raise tr_error(
                "The balloons in {name} ({color}) and {other_name} ({rival}) look alike",
                "retake them in even light without glare, with one colour in each photo.",
                name=calibration.samples[one].name,
                color=one,
                other_name=calibration.samples[other].name,
                rival=other,
            )
