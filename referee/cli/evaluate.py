"""`referee evaluate`."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from referee.cli.options import JsonOption, LearnOption
from referee.cli.text import say
from referee.errors import RefereeError
from referee.rules.words import cell_name, counted

if TYPE_CHECKING:
    from referee.benchmark.evaluation.scoring import Score
    from referee.benchmark.evaluation.truth import TrueCall


def evaluate(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="FOLDER", help="Folders with truth.json and recordings, or wrong calls' zip files."),
    ],
    only: Annotated[
        list[str] | None, typer.Option(metavar="WORD", help="Keep the recordings with this name or these conditions.")
    ] = None,
    learn: LearnOption = False,
    as_json: JsonOption = False,
) -> None:
    """Score the referee on recordings whose truth is known."""
    from referee.benchmark.evaluation.reported import ReportedGame
    from referee.benchmark.evaluation.scoring import score_refusal, score_replay, summary
    from referee.benchmark.evaluation.truth import KnownSetup, TableRefusedError
    from referee.records.evidence.archive import is_archive

    scores: list[tuple[str, Score]] = []
    groups: dict[str, list[Score]] = {}
    for known in [ReportedGame.load(path) if is_archive(path) else KnownSetup.load(path) for path in folders]:
        for name, game in known.truth.recordings.items():
            if set(only or ()) <= {name, Path(name).stem, game.conditions}:
                try:
                    score = score_replay(known.replay(name, learn=learn), game)
                except TableRefusedError as refusal:
                    score = score_refusal(game, str(refusal))
                scores.append((known.label(name), score))
                for group in {known.truth.game, f"{known.truth.game} {game.conditions}".strip()}:
                    groups.setdefault(group, []).append(score)
                for line in () if as_json else _account(known.label(name), score):
                    say(line)
    if not scores:
        raise RefereeError("No recording has every word given with --only", "give fewer, such as --only video.")
    totals = {group: summary(groups[group]) for group in sorted(groups)}
    total = summary([score for _, score in scores])
    if as_json:
        print(json.dumps({"recordings": [_row(*scored) for scored in scores], "groups": totals, "total": total}))
        return
    print()
    for band in total["by_confidence"]:
        share = f"{band['right'] / band['calls']:.1%} of {counted(band['calls'], 'call')} right"
        say(f"confidence {band['from']:.0%} to {band['to']:.0%} (mean {band['mean']:.1%}): {share}")
    for group, figures in (*totals.items(), ("all", total)):
        say(f"{group}: {_in_words(figures)}")


def _row(name: str, score: "Score") -> dict[str, object]:
    from referee.benchmark.evaluation.scoring import summary
    from referee.records.game_json import doubt_json

    details = {"wrong": [one.as_json() for one in score.wrong], "asked": list(map(doubt_json, score.doubts))}
    spoken = [{"frame": frame, "text": text} for frame, text in score.questions]
    words = {"spoken": spoken, "announcement": score.announcement, "refusal": score.refusal}
    return {"name": name, **summary([score]), **words, **details}


def _account(name: str, score: "Score") -> Iterator[str]:
    from referee.benchmark.evaluation.scoring import summary
    from referee.games.questions import question

    yield f"{name}: {_in_words(summary([score]))}"
    if score.refusal:
        yield f"  not calibrated: {score.refusal}"
        return
    for wrong in score.wrong:
        yield f"  wrong call: it was {_call(wrong.true)}; the referee said {_call(wrong.said)}"
    for asked in score.doubts:
        yield f"  doubt at frame {asked.frame}: {question(asked.doubt)}"
    for frame, text in score.questions:
        yield f"  asked aloud at frame {frame}: {text}"
    if not score.verdict_right:
        yield f"  wrong verdict: {score.announcement}"


def _call(call: "TrueCall | None") -> str:
    if call is None:
        return "nothing"
    words = [
        call.color or "a balloon off the table",
        call.cell and f"in {cell_name(call.cell)}",
        call.player and f"by {call.player}",
        call.hit is not None and ("(hit)" if call.hit else "(miss)"),
        call.collected and f"taking {call.collected}",
        f"at frame {call.frame}",
    ]
    return " ".join(word for word in words if isinstance(word, str))


def _in_words(figures: Mapping[str, Any]) -> str:
    parts = [
        f"{figures['accuracy']:.2%} of {counted(figures['calls'], 'call')} right ({figures['wrong_calls']} wrong)",
        f"verdicts {figures['right_verdicts']}/{figures['games']}",
        f"{counted(figures['right_winners'], 'right winner')} ({figures['right_winners_outright']} outright)",
        counted(figures["doubts"], "doubt"),
        f"{counted(figures['questions'], 'question')} asked aloud",
    ]
    if figures["withdrawn_winners"]:
        parts.append(f"{counted(figures['withdrawn_winners'], 'wrong winner')} announced and taken back")
    if figures["right_verdicts"] < figures["games"]:
        parts += [
            counted(figures["false_wins"], "false win"),
            f"{counted(figures['wrong_winners'], 'wrong winner')} outright",
            f"{figures['silently_wrong']} wrong with no doubt",
        ]
    for key, words in (("p95_delay_ms", "p95 delay"), ("slowest_win_ms", "slowest win")):
        if figures[key] is not None:
            parts.append(f"{words} {figures[key]} ms")
    return ", ".join(parts)
