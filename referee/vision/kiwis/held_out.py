"""Reads each sample kiwi as a kiwi in play is read: by faces that were learned without it."""

from collections.abc import Sequence

from calibration.kiwis.box import Box
from calibration.kiwis.samples import Sample, faces_of
from referee.vision.kiwis.fitting import Disc, Fitter
from referee.vision.kiwis.posture import GOOD_FIT


def read_held_out(box: Box, samples: Sequence[Sample], fitter: Fitter) -> dict[Sample, Disc]:
    """A sample that is the only one to show its face can only be read by that face."""
    discs = {}
    for sample in samples:
        alike = [other for other in samples if other.color == sample.color and other is not sample]
        rivals = [face for face in fitter.faces if face.color != sample.color]
        seen = sample.picture, sample.pose, sample.picture.sight(sample.cell)
        disc = Fitter([*faces_of(box, alike), *rivals], fitter.radius).fit(*seen) if alike else None
        discs[sample] = disc if disc and disc.color == sample.color and disc.misfit < GOOD_FIT else fitter.fit(*seen)
    return discs
