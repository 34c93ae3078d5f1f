"""Watches the table between rounds, for the launch that starts the next."""

from copy import copy

from referee.games import GAMES
from referee.match import Match, Update
from referee.rules.log import Askew, BoxSeen, Doubt, Finished, Landed, Missed, Thrown
from referee.rules.reasons import Reason
from referee.rules.setup import Setup
from referee.sources.frame import Frame
from referee.table.game_tables import GameTable
from referee.vision.watcher import Sighting

# Each player's first shot may have come unseen or under a hand. More pieces than this are left over from something.
MOST_EARLY_PIECES = 4
# A piece that came to lie beside the box this soon before the first one in it was a shot. Earlier, it was put there.
MISS_SECONDS = 5.0


class LaunchWatch:
    """Its match has seen the table all along, so the round goes on from it and need not find the table again."""

    def __init__(self, table: GameTable, match: Match | None = None, *, after_clearing: bool = False) -> None:
        """It goes on from `match`, if the pieces on the table are that one's."""
        self._table = table
        self._begin(match, after_clearing=after_clearing)

    def _begin(self, match: Match | None = None, *, after_clearing: bool) -> None:
        setup = GAMES[self._table.game].options.unwinnable(Setup(self._table.game))
        self.match = match.under(setup) if match else Match(setup, self._table.watcher, after_clearing=after_clearing)
        self.must_be_cleared = False
        """No launch starts a round until what lies on the table has gone."""
        self.bare: tuple[Match, Frame] | None = None
        """The last picture of the bare table and the match as it stood then, for the evidence of the first call."""
        self.is_ignoring_play = False
        self._misses: list[tuple[float, Sighting]] = []

    def see(self, frame: Frame) -> Update | None:
        """Returns what this frame brought, if a round starts with it."""
        match, before = self.match, self.match.ruling.state
        sightings = match.look(frame)
        view = match.watcher.view
        is_bare = view.status == "watching" and view.clear and not (view.moving or view.is_stale)
        is_cleared = any(isinstance(one.what, Finished) for one in sightings)
        if is_cleared or (is_bare and before.has_begun and not sightings):
            self._begin(after_clearing=True)
            return None
        if not before.has_begun:
            sightings = self._from_the_first_piece(sightings, frame.time)
        update = match.write(sightings)
        if is_bare and not match.ruling.state.has_begun:
            match.time, self.must_be_cleared = 0.0, False
            self.bare = copy(match), frame
        if not _is_plain_launch(sightings):
            return None
        self.is_ignoring_play = self.must_be_cleared or before.pieces_lying > MOST_EARLY_PIECES
        return None if self.is_ignoring_play else update

    def _from_the_first_piece(self, sightings: list[Sighting], time: float) -> list[Sighting]:
        """What happens around a bare table belongs to no round."""
        self._misses = [(when, miss) for when, miss in self._misses if time - when < MISS_SECONDS]
        if any(isinstance(one.what, Landed | Askew | Thrown) for one in sightings):
            return [*(miss for _, miss in self._misses), *sightings]
        self._misses += [(time, one) for one in sightings if isinstance(one.what, Missed)]
        return [one for one in sightings if isinstance(one.what, BoxSeen)]


def _is_plain_launch(sightings: list[Sighting]) -> bool:
    """Whether a piece was seen to arrive by itself: it was not found lying there, and no hand put it down."""
    doubts = (one.what if isinstance(one.what, Doubt) else one.doubt for one in sightings)
    if {Reason.ALREADY_THERE, Reason.BALLOONS_EARLY, Reason.PUT_DOWN} & {doubt.reason for doubt in doubts if doubt}:
        return False
    calls = (one.what for one in sightings)
    return any(isinstance(what, Askew | Thrown) or (isinstance(what, Landed) and not what.under_hand) for what in calls)
