"""The everyday name of a colour."""

import colorsys
from collections.abc import Collection

from referee.imaging.arrays import Rgb

# Where each colour word lies on the colour wheel, in degrees, as printed things look under room light.
HUES = {"red": 0, "orange": 27, "yellow": 50, "green": 120, "turquoise": 178, "blue": 218, "purple": 285, "pink": 332}
# Less saturated than this, a colour has no hue to speak of.
GREYISH = 0.18
# In levels of 255: darker than this is black, if it has no hue.
BLACKISH = 70
# In levels of 255: white card under room light is brighter than this.
WHITISH = 150


def hue(rgb: Rgb) -> float:
    return 360 * colorsys.rgb_to_hsv(*rgb)[0]


def hue_gap(one: float, other: float) -> float:
    return abs((one - other + 180) % 360 - 180)


def names_for(rgb: Rgb) -> list[str]:
    """Colour words, the most fitting first."""
    _, saturation, value = colorsys.rgb_to_hsv(*rgb)
    by_hue = sorted(HUES, key=lambda name: hue_gap(HUES[name], hue(rgb)))
    by_lightness = ["white", "grey", "black"] if value > WHITISH else ["grey", "black", "white"]
    if value < BLACKISH:
        by_lightness = ["black", "grey", "white"]
    return by_lightness + by_hue if saturation < GREYISH else by_hue + by_lightness


def suggested_name(rgb: Rgb, taken: Collection[str] = ()) -> str:
    spoken_for = {name.casefold() for name in taken}
    return next((name for name in names_for(rgb) if name not in spoken_for), f"colour {len(taken) + 1}")
