"""Learns the kiwis' size and faces from the sample photos."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.ndimage import maximum_filter1d

from calibration.file import Photo
from referee.errors import RefereeError, tr_error
from referee.games.kiwis.detection.faces import ROUGH, SHARP, VISIBLE, Deck, Face, Print, Rings, agreement, circle
from referee.games.kiwis.detection.fitting import SIZE_RANGE
from referee.games.kiwis.detection.outlines import GROW, RADII, SLIDE, centred, flat_poses, roundest
from referee.games.kiwis.registration.box import Box
from referee.games.kiwis.registration.picture import CHANGED, HALF_WALL, Picture
from referee.games.kiwis.registration.plan import Cell, cells
from referee.imaging.arrays import Floats, Points, Rgb
from referee.imaging.light import color_of

# The share of a crate that changes when even the smallest kiwi lies in it.
LEAST_CHANGE = 0.1
# A crate with less than this share of the fullest one's change holds only a shadow.
SHARE_OF_FULLEST = 0.35
# If the box is not found and more than this share of its crates have changed, the photo is of something else.
MOST_OCCUPIED = 0.6
# In crates from the walls: changes nearer than this come from a small error in the grid.
INSET = 0.1
# From 0 to 1: the `roundness` that a flat kiwi reaches.
LEAST_ROUNDNESS = 0.45
# In crates: the spacing of the places at which a sample's outline is first tried.
STEP = 0.047
# More kiwis of a colour than this teach nothing new.
MOST_SAMPLES = 8
# For each colour. Every face that is kept costs time at each landing.
MOST_FACES = 4
# Two readings are of one face if they are closer than this share of their distance from the floor.
SAME_FACE = 0.12
# The correlation of detail between two readings of one print. Below it, as on plain faces, they must be far closer.
SAME_PRINT = 0.6
# In mean squared tones: colours whose faces are closer are within the noise of a cheap camera.
TOO_ALIKE = 0.012**2
# In mean squared tones: colours whose faces are closer are told apart with little to spare.
RATHER_ALIKE = 0.025**2
# At least this share of a crate shows its floor beside a kiwi, and as much shows the kiwi.
FLOOR_SHARE = 0.2
# The shade beside a kiwi changes the floor by up to this share of what the kiwi does.
SHADE_SHARE = 0.25
# A kiwi ends where its change from the floor falls below this share of that just inside.
EDGE_SHARE = 0.6

_ACROSS = Rings(np.linspace(0.86, 1.24, 39).tolist(), 48)


@dataclass(frozen=True, eq=False)
class _OccupiedCrate:
    color: str
    picture: Picture
    change: Floats
    cell: Cell
    centre: Points

    def outline(self, radii: Sequence[float]) -> tuple[Floats, float]:
        ways = np.vstack([SLIDE, GROW]) if len(radii) > 1 else SLIDE
        sight = self.picture.sight(self.cell)
        pose, roundness = roundest(self.picture, self.change, sight, flat_poses(self.centre, radii, STEP), ways)
        return centred(self.picture, pose, sight), roundness


@dataclass(frozen=True, eq=False)
class Sample:
    """One kiwi in a calibration photo."""

    color: str
    picture: Picture
    cell: Cell
    pose: Floats

    @cached_property
    def print(self) -> Print:
        return self.picture.print_at(self.pose, self.picture.sight(self.cell)).unshaded()


def find_samples(box: Box, photos: Mapping[str, Photo]) -> list[Sample]:
    """Their poses all have the radius that they agree on."""
    crates = [crate for color, photo in photos.items() for crate in _occupied_crates(box, color, photo)]
    radius = _radius_in(crates[:: 1 + len(crates) // 7])
    poses = {
        each: pose for each in crates for pose, roundness in [each.outline([radius])] if roundness >= LEAST_ROUNDNESS
    }
    radius *= _outer_edge(box, poses)
    for color, photo in photos.items():
        if all(each.color != color for each in poses):
            raise _no_kiwi(color, photo)
    return [Sample(each.color, each.picture, each.cell, circle(x, y, radius)) for each, (x, y, *_) in poses.items()]


def faces_of(box: Box, samples: Sequence[Sample]) -> list[Face]:
    faces = []
    for color in dict.fromkeys(each.color for each in samples):
        prints, radius = [each.print for each in samples if each.color == color], float(samples[0].pose[2])
        faces += [face_of(box, color, seen, radius) for seen in _distinct(box, prints, radius)]
    return faces


def check_distinct(faces: Sequence[Face], photos: Mapping[str, Photo]) -> None:
    for one, other, distance in likeness_of_colors(faces):
        if distance < TOO_ALIKE:
            raise tr_error(
                "The kiwis in {name} and {other_name} look the same",
                "check that each photo shows only its own colour, and use brighter, whiter light.",
                name=photos[one].name,
                other_name=photos[other].name,
            )


def face_of(box: Box, color: str, seen: Print, radius: float) -> Face:
    return Face(color, seen, _contrast(box, seen, radius))


def likeness_of_colors(faces: Sequence[Face]) -> list[tuple[str, str, float]]:
    """Each pair of colours with the distance between their likest faces, closest first."""
    apart = _distances([face.print for face in faces], [face.print for face in faces])
    closest: dict[tuple[str, str], float] = {}
    for (i, one), (j, other) in combinations(enumerate(faces), 2):
        if one.color != other.color:
            closest[one.color, other.color] = min(float(apart[i, j]), closest.get((one.color, other.color), np.inf))
    return sorted(((*pair, distance) for pair, distance in closest.items()), key=lambda entry: entry[2])


def swatches_of(faces: Sequence[Face]) -> dict[str, Rgb]:
    """For each colour, the look of the part of its print that is least like anything on the other colours."""
    result = {}
    for color in dict.fromkeys(face.color for face in faces):
        own, others = (
            np.array([face.print.filled[:, ::4] for face in faces if (face.color == color) == mine]).reshape(-1, 3)
            for mine in (True, False)
        )
        tints = others[:, 1:] if len(others) else np.zeros((1, 2))
        # Quantiles stand in for the nearest and the furthest, so that stray pixels decide nothing.
        apart = np.quantile(np.linalg.norm(own[:, None, 1:] - tints, axis=-1), 0.02, axis=1)
        result[color] = color_of(np.median(own[apart >= np.quantile(apart, 0.85)], axis=0))
    return result


def _radius_in(crates: Sequence[_OccupiedCrate]) -> float:
    """A bold, round print on one face can pass for the kiwi. Only the true size suits the other face too."""
    radii = [each.outline(RADII)[0][2] for each in crates]
    usual, large = np.quantile(radii, (0.5, 0.85)).tolist()
    if large < SIZE_RANGE[1] * usual:
        return float(usual)
    return float(max(usual, large, key=lambda radius: min(each.outline([radius])[1] for each in crates)))


def _occupied_crates(box: Box, color: str, photo: Photo) -> list[_OccupiedCrate]:
    placing = box.landmarks.find(photo.image)
    no_box = tr_error("The box is not in {name}", "take it from the same place as the empty box.", name=photo.name)
    if placing is None and photo.image.shape != box.image.shape:
        raise no_box
    picture = box.picture(photo.image, placing.grid if placing else box.grid)
    change = picture.change_from(box.empty.relit(picture))
    shares = {cell: float(np.mean(change[box.plan.crate(cell, INSET)] > CHANGED)) for cell in cells(box.grid)}
    least = max(LEAST_CHANGE, SHARE_OF_FULLEST * max(shares.values()))
    occupied = sorted((cell for cell in shares if shares[cell] >= least), key=lambda cell: -shares[cell])
    if placing is None and len(occupied) > len(shares) * MOST_OCCUPIED:
        raise no_box
    if not occupied:
        raise _no_kiwi(color, photo)
    spread = occupied[:: -(-len(occupied) // MOST_SAMPLES)]
    return [
        _OccupiedCrate(color, picture, _above_the_floor(change, box, cell), cell, box.viewpoint.centre_of(cell))
        for cell in spread
    ]


def _above_the_floor(change: Floats, box: Box, cell: Cell) -> Floats:
    """Glare and shade change a crate's floor too, so a kiwi is what has changed by more than its floor has."""
    floor, kiwi = np.quantile(change[box.plan.crate(cell, HALF_WALL)], (FLOOR_SHARE, 1 - FLOOR_SHARE))
    above: Floats = np.maximum(change - floor, 0) / max(1, SHADE_SHARE * (kiwi - floor) / CHANGED)
    return above.astype(np.float32)


