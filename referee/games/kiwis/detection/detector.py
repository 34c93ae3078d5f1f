"""Finds the kiwis that account for what has changed in one picture, from the front to the back.

The frontmost shows whole, and so fits best. Each one found hides its part of the picture from the search for the next.
"""

from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from functools import partial

import numpy as np

from referee.games.kiwis.calibration.known_faces import KnownFaces
from referee.games.kiwis.detection import presence
from referee.games.kiwis.detection.blemishes import read_around_a_blemish
from referee.games.kiwis.detection.difference import Difference
from referee.games.kiwis.detection.faces import apart
from referee.games.kiwis.detection.fitting import HOPELESS, ROUGH_STEP, SETTLED_FIT, UNPROMISING, Disc
from referee.games.kiwis.detection.new_faces import NewFaces
from referee.games.kiwis.detection.outlines import askew_poses, flat_poses, roundness, slipped_poses, tilted_poses
from referee.games.kiwis.registration.picture import HALF_WALL, Picture
from referee.games.kiwis.registration.plan import Cell
from referee.games.kiwis.registration.viewpoint import Viewpoint
from referee.imaging.arrays import Floats, Mask

# The share of a crate that has changed when a kiwi has plainly come to it.
PLAINLY_CHANGED = 0.14
# In such a crate, a rough misfit is worth refining unless it is no better than the floor's.
FLOOR_MISFIT = 1.0
# In areas of a crate: a crescent that shows enough of a kiwi to know it by.
PEEPING = 0.05
# In crates: how far a flat kiwi can show outside its own where no walls keep it in.
OVER_THE_LINE = 0.15
# In crates: readings whose middles are closer than this are of one kiwi.
SAME_KIWI = 0.25
# Width against length: a kiwi that is narrower shows no face.
ON_EDGE = 0.12
# Two kiwis change places if that leaves the first with no more than this share of its misfit.
BETTER = 0.7
# In misfit: a tilted reading of a kiwi must lead by this to replace its reading within the walls.
TILTED_LEAD = 0.02
# The same for a leaner that was found from a patch of change, among many more poses.
LEANER_LEAD = 0.05
# In crates: a leaner that is found this near to where it lay need not be looked for again.
IN_PLACE = 0.1
# In radii: a kiwi whose middle is this near to a crate's covers most of that crate.
OVER_THE_MIDDLE = 0.8
# With no calibration: the log odds that a clear, sharp outline of the right size is a kiwi.
CLEAR_OUTLINE = 10.0
# More patches than this in one picture are not kiwis.
MOST_SEARCHES = 8
# So many of the likeliest ways to lean are compared with the faces.
POSES_TRIED = 100


