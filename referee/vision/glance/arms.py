"""Finds an arm, whatever its skin or sleeve: it is large, it comes in from outside, and it is no shadow."""

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Mask
from referee.vision.glance.thumbnail import Scale, patches

# In areas of a piece: a child's hand and wrist are larger, and a piece that flies close to the lens is smaller.
SMALLEST_ARM = 4.5
# In areas of a piece: at least this much of an arm plainly hides the table.
SMALLEST_COVER = 3.0
# In widths of a piece: an arm reaches this far out of the play area.
ENTRANCE = 1.5
# In widths of a piece: fingertips and their shadows lie within this margin of an arm.
ARM_MARGIN = 0.3
# In widths of a piece: holes of this radius are filled, and strips of this half-width are too thin for an arm.
GRAIN = 0.2
# In the thumbnail's pixels: so near its edge counts as outside too.
EDGE_PIXELS = 3
# In tones: a shadow changes the tint by less than this.
SHADOW_TINT = 0.05
# In tones: a shadow darkens by less than this, which leaves two fifths of the light.
DEEPEST_SHADOW = 0.2
# In tones: a fainter pattern is no more than the grain of a plain table.
FAINTEST_PATTERN = 0.012
# The table's pattern shows where the picture correlates with it better than this, as it does through a shadow.
SHOWING = 0.77
# The table's pattern is hidden where the picture keeps less than this share of it...
LOST_PATTERN = 0.4
# ...and has less than this share of its contrast, since a pattern that has only shifted keeps all of that.
LOST_CONTRAST = 0.6

_SHADOW_WEIGHTS = np.array([[DEEPEST_SHADOW, SHADOW_TINT, SHADOW_TINT]], np.float32) ** -2


def arms_in(now: Floats, expected: Floats, changed: Mask, area: Mask, scale: Scale, is_cautious: bool = False) -> Mask:
    """With a margin around them. `expected` is how the table would look in the light of `now`.

    A bare hand on bare wood can pass for a shadow. If it `is_cautious`, a sharp shadow is taken for an arm instead.
    """
    outside = ~scale.grown(area, ENTRANCE)
    outside[:EDGE_PIXELS] = outside[-EDGE_PIXELS:] = outside[:, :EDGE_PIXELS] = outside[:, -EDGE_PIXELS:] = True

    def thick(mask: Mask) -> Mask:
        return scale.grown(scale.grown(scale.grown(mask, GRAIN / 2), -GRAIN * 3 / 2), GRAIN)

    arms = reaching = patches(thick(scale.grown(changed, GRAIN * 3 / 4)), SMALLEST_ARM * scale.piece_area, outside)
    if reaching.any() and not is_cautious:
        arms = patches(thick(reaching & covered(now, expected, scale)), SMALLEST_COVER * scale.piece_area)
    return scale.grown(arms, ARM_MARGIN) if arms.any() else arms


def covered(now: Floats, before: Floats, scale: Scale) -> Mask:
    """Where the table is hidden and not just shaded: its colour has gone, or most of its pattern."""
    steps = cv2.subtract(now, before)
    recolored = cv2.transform(steps * steps, _SHADOW_WEIGHTS) > 1
    is_now, was = (each - cv2.blur(each, (5, 5)) for each in (now[..., 0], before[..., 0]))
    side = (round(scale.piece),) * 2
    kept, contrast, pattern = (cv2.blur(a * b, side) for a, b in ((is_now, was), (is_now, is_now), (was, was)))
    has_pattern = pattern > FAINTEST_PATTERN**2
    shows = has_pattern & (kept * np.abs(kept) > SHOWING**2 * pattern * contrast)
    has_faded = has_pattern & (kept < LOST_PATTERN * pattern) & (contrast < LOST_CONTRAST * pattern)
    hidden: Mask = ~shows & (recolored | has_faded)
    return hidden
