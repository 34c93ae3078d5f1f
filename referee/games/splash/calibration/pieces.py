"""Finds the pieces in a calibration photo by what it adds to the bare table, and traces their outlines."""

from dataclasses import dataclass, replace
from itertools import compress

import cv2
import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.measure import label, regionprops

from referee.games.splash.outlines.contrast import LEAST_DIFFERENCE, difference, light_between, relit, sample, shrunk
from referee.games.splash.outlines.edges import FAINT_EDGE, steps_along
from referee.games.splash.outlines.footprint import RAY_COUNT, RAYS, Footprint, radii_of
from referee.games.splash.registration.alignment import find_table
from referee.imaging.arrays import Floats, Image, Mask, Points

# A pixel belongs to a piece if it differs from the table by this many times the photo's typical difference.
NOISE_MULTIPLE = 2.8
# In tones: no noise comes to this much. A photo that typically differs by more shows a pattern that is out of line.
SURE_DIFFERENCE = 0.15
# The light is not measured where a pixel differs by this many times what is just enough to tell.
PLAINLY_UNLIKE = 1.5
# In pixels: differences are blurred this far before they are told from noise.
MASK_BLUR = 1.5
# As a share of the photo's shorter side: a piece with a smaller radius is a crumb.
SMALLEST_RADIUS = 0.008
# One with a larger radius is an arm, or another table.
LARGEST_RADIUS = 0.25
# Pieces in one heap are about one size, so a bulge under this share of the widest is a knot or an ear.
SIZE_SPREAD = 0.7
# At a slant, the furthest piece can look this share of the size of the nearest.
SLANT_SPREAD = 0.55
# A piece's outline stays within this many times the radius of the largest circle inside it.
LONGEST_REACH = 1.9
# Shade and reflections between pieces differ from the table by less than one of these shares of what the pieces do.
FAINT_SHARES = np.array([0.2, 0.3, 0.4, 0.55])
# Circles account for at least this share of a heap of pieces, and for less of the print on one piece.
ROUND_SHARE = 0.7
# A heap has bays between its pieces, so it fills less than this share of its convex hull.
CONVEX = 0.97
# Two bulges are two pieces if the waist between them is under this share of their width.
WAIST = 0.85
# Print in the table's colour can cut a crack this wide through a piece, in radii.
WIDEST_CRACK = 0.3
# In radii of the largest circle inside it: a piece reaches about this far.
PIECE_REACH = 1.18
# In radii: a piece's edge is at most this far inside the change that it makes, which has its shade in it.
WIDEST_SHADE = 0.2
# What each pixel of jump from one ray to the next costs a tracing, where the clearest edge earns about 1.
BEND_COST = 0.06


