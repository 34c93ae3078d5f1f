"""Finds the kiwis that show in the crates that have changed: the one on top in each, and any that lie askew."""

from collections.abc import Set
from dataclasses import asdict, replace

import numpy as np

from referee.games.kiwis import sameness
from referee.games.kiwis.calibration.known_faces import KnownFaces
from referee.games.kiwis.detection import posture, presence
from referee.games.kiwis.detection.blemishes import read_around_a_blemish
from referee.games.kiwis.detection.difference import SHORTEST_STRETCH, UNDISTURBED, Difference
from referee.games.kiwis.detection.faces import apart
from referee.games.kiwis.detection.fitting import HOPELESS, ROUGH_STEP, SETTLED_FIT, UNPROMISING, Disc
from referee.games.kiwis.detection.new_faces import ON_EDGE, NewFaces
from referee.games.kiwis.detection.outlines import askew_poses, flat_poses, roundness, slipped_poses
from referee.games.kiwis.registration.picture import HALF_WALL, Picture
from referee.games.kiwis.registration.plan import Cell
from referee.games.kiwis.registration.viewpoint import Viewpoint
from referee.games.kiwis.scene import BoxScene
from referee.games.kiwis.waiting import Detections, put_off
from referee.imaging.arrays import Floats, Mask
from referee.rules.ruling import SURE

# The share of a crate's pixels that the dullest kiwi changes when it lands on the floor, mostly behind a wall.
BARELY_COVERED = 0.07
# The area, in crates, of a crescent that shows enough of a kiwi to know it by.
PEEPING = 0.05
# The area, in crates, that a kiwi shows when it stands on its edge.
STANDING = 0.1
# With less than this share of a kiwi in sight, two readings of it can differ much.
MOSTLY = 0.6
# A crate that has plainly changed is read closely unless its rough misfit is no better than the floor's.
FLOOR_MISFIT = 1.0
# In crates: how far a kiwi that lies askew can be followed by its print.
SLIP = 0.2
# In crates: how far a flat kiwi can show outside its own where no walls keep it in.
OVER_THE_LINE = 0.15
MOST_SEARCHES, POSES_TRIED = 8, 100
# With no history, a kiwi may lie on this many.
TALL_STACK = 4


