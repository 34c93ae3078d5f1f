"""The card round a balloon's picture, which its outline has missed by settling on the stronger edge inside."""

from collections.abc import Sequence

import cv2
import numpy as np

from referee.games.splash.outlines.contrast import BLACK_LEVELS, sample
from referee.games.splash.outlines.edges import BLUR_PIXELS, FAINT_LEVELS, across
from referee.games.splash.outlines.footprint import RAY_COUNT, RAYS, Footprint, disc_points
from referee.imaging.arrays import Floats, Image
from referee.vision.watcher import Region

# In radii: a border that follows the outline is no wider. A wider one is a face of its own, with its own outline.
WIDEST_BORDER = 0.2
# In pixels: a border is measured in steps of this size.
BORDER_STEP = 0.25
# A camera's sharpening draws a pale halo round a dark tile, of up to this share of the step between them.
HALO = 0.35
# A line of ink leaves less than this share of the table's brightness.
INK = 0.85
# It does so along this share of the rim, whereas shade lies to one side.
MOST_OF_THE_RIM = 0.75

# In radii of the picture: the sizes that are tried for a round card in the table's own colour.
CARD_SIZES = np.arange(1.1, 1.9, 0.05)
# In radii of the picture: its middle is at most this far from the card's.
OFF_CENTRE = 0.5
# In pixels: the card and the line of shade beside it are compared this far to each side of its rim.
RIM_STEP = 1.25
# A fall in log brightness of this size is as likely to be a rim as the grain of the picture.
FAINT_RIM = 0.03
# From -1 to 1: the rims of round cards are at least this clear.
CLEAR_RIM = 0.45
# They are also this much clearer than the smallest size, which is best where the outline has the rim already.
CLEARER_RIM = 0.15


def border_width(footprint: Footprint, now: Image, before: Image) -> float:
    """How many radii a narrow border reaches beyond the outline."""
    offsets = np.arange(-BLUR_PIXELS, BLUR_PIXELS + WIDEST_BORDER * footprint.radius, BORDER_STEP)
    lines = across(footprint, offsets)[:, ::3].swapaxes(0, 1)
    seen, under = sample(now, lines), sample(before, lines)
    return (_pale(offsets, seen, under) or _dark(offsets, seen, under)) / footprint.radius


def _pale(offsets: Floats, seen: Floats, under: Floats) -> float:
    """Shade is never paler than the table, so what is paler just outside the outline is card."""
    steps = np.median(seen - under, axis=0)
    paler = steps.mean(axis=1) + np.minimum(steps.min(axis=1), 0)
    peak = paler[offsets >= 1].max()
    if peak < max(FAINT_LEVELS, HALO * np.abs(steps[0]).mean()):
        return 0.0
    return float(offsets[paler > peak / 2].max())


def _dark(offsets: Floats, seen: Floats, under: Floats) -> float:
    """A line of ink is darker than both the face and the table, where a blurred edge is between them."""
    shares = np.quantile((seen.sum(axis=-1) + 1) / (under.sum(axis=-1) + 1), MOST_OF_THE_RIM, axis=0)
    darkest = shares[offsets >= BORDER_STEP].min()
    if darkest > min(INK, shares[0]):
        return 0.0
    return float(offsets[shares <= (darkest + shares[-1]) / 2].max())


def card_size(samples: Sequence[tuple[Footprint, Image, Image]]) -> float | None:
    """In radii of the picture, if these are pictures on round cards. Each comes with its photo and the bare table."""
    clearness = [np.median([round_card(size, *one)[1] for one in samples]) for size in CARD_SIZES]
    is_card = max(clearness) > max(CLEAR_RIM, clearness[0] + CLEARER_RIM)
    return float(CARD_SIZES[np.argmax(clearness)]) if is_card else None


def round_card(size: float, place: Footprint, now: Image, before: Image) -> tuple[Footprint, float]:
    """The card of this size round a picture that lies flat at `place`, and how clear its rim is.

    A card in the table's colour shows only by the fall in brightness from it to the thin shade all round it.
    """
    region = Region.around(place.centre[None], (size + 2 * OFF_CENTRE) * place.radius)
    lit, bare = (cv2.cvtColor(region.cut_from(one), cv2.COLOR_BGR2GRAY).astype(np.float32) for one in (now, before))
    change = cv2.GaussianBlur(np.log((lit + BLACK_LEVELS) / (bare + BLACK_LEVELS)), (3, 3), 0)
    corner, rays = np.maximum(region[:2], 0), RAYS[::3] @ place.axes.T
    centre, reach = place.centre, OFF_CENTRE * place.radius
    for step in (reach / 5, reach / 25):
        centres = centre + disc_points(5) * 5 * step
        rims = (centres[:, None] - corner + rays * (size + way * RIM_STEP / place.radius) for way in (-1, 1))
        falls = np.subtract(*(sample(change, rim) for rim in rims))
        scores = (falls / (np.abs(falls) + FAINT_RIM)).mean(axis=1)
        centre = centres[scores.argmax()]
    return Footprint(np.ones(RAY_COUNT), centre, place.axes * size), float(scores.max())
