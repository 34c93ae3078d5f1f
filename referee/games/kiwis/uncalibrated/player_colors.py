"""Which faces are one player's, judged afresh from all of them whenever another is learned.

Nothing says where on a kiwi its player's colour is. It is the rim's, unless every face has the same rim. Then it is
the vivid tint that the faces do not all have.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from referee.games.kiwis.detection.faces import PLAIN_RIM, SHARP, Print, agreement
from referee.imaging.arrays import Floats, Rgb
from referee.imaging.color_names import HUES, hue, hue_gap, names_for
from referee.imaging.light import color_of

# In degrees of hue: faces this close are one colour, since the light shifts a hue by a few degrees.
SAME_HUE = 11.0
# In degrees of hue: faces this far apart are two colours. Red is about 25 from orange.
OTHER_HUE = 17.0
# The game has this many colours.
MOST_PLAYERS = 4
# In tones: tints are compressed into a unit circle with this one half way out, as exposure changes a vivid one most.
HALF_VIVID = 0.15
# Tints are counted in a histogram with this many bins a side.
BINS = 32
# In bins: the histogram's blur, which covers the camera's noise.
BLUR = 1.0
# A face has a tint if it covers this share of a ring.
TRACE = 0.06
# A view of less quality than this may have the wrong tints, and does not show what the faces have in common.
WELL_SEEN = 0.4
# The correlation of two prints whose drawings differ only in colour.
SAME_DRAWING = 0.8
# In tones: a sample this far from the rim's colour is wholly part of the drawing.
INKED = 0.12
# The share of a face in tints that another lacks, which no change of light brings about.
OTHER_FIGURE = 0.15
# A rim is a face's own if less than this share of it has a tint that the others have too.
SHARED_RIM = 0.4
# The weight that is left to a hidden sample, a common tint or the worst view, to go by when there is nothing else.
LAST_RESORT = 0.01
# In degrees of hue: the cost of a name that is no colour word.
NO_COLOR_WORD = 45
# In degrees of hue: the bonus for a name that is in use, which keeps names from changing hands on a near tie.
IN_USE = 15
# Until the faces show where the colour is, it is looked for in the drawing if that is this many times as vivid.
MORE_VIVID = 1.6
# The spread of a rim's channels against their sum. Below this it is bare card, whose tint is the light's.
PALE_RIM = 0.1

_RIM = (SHARP.radii > PLAIN_RIM)[:, None]


@dataclass(frozen=True, eq=False)
class Look:
    """The tints of one face."""

    print: Print
    quality: float
    """How well it was seen, from 0 to 1."""

    @cached_property
    def tints(self) -> Floats:
        tints = self.print.filled[..., 1:]
        drawn_in: Floats = tints / (np.linalg.norm(tints, axis=-1, keepdims=True) + HALF_VIVID)
        return drawn_in

    @cached_property
    def places(self) -> tuple[Floats, ...]:
        """Each sample's ring, and its row and column on the histogram."""
        return np.indices(self.print.seen.shape)[0], *np.moveaxis(((self.tints + 1) * BINS / 2).astype(int), -1, 0)

    @cached_property
    def worn(self) -> Floats:
        """Rings × the histogram: how surely the face has each tint in about that ring, or further out."""
        shares = _histogram(self.places, np.full(self.print.seen.shape, 1 / SHARP.spokes))
        outwards = np.maximum.accumulate(shares[::-1])[::-1]
        worn: Floats = np.minimum(np.concatenate([outwards[:1], outwards[:-1]]) / TRACE, 1)
        return worn

    @cached_property
    def rim(self) -> Rgb:
        return self._main_tint(_RIM * SHARP.radii[:, None] ** 3)

    def figure(self, common: Floats | None = None) -> Rgb:
        """Its most vivid tint, leaving out those that are `common`."""
        vividness = SHARP.radii[:, None] * np.linalg.norm(self.tints, axis=-1) ** 6
        return self._main_tint(vividness * (1 if common is None else 1 + LAST_RESORT - common[self.places]))

    def has_its_own_rim(self, common: Floats) -> bool:
        return bool(common[self.places][_RIM[:, 0]].mean(axis=1).max() < SHARED_RIM)

    def is_recoloring_of(self, other: "Look") -> bool:
        """Whether it has the other's rim and drawing, but the drawing in another colour."""
        own_tints = (SHARP.areas * self.print.seen * (1 - other.worn[self.places])).sum()
        return own_tints > OTHER_FIGURE and not self.has_its_own_rim(other.worn) and self.has_the_drawing_of(other)

    def has_the_drawing_of(self, other: "Look") -> bool:
        return bool(agreement(self.drawing, other.drawing).max() > SAME_DRAWING)

    @property
    def trust(self) -> float:
        """From 0 to 1: how far a difference in its hue is to be believed."""
        return min(1, LAST_RESORT + self.quality / WELL_SEEN)

    def _main_tint(self, weights: Floats) -> Rgb:
        weights = weights * (np.minimum(self.print.seen, 1) + LAST_RESORT) + 1e-12
        counts = _histogram(self.places, weights).sum(axis=0)
        peak = (np.array(np.unravel_index(counts.argmax(), counts.shape)) + 0.5) * 2 / BINS - 1
        weights *= np.linalg.norm(self.tints - peak, axis=-1) < 5 * BLUR / BINS
        return color_of(np.average(self.print.filled, axis=(0, 1), weights=weights[..., None] + np.full(3, 1e-18)))

    @cached_property
    def drawing(self) -> Print:
        """How far each sample is from the colour of the rim, whatever its own colour."""
        apart = np.linalg.norm(self.print.filled - np.median(self.print.filled[-2], axis=0), axis=-1, keepdims=True)
        return Print(np.minimum(apart / INKED, 1) * np.array([0, 1, 0], np.float32), self.print.seen)