class Detector:
    """Reads one picture. The scene only tells it what need not be read again, and what to try first."""

    def __init__(self, scene: BoxScene, known: KnownFaces, picture: Picture, view: Viewpoint) -> None:
        self.scene, self.known, self.picture, self.view = scene, known, picture, view
        known.catch_up(scene)
        self.difference = Difference(scene, picture)
        self._new_faces = NewFaces(picture, view, self.difference, known)

    def detect(
        self,
        at_rest: Set[Cell],
        stirred: Set[Cell],
        struck: Set[Cell] = frozenset(),
        covered: Set[Cell] = frozenset(),
        in_vain: Set[Cell] = frozenset(),
    ) -> Detections:
        """`stirred` crates have moved, however little, a flight ended in those that were `struck`, an arm may lie
        still over those that are `covered`, and some have been searched `in_vain` as they are now.
        """
        scene, tops = self.scene, self.scene.tops
        found = self._found = Detections(set(at_rest), tops.copy())
        self._struck, self._rough = struck, dict[Cell, Disc | None]()
        moved = [disc for disc in scene.askew if self._is_disturbed(disc)]
        found.askew = [disc for disc in scene.askew if disc not in moved]
        for disc in reversed(moved):
            self._try_again(disc, may_have_slipped=True)
        for cell in sorted(at_rest):
            least = UNDISTURBED if cell in stirred and cell in tops else BARELY_COVERED
            if cell in struck or self.difference.share_of_crate(cell) > least:
                self._read_crate(cell)
        leftover = self._explain_the_rest(bool(moved), in_vain)
        for disc in reversed(moved):
            self._try_again(disc)
        for cell, rough in list(self._rough.items()):
            self._settle_for(cell, rough)
        for cell, top in found.tops.items():
            if top is not tops.get(cell) and cell not in scene.unseen:
                self._look_under(cell, top)
        found.unexplained = {
            cell for cell in found.read if self._is_unexplained(cell, cell in stirred, cell in covered)
        }
        overhung = (cell for cell in found.read if self._hides_its_wall(leftover, cell))
        found.overhung = {cell: self.difference.crates_reached(leftover, cell) for cell in overhung}
        put_off(found, scene)
        return found

    def look_back(self, cell: Cell, earlier: Picture, at_rest: Floats) -> None:
        """Adds a kiwi that lay in the crate a moment ago, and was covered before the crate could be read."""
        found, top = self._found, self._found.tops.get(cell)
        if top is None or top is self.scene.tops.get(cell):
            return
        disc = self._newcomer(cell, earlier, self.sight(cell) * at_rest)
        if disc and disc.color not in [one.color for one in (top, *found.askew) if one in found.odds]:
            beside = self.sight(cell) * self.picture.sight(behind=[top.pose])
            if sameness.odds_of_lying_there(disc, self.picture, earlier, beside) > -2:
                found.under[cell] = disc
                found.glimpsed.add(disc)

    def sight(self, cell: Cell | None = None) -> Floats:
        inset = HALF_WALL if self.view.flatness.has_walls else -OVER_THE_LINE
        return self.picture.sight(cell, [disc.pose for disc in self._found.askew], inset=inset)

    def _is_disturbed(self, disc: Disc) -> bool:
        return bool(self.scene.crates_under(disc) & self._found.read) and self.difference.share_of(disc) > 0.1

    def _try_again(self, before: Disc, may_have_slipped: bool = False) -> None:
        """Keeps a kiwi that lay askew if it is still there, in sight or under another that lies askew."""
        askew, older = self._found.askew, self.scene.askew[: self.scene.askew.index(before) + 1]
        newcomers = [disc for disc in askew if disc not in self.scene.askew]
        if before in askew or any(sameness.lies_at(disc, before, 0.2) for disc in newcomers):
            return
        sight = self.picture.sight(behind=[disc.pose for disc in askew if disc not in older])
        is_overlaid = any(apart(disc.pose, before.pose) < 2 * disc.pose[2] for disc in newcomers)
        peeps_out = (
            is_overlaid and sameness.odds_of_lying_there(before, self.picture, self.difference.settled, sight) > 1.5
        )
        if peeps_out or sameness.is_untouched(before, self.picture, sight):
            askew.insert(0, before)
        elif may_have_slipped and (disc := self._slipped(before, sight)):
            askew.insert(0, disc)

    def _slipped(self, before: Disc, sight: Floats) -> Disc | None:
        """The kiwi, if it still lies askew close to where it did. In a heap, a search from nothing can miss it."""
        if not (fitter := self.known.fitter):
            return None
        disc = fitter.search(self.picture, slipped_poses(before.pose, ROUGH_STEP), sight, before.pose[None])
        if not (disc and sameness.lies_at(disc, before, SLIP)) or disc.doubtfulness > before.doubtfulness + SETTLED_FIT:
            return None
        disc = self._judged(disc, self.scene.nearest_crate(disc))
        self._found.odds[disc] = max(self._found.odds[disc], 1)
        return disc if disc.flat < 1 - SURE else None

    def _read_crate(self, cell: Cell) -> None:
        found, sight, before = self._found, self.sight(cell), self.scene.tops.get(cell)
        self._rough[cell] = None
        found.tops.pop(cell, None)
        if before and self._is_untouched(cell, before, sight):
            self._take(cell, before)
            return
        if not (fitter := self.known.fitter):
            return
        poses = flat_poses(self.view.centre_of(cell), [fitter.radius], ROUGH_STEP)
        more, worst = None, HOPELESS
        if before or self._has_plainly_changed(cell):
            more = poses[np.argsort(-roundness(self.picture, self.difference.change, sight, poses))[:2]]
            worst = FLOOR_MISFIT
        if (disc := fitter.search(self.picture, poses, sight, more, worst)) is None:
            return
        if before and sameness.is_illegible(disc, before) and self.difference.prominence(cell) > sameness.PROMINENT:
            disc = sameness.newest_outline(fitter, self.picture, self.difference.settled, poses, sight) or disc
        is_new = not (before and sameness.lies_at(disc, before))
        is_familiar = self.known.recognises(disc) and (self.known.is_measured or not is_new)
        if is_new and is_familiar and presence.is_plain(disc):
            disc = self.known.studied(self.picture, disc, sight)
        disc = self._judged(disc, cell, before)
        if not (presence.is_plain(disc) and is_familiar and found.odds[disc] > 0):
            self._rough[cell] = disc
        else:
            self._take(cell, disc)

    def _has_plainly_changed(self, cell: Cell) -> bool:
        return self.difference.share_of_crate(cell) > 2 * BARELY_COVERED

    def _is_untouched(self, cell: Cell, top: Disc, sight: Floats) -> bool:
        """After a flight it takes a second reading to tell, unless too little of the kiwi shows for one to be exact."""
        if cell in self._struck and top.share_seen > MOSTLY:
            return False
        is_recolored = self.difference.area_recolored(sight) > PEEPING / 5
        return self.difference.is_only_noise(cell) or sameness.is_untouched(
            top, self.picture, sight, is_recolored or top.share_seen > MOSTLY
        )

    def _judged(self, disc: Disc, cell: Cell, top: Disc | None = None) -> Disc:
        """With the chance that it lies flat in this crate.

        One that lies just where the `top` lay has not stood up, and one that lies just where it leaned has not fallen.
        """
        scene, found = self.scene, self._found
        beneath = TALL_STACK if cell in scene.unseen else len(scene.stacks[cell]) + len(scene.askew) // 2
        is_off_top = any(apart(disc.pose, each.pose) > 0.95 * self.known.radius for each in scene.stacks[cell][-1:])
        company = posture.Company(beneath, is_off_top, any(old.cell == cell for old in scene.askew))
        judged = posture.posture_of(disc, cell, self.picture, scene.uncovered, self.view, company)
        judged = self.known.taught.posture(judged)
        flat = min([judged.chance_flat, *(old.flat for old in scene.askew if sameness.is_unmoved(disc, old))])
        disc = replace(disc, flat=max(flat, top.flat if top and sameness.lies_at(disc, top) else 0))
        found.odds[disc] = presence.odds_of_a_kiwi(disc, scene.floor.print_at(disc.pose, self.sight(cell)))
        if not scene.stacks[cell] and self.difference.share_of(disc) < 0.24 * min(disc.share_seen, disc.squash):
            found.odds[disc] = -np.inf
        scores = {"misfit": disc.misfit, "edge": disc.edge, "lead": disc.lead, "kiwi": found.odds[disc]}
        found.candidates[disc] = scores | asdict(judged)
        return disc

    def _add_askew(self, disc: Disc) -> None:
        found = self._found
        if len(found.askew) < len(self.scene.askew) + MOST_SEARCHES:
            found.askew.append(disc)
            for cell in sorted(self.scene.crates_under(disc) & found.read):
                self._read_crate(cell)

    def _explain_the_rest(self, vacated: bool, in_vain: Set[Cell]) -> Mask:
        """Looks for kiwis that lie askew, or wear an unknown face, wherever those found do not explain the change."""
        found = self._found
        tried = np.zeros(self.difference.change.shape, bool)
        for cell in in_vain:
            tried[self.scene.surroundings(cell)] = True
        for _ in range(MOST_SEARCHES):
            leftover = self.difference.unexplained(self.scene.crates - found.read, found.tops, found.askew, vacated)
            radius = self.known.radius
            if (patch := next(self.difference.patches(leftover & ~tried, radius), None)) is None:
                break
            if self.known.learning and self._new_face_in(patch):
                continue
            if self._blemished_in(self._crate_of(patch)):
                continue
            if disc := self._askew_in(patch, radius):
                self._take(self.scene.nearest_crate(disc), disc)
            elif self.known.learning or not self._new_face_in(patch):
                tried |= patch
        return leftover

    def _askew_in(self, patch: Mask, radius: float) -> Disc | None:
        grid, sight, fitter = self.scene.box.grid, self.sight(), self.known.fitter
        poses = askew_poses(self.picture.plan, (grid.rows, grid.cols), radius, patch, self.difference.change)
        if not (fitter and len(poses)):
            return None
        is_level = (poses[:, 2] == poses[:, 3]) & (poses[:, 4] == 0)
        tried = np.vstack([poses[is_level][: POSES_TRIED // 2], poses[~is_level][:POSES_TRIED]])
        if (disc := fitter.search(self.picture, tried, sight, poses[:2])) is None:
            return None
        cell, found = self.scene.nearest_crate(disc), self._found
        disc, rival = self._judged(disc, cell), self._rough.get(cell) or found.tops.get(cell)
        odds = presence.odds_of_a_leaner(disc, self.scene.uncovered.print_at(disc.pose, sight))
        found.odds[disc] = found.candidates[disc]["kiwi"] = odds
        if rival and found.odds.get(rival, 1) > 0:
            is_read_better = (
                apart(rival.pose, disc.pose) < radius * 2 / 3 and rival.doubtfulness < disc.doubtfulness + 0.05
            )
            # Beside a flat kiwi, the sliver of a buried one looks like a leaner, but it covers no wall.
            if is_read_better or (presence.is_plain(rival) and self.difference.wall_hidden(patch) < SHORTEST_STRETCH):
                return None
        is_strange = self.known.learning and disc.misfit > presence.GOOD_FIT
        is_taken = disc.flat > 0.5 and (cell in found.tops or cell not in found.read)
        return disc if odds > 0 and not is_taken and disc.squash > ON_EDGE and not is_strange else None

    def _crate_of(self, patch: Mask) -> Cell:
        return max(self._found.read, key=lambda cell: np.count_nonzero(patch[self.picture.plan.crate(cell)]))

    def _blemished_in(self, cell: Cell) -> bool:
        """Takes a crate's top if only a sticker or the like kept it from being read."""
        fitter = self.known.fitter
        if not fitter or self.known.learning or cell not in self._rough or not self._has_plainly_changed(cell):
            return False
        poses = flat_poses(self.view.centre_of(cell), [fitter.radius], ROUGH_STEP / 2)
        if not (disc := read_around_a_blemish(fitter, self.picture, poses, self.sight(cell))):
            return False
        disc = self._judged(disc, cell, self.scene.tops.get(cell))
        if is_a_top := disc.flat > 0.5 and self._found.odds[disc] > 0:
            self._take(cell, disc)
        return is_a_top

    def _new_face_in(self, patch: Mask) -> bool:
        found, cell = self._found, self._crate_of(patch)
        rough = self._rough.get(cell)
        if not self.known.learning and (cell in found.tops or not self._may_be_unknown(cell, patch, rough)):
            return False
        tops, before = found.tops, self.scene.tops.get(cell)
        likest = rough if rough and found.odds[rough] > 0 else None
        if likest and before and sameness.lies_at(likest, before):
            # The old top is no new face, however strange the light. Another kiwi there would be turned.
            is_itself = presence.is_plain(likest) and sameness.likeness(likest, before) > sameness.LEGIBLE
            tops, likest = tops | {cell: likest} if is_itself or not self.known.learning else tops, None
        likest = likest if likest and self.difference.share_of(likest) > 0.25 else None
        if (disc := self._new_faces.in_patch(patch, cell, found.askew, tops, likest)) is None:
            return False
        cell = self.scene.nearest_crate(disc)
        disc = self._judged(disc, cell)
        if is_news := disc.flat <= 0.5 or (cell in found.read and cell not in found.tops):
            self._take(cell, disc)
        return is_news

    def _may_be_unknown(self, cell: Cell, patch: Mask, rough: Disc | None) -> bool:
        """A face that the samples did not show is no half-hidden kiwi, and not the old top in a strange light.

        The old top, where it always lay, does not explain what has come to hide a wall.
        """
        if self._is_overhung(cell) or not self.difference.is_recolored(patch):
            return False
        tops = self.scene.stacks[cell][-1:]
        if rough and self._found.odds[rough] > 0:
            return any(sameness.lies_at(rough, top) for top in tops) and self._hides_its_wall(patch, cell)
        return bool(self.picture.sight(cell, [top.pose for top in tops], 1.25)[patch].mean() > 0.15)

    def _settle_for(self, cell: Cell, disc: Disc | None) -> None:
        """Takes a crate's poor reading, since there is no better."""
        found, before = self._found, self.scene.tops.get(cell)
        if cell not in self._rough or self._rough[cell] is not disc or self._blemished_in(cell):
            return
        is_shadow = disc and not before and disc.edge < presence.CLEAR_EDGE + 0.07 and self._is_overhung(cell)
        if disc and found.odds[disc] > 0 and not is_shadow:
            if not (self.known.recognises(disc) or (before and sameness.lies_at(disc, before))):
                disc = self._judged(self._new_faces.at(disc, self.sight(cell)) or disc, cell)
            self._take(cell, disc)
        elif before and self.difference.shows_floor(before, self.sight(cell)):
            found.bare.add(cell)
        if before and cell not in found.tops and cell not in found.bare and self._is_overhung(cell):
            found.tops[cell] = before

    def _look_under(self, cell: Cell, top: Disc) -> None:
        sight = self.sight(cell) * self.picture.sight(behind=[top.pose])
        if (area := self.difference.area_recolored(sight)) <= PEEPING:
            return
        if disc := self._newcomer(cell, self.picture, sight):
            self._found.under[cell] = disc
        elif area > STANDING:
            self._found.cluttered.add(cell)

    def _newcomer(self, cell: Cell, picture: Picture, sight: Floats) -> Disc | None:
        """A kiwi that lies flat where it did not before, of which only a part is in sight."""
        poses = flat_poses(self.view.centre_of(cell, 0.8), [self.known.radius], ROUGH_STEP, 0.25)
        disc = self.known.fitter.search(picture, poses, sight, worst=UNPROMISING) if self.known.fitter else None
        if disc is None or not presence.is_plain(disc):
            return None
        disc = replace(disc, flat=self._found.tops[cell].flat)
        odds = self._found.odds[disc] = presence.odds_of_a_kiwi(disc, self.scene.uncovered.print_at(disc.pose, sight))
        self._found.candidates[disc] = {"misfit": disc.misfit, "edge": disc.edge, "lead": disc.lead, "kiwi": odds}
        return disc if odds > 0 and disc.squash > 0.88 else None

    def _take(self, cell: Cell, disc: Disc) -> None:
        self._rough.pop(cell, None)
        if disc.flat > 0.5:
            self._found.tops[cell] = disc
        else:
            self._add_askew(disc)

    def _is_overhung(self, cell: Cell) -> bool:
        return any(cell in self.scene.crates_under(disc) for disc in self._found.askew)

    def _is_unexplained(self, cell: Cell, is_stirred: bool, is_covered: bool) -> bool:
        found, before = self._found, self.scene.tops.get(cell)
        if cell in found.tops or not (is_stirred or cell in self._rough):
            return False
        if before and cell not in found.bare:
            return True
        return self.difference.hides_floor(cell, [disc.pose for disc in found.askew], is_covered or bool(before))

    def _hides_its_wall(self, leftover: Mask, cell: Cell) -> bool:
        return self.difference.wall_hidden(leftover, cell) > SHORTEST_STRETCH
