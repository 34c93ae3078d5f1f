"""Advice on where the camera points and what it gets to see."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from referee.games.kiwis.crate_shapes import CrateShapes, crates_in_words
from referee.games.kiwis.registration.walls import viewpoint_of
from referee.imaging import quality
from referee.imaging.arrays import Image
from referee.imaging.grid import Grid
from referee.language import tr, tr_later
from referee.vision.watcher import Region

# Pixels to a crate. With fewer, the print that tells one kiwi from another of its colour is lost.
LEAST_PITCH = 45
# Crates of table that must show round the grid: room for the rim, and to see an arm coming.
LEAST_MARGIN = 0.25
# 40 degrees off vertical is supported, and is measured to within a degree or two.
MOST_DEGREES = 42
# The share of a crate's floor that its near wall may hide. Deep crates reach it at a smaller angle.
MOST_HIDDEN = 0.42


@dataclass(frozen=True)
class Advice:
    kind: Literal["dark", "no_box", "cut_off", "small", "slant", "blurred", "glare", "not_empty"]
    english: str
    crates: str = ""

    @property
    def text(self) -> str:
        return tr(self.english, crates=self.crates)

    def as_json(self) -> dict[str, str]:
        return {"kind": self.kind, "text": self.text}


DARK = Advice("dark", tr_later("It is too dark. Switch on a lamp."))
NO_BOX = Advice(
    "no_box", tr_later("I cannot see a whole box. If it is cut off, move it to the middle or raise the camera.")
)
CUT_OFF = Advice("cut_off", tr_later("The box is cut off at the edge. Move it to the middle, or raise the camera."))
SMALL = Advice("small", tr_later("The box looks small. Bring the camera closer."))
SLANT = Advice("slant", tr_later("The walls hide too much from here. Put the camera higher, and more above the box."))
BLURRED = Advice("blurred", tr_later("The picture is blurred. Wipe the lens, steady the camera, and check its focus."))
GLARE = Advice("glare", tr_later("There is glare. Move the lamp to one side, or the table out of the sun."))
NOT_EMPTY = tr_later("I see something round in {crates}. Take every kiwi out.")


def advice_on_light(image: Image) -> list[Advice]:
    """All that can be said of a bare table, which has no edges to judge the focus by."""
    if quality.brightness(image) < quality.LEAST_BRIGHTNESS:
        return [DARK]
    return [GLARE] if quality.glare(image) > quality.MOST_GLARE else []


def advice_on_pieces(image: Image) -> list[Advice]:
    """For a picture with sharp things in it. Focus cannot be judged in the dark."""
    light, sharpness = advice_on_light(image), quality.sharpness(image)
    blurred = DARK not in light and sharpness is not None and sharpness < quality.LEAST_SHARPNESS
    return [*light, BLURRED] if blurred else light


def advice_on_box(image: Image, grid: Grid | None) -> list[Advice]:
    if grid is None:
        return [*advice_on_pieces(image), NO_BOX]
    margin = min(grid.corners.min(), (np.array(image.shape[1::-1]) - grid.corners).min())
    framing = [CUT_OFF] if margin < LEAST_MARGIN * grid.pitch else [SMALL] if grid.pitch < LEAST_PITCH else []
    viewpoint = viewpoint_of(image, grid)
    if viewpoint.degrees(grid) > MOST_DEGREES or viewpoint.floor_hidden(grid) > MOST_HIDDEN:
        framing.append(SLANT)
    box = Region.around(grid.corners).cut_from(image)
    return framing + advice_on_pieces(box if box.size else image)


def advice_on_emptiness(crates: CrateShapes | None) -> list[Advice]:
    if discs := crates and crates.discs:
        return [Advice("not_empty", NOT_EMPTY, crates_in_words(discs))]
    return []