@dataclass(frozen=True, eq=False)
class TablePhoto:
    """A calibration photo beside the bare table, as it would have looked in that photo's light."""

    image: Image
    table: Image
    light: Floats
    """The factors from the bare table's own photo to this one, for blue, green and red."""
    zoom: float
    """How much larger things are than in the bare table's own photo."""
    unlike: Floats
    """How much each pixel differs from the table, where 1 is just enough to tell."""

    @classmethod
    def of(cls, image: Image, empty: Image, far: bool = True) -> "TablePhoto":
        if move := find_table(empty, image, far):
            unit = Footprint(np.ones(RAY_COUNT), np.array(empty.shape[1::-1]) / 2, np.eye(2))
            (table, outside), zoom = move.picture(empty), unit.carried(move.points).radius
        else:
            table, zoom = cv2.resize(empty, image.shape[1::-1]), float(np.sqrt(image.size / empty.size))
        # The light is measured twice, the second time without the pieces that the first finds in a small copy.
        bare, laid = (shrunk(one, (image.shape[1] // 4, image.shape[0] // 4)) for one in (table, image))
        pieces = _unlike(relit(bare, light_between(bare, laid), laid), laid, 0) > PLAINLY_UNLIKE
        light = light_between(bare, laid, ignored=cv2.dilate(pieces.view(np.uint8), np.ones((5, 5))))
        lit = relit(table, light, image)
        unlike = _unlike(lit, image, slack=int(move is not None))
        if move:
            unlike[outside] = 0
        return cls(image, lit, np.median(light, axis=(0, 1)), zoom, unlike)


def _unlike(table: Image, image: Image, slack: int) -> Floats:
    unlike = difference(table, image, slack)
    return unlike / np.float32(np.clip(NOISE_MULTIPLE * np.median(unlike[::4, ::4]), LEAST_DIFFERENCE, SURE_DIFFERENCE))


@dataclass(frozen=True, eq=False)
class Piece:
    photo: TablePhoto
    footprint: Footprint
    alone: bool
    """It touches no other piece."""
    nearness: float = 1.0
    """How much larger perspective makes it than a piece in the middle of the photo."""

    @property
    def size(self) -> float:
        """Its radius in the pixels of the bare table's photo."""
        return self.footprint.radius / self.photo.zoom / self.nearness


def find_pieces(photo: TablePhoto) -> list[Piece]:
    """The pieces of the commonest size that lie wholly in the photo."""
    side = min(photo.unlike.shape)
    mask = (cv2.GaussianBlur(np.minimum(photo.unlike, 2), (0, 0), MASK_BLUR) > 1).astype(np.uint8)
    pieces = []
    for patch in regionprops(label(_mended(mask))):
        if patch.area > np.pi * (SMALLEST_RADIUS * side) ** 2:
            heap, unlike = np.pad(patch.image, 1).astype(np.uint8), np.pad(photo.unlike[patch.slice], 1)
            shapes, (top, left, _, _) = _split(heap, unlike, SMALLEST_RADIUS * side), patch.bbox
            for centre, radii in shapes:
                rough = _footprint(centre + (left - 1, top - 1) + RAYS * radii[:, None])
                pieces.append(Piece(photo, rough, len(shapes) == 1))
    small = (one for one in pieces if one.footprint.radius < LARGEST_RADIUS * side)
    alike = of_common_size([one for one in small if _is_whole(one.footprint, mask)], True, SLANT_SPREAD)
    return [replace(one, footprint=_traced(one.footprint, photo)) for one in alike]


def of_common_size(pieces: list[Piece], by_area: bool, spread: float = SIZE_SPREAD) -> list[Piece]:
    """Drops crumbs and strays: whatever is far from the size of the most pieces, by area or by number."""
    radii = np.array([piece.size for piece in pieces])
    alike = np.minimum(radii[:, None], radii) > spread * np.maximum(radii[:, None], radii)
    return list(compress(pieces, alike[(alike @ radii ** (2 * by_area)).argmax()])) if pieces else []


def _mended(mask: Mask) -> Mask:
    """Joins the parts of a piece whose print matches the table in places."""
    areas = cv2.connectedComponentsWithStats(mask)[2][1:, cv2.CC_STAT_AREA]
    width = int(WIDEST_CRACK * np.sqrt(areas.max(initial=0) / np.pi) / 2) * 2 + 1
    specks_gone = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((3, 3)))
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (min(width, len(mask) // 30),) * 2)
    return cv2.morphologyEx(specks_gone, cv2.MORPH_CLOSE, disc)


def _is_whole(footprint: Footprint, mask: Mask) -> bool:
    return bool((footprint.points > 1).all() and (footprint.points < np.array(mask.shape[::-1]) - 2).all())


def _split(heap: Mask, unlike: Floats, smallest: float) -> list[tuple[Points, Floats]]:
    """The centre and radii of each piece in a patch of touching ones.

    Holes and faint parts are either print in the table's colour, or table and shade between pieces. They are taken
    for the latter if that leaves more pieces, and rounder ones.
    """
    solid = ndimage.binary_fill_holes(heap).astype(np.uint8)
    circles, share = _circles(solid, smallest)
    is_one_piece = np.count_nonzero(solid) > CONVEX * cv2.contourArea(cv2.convexHull(cv2.findNonZero(solid)))
    for least in () if is_one_piece else (1, *(FAINT_SHARES * np.median(unlike[heap > 0]))):
        other = heap * (cv2.blur(unlike, (3, 3)) > least)
        more, more_share = _circles(other, smallest)
        if len(more) > len(circles) and more_share > max(share, ROUND_SHARE):
            solid, circles, share = other, more, more_share
    centres = KDTree(np.reshape([centre for centre, _ in circles], (-1, 2)))
    shapes = []
    for index, (centre, radius) in enumerate(circles):
        distances = np.arange(0, LONGEST_REACH * radius, 0.5)
        rays = centre + RAYS[:, None] * distances[:, None]
        on_it = sample(solid * 255, rays) > 127
        if len(circles) > 1:
            on_it = np.logical_and.accumulate(on_it & (centres.query(rays)[1] == index), axis=1)
        shapes.append((centre, np.maximum((on_it * distances).max(axis=1), 1)))
    return shapes


def _circles(heap: Mask, smallest: float) -> tuple[list[tuple[Points, float]], float]:
    """The largest circles that fit side by side in a patch, and the share of it that they account for."""
    depth = cv2.distanceTransform(heap, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    least, untried, left = max(smallest, SIZE_SPREAD * float(depth.max())), depth.copy(), heap.copy()
    circles: list[tuple[Points, float]] = []
    while (peak := cv2.minMaxLoc(untried))[1] >= least:
        _, radius, _, centre = peak
        cv2.circle(untried, centre, round(PIECE_REACH * radius), (0,), -1)
        if all(sample(depth, np.linspace(centre, other, 24)).min() < WAIST * radius for other, _ in circles):
            circles.append((np.array(centre, float), radius))
            cv2.circle(left, centre, round(PIECE_REACH * radius), (0,), -1)
    return circles, 1 - left.sum() / max(1, heap.sum())


def _footprint(points: Points) -> Footprint:
    moments = cv2.moments(points.astype(np.float32))
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    radii = radii_of(points - centre)
    return Footprint(radii / radii.mean(), centre, np.eye(2) * radii.mean())


def _traced(rough: Footprint, photo: TablePhoto) -> Footprint:
    """Moves a rough outline onto the tile's own edge, which has the tile inside it and table or shade outside."""
    shade = WIDEST_SHADE * rough.radius
    offsets = np.arange(-round(shade) - 4, round(shade / 2) + 4, dtype=float)
    smooth = ndimage.median_filter(rough.radii, 3, mode="wrap") * rough.radius
    distances = smooth[:, None] + offsets
    rays = rough.centre + RAYS[:, None] * distances[..., None]
    steps = steps_along(rays.swapaxes(0, 1), photo.image, photo.table).T
    unlike = sample(photo.unlike, rays)[:, 1:-1]
    beyond = np.pad(unlike, ((0, 0), (0, 4)), "edge")
    outside = np.minimum(beyond[:, 3:-1], beyond[:, 4:])
    merit = steps / (steps + FAINT_EDGE) / (1 + (outside / 2) ** 2)
    radii = _best_loop(merit / merit.max(axis=1).mean(), distances[:, 1:-1])
    radii = ndimage.convolve1d(radii, [1, 2, 1], mode="wrap") / 4
    return _footprint(rough.centre + RAYS * radii[:, None])


def _best_loop(merit: Floats, distances: Floats) -> Floats:
    """One distance on each ray, for the most merit less a cost for each pixel of jump between neighbours."""
    lead = RAY_COUNT // 8
    order = np.arange(-lead, RAY_COUNT + lead) % RAY_COUNT
    jumps = BEND_COST * np.abs(distances[order[1:], :, None] - distances[order[:-1], None, :])
    total, came_from = merit[order[0]], []
    for ray, jump in zip(order[1:], jumps, strict=True):
        options = total - jump
        came_from.append(options.argmax(axis=1))
        total = options.max(axis=1) + merit[ray]
    path = [int(total.argmax())]
    for choices in reversed(came_from):
        path.append(choices[path[-1]])
    return np.asarray(distances[np.arange(RAY_COUNT), path[::-1][lead:-lead]])
