"""Advice on where the camera points and what it gets to see."""

from dataclasses import dataclass

from referee.imaging import quality
from referee.imaging.arrays import Image
from referee.language import tr, tr_later


@dataclass(frozen=True)
class Advice:
    kind: str
    """The wizard's page chooses a picture by it."""
    english: str
    crates: str = ""

    @property
    def text(self) -> str:
        return tr(self.english, crates=self.crates)

    def as_json(self) -> dict[str, str]:
        return {"kind": self.kind, "text": self.text}


DARK = Advice("dark", tr_later("It is too dark. Switch on a lamp."))
BLURRED = Advice("blurred", tr_later("The picture is blurred. Wipe the lens, steady the camera, and check its focus."))
GLARE = Advice("glare", tr_later("There is glare. Move the lamp to one side, or the table out of the sun."))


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
