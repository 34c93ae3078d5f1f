"""What is drawn on the pictures, and written to the trace."""

from collections.abc import Iterator, Sequence

from calibration.splash.outline import Footprint, Gap
from referee.rules.splash import SplashState
from referee.vision.core.trace import Note
from referee.vision.splash.tracking import Cause, Launch, Source, Track
from referee.vision.watcher import Mark


def table_marks(rabbits: Sequence[Footprint], tracks: Sequence[Track], believed: SplashState) -> Iterator[Mark]:
    yield from (Mark(rabbit.points) for rabbit in rabbits)
    for track in tracks:
        if track.id and (call := believed.throws.get(track.id)):
            yield Mark(track.balloon.footprint.points, believed.lying.get(track.id, call.color), "hit" * call.hit)


def gap_marks(gap: Gap, balloon: Footprint, touches: bool) -> list[Mark]:
    """The gap, to be shown enlarged, if it is small enough to argue about."""
    if abs(gap.pixels) > balloon.radius / 2:
        return []
    return [Mark(gap.ends, label="touching" if touches else "gap", closed=False, enlarge=True)]


def came_note(track: Track) -> Note:
    balloon, chances = track.balloon, dict[str, float]()
    for source, chance in track.chances.items():
        chances[_named(source, track)] = round(chances.get(_named(source, track), 0) + chance, 3)
    scores = {"credit": balloon.credit, "edge": balloon.edge, "strangeness": balloon.verdict.strangeness}
    facts: dict[str, object] = {"color": balloon.color, "sight": track.sight.name.lower(), "chances": chances}
    facts |= {name: round(score, 2) for name, score in scores.items()}
    return Note("tracking", _named(track.source, track), facts, balloon.footprint.points, track.source is track)


def left_note(track: Track) -> Note:
    facts = {
        "color": track.balloon.color,
        "throw": track.id,
        "bare": round(float(track.vacancy), 2),
        "hand": track.is_taken,
    }
    return Note("detection", "left", facts, track.balloon.footprint.points)


def _named(source: Source, track: Track) -> str:
    if isinstance(source, Track):
        return "no balloon" if source is track else "moved"
    return "thrown" if isinstance(source, Launch) else source.value if isinstance(source, Cause) else "already called"
