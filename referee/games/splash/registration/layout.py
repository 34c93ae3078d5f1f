"""The rabbits as they lie on the table, followed as they are pushed about and as the camera moves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from referee.games.splash.outlines.footprint import Footprint
from referee.games.splash.registration.alignment import Move, refined
from referee.games.splash.registration.camera_move import camera_move
from referee.games.splash.registration.plane import Plane
from referee.games.splash.registration.rabbits import UNMISTAKABLE, Rabbit, plane_under
from referee.games.splash.registration.search import RabbitFinder
from referee.games.splash.registration.spots import Spot, share
from referee.imaging.arrays import Image, Points
from referee.vision.watcher import Region

# A rabbit whose picture has moved further than this many pixels was pushed.
PUSHED_PIXELS = 1.5
# A rabbit is not measured while more than this share of it is under an arm or in motion.
MOST_BUSY = 0.3
# A rabbit that cannot be made out has gone if this share of its place has changed, which is more than a balloon hides.
GONE = 0.6


@dataclass(frozen=True, eq=False)
class Layout:
    finder: RabbitFinder
    rabbits: Sequence[Rabbit]
    plane: Plane

    @classmethod
    def of(cls, finder: RabbitFinder, rabbits: Sequence[Rabbit], picture: Image) -> Self:
        return cls(finder, rabbits, plane_under(rabbits, finder.plane.resized(picture)))

    @property
    def places(self) -> list[Footprint]:
        return [rabbit.footprint for rabbit in self.rabbits]

    @cached_property
    def faces(self) -> Points:
        return np.array([place.face for place in self.places])

    def corners(self, radii: float) -> Points:
        """Of the rectangle that reaches so many radii beyond the rabbits' centres."""
        centres = np.array([place.centre for place in self.places])
        return np.take(Region.around(centres, radii * self.places[0].radius), [[0, 1], [2, 1], [2, 3], [0, 3]])

    def camera_move(self, before: Image, now: Image, is_far: bool) -> Move | None:
        """None unless most of the rabbits agree on one. If it `is_far`, they may look larger or smaller."""
        found = self.finder.find(now, self.plane) if is_far else self.finder.find_at(now, self.plane)
        homography = camera_move(self.rabbits, found, now)
        return None if homography is None else refined(before, now, homography)

    def carried(self, move: Move, now: Image) -> Self:
        rabbits = [rabbit.carried(move) for rabbit in self.rabbits]
        return replace(self, rabbits=rabbits, plane=plane_under(rabbits, self.plane.resized(now)))

    def followed(
        self, before: Image, now: Image, spot: Spot, balloons: Sequence[Footprint] = (), *, all_known: bool = True
    ) -> Self:
        """With the rabbits near a change measured again, and any that were laid or pushed there found.

        Unless the balloons there are `all_known`, a rabbit that is hard to make out is left as it lay.
        """
        sure, unsure = [], []
        for rabbit in self.rabbits:
            if not spot.is_near(rabbit.footprint) or share(spot.busy, spot.scale, rabbit.footprint.face) > MOST_BUSY:
                sure.append(rabbit)
            elif (followed := rabbit.followed(now, balloons)) and followed.likeness > UNMISTAKABLE:
                sure.append(followed)
            elif all_known and (followed := followed or rabbit.traced(now, before, balloons)):
                unsure.append(followed)
            elif not all_known or spot.share_changed(rabbit.footprint) < GONE:
                unsure.append(rabbit)
        if spot.area > 1 and len(sure) < self.finder.most:
            sure += self.finder.find_at(now, self.plane, sure, balloons, spot.region)
        return replace(self, rabbits=sure + [one for one in unsure if not any(map(one.is_replaced_by, sure))])

    def moved_since(self, earlier: "Layout") -> list[Footprint]:
        """The rabbits that were pushed, laid or taken: as they lie, and as they lay."""

        def has_twin(one: Rabbit, others: Sequence[Rabbit]) -> bool:
            return one in others or any(one.pictured.furthest_from(other.pictured) <= PUSHED_PIXELS for other in others)

        pairs = (self.rabbits, earlier.rabbits), (earlier.rabbits, self.rabbits)
        return [one.footprint for ones, others in pairs for one in ones if not has_twin(one, others)]
