"""Turns what changed in the box into calls and doubts."""

from collections.abc import Iterator
from dataclasses import replace

from referee.games.kiwis.box_reader import Findings
from referee.games.kiwis.calibration.taught import TaughtFace
from referee.games.kiwis.detection.fitting import Disc
from referee.games.kiwis.detection.presence import GOOD_FIT
from referee.games.kiwis.overlay import crate_region, kiwi_mark
from referee.games.kiwis.rules import KiwiState
from referee.games.kiwis.tracking import Change
from referee.imaging.grid import Grid
from referee.rules.log import Askew, Doubt, Landed, Observation, Replace
from referee.rules.reasons import Reason
from referee.rules.ruling import SURE
from referee.vision.decision import decided
from referee.vision.lessons import TRIAL_CHANCE
from referee.vision.odds import chance
from referee.vision.watcher import Grounds, Mark, Sighting


def calls_for(findings: Findings, state: KiwiState, grid: Grid) -> Iterator[tuple[Change, Sighting]]:
    loose = [kiwi.color for kiwi in state.askew]
    for change in findings.changes:
        cell, disc = change.cell, change.disc
        if change.kind == "came" and cell in findings.first_sight:
            if disc.flat > 0.5 and state.accounts_for(cell, disc.color):
                continue
            if disc.color in loose:
                loose.remove(disc.color)
                change = replace(change, kind="fell" if disc.flat > 0.5 else "moved")
        if not _was_corrected(change, state) and (sighting := _call(change, findings, state)):
            mark = kiwi_mark(grid, disc)
            grounds = replace(grounds_for(disc, None if change.kind == "buried" else mark), lie_chance=disc.flat)
            if change.kind == "came":
                grounds = replace(grounds, new_chance=change.chance)
            elif change.kind == "moved" and isinstance(sighting.what, Doubt):
                grounds = replace(grounds, new_chance=1 - change.chance)
            yield change, replace(sighting, focus=crate_region(grid, cell), marks=(mark,), grounds=grounds)


def grounds_for(disc: Disc, mark: Mark | None = None) -> Grounds:
    """With the `mark` of a kiwi that is in sight, a correction of the call can become a lesson."""
    x, y = mark.outline.mean(axis=0).tolist() if mark else (0, 0)
    return Grounds(
        disc.color,
        disc.rival,
        _chance_of_color(disc),
        "lesson" if isinstance(disc.face, TaughtFace) else "guess" if disc.face.warp else "samples",
        roundness=disc.squash,
        centre=(x, y) if mark else None,
    )


def _was_corrected(change: Change, state: KiwiState) -> bool:
    """Whether the camera has only come round to the posture that the players gave this kiwi."""
    cell, color = change.cell, change.disc.color
    is_loose = any(kiwi.color == color for kiwi in state.askew)
    overruled = {type(call) for call in state.overruled if isinstance(call, Landed | Askew) and call.cell == cell}
    if change.kind == "fell":
        return Askew in overruled and state.top(cell) == color and not is_loose
    return change.kind == "rose" and Landed in overruled and Askew(cell, color) in state.askew


def _call(change: Change, findings: Findings, state: KiwiState) -> Sighting | None:
    cell, disc, before, stack = change.cell, change.disc, change.before, state.stacks.get(change.cell)
    landed = Landed(cell, disc.color, change.kind in ("fell", "buried", "left"), cell in findings.handled)
    askew, is_flat = Askew(cell, disc.color), disc.flat > 0.5

    def ask(reason: Reason, instead: Observation | None = None, rival: str | None = None) -> Doubt:
        return Doubt(reason, cell, instead=instead, values={"color": disc.color} | ({"rival": rival} if rival else {}))

    color = _chance_of_color(disc), ask(Reason.KIWI_COLOR, replace(landed, color=disc.rival or ""), disc.rival)
    leans = 1 - disc.flat, ask(Reason.LEANING, landed)
    match change.kind:
        case "came" | "fell" if is_flat:
            is_new = change.chance * chance(findings.odds[disc]), ask(Reason.ANOTHER_KIWI)
            flat = disc.flat, ask(Reason.POSTURE, None if landed.fell else askew)
            return decided(landed, [is_new, flat, *([color] if disc.rival else [])])
        case "came":
            return decided(askew, [leans])
        case "buried" if before:
            return decided(landed, [(change.chance, ask(Reason.FELL_UNDER, rival=before.color))])
        case "rose" if stack:
            return decided(Replace(stack[-1].id, askew), [(leans[0] * SURE, leans[1])])
        case "moved" if is_flat and before and stack and before.color != disc.color and stack[-1].color == before.color:
            was = ask(Reason.KIWI_COLOR, Landed(cell, before.color), before.color)
            mended = Replace(stack[-1].id, Landed(cell, disc.color))
            return decided(mended, [(chance(10 * (disc.lead - before.lead)), was)]) if disc.lead > before.lead else None
        case "moved" if is_flat and change.chance < SURE:
            return Sighting(ask(Reason.ANOTHER_KIWI, landed), 1 - change.chance)
        case "left" if is_flat and stack:
            return Sighting(Doubt(Reason.TAKEN_OUT, cell, stack[-1].id, values={"color": stack[-1].color}), 0.5)
        case "left" if before and change.chance < SURE:
            return Sighting(ask(Reason.FELL_UNDER, landed, before.color), 1 - change.chance)
    return None


def _chance_of_color(disc: Disc) -> float:
    """A lead counts for less when even the likest face is a poor likeness."""
    by_its_look = chance(12 * disc.lead - 10 * max(0.0, disc.misfit - GOOD_FIT))
    return min(by_its_look, TRIAL_CHANCE) if isinstance(disc.face, TaughtFace) and disc.face.on_trial else by_its_look
