"""What each call rested on: kept beside its pictures as `ID-why.json`, and told in plain words."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from referee.games import GAMES
from referee.language import tr
from referee.records.storage.pictures import GameFolder
from referee.rules.corrections import Corrected, in_force
from referee.rules.log import Entry, Replace
from referee.rules.ruling import SURE
from referee.vision.watcher import Grounds, Region

# A chance above which the runner-up was never in question.
BEYOND_DOUBT = 0.99


@dataclass(frozen=True)
class KeptGrounds:
    grounds: Grounds
    frame: int
    area: Region
    """The play area in that frame, widened to hold the piece."""


_JSON = TypeAdapter(KeptGrounds)


def keep_grounds(folder: GameFolder, entry: int, kept: KeptGrounds) -> None:
    folder.keep(_name(entry), _JSON.dump_json(kept))


def grounds_of(folder: GameFolder, log: Sequence[Entry], call: int) -> KeptGrounds | None:
    """Those of the camera's last word on a call, if they were kept."""
    for entry in reversed(in_force(log)):
        if entry.by == "camera" and call == (entry.what.id if isinstance(entry.what, Replace) else entry.id):
            with suppress(ValidationError):
                return _JSON.validate_json(folder.read(_name(entry.id)) or b"")
    return None


def _name(entry: int) -> str:
    return f"{entry}-why.json"


def why(game: str, calls: Corrected, id: int, grounds: Grounds | None) -> list[str]:
    call = calls.calls[id]
    if call.by == "players":
        return [tr("The players entered this. The camera did not call it.")]
    lines = [tr("The players have had the last word on this call. This is what I saw.")] * (id in calls.settled)
    is_outdated = grounds and id not in calls.settled and grounds.color != getattr(call.what, "color", grounds.color)
    if grounds is None or is_outdated:
        return [*lines, tr("The details were not kept for this call.")]
    lines.append(" ".join(_color(grounds)))
    if grounds.lie_chance is not None:
        lie = GAMES[game].words.lie(grounds.lie_chance, grounds)
        lines.append(" ".join([*lie, _margin(max(grounds.lie_chance, 1 - grounds.lie_chance))]))
    if grounds.new_chance < BEYOND_DOUBT:
        lines.append(" ".join(_arrival(grounds.new_chance)))
    return lines


def _color(grounds: Grounds) -> Iterator[str]:
    match grounds.color_from:
        case "samples":
            yield tr("It looks most like the {color} samples.", color=grounds.color)
        case "lesson":
            yield tr("It looks most like a piece that I was taught is {color}.", color=grounds.color)
        case "guess":
            yield tr("No sample showed this face, and it seems most like {color}.", color=grounds.color)
    if grounds.runner_up:
        yield tr("Runner-up: {rival}.", rival=grounds.runner_up)
        yield _margin(grounds.color_chance)


def _arrival(chance_new: float) -> Iterator[str]:
    if chance_new > 0.5:
        yield tr("It has just been launched. Runner-up: it was there before, and only moved.")
    else:
        yield tr("It seemed to have only moved. Runner-up: it has just been launched.")
    yield _margin(max(chance_new, 1 - chance_new))


def _margin(chance: float) -> str:
    if chance > BEYOND_DOUBT:
        return tr("It was not close.")
    return tr("It was fairly clear.") if chance >= SURE else tr("It was a close call.")
