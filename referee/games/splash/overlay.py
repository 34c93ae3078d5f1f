"""What is drawn on the pictures, and written to the trace."""

from collections import Counter
from collections.abc import Iterator, Sequence

from referee.games.splash.outlines.footprint import Footprint, Gap
from referee.games.splash.rules import SplashState
from referee.games.splash.tracking import Cause, Source, Stay, Toss
from referee.vision.trace import Note
from referee.vision.watcher import Mark


def table_marks(rabbits: Sequence[Footprint], stays: Sequence[Stay], believed: SplashState) -> Iterator[Mark]:
    yield from (Mark(rabbit.points) for rabbit in rabbits)
    for stay in stays:
        if stay.id and (call := believed.throws.get(stay.id)):
            yield Mark(stay.balloon.footprint.points, believed.lying.get(stay.id, call.color), "hit" * call.hit)


def gap_marks(gap: Gap, balloon: Footprint, touches: bool) -> list[Mark]:
    """The gap, to be shown enlarged, if it is small enough to argue about."""
    if abs(gap.pixels) > balloon.radius / 2:
        return []
    return [Mark(gap.ends, label="touching" if touches else "gap", closed=False, enlarge=True)]


def notes(left: Sequence[Stay], came: Sequence[Stay]) -> Iterator[Note]:
    for stay in left:
        facts = {"color": stay.balloon.color, "throw": stay.id, "bare": round(stay.vacancy, 2), "hand": stay.is_taken}
        yield Note("detection", "left", facts, stay.balloon.footprint.points)
    for stay in came:
        balloon, chances = stay.balloon, Counter[str]()
        for source, chance in stay.chances.items():
            chances.update({_named(source, stay): chance})
        scores = {"credit": balloon.credit, "edge": balloon.edge, "strangeness": balloon.verdict.strangeness, **chances}
        facts = {"color": balloon.color, "sight": stay.sight.name.lower()} | {k: round(v, 3) for k, v in scores.items()}
        yield Note("tracking", _named(stay.source, stay), facts, balloon.footprint.points, stay.source is stay)


def _named(source: Source, stay: Stay) -> str:
    if isinstance(source, Stay):
        return "no balloon" if source is stay else "moved"
    return "thrown" if isinstance(source, Toss) else source.value if isinstance(source, Cause) else "already called"
