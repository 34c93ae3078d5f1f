"""Sets the kiwis of a new picture against the earlier ones."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import logit

from referee.games.kiwis.calibration.taught import TaughtFace
from referee.games.kiwis.comparison import sameness
from referee.games.kiwis.comparison.scene import Kiwi, Scene, visible_share
from referee.games.kiwis.detection.difference import Difference
from referee.games.kiwis.detection.faces import apart
from referee.games.kiwis.detection.fitting import Disc
from referee.games.kiwis.detection.posture import USUALLY_FLAT
from referee.games.kiwis.detection.presence import GOOD_FIT
from referee.games.kiwis.registration.picture import Picture
from referee.games.kiwis.tracking.evidence import Disturbed, Sight
from referee.games.kiwis.tracking.explanations import FURTHEST_FALL
from referee.games.kiwis.tracking.world import ROLLING_SECONDS
from referee.vision.lessons import TRIAL_CHANCE
from referee.vision.odds import STRONGEST

# In radii: a kiwi lies under another whose middle is this close.
UNDER = 1.45
# In crates: a reading of another colour can be of the same kiwi only if it is this close.
SAME_PLACE = 0.045
# In crates: a flat kiwi is seldom knocked further than this.
FURTHEST_JUMP = 0.6
# With this share of a kiwi in sight, its print can prove that it has stayed.
ENOUGH_TO_TELL = 0.25
# The log odds that it has stayed, if its print is unchanged.
UNTOUCHED = 5.0
# The log odds of a colour that leads its rival by the whole distance between their faces.
FULL_LEAD = 12.0
# What each unit of misfit beyond a good fit takes from those odds.
POOR_LIKENESS = 10.0


class Comparison:
    def __init__(self, scene: Scene, picture: Picture, change: Difference, time: float) -> None:
        self._scene, self._picture, self._change, self._time = scene, picture, change, time

    def sight_of(self, kiwi: Kiwi, in_front: Sequence[Kiwi], unsettled: Iterable[Kiwi]) -> Sight:
        """`unsettled` are the earlier kiwis that it may be."""
        disc, sight = kiwi.disc, self._picture.sight(behind=[other.disc.pose for other in in_front])
        links = {old.id: sameness.link(disc, old.disc) for old in unsettled if self._may_be(kiwi, old)}
        return replace(
            sight_from(kiwi),
            changed=round(self._change.share_of(disc.pose, sight), 3),
            is_off_top=self._scene.company(disc, False).is_off_top,
            under=tuple(other.id for other in in_front if other.overlaps(kiwi, UNDER)),
            links={id: link for id, link in links.items() if link.toppled > -STRONGEST},
        )

    def _may_be(self, kiwi: Kiwi, old: Kiwi) -> bool:
        stack = [other for other in self._scene.kiwis if other.cell == old.cell and other.is_flat]
        is_buried = old in stack[:-2]
        if old.disc.color != kiwi.disc.color or is_buried:
            reach = SAME_PLACE
        else:
            reach = FURTHEST_JUMP if old.is_flat and old.cell != kiwi.cell else FURTHEST_FALL
        return self._time - old.gone_at < ROLLING_SECONDS and apart(kiwi.disc.pose, old.disc.pose) < reach

    def disturbed(self, old: Kiwi, new: Sequence[Kiwi], as_it_lay: Picture) -> Disturbed:
        under = tuple(kiwi.id for kiwi in new if kiwi.overlaps(old, UNDER))
        stays = self._odds_of_staying(old, new, bool(under), as_it_lay) if old.gone_at == math.inf else 0
        return Disturbed(old.id, round(stays, 2), under, round(old.posture.chance_flat, 2))

    def _odds_of_staying(self, old: Kiwi, new: Sequence[Kiwi], is_covered: bool, as_it_lay: Picture) -> float:
        kiwis, picture = self._scene.kiwis, self._picture
        place = kiwis.index(old) if old in kiwis else len(kiwis)
        behind = [other.disc.pose for other in (*kiwis[place + 1 :], *new) if other.overlaps(old)]
        sight = picture.sight(old.cell if old.is_flat else None, behind, margin=1.0)
        can_tell = not is_covered and visible_share(old.disc, picture, sight) > ENOUGH_TO_TELL
        if can_tell and sameness.is_untouched(old.disc, picture, sight, by_its_detail=False):
            return UNTOUCHED
        return sameness.odds_of_lying_there(old.disc, picture, as_it_lay, sight)


def is_succeeded(old: Kiwi, told: Disturbed, sights: Iterable[Sight]) -> bool:
    """Whether one of the sights is likely enough to be this kiwi, to be remembered in its place."""
    links = [sight.links[old.id] for sight in sights if old.id in sight.links]
    return any(link.shoved - told.stays > 3 * (link.other_face + link.turned) for link in links) or (
        bool(links) and not old.is_flat and told.stays < 1
    )


def sight_from(kiwi: Kiwi) -> Sight:
    disc = kiwi.disc
    x, y = disc.pose[:2].round(3).tolist()
    return Sight(
        kiwi.id,
        kiwi.cell,
        x,
        y,
        disc.color,
        disc.rival,
        color_odds=round(color_odds(disc), 2),
        presence=round(disc.presence, 2),
        flatness=round(float(np.clip(logit(kiwi.posture.chance_flat), -30, 30)) - USUALLY_FLAT, 2),
        hidden=round(1 - disc.share_seen, 3),
        is_guessed=bool(disc.face.warp),
    )


def color_odds(disc: Disc) -> float:
    """A lead counts for less when even the likest face is a poor likeness."""
    odds = max(0, FULL_LEAD * disc.lead - POOR_LIKENESS * max(0.0, disc.misfit - GOOD_FIT))
    is_on_trial = isinstance(disc.face, TaughtFace) and disc.face.on_trial
    return min(odds, float(logit(TRIAL_CHANCE))) if is_on_trial else odds
