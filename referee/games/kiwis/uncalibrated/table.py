"""Flying Kiwis with no calibration: the first picture gives the empty box, and the kiwis are learned as they land."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from calibration.file import Calibration, Photo
from calibration.gridfinder import find_grid
from referee.errors import tr_error
from referee.games.kiwis.calibration.known_faces import USUAL_RADIUS
from referee.games.kiwis.calibration.samples import MOST_FACES
from referee.games.kiwis.calibration.table import read_photo
from referee.games.kiwis.reader import Findings
from referee.games.kiwis.registration.box import Box
from referee.games.kiwis.registration.plan import cells
from referee.games.kiwis.uncalibrated.learned_face import LearnedFace
from referee.games.kiwis.uncalibrated.learned_faces import LearnedFaces
from referee.games.kiwis.uncalibrated.player_colors import WELL_SEEN
from referee.games.kiwis.watcher import kiwi_watcher
from referee.imaging.arrays import Image
from referee.imaging.grid import Grid
from referee.vision.watcher import Reading, Rgb, Watcher


class KiwiLearner:
    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._box: Box | None = None
        self._pieces: LearnedFaces | None = None

    @property
    def swatches(self) -> Mapping[str, Rgb]:
        return dict(self._pieces.swatches) if self._pieces else {}

    def watcher(self) -> Watcher:
        return kiwi_watcher(self._box_in, USUAL_RADIUS, self._pieces_for, on_findings=self._keep)

    def is_set_up(self, image: Image) -> bool:
        return find_grid(image) is not None

    def inspect(self, image: Image, scale: float = 1.0) -> Reading:
        return read_photo(self._learned(), image, None, scale)

    def calibration(self) -> Calibration:
        """The empty box, and for each colour the same picture with the kiwis that were learned pasted into crates."""
        pieces = self._learned()
        assert pieces.fitter
        box, samples = pieces.box, {}
        clear = _well_seen(pieces)
        for color in pieces.swatches:
            if snapshots := [each.snapshot for each in clear if each.face.color == color][:MOST_FACES]:
                samples[color] = Photo.of(f"the {color} kiwis", _staged(box, snapshots, pieces.fitter.radius))
        return Calibration("kiwis", Photo.of("the empty box", box.image), samples, grid=(box.grid.rows, box.grid.cols))

    def _learned(self) -> LearnedFaces:
        if not (self._pieces and _well_seen(self._pieces)):
            raise tr_error("No kiwi has been learned yet", "start on the empty box, and land a few of each colour.")
        return self._pieces

    def _keep(self, findings: Findings) -> None:
        """In live play the faces are learned in another process."""
        assert self._box and isinstance(findings.learned, LearnedFaces)
        self._pieces, findings.learned.box = findings.learned, self._box

    def _box_in(self, image: Image) -> Box | None:
        if self._box is None and (grid := find_grid(image)):
            self._box = Box(image, grid)
        return self._box

    def _pieces_for(self, colors: Sequence[str]) -> LearnedFaces:
        assert self._box
        self._pieces = self._pieces or LearnedFaces(self._box, colors or self._names)
        return self._pieces


def _well_seen(pieces: LearnedFaces) -> list[LearnedFace]:
    """Best first."""
    in_use = (pieces.learned[face] for face in (pieces.fitter.faces if pieces.fitter else ()))
    return sorted((each for each in in_use if each.look.quality > WELL_SEEN), key=lambda each: -each.weight)


def _staged(box: Box, snapshots: Sequence[Image], radius: float) -> Image:
    staged = box.image.astype(np.float32)
    inner_first = sorted(
        cells(box.grid), key=lambda c: abs(2 * c[0] + 1 - box.grid.rows) + abs(2 * c[1] + 1 - box.grid.cols)
    )
    for snapshot, (row, column) in zip(snapshots, inner_first, strict=False):
        staged = _pasted(staged, snapshot, box.grid, (column + 0.5, row + 0.5), radius)
    return staged.round().astype(np.uint8)


def _pasted(photo: Image, kiwi: Image, grid: Grid, centre: tuple[float, float], radius: float) -> Image:
    square, side = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]), len(kiwi) - 1
    corners = grid.to_pixels(centre + radius * square).astype(np.float32)
    placing = cv2.getPerspectiveTransform(((square + 1) * side / 2).astype(np.float32), corners)
    round_part = (np.hypot(*(np.indices(kiwi.shape[:2]) - side / 2)) <= side / 2).astype(np.float32)
    drawn, cover = (cv2.warpPerspective(each, placing, photo.shape[1::-1]) for each in (kiwi, round_part))
    pasted: Image = photo + (drawn - photo) * cover[..., None]
    return pasted