@dataclass(frozen=True)
class Grouping:
    groups: list[int]
    """For each face, its player's number. They are numbered as they appeared."""
    shades: list[Rgb]
    """For each player."""
    paints: list[Rgb]
    """For each face."""
    is_proven: bool
    """Whether two players have been told apart, which shows where the colour is."""

    def rival_of(self, face: int, trust: float = 1.0) -> int | None:
        """Another player whose face this could as well be."""
        gaps = {player: hue_gap(hue(self.paints[face]), hue(shade)) for player, shade in enumerate(self.shades)}
        own = gaps.pop(self.groups[face])
        rival = min(gaps, key=lambda player: gaps[player], default=None)
        return rival if rival is not None and (own > OTHER_HUE or gaps[rival] * trust < own + OTHER_HUE) else None


def grouped(looks: Sequence[Look], most: int, are_several: bool) -> Grouping:
    """Into at most so many players. `are_several` if more kiwis have been launched than one player has."""
    best = max(look.quality for look in looks)
    clear = [look for look in looks if look.quality >= min(WELL_SEEN, best)]
    common = np.min([look.worn for look in clear], axis=0)
    # A drawing can reach into the rim, so a rim of its own proves less than one drawing in two colours does.
    pairs = combinations(clear, 2)
    is_in_the_drawing = any(one.is_recoloring_of(other) and other.is_recoloring_of(one) for one, other in pairs)
    paints = {look: look.rim for look in looks}
    are_pale = np.median([_strength(look.rim) for look in clear]) < PALE_RIM
    is_proven = not (is_in_the_drawing or are_pale) and any(look.has_its_own_rim(common) for look in clear)
    if not is_proven:
        figures = {look: look.figure(common) for look in looks}
        is_proven = is_in_the_drawing or are_several or _share_a_background({one: hue(figures[one]) for one in clear})
        if is_proven or are_pale or all(_strength(look.figure()) > MORE_VIVID * _strength(look.rim) for look in clear):
            paints = figures if is_proven else {look: look.figure() for look in looks}
    return _by_hue(list(paints.values()), looks, most, is_proven)


def _strength(rgb: Rgb) -> float:
    return (max(rgb) - min(rgb)) / (sum(rgb) + 1)


def _share_a_background(hues: Mapping[Look, float]) -> bool:
    """A player has two faces with different drawings. A third, or one drawing in two colours, is another's."""
    unlike = {(one, other) for one, other in combinations(hues, 2) if hue_gap(hues[one], hues[other]) > 2 * OTHER_HUE}
    return any(unlike.issuperset(combinations(three, 2)) for three in combinations(hues, 3)) or any(
        one.has_the_drawing_of(other) for one, other in unlike
    )


def _by_hue(paints: list[Rgb], looks: Sequence[Look], most: int, is_proven: bool) -> Grouping:
    """Joins the closest groups in turn. A face that was seen badly must be further off to be a player of its own."""
    groups = [[index] for index in range(len(paints))]
    qualities, colors = np.array([look.quality for look in looks]) + 1e-3, np.array(paints)

    def shade(group: list[int]) -> Rgb:
        red, green, blue = (qualities[group] ** 2 @ colors[group] / (qualities[group] ** 2).sum()).round().tolist()
        return int(red), int(green), int(blue)

    while len(groups) > 1:
        hues, trust = [hue(shade(group)) for group in groups], [max(looks[i].trust for i in g) for g in groups]
        gap, one, other = min(
            (hue_gap(hues[i], hues[j]) * min(trust[i], trust[j]), i, j) for i, j in combinations(range(len(groups)), 2)
        )
        if gap > (SAME_HUE + OTHER_HUE) / 2 and len(groups) <= most:
            break
        groups[one] += groups.pop(other)
    numbers = {index: number for number, group in enumerate(groups) for index in group}
    shades = [shade(group) for group in groups]
    return Grouping([numbers[index] for index in range(len(paints))], shades, paints, is_proven and len(groups) > 1)


def named(shades: Sequence[Rgb], names: Sequence[str], in_use: Mapping[str, Rgb]) -> list[str]:
    """The names that fit all the players best together. Words for no colour go to them as they appeared."""
    choices = list(names) or list(dict.fromkeys([*in_use, *(name for shade in shades for name in names_for(shade))]))

    def misfit(shade: Rgb, name: str) -> float:
        word, fitting = name.casefold(), names_for(shade)
        gap: float = 0 if word == fitting[0] and word not in HUES else NO_COLOR_WORD if names else 180
        gap = hue_gap(HUES[word], hue(shade)) + NO_COLOR_WORD * (fitting[0] not in HUES) if word in HUES else gap
        return gap - IN_USE * (name in in_use and hue_gap(hue(in_use[name]), hue(shade)) < SAME_HUE)

    costs = np.array([[misfit(shade, name) for name in choices] for shade in shades])
    in_order = 1e-3 * np.subtract.outer(np.arange(len(shades)), np.arange(len(choices))) ** 2
    return [choices[index] for index in linear_sum_assignment(costs + in_order)[1]]


def _histogram(places: tuple[Floats, ...], weights: Floats) -> Floats:
    """Rings × the histogram. A lone tint keeps its weight, and spreads it to those nearby."""
    counts = np.zeros((len(SHARP.radii), BINS, BINS), np.float32)
    np.add.at(counts, places, weights)
    blurred = cv2.GaussianBlur(np.ascontiguousarray(counts.transpose(1, 2, 0)), (0, 0), BLUR)
    return blurred.transpose(2, 0, 1) * (2 * np.pi * BLUR**2)
