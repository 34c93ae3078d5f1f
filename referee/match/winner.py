"""Carries the probabilities of the camera's rival stories through the rules, to the one question that matters."""

from collections.abc import Sequence
from dataclasses import replace

from referee.rules.log import Doubt, Entry
from referee.rules.ruling import WINNER_RISK, Ruling, changes_winners
from referee.vision.watcher import Rival, Sighting


def questions_on_the_winner(rivals: Sequence[Rival], ruling: Ruling, log: Sequence[Entry]) -> list[Sighting]:
    """None if the winner is all but certain, or is in question already. Else the fewest that give another winner."""

    def is_upset_by(questions: Sequence[Sighting]) -> bool:
        return changes_winners(ruling.state, log, [one.what for one in questions if isinstance(one.what, Doubt)])

    if ruling.deciding or sum(rival.chance for rival in rivals) < WINNER_RISK:
        return []
    upsets = [rival for rival in rivals if is_upset_by(rival.questions)]
    if (risk := sum(rival.chance for rival in upsets)) < WINNER_RISK:
        return []
    questions = upsets[0].questions
    needed = next(([one] for one in questions if is_upset_by([one])), list(questions))
    return [replace(one, confidence=1 - risk) for one in needed if not (one.receipt and one.receipt.doubt_id)]