def _no_kiwi(color: str, photo: Photo) -> RefereeError:
    return tr_error(
        "There is no kiwi in {name}", "lay a few {color} kiwis flat, showing both faces.", name=photo.name, color=color
    )


def _outer_edge(box: Box, poses: Mapping[_OccupiedCrate, Floats]) -> float:
    """How many radii out the kiwis end. A dull border shows less than the bright print inside it."""
    steps = []
    for each, pose in poses.items():
        pictures = each.picture.tones, box.empty.relit(each.picture).tones, each.picture.sight(each.cell)
        now, bare, seen = (values[0] for values in _ACROSS.read(box.plan, pose[None], *pictures))
        steps.append(np.linalg.norm(now - bare, axis=-1)[:, seen[-1] > VISIBLE])
    if not sum(step.size for step in steps):
        return 1.0
    profile = np.median(np.hstack(steps), axis=1)
    is_kiwi = (profile > EDGE_SHARE * maximum_filter1d(profile, 11, origin=5)) & (profile > 3 * profile[-1])
    return float(_ACROSS.radii[is_kiwi].max()) if is_kiwi.any() else 1.0


def _distinct(box: Box, prints: Sequence[Print], radius: float) -> list[Print]:
    """Averages the readings that show the same face, the least hidden first."""
    faces: list[Print] = []
    for seen in sorted(prints, key=lambda each: -each.seen.sum()):
        if faces:
            apart = _distances([seen], faces)[0]
            likest = int(apart.argmin())
            by_turn = agreement(faces[likest], seen)
            share = SAME_FACE if by_turn.max() > SAME_PRINT else SAME_FACE / 4
            if apart[likest] < share * _contrast(box, seen, radius):
                faces[likest] = faces[likest].merged(seen.turned(int(by_turn.argmax())))
                continue
        faces.append(seen)
    return faces[:MOST_FACES]


def _distances(readings: Sequence[Print], faces: Sequence[Print]) -> Floats:
    tones, seen = np.stack([each.tones for each in readings]), np.stack([each.seen for each in readings])
    return Deck(faces, SHARP).compare(tones, np.minimum(seen, 1))


def _contrast(box: Box, seen: Print, radius: float) -> float:
    """The distance from the likest patch of the empty box, of nine places in each crate."""
    offsets = (0.35, 0.5, 0.65)
    poses = np.array([circle(c + x, r + y, radius) for r, c in cells(box.grid) for x in offsets for y in offsets])
    floor = ROUGH.read(box.plan, poses, box.empty.soft)[0]
    likest = poses[np.argsort(Deck([seen], ROUGH).compare(floor, np.ones(floor.shape[:3]))[:, 0])[:4]]
    return float(_distances([box.empty.print_at(pose, box.empty.sight()) for pose in likest], [seen]).min()) + 1e-6
