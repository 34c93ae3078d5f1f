"""What was found in one picture of the box, and which crates must wait for a later one."""

from dataclasses import dataclass, field

from referee.games.kiwis.detection.faces import apart
from referee.games.kiwis.detection.fitting import SETTLED_FIT, Disc
from referee.games.kiwis.detection.presence import is_plain
from referee.games.kiwis.registration.plan import Cell
from referee.games.kiwis.scene import BoxScene


@dataclass(eq=False)
class Detections:
    """Kiwis that are untouched are the scene's own."""

    read: set[Cell]
    tops: dict[Cell, Disc] = field(default_factory=dict)
    under: dict[Cell, Disc] = field(default_factory=dict)
    """What has newly come to peep out from under a new top."""
    glimpsed: set[Disc] = field(default_factory=set)
    """Those of them that were seen on top a moment ago."""
    askew: list[Disc] = field(default_factory=list)
    odds: dict[Disc, float] = field(default_factory=dict)
    """For each new reading, the logarithm of the odds that it is a kiwi."""
    bare: set[Cell] = field(default_factory=set)
    """Crates whose floor shows where their top kiwi lay."""
    unexplained: set[Cell] = field(default_factory=set)
    """Crates that show neither their floor nor a kiwi."""
    overhung: dict[Cell, set[Cell]] = field(default_factory=dict)
    """Crates on whose walls lies something that was not made out, each with the crates that it may reach into."""
    cluttered: set[Cell] = field(default_factory=set)
    """Crates in which something that was not made out has come to show beside the top."""
    awaited: set[Cell] = field(default_factory=set)
    """Crates in motion that others were put off for."""
    candidates: dict[Disc, dict[str, float]] = field(default_factory=dict)
    """Every reading that was weighed, with its scores."""


def put_off(found: Detections, scene: BoxScene) -> None:
    """Leaves unread every crate whose story needs one that is moving or hidden."""
    restless, overhung = scene.crates - found.read, found.overhung
    # What is unexplained may be a hand, whose fingers reach further than the crates that it hides.
    poorly_read = {cell for cell, top in found.tops.items() if top in found.odds and top.misfit > SETTLED_FIT}
    found.read -= found.unexplained | {cell for cell in poorly_read if scene.around(cell) & found.unexplained}
    found.read -= {cell for cell, reached in overhung.items() if reached & restless}
    found.awaited |= restless & set().union(*overhung.values())

    news = [disc for disc in [*found.tops.values(), *found.askew] if disc in found.odds]
    gone = [disc for disc in scene.askew if disc not in found.askew]
    stories: dict[Disc, set[Cell]] = {}
    for disc in set(found.askew) ^ set(scene.askew):
        has_gone = disc in gone
        alike = (
            [new for new in news if new.color == disc.color and apart(new.pose, disc.pose) < 1] if has_gone else [disc]
        )
        # Where a kiwi has gone is known only when all that it can have fallen into is read, or it plainly lies there.
        crates = scene.crates_under(disc, 1.25 if has_gone else 1.1)
        lies_in = {scene.nearest_crate(new) for new in alike if is_plain(new)} & crates & found.read
        # One newcomer cannot be two of the kiwis that have gone.
        rivals = [old for old in gone if old.color == disc.color and scene.crates_under(old, 1.25) & lies_in]
        if lies_in and (not has_gone or len(rivals) <= len(lies_in)):
            stories[disc] = lies_in | {scene.nearest_crate(disc)}
        elif alike or not scene.crates_under(disc) & found.unexplained:
            stories[disc] = crates - found.unexplained
    while waiting := [crates for crates in stories.values() if crates & found.read and crates - found.read]:
        found.read -= set().union(*waiting)
        found.awaited |= restless & set().union(*waiting)
    told = {disc for disc, crates in stories.items() if crates & found.read}
    found.askew = [disc for disc in scene.askew if disc not in told] + [disc for disc in found.askew if disc in told]
