"""Finds an arm, whatever its skin or sleeve: it is large, it comes in from outside, and it is no shadow."""

import cv2
import numpy as np

from referee.imaging.arrays import Floats, Mask
from referee.vision.glance.thumbnail import Scale, patches

# In areas of a piece: a child's hand and wrist are larger, and a piece that flies close to the lens is smaller.
SMALLEST_ARM = 4.5
# In widths of a piece: an arm reaches this far out of the play area, and this far around it nothing is to be trusted.
ENTRANCE, BERTH = 1.5, 0.3
# So near the thumbnail's edge, it counts as outside too.
EDGE_PIXELS = 3
# In tones: a shadow's tint is less than the first, and its depth less than the second.
SHADOW_TINT, DEEPEST_SHADOW = 0.05, 0.2
# A pattern fainter than this, in tones, is no more than the grain of a plain table.
FAINTEST_PATTERN = 0.012


def arms_in(now: Floats, expected: Floats, changed: Mask, area: Mask, scale: Scale, wary: bool = False) -> Mask:
    """With a berth around them. `expected` is how the table would look in the light of `now`.

    A bare hand on bare wood can pass for a shadow. To be `wary` is to take a sharp shadow for an arm instead.
    """
    outside = ~scale.grown(area, ENTRANCE)
    outside[:EDGE_PIXELS] = outside[-EDGE_PIXELS:] = outside[:, :EDGE_PIXELS] = outside[:, -EDGE_PIXELS:] = True

    def thick(mask: Mask) -> Mask:
        return scale.grown(scale.grown(scale.grown(mask, 0.1), -0.3), 0.2)

    arms = reaching = patches(thick(scale.grown(changed, 0.15)), SMALLEST_ARM * scale.piece_area, outside)
    if reaching.any() and not wary:
        # Over a plain table of its own colour, the rest of an arm shows only as a change.
        arms = patches(thick(reaching & foreign(now, expected, scale)), SMALLEST_ARM / 1.5 * scale.piece_area)
        arms = arms | patches(reaching & ~area, 0, arms) if (arms & area).any() else arms
    return scale.grown(arms, BERTH) if arms.any() else arms


def foreign(now: Floats, before: Floats, scale: Scale, wary: bool = False) -> Mask:
    """Where the table is hidden and not just shaded: its colour has gone, or more than half of its pattern.

    To the `wary`, it is hidden wherever its pattern does not show.
    """
    steps = cv2.subtract(now, before)
    weights = np.array([[DEEPEST_SHADOW, SHADOW_TINT, SHADOW_TINT]], np.float32) ** -2
    recolored = cv2.transform(steps * steps, weights) > 1
    is_now, was = (each - cv2.blur(each, (5, 5)) for each in (now[..., 0], before[..., 0]))
    side = (round(scale.piece),) * 2
    left, busy, whole = (cv2.blur(one * other, side) for one, other in ((is_now, was), (is_now, is_now), (was, was)))
    has_pattern = whole > FAINTEST_PATTERN**2
    shows = has_pattern & (left * np.abs(left) > 0.6 * whole * busy)
    hidden: Mask = ~shows & (wary | recolored | (has_pattern & (left < 0.4 * whole) & (busy < 0.6 * whole)))
    return hidden
