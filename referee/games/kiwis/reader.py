"""Reads each close-up of a round, and remembers how the box lay."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from copy import copy
from dataclasses import dataclass, field, replace

from referee.games.kiwis.calibration.known_faces import KnownFaces
from referee.games.kiwis.comparison.comparison import sight_from
from referee.games.kiwis.comparison.flight_colors import with_colors
from referee.games.kiwis.comparison.reading import Reading
from referee.games.kiwis.comparison.scene import Kiwi, Scene
from referee.games.kiwis.detection.backdrop import Backdrop
from referee.games.kiwis.detection.misses import Misses
from referee.games.kiwis.detection.posture import Posture, cues_of
from referee.games.kiwis.lookout.close_up import CloseUp
from referee.games.kiwis.overlay import Exhibit, exhibit_of, notes_on
from referee.games.kiwis.registration.box import Box
from referee.games.kiwis.registration.inner_walls import slips
from referee.games.kiwis.registration.picture import ColorCard, Picture
from referee.games.kiwis.registration.plan import Cell
from referee.games.kiwis.tracking.evidence import Crate, Evidence, Sight
from referee.imaging.arrays import Floats
from referee.imaging.grid import Grid
from referee.rules.setup import KIWIS_EACH
from referee.vision.glance.noise import smoothed
from referee.vision.trace import Note

# The log odds of a colour that was learned in play, against a rival that it could as well be.
CLOSE_CALL = 1.0
# The share of a flat kiwi that must be visible for it to show how flat kiwis look.
WHOLE = 0.9
ON_THE_TABLE = Posture(0, 0, 0, 1)


@dataclass(frozen=True)
class Findings:
    grid: Grid
    evidence: Evidence
    read: Set[Cell] = frozenset()
    unexplained: Set[Cell] = frozenset()
    """The crates that show neither their floor nor a kiwi."""
    first_sight: Set[Cell] = frozenset()
    """Those that had not been read before."""
    unsure: Set[Cell] = frozenset()
    """Those whose top may yet turn out to be another player's."""
    exhibits: Mapping[int, Exhibit] = field(default_factory=dict)
    """The kiwis that show, by their sights."""
    is_empty: bool = False
    notes: Sequence[Note] = ()
    learned: KnownFaces | None = None
    """With no calibration, the faces so far. They come without their box, which is megabytes."""

    @property
    def shows_pieces(self) -> bool:
        return bool(self.evidence.sights)


def _is_a_sample(kiwi: Kiwi) -> bool:
    return kiwi.is_flat and kiwi.disc.share_seen > WHOLE


class BoxReader:
    def __init__(self, faces_for: Callable[[Sequence[str]], KnownFaces]) -> None:
        """`faces_for` is given the colours in play at the start of each round."""
        self._faces_for = faces_for
        self._round: _RoundReader | None = None

    def read(self, close_up: CloseUp, colors: Sequence[str]) -> Findings:
        if close_up.new_box:
            self._round = _RoundReader(close_up.new_box, self._faces_for(colors))
        assert self._round
        return self._round.read(close_up, colors)


class _RoundReader:
    def __init__(self, box: Box, known: KnownFaces) -> None:
        self._box, self._known, self._scene, self._backdrop = box, known, Scene(box), Backdrop(box)
        self._colors, self._misses = ColorCard(box.drawn, box.plan, box.grid), Misses(box.grid)
        self._slips: Floats | None = None
        self._unexplained: dict[Cell, Crate] = {}
        """These are tried again along with any others."""
        self._told: dict[Kiwi, str] = {}
        """The colour that the tracker has for each sight."""

    def read(self, close_up: CloseUp, colors: Sequence[str]) -> Findings:
        known, scene = self._known, self._scene
        if known.take(close_up.taught):
            for kiwi in scene.kiwis:
                kiwi.disc = known.read_again(kiwi.disc)
        known.expect(colors, len(known.swatches) == 1 and len(scene.kiwis) > KIWIS_EACH)
        findings = Findings(close_up.grid, Evidence(close_up.time))
        if close_up.drawn is not None:
            findings = self._read_crates(close_up, self._colors.matched(smoothed(close_up.drawn)))
        discs = self._misses.find(close_up.spots, self._colors, known.fitter)
        misses = [scene.named(disc, ON_THE_TABLE) for disc in discs]
        recolored = tuple(self._recolored())
        self._told = {kiwi: kiwi.disc.color for kiwi in (*self._told, *scene.kiwis, *misses)}
        tops = [top for cell in sorted(self._box.crates) if (top := scene.top(cell))]
        shown = [*tops, *(kiwi for kiwi in scene.kiwis if not kiwi.is_flat), *misses]
        if learned := copy(known) if known.learning else None:
            del learned.box
        return replace(
            findings,
            evidence=replace(findings.evidence, misses=tuple(map(sight_from, misses)), recolored=recolored),
            unsure={top.cell for top in tops if known.is_unsure_of(top.disc.face)},
            exhibits={kiwi.id: exhibit_of(kiwi, is_miss=kiwi in misses) for kiwi in shown},
            is_empty=not (scene.kiwis or self._backdrop.unseen),
            learned=learned,
        )

    def _recolored(self) -> Iterator[Sight]:
        for kiwi, color in self._told.items():
            if kiwi.disc.color != color:
                yield replace(sight_from(kiwi), rival=self._known.rivals.get(kiwi.disc.face), color_odds=CLOSE_CALL)

    def _read_crates(self, close_up: CloseUp, picture: Picture) -> Findings:
        if self._slips is None:
            self._slips = slips(picture, self._box)
        retried = {cell: crate for cell, crate in self._unexplained.items() if cell in close_up.at_rest}
        stirred, view = retried | {**close_up.stirred}, replace(close_up.viewpoint, slips=self._slips)
        close_up = replace(close_up, stirred=stirred, viewpoint=self._known.view_from(view))
        reading = Reading(close_up, picture, self._scene, self._backdrop, self._known)
        glimpses = {cell: self._colors.in_the_same_light(smoothed(drawn)) for cell, drawn in close_up.glimpses.items()}
        evidence, first_sight = reading.evidence(glimpses), self._backdrop.unseen & reading.read
        faces, matrix = self._known.fitter.faces if self._known.fitter else (), self._colors.match.matrix
        evidence = replace(evidence, arrivals=tuple(with_colors(flown, faces, matrix) for flown in close_up.flown))
        for kiwi in filter(_is_a_sample, reading.sights) if self._known.learning else ():
            self._known.saw(cues_of(kiwi.disc, kiwi.cell, picture, self._backdrop.uncovered, view))
        self._colors.renew(reading.settle())
        self._unexplained = {
            cell: one for cell, one in (self._unexplained | stirred).items() if cell not in reading.read
        }
        notes = notes_on(reading.sights, reading.rejected, reading.unexplained, close_up.grid)
        return Findings(close_up.grid, evidence, reading.read, reading.unexplained, first_sight, notes=notes)
