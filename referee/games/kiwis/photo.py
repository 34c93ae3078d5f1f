"""Reads a picture of the box with no history."""

from referee.games.kiwis.calibration.known_faces import KnownFaces
from referee.games.kiwis.comparison.scene import TALL_STACK, Kiwi, Scene
from referee.games.kiwis.detection.backdrop import Backdrop
from referee.games.kiwis.detection.detector import Detector
from referee.games.kiwis.detection.difference import BARELY_COVERED, Difference
from referee.games.kiwis.detection.posture import Company, posture_of
from referee.games.kiwis.registration.box import Box
from referee.games.kiwis.registration.picture import Picture
from referee.games.kiwis.registration.viewpoint import Viewpoint


def kiwis_in(picture: Picture, box: Box, view: Viewpoint, known: KnownFaces, beneath: int = TALL_STACK) -> list[Kiwi]:
    """From the back to the front. Each may lie on as many as `beneath`."""
    scene, change = Scene(box), Difference(Backdrop(box), picture)
    changed = {cell for cell in box.crates if change.share_of_crate(cell) > BARELY_COVERED}
    kiwis = []
    for disc in reversed(Detector(picture, change, view, known).detect(box.crates, changed)):
        posture = posture_of(disc, box.nearest_crate(disc.pose), picture, box.empty, view, Company(beneath))
        kiwis.append(scene.named(disc, known.taught.posture(posture)))
    return kiwis
