"""Learns a table's look from its calibration photos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import cv2
import numpy as np

from calibration.file import Calibration, Photo
from referee.errors import RefereeError
from referee.games.splash.calibration.pieces import Exhibit, Piece, find_pieces, of_common_size
from referee.games.splash.outlines.contrast import BURNT_OUT, sample, tone_steps
from referee.games.splash.outlines.edges import clearness
from referee.games.splash.outlines.fitting import common_outline, laid_on
from referee.games.splash.outlines.footprint import RAYS, Footprint, radii_of
from referee.games.splash.registration.alignment import size_of
from referee.games.splash.registration.plane import Plane
from referee.imaging.arrays import Floats, Image
from referee.language import tr

# Two colours nearer in tone than this are confused by an ordinary change of light.
LEAST_COLOR_DISTANCE = 0.03
# A balloon smaller than this, in pixels of radius, leaves no gap to be measured.
LEAST_RADIUS = 6
MOST_RABBITS = 12
# A tracing follows any edge, so an outline of the right shape finds only about this share as much edge as it does.
NEARLY_AS_CLEAR = 0.8
# Where a balloon is sampled: rings that stop short of the blurred rim, each turned a little from the one inside it.
RINGS = np.array([fraction * RAYS[turn::5] for turn, fraction in enumerate((0.25, 0.48, 0.68, 0.84))])


@dataclass(frozen=True, eq=False)
class Look:
    """Sizes are in the pixels of the rabbits' photo, and levels in its light; without one, of the bare table's."""

    table: Image
    plane: Plane
    rabbit_photo: Image
    rabbits: tuple[Footprint, ...]
    balloon: Footprint
    """A balloon's outline and size on the plane."""
    examples: dict[str, list[Floats]]
    """`ring_samples` of each colour."""


def ring_samples(image: Image, footprint: Footprint) -> Floats:
    return sample(image, footprint.inside(RINGS.reshape(-1, 2))).reshape(*RINGS.shape[:2], 3)


def tone_apart(one: Sequence[Floats], other: Sequence[Floats]) -> float:
    """How unlike two colours' `ring_samples` are, in the same light."""
    first, second = (np.median(np.mean(seen, axis=2), axis=0) for seen in (one, other))
    return float(np.sqrt((tone_steps(first, second) ** 2).mean()))


def learn_look(calibration: Calibration) -> Look:
    empty = calibration.empty.image
    rabbits = _pieces_in(calibration.rabbits, empty, tr("rabbits")) if calibration.rabbits else []
    if calibration.rabbits and len(rabbits) > MOST_RABBITS:
        raise RefereeError(
            tr(
                "{name} shows over {most} pieces; photograph the rabbits with nothing else.",
                name=calibration.rabbits.name,
                most=MOST_RABBITS,
            )
        )
    home = rabbits[0].exhibit if rabbits else Exhibit(empty, empty, np.ones(3), 1.0, np.zeros(0))
    plane = _plane_under(rabbits, home.image)
    samples = {
        color: [_upright(piece, plane) for piece in _pieces_in(photo, empty, tr("{color} balloons", color=color))]
        for color, photo in calibration.samples.items()
    }
    outline, size = _balloon_outline(calibration, samples, home.zoom)
    examples = {color: [_example(one, outline, home.light) for one in pieces] for color, pieces in samples.items()}
    _check_distinct(calibration, examples)
    places = _rabbit_places(of_common_size([_upright(rabbit, plane) for rabbit in rabbits], by_area=True))
    return Look(home.table, plane, home.image, places, Footprint(outline, np.zeros(2), np.eye(2) * size), examples)


def _plane_under(rabbits: list[Piece], photo: Image) -> Plane:
    """Takes the rabbits for one size, and as long as wide on average."""
    plane, places = Plane(size_of(photo)), [rabbit.footprint for rabbit in rabbits]
    if len(places) < 4:
        return plane
    moments = [cv2.moments(place.points.astype(np.float32)) for place in places]
    spreads = [np.array([[one["mu20"], one["mu11"]], [one["mu11"], one["mu02"]]]) / one["m00"] for one in moments]
    return replace(plane.fitted([place.centre for place in places], list(np.linalg.cholesky(spreads))), zoom=1.0)


def _upright(piece: Piece, plane: Plane) -> Piece:
    """The same tracing, as a shape on the table."""
    traced, plane = piece.footprint, replace(plane, size=size_of(piece.exhibit.image))
    unit = replace(traced, axes=plane.axes_at(traced.centre))
    radii = radii_of(unit.unplace(traced.points))
    footprint = Footprint(radii / radii.mean(), traced.centre, unit.axes * radii.mean())
    return replace(piece, footprint=footprint, nearness=unit.radius)


def _pieces_in(photo: Photo, empty: Image, what: str) -> list[Piece]:
    pieces = find_pieces(Exhibit.of(photo.image, empty))
    if not pieces:
        raise RefereeError(
            tr(
                "No {what} can be seen in {name}; lay a few on the same bare table, in full view, and retake it.",
                what=what,
                name=photo.name,
            )
        )
    return pieces


def _balloon_outline(calibration: Calibration, samples: dict[str, list[Piece]], zoom: float) -> tuple[Floats, float]:
    """The outline and radius that all colours share. Pieces of another size are dropped from `samples`."""
    common = of_common_size([piece for pieces in samples.values() for piece in pieces], by_area=False)
    for color, pieces in samples.items():
        pieces[:] = [piece for piece in pieces if piece in common]
        if not pieces:
            raise RefereeError(
                tr(
                    "The pieces in {name} are not the size of the other balloons; retake it with a few {color} "
                    "balloons lying apart, from the same height.",
                    name=calibration.samples[color].name,
                    color=color,
                )
            )
    size = float(np.median([piece.size for piece in common])) * zoom
    if size < LEAST_RADIUS:
        name = next(iter(calibration.samples.values())).name
        raise RefereeError(
            tr(
                "The balloons in {name} are too small to judge; bring the camera closer and retake the photos.",
                name=name,
            )
        )
    alone = [piece for piece in common if piece.alone]
    return common_outline(alone if len(alone) >= 3 else common), size


def _example(piece: Piece, outline: Floats, light: Floats) -> Floats:
    levels = ring_samples(piece.exhibit.image, laid_on(outline, piece))
    return np.where(levels > BURNT_OUT, 255, np.minimum(levels * light / piece.exhibit.light, 255))


def _rabbit_places(rabbits: list[Piece]) -> tuple[Footprint, ...]:
    """Rabbits of one shape share their outline, which is then truer than any one tracing."""
    if not rabbits:
        return ()
    outline = common_outline(rabbits)
    return tuple(_truest(rabbit, outline) for rabbit in rabbits)


def _truest(rabbit: Piece, outline: Floats) -> Footprint:
    shared, own = laid_on(outline, rabbit), rabbit.footprint
    shared_edge, own_edge = (clearness(one, rabbit.exhibit.image, rabbit.exhibit.table).mean() for one in (shared, own))
    return shared if shared_edge > NEARLY_AS_CLEAR * own_edge else own


def _check_distinct(calibration: Calibration, examples: dict[str, list[Floats]]) -> None:
    for one, other in combinations(examples, 2):
        if tone_apart(examples[one], examples[other]) < LEAST_COLOR_DISTANCE:
            raise RefereeError(
                tr(
                    "The balloons in {name} ({color}) and {other_name} ({rival}) look alike; "
                    "retake them in even light without glare, with one colour in each photo.",
                    name=calibration.samples[one].name,
                    color=one,
                    other_name=calibration.samples[other].name,
                    rival=other,
                )
            )
