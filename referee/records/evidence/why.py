"""Says in plain words why the referee made a call, and what came second."""

from collections.abc import Iterator

from referee.language import tr
from referee.rules.corrections import Corrected
from referee.rules.log import Thrown
from referee.rules.ruling import SURE
from referee.vision.watcher import Grounds

# A chance above which the runner-up was never in question.
BEYOND_DOUBT = 0.99


def why(calls: Corrected, id: int, grounds: Grounds | None) -> list[str]:
    call = calls.calls[id]
    if call.by == "players":
        return [tr("The players entered this. The camera did not call it.")]
    lines = [tr("The players have had the last word on this call. This is what I saw.")] * (id in calls.settled)
    if grounds is None:
        return [*lines, tr("The details were not kept for this call.")]
    lines.append(" ".join(_color(grounds)))
    if grounds.lie_chance is not None:
        lie = _touch(grounds.lie_chance) if isinstance(call.what, Thrown) else _posture(grounds.lie_chance, grounds)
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


def _posture(chance_flat: float, grounds: Grounds) -> Iterator[str]:
    percent = round(100 * (grounds.roundness or 1))
    yield tr("I went by its outline, {percent}% as wide as long, and by how near the walls it comes.", percent=percent)
    if chance_flat > 0.5:
        yield tr("It lies flat. Runner-up: it leans.")
    else:
        yield tr("It leans, or lies on a wall. Runner-up: it lies flat.")


def _touch(chance_touching: float) -> Iterator[str]:
    if chance_touching > 0.5:
        yield tr("Its outline meets a rabbit's. Runner-up: a miss.")
    else:
        yield tr("There is a gap to the nearest rabbit. Runner-up: a hit.")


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
