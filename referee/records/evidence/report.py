"""`referee replay --report`: one page with each round's verdict, timeline and evidence. It has no script."""

from collections.abc import Iterable, Iterator, Mapping
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from referee.errors import os_errors
from referee.games import game_named
from referee.games.questions import question
from referee.games.sentences import announcement, explanation, player_name
from referee.language import color_name, current, tr, tr_later
from referee.match import Match, Step
from referee.records.evidence.call_pictures import CallPictures
from referee.records.evidence.footage import Footage
from referee.records.evidence.picture_names import Side, closeup_name, embedded, table_frames, table_name
from referee.records.evidence.timeline import TimelineLine, timeline
from referee.records.evidence.winning_shot import keep_winning_shot, winning_shot
from referee.records.game_json import game_json
from referee.records.moment import MatchSnapshot
from referee.records.storage.pictures import GameFolder, PictureStore
from referee.rules.log import Observation
from referee.rules.words import capital, cell_name
from referee.vision.watcher import Table

SLOWER = 4
# The pictures wait on the disk, among them the clips that the winning shot is cut from.
MOST_WAITING_BYTES = 500 * 10**6
CAPTIONS: dict[Side, str] = {"before": tr_later("Before"), "after": tr_later("After"), "gap": tr_later("Measured")}
UNKNOWN_COLOR = (190, 185, 180)


def reported(steps: Iterable[Step], table: Table, out: Path) -> Iterator[Step]:
    """Passes the steps on, and writes the page after the last. What came before a damaged frame is written too."""
    done: list[str] = []
    round = None
    with TemporaryDirectory() as scratch:
        store = PictureStore(Path(scratch), MOST_WAITING_BYTES)
        try:
            for step in steps:
                if round is None or round.match is not step.match:
                    done += [round.html()] if round else []
                    round = _RoundReport(step.match, table, GameFolder(store, len(done) + 1))
                round.see(step)
                yield step
        finally:
            if round:
                _write(out, game_named(round.match.setup.game).title, [*done, round.html()])


def _write(out: Path, title: str, rounds: list[str]) -> None:
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    style = Path(__file__).with_suffix(".css").read_text("utf-8")
    name, subtitle = tr("{game}: the referee’s report", game=title), tr("The referee’s report")
    page = (
        f'<!doctype html><html lang="{current().code}"><meta charset="utf-8"><title>{name}</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<style>{style}</style><main><h1>{title}<small>{subtitle}</small></h1>{''.join(rounds)}</main>"
    )
    with os_errors("Cannot write {path} ({cause})", "choose another place.", path=out):
        out.write_text(page, "utf-8", "replace")


