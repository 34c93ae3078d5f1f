"""The faces when there is no calibration. Each new view revises them, the kiwis' size and whose they are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from referee.games.kiwis.calibration.known_faces import GUESSED, KnownFaces
from referee.games.kiwis.detection.ellipses import Edges, Outline
from referee.games.kiwis.detection.faces import Face, axes, circle
from referee.games.kiwis.detection.fitting import Disc, Fitter
from referee.games.kiwis.detection.posture import Cues, with_samples
from referee.games.kiwis.registration.box import Box
from referee.games.kiwis.registration.picture import Picture
from referee.games.kiwis.registration.viewpoint import Flatness, Viewpoint
from referee.games.kiwis.uncalibrated.learned_face import SAME_SIZE, LearnedFace, quality_of
from referee.games.kiwis.uncalibrated.player_colors import MOST_PLAYERS, grouped, named
from referee.imaging.arrays import Floats
from referee.imaging.color_names import HUES, hue, hue_gap

# Four players' two sides, and as many that were seen too badly to be known again.
MOST_FACES = 16
# In perfect views: so many must agree on the kiwis' size before other sizes are no longer tried.
MEASURED = 1.5
# So many of the latest flat kiwis stand in for the samples of a calibration, which has about as many.
MOST_SAMPLES = 16
# With fewer, one leaner that was taken for flat would set the standard.
FEWEST_SAMPLES = 2
# The chance that the box has walls, however shallow it measures, until the kiwis show otherwise. The game's own has.
WALLED = 0.97
# In degrees of hue: a player's kiwis are no further than this from what the name of their colour says.
NAMED_HUE = 60
# Width against length: an outline that is rounder than this is taken for a flat kiwi's, pulled by a shadow.
ROUND = 0.93


class LearnedFaces(KnownFaces):
    learning = True

    def __init__(self, box: Box, names: Sequence[str]) -> None:
        """The colours are called by these names, if there are any."""
        super().__init__(box, None, {})
        self.learned: dict[Face, LearnedFace] = {}
        self._names, self._are_several, self._is_proven = list(names), False, False
        self._players: set[str] = set()
        self._flat_ones: list[Cues] = []

    @property
    def is_measured(self) -> bool:
        return sum(each.weight for each in self._of_the_size(self.radius)) > MEASURED

    def is_unsure_of(self, face: Face) -> bool:
        """A player who seems to have landed nothing may have been taken for another of a similar colour."""
        if not self._is_proven or face in self.rivals or face.color not in self.swatches:
            return True
        own, unseen = hue(self.swatches[face.color]), self._players - self.swatches.keys()
        return any(hue_gap(HUES.get(name.casefold(), own), own) < NAMED_HUE for name in unseen)

    def recognises(self, disc: Disc) -> bool:
        return disc.face in self.learned and self.learned[disc.face].is_shown_by(disc)

    def studied(self, picture: Picture, disc: Disc, sight: Floats) -> Disc:
        if self.learned[disc.face].is_settled:
            return disc
        return self.meet(picture, Edges(picture).exact(disc.pose, sight))

    def view_from(self, view: Viewpoint) -> Viewpoint:
        walled = replace(view, flatness=Flatness(max(view.flatness.trust_in_walls, WALLED)))
        if len(self._flat_ones) < FEWEST_SAMPLES:
            return walled
        return replace(view, flatness=with_samples(walled, self._flat_ones).flatness)

    def saw(self, cues: Cues) -> None:
        self._flat_ones = [*self._flat_ones, cues][-MOST_SAMPLES:]

    def expect(self, players: Sequence[str], are_several: bool) -> None:
        self._players = set(players)
        names = self._names + [name for name in players if name not in self._names]
        if names != self._names or are_several > self._are_several:
            self._names = list(dict.fromkeys([*self.swatches, *names])) if not self._names and players else names
            self._are_several |= are_several
            self._regroup()

    def meet(self, picture: Picture, outline: Outline) -> Disc:
        pose, sight = outline.pose, outline.sight
        shorter, longer = axes(pose)
        true = circle(pose[0], pose[1], (shorter + longer) / 2) if shorter > ROUND * longer else pose
        seen = picture.print_at(true, sight).unshaded()
        outline, is_first = replace(outline, pose=true), False
        disc = self.fitter.fit(picture, pose, sight) if self.fitter else None
        met = self.learned[disc.face] if disc and abs(longer / self.radius - 1) < SAME_SIZE else None
        if disc and met and met.is_shown_by(disc, quality_of(outline, seen)):
            if met.is_settled:
                return disc
            met.add(picture, outline, seen.turned(-disc.turn))
        else:
            met, is_first = LearnedFace(self.box, picture, outline, seen), True
            self.learned[met.face] = met
        self._choose_faces()
        self._regroup()
        assert self.fitter
        fitter = self.fitter if met.face in self.fitter.faces else Fitter([met.face], met.radius)
        disc = fitter.fit(picture, pose, sight)
        if is_first:  # The face has this very view's shape, and so cannot tell whether it is oval.
            disc = replace(disc, pose=pose, print=picture.print_at(pose, sight))
        return replace(disc, rival=self.rivals[disc.face], lead=GUESSED) if disc.face in self.rivals else disc

    def _choose_faces(self) -> None:
        """The size is the one that most of the views agree on. The worst faces make room for new ones."""
        if len(self.learned) > MOST_FACES:
            del self.learned[min(list(self.learned.values())[:-1], key=lambda each: each.weight).face]
        sized = (self._of_the_size(each.radius) for each in self.learned.values())
        agreed = max(sized, key=lambda faces: sum(each.weight for each in faces))
        radius = float(np.average([each.radius for each in agreed], weights=[each.weight for each in agreed]))
        self.fitter = Fitter([each.face for each in agreed], radius)

    def _of_the_size(self, radius: float) -> list[LearnedFace]:
        return [each for each in self.learned.values() if abs(each.radius / radius - 1) < SAME_SIZE]

    def _regroup(self) -> None:
        if not self.learned:
            return
        kiwis = self._of_the_size(self.radius)
        looks = [each.look if each in kiwis else replace(each.look, quality=0) for each in self.learned.values()]
        grouping = grouped(looks, len(self._names) or MOST_PLAYERS, self._are_several)
        names = named(grouping.shades, self._names, self.swatches)
        self.swatches, self._is_proven = dict(zip(names, grouping.shades, strict=True)), grouping.is_proven
        self.rivals = {}
        for index, face in enumerate(self.learned):
            face.color = names[grouping.groups[index]]
            if (rival := grouping.rival_of(index, looks[index].trust)) is not None:
                self.rivals[face] = names[rival]