class Detector:
    def __init__(self, picture: Picture, change: Difference, view: Viewpoint, known: KnownFaces) -> None:
        self._picture, self._change, self._view, self._known = picture, change, view, known
        self._box, self._backdrop = change.backdrop.box, change.backdrop
        self._inset = HALF_WALL if view.flatness.has_walls else -OVER_THE_LINE
        self._new_faces = NewFaces(picture, view, change, known)
        self.rejected: list[Disc] = []
        self._sights: dict[object, Floats] = {}

    def detect(
        self, at_rest: Set[Cell], suspect: Set[Cell], in_front: Sequence[Disc] = (), hints: Sequence[Floats] = ()
    ) -> list[Disc]:
        """The `suspect` crates are searched even if little has changed. `in_front` are known to be where they were,
        and `hints` are the poses of leaners that may have slipped.
        """
        self._in_front, self._found, self._flats = list(in_front), list[Disc](), dict[Cell, Disc | None]()
        self._at_rest, self._suspect = at_rest, suspect
        self._take_slipped_ones(hints)
        self._take_plain_ones(sorted(at_rest))
        tried = np.zeros(self._change.change.shape, bool)
        for _ in range(MOST_SEARCHES):
            leftover = self._change.unexplained(at_rest, self._poses(), hints)
            if (patch := next(self._change.patches(leftover & ~tried, self._known.radius), None)) is None:
                break
            if disc := self._best_in(patch, hints):
                self._take(disc)
                self._take_slipped_ones([pose for pose in hints if apart(pose, disc.pose) < 2 * disc.radius])
                self._take_plain_ones(sorted(self._box.crates_under(disc.pose) & at_rest))
            else:
                tried |= patch
        for cell in sorted(suspect):
            if not self._has_a_kiwi(cell) and (disc := self._poor_one_in(cell)):
                self._take(disc)
        return self._found

    def plain_in(self, cell: Cell, in_front: Sequence[Disc]) -> Disc | None:
        """The kiwi on top in one crate, if there is no mistaking it."""
        self._in_front, self._found, self._suspect = list(in_front), [], set()
        return disc if (disc := self.flat_in(cell)) and self._is_plain(disc) else None

    def flat_in(self, cell: Cell) -> Disc | None:
        """The best reading of a kiwi within the crate's walls, behind those found so far."""
        fitter, sight = self._known.fitter, self._sight(cell)
        poses, more, worst = flat_poses(self._view.centre_of(cell), [self._known.radius], ROUGH_STEP), None, HOPELESS
        if self._has_a_kiwi(cell):
            worst = UNPROMISING
        elif self._change.share_of_crate(cell) > PLAINLY_CHANGED or cell in self._suspect:
            more = poses[np.argsort(-roundness(self._picture, self._change.change, sight, poses))[:2]]
            worst = FLOOR_MISFIT
        disc = fitter.search(self._picture, poses, sight, more, worst) if fitter else None
        return disc and self._scored(disc, cell)

    def _or_leaning(self, disc: Disc) -> Disc:
        """A fair reading within the walls can hide a good one of a kiwi that leans on them."""
        if disc.misfit < SETTLED_FIT or not (fitter := self._known.fitter):
            return disc
        other = fitter.search(self._picture, tilted_poses(disc.pose, self._known.radius), self._sight())
        if other and apart(other.pose, disc.pose) < SAME_KIWI and other.doubtfulness < disc.doubtfulness - TILTED_LEAD:
            return replace(other, presence=disc.presence)
        return disc

    def _take_slipped_ones(self, hints: Iterable[Floats]) -> None:
        for pose in hints:
            is_found = any(apart(pose, disc.pose) < IN_PLACE for disc in self._found)
            if not is_found and (disc := self._slipped(pose)) and self._is_plain(disc):
                self._take(disc)

    def _take_plain_ones(self, cells: Iterable[Cell]) -> None:
        for cell in cells:
            for _ in range(2):
                if not ((cell in self._suspect and not self._has_a_kiwi(cell)) or self._has_a_crescent(cell)):
                    break
                self._flats[cell] = disc = self.flat_in(cell)
                if not (disc and self._is_plain(disc)):
                    break
                if not self._has_a_kiwi(cell):
                    studied = self._known.studied(self._picture, self._or_leaning(disc), self._sight(cell))
                    disc = disc if studied is disc else self._scored(studied, cell)
                self._take(disc)

    def _has_a_crescent(self, cell: Cell) -> bool:
        window = self._box.plan.crate(cell, self._inset)
        area = partial(self._change.area_recolored, window=window)
        return area() > PEEPING and area(self._sight(cell)) > PEEPING

    def _is_plain(self, disc: Disc) -> bool:
        return presence.is_plain(disc) and disc.presence > 0 and self._known.recognises(disc)

    def _best_in(self, patch: Mask, hints: Sequence[Floats]) -> Disc | None:
        cell = max(self._at_rest, key=lambda cell: np.count_nonzero(patch[self._box.plan.crate(cell)]))
        flat = disc if (disc := self._flats.get(cell)) and disc.presence > 0 and not self._has_a_kiwi(cell) else None
        if self._known.learning and (disc := self._new_face_in(patch, cell, flat)):
            return disc
        if disc := self._blemished_in(cell):
            return disc
        if (leaner := self._leaner_in(patch, hints)) and leaner.presence > 0 and leaner.squash > ON_EDGE:
            is_the_same = flat and apart(flat.pose, leaner.pose) < SAME_KIWI
            return flat if flat and is_the_same and flat.doubtfulness < leaner.doubtfulness + LEANER_LEAD else leaner
        may_be_unknown = not (self._known.learning or self._has_a_kiwi(cell)) and self._change.is_recolored(patch)
        return flat or (self._new_face_in(patch, cell, None) if may_be_unknown else None)

    def _leaner_in(self, patch: Mask, hints: Sequence[Floats]) -> Disc | None:
        grid, fitter = self._box.grid, self._known.fitter
        poses = askew_poses(self._box.plan, (grid.rows, grid.cols), self._known.radius, patch, self._change.change)
        if not (fitter and len(poses)):
            return None
        is_level = (poses[:, 2] == poses[:, 3]) & (poses[:, 4] == 0)
        tried = np.vstack([poses[is_level][: POSES_TRIED // 2], poses[~is_level][:POSES_TRIED]])
        near = [pose for pose in hints if apart(pose, poses[0]) < 2 * self._known.radius]
        disc = fitter.search(self._picture, tried, self._sight(), np.vstack([poses[:2], *near]))
        is_poor = disc and self._known.learning and disc.misfit > presence.GOOD_FIT
        return self._scored(disc, None) if disc and not is_poor else None

    def _slipped(self, pose: Floats) -> Disc | None:
        """In a heap, a search from nothing can miss a leaner that has hardly moved."""
        fitter, poses = self._known.fitter, slipped_poses(pose, ROUGH_STEP)
        disc = fitter and fitter.search(self._picture, poses, self._sight(), pose[None], UNPROMISING)
        if not disc or apart(disc.pose, pose) >= SAME_KIWI:
            return None
        return self._scored(disc, self._box.nearest_crate(disc.pose))

    def _blemished_in(self, cell: Cell) -> Disc | None:
        """A crate's top, if only a sticker or the like kept it from being read."""
        fitter = self._known.fitter
        if not fitter or self._known.learning or self._has_a_kiwi(cell):
            return None
        if self._change.share_of_crate(cell) < PLAINLY_CHANGED:
            return None
        poses = flat_poses(self._view.centre_of(cell), [fitter.radius], ROUGH_STEP / 2)
        disc = read_around_a_blemish(fitter, self._picture, poses, self._sight(cell))
        return disc if disc and (disc := self._scored(disc, cell)).presence > 0 else None

    def _new_face_in(self, patch: Mask, cell: Cell, likest: Disc | None) -> Disc | None:
        disc = self._new_faces.in_patch(patch, cell, self._poses(), likest, self._has_a_kiwi(cell))
        return disc and replace(disc, presence=CLEAR_OUTLINE if self._known.learning else presence.BEYOND_DOUBT)

    def _poor_one_in(self, cell: Cell) -> Disc | None:
        """A crate's poor reading, since there is no better."""
        if (disc := self._flats.get(cell)) is None or (blemished := self._blemished_in(cell)):
            return disc and blemished
        if disc.presence <= 0:
            return None
        met = None if self._known.recognises(disc) else self._new_faces.at(disc, self._sight(cell))
        return self._scored(met, cell) if met else disc

    def _scored(self, disc: Disc, cell: Cell | None) -> Disc:
        """With the odds that it is a kiwi: within the walls of a crate, or anywhere."""
        if cell:
            odds = presence.odds_of_a_kiwi(disc, self._backdrop.floor.print_at(disc.pose, self._sight(cell)))
        else:
            odds = presence.odds_of_a_leaner(disc, self._backdrop.uncovered.print_at(disc.pose, self._sight()))
        self.rejected.append(disc := replace(disc, presence=odds))
        return disc

    def _take(self, disc: Disc) -> None:
        """Behind the others, unless one of them is read far better for lying under it."""
        self.rejected = [other for other in self.rejected if other.pose is not disc.pose]
        self._flats = {cell: flat for cell, flat in self._flats.items() if flat is not disc}
        for place, other in enumerate(self._found):
            if swapped := self._swapped(disc, other):
                self._found[place : place + 1] = swapped
                return
        self._found.append(disc)

    def _swapped(self, disc: Disc, other: Disc) -> list[Disc]:
        fitter = self._known.fitter
        if not fitter or other.misfit < SETTLED_FIT / 2 or apart(disc.pose, other.pose) > 2 * disc.radius:
            return []
        rest = [pose for pose in self._poses() if pose is not other.pose and apart(pose, other.pose) > SAME_KIWI]
        front = fitter.fit(self._picture, disc.pose, self._picture.sight(behind=rest))
        cell = self._box.nearest_crate(other.pose)
        back = fitter.fit(self._picture, other.pose, self._picture.sight(cell, [*rest, front.pose]))
        is_better = presence.is_plain(front) and front.misfit + back.misfit < disc.misfit + BETTER * other.misfit
        return [replace(front, presence=disc.presence), replace(back, presence=other.presence)] if is_better else []

    def _poses(self) -> list[Floats]:
        return [disc.pose for disc in (*self._in_front, *self._found)]

    def _has_a_kiwi(self, cell: Cell) -> bool:
        """Whether one lies over the middle of the crate, which leaves at most a part of another to be seen."""
        centre = self._view.centre_of(cell)
        return any(
            apart(disc.pose, centre) < OVER_THE_MIDDLE * self._known.radius * disc.squash
            for disc in (*self._in_front, *self._found)
        )

    def _sight(self, cell: Cell | None = None) -> Floats:
        if (key := (cell, *self._in_front, *self._found)) not in self._sights:
            self._sights[key] = self._picture.sight(cell, self._poses(), inset=self._inset)
        return self._sights[key]