class _RoundReport:
    def __init__(self, match: Match, table: Table, folder: GameFolder) -> None:
        self.match, self._table, self._number = match, table, folder.game
        self._folder, self._pictures, self._footage = folder, CallPictures(folder), Footage(folder)
        self._photos = False

    def see(self, step: Step) -> None:
        self._photos = step.frame.still
        snapshot = MatchSnapshot.of(step.match, step.frame, step.update)
        self._pictures.see(snapshot)
        self._footage.see(snapshot)

    def html(self) -> str:
        facts: dict[str, Any] = game_json(self.match.ruling)
        parts = (self._verdict(), f'<div class="views">{self._shot()}{self._last_picture()}</div>')
        return f"<article>{''.join(parts)}{self._stacks(facts)}{self._timeline()}</article>"

    def _verdict(self) -> str:
        ruling, setup = self.match.ruling, self.match.setup
        scores = (ruling.outcome.scores if ruling.outcome else None) or {}
        chips = "".join(
            f"<li {self._paint(player)}><bdi>{escape(player_name(setup, player))}</bdi><b>{score}</b></li>"
            for player, score in scores.items()
        )
        unsure = {one.id: tr("Not sure: {question}", question=question(one.doubt)) for one in ruling.doubts}
        doubts = "".join(f'<p><a href="#{self._anchor(id)}">{escape(text)}</a></p>' for id, text in unsure.items())
        number = tr("Round {number}", number=self._number)
        label = f"<small>{number}</small>" if self._number > 1 else ""
        words = escape(announcement(ruling) or tr("The game was not finished."))
        why = "".join(f"<p>{escape(sentence)}</p>" for sentence in explanation(ruling.state))
        details = f'<ul class="scores">{chips}</ul><div class="why">{why}</div>{doubts}'
        return f'<header class="card verdict">{label}<h2>{words}</h2>{details}</header>'

    def _shot(self) -> str:
        self._footage.flush()
        keep_winning_shot(self._folder, self.match.ruling)
        if not (shot := winning_shot(self._folder, self.match.ruling)):
            return ""
        frames = shot.frames
        seconds = SLOWER * (frames[-1].time - frames[0].time)
        reel = "".join(f'<img alt="" src="{frame.picture}">' for frame in frames)
        film = f'<div class="film"><div style="--frames:{len(frames)};--seconds:{seconds:.2f}s">{reel}</div></div>'
        caption = tr("The winning shot, in slow motion")
        return f'<figure class="card">{film}<figcaption>{caption}</figcaption></figure>'

    def _last_picture(self) -> str:
        outcome = self.match.ruling.outcome
        frames = [frame for frame in table_frames(self._folder.names()) if not outcome or frame <= outcome.frame]
        return self._figure(table_name(frames[-1]), tr("The table at the end"), "card") if frames else ""

    def _stacks(self, facts: Mapping[str, Any]) -> str:
        winning, crates = (facts["result"] or {}).get("cells", []), []
        for row, stacks in enumerate(facts.get("stacks", ())):
            for column, colors in enumerate(stacks):
                pieces = "".join(map(self._piece, colors, facts["stack_ids"][row][column]))
                kind = "card winning" if [row, column] in winning else "card"
                crates += [f'<li class="{kind}"><b>{cell_name((row, column))}</b>{pieces}</li>'] if pieces else []
        heading, hint = tr("The stacks"), tr("Bottom first, each piece as it was seen landing")
        title = f"<h3>{heading}<small>{hint}</small></h3>"
        return f'{title}<ul class="stacks">{"".join(crates)}</ul>' if crates else ""

    def _piece(self, color: str, id: int) -> str:
        picture = self._figure(closeup_name(id, "after"), capital(color_name(color))) or escape(color_name(color))
        return f'<a href="#{self._anchor(id)}" {self._paint(color)}>{picture}</a>'

    def _timeline(self) -> str:
        calls: dict[int | None, Observation] = {one.call.id: one.call.what for one in self.match.ruling.state.events}
        told, items = set[int | None](), []
        for change in timeline(self.match.setup, self.match.log):
            when = (
                tr("Photo {number}", number=change.frame)
                if self._photos
                else tr("{seconds:.1f} s", seconds=change.time)
            )
            for line in change.lines:
                items.append(self._line(line, when, calls.get(line.id), line.id not in told))
                told.add(line.id)
        heading = tr("Timeline")
        return f'<h3>{heading}</h3><ol class="timeline">{"".join(items)}</ol>'

    def _line(self, line: TimelineLine, when: str, call: Observation | None, first_mention: bool) -> str:
        anchor = pictures = ""
        if line.id and first_mention:
            anchor = f'id="{self._anchor(line.id)}"'
            pictures = "".join(self._figure(closeup_name(line.id, side), tr(text)) for side, text in CAPTIONS.items())
        measured = call and game_named(self.match.setup.game).words.measurement(call)
        gap = f"<small>{measured}</small>" if measured else ""
        words = f"<p><time>{when}</time>{escape(line.text)}{gap}</p>"
        paint = self._paint(getattr(call, "color", None))
        return f'<li {anchor} class="card {line.kind}" {paint}>{words}<div class="pictures">{pictures}</div></li>'

    def _figure(self, name: str, caption: str, kind: str = "") -> str:
        if not (jpeg := self._folder.read(name)):
            return ""
        picture = f'<img alt="" src="{embedded(jpeg)}">'
        return f'<figure class="{kind}">{picture}<figcaption>{escape(caption)}</figcaption></figure>'

    def _paint(self, color: str | None) -> str:
        red, green, blue = map(int, self._table.swatches.get(color or "", UNKNOWN_COLOR))
        return f'style="--paint:rgb({red} {green} {blue})"'

    def _anchor(self, id: int) -> str:
        return f"call-{self._number}-{id}"
