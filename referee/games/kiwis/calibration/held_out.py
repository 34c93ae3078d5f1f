"""Reads each sample kiwi as a kiwi in play is read: by faces that were learned without it."""

from collections.abc import Sequence

from referee.games.kiwis.calibration.samples import Sample, faces_of
from referee.games.kiwis.detection.fitting import Disc, Fitter
from referee.games.kiwis.detection.presence import GOOD_FIT
from referee.games.kiwis.registration.box import Box


def read_held_out(box: Box, sample: Sample, samples: Sequence[Sample], fitter: Fitter) -> Disc:
    """A sample that is the only one to show its face can only be read by that face."""
    seen = sample.picture, sample.pose, sample.picture.sight(sample.cell)
    by_all = fitter.fit(*seen)
    if not (alike := [other for other in samples if other.color == sample.color and other is not sample]):
        return by_all
    rivals = [face for face in fitter.faces if face.color != sample.color]
    by_others = Fitter([*faces_of(box, alike), *rivals], fitter.radius).fit(*seen)
    is_merged = by_all.face.print.seen.max() > 1.5  # Each sample of a face adds up to 1 to its `seen`.
    has_a_twin = is_merged or (by_others.color == sample.color and by_others.misfit < GOOD_FIT)
    return by_others if has_a_twin else by_all
