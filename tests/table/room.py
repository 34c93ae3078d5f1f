"""A game flow on a simulated clock, with scripted tables unless it is given others."""

from referee.games.sentences import announcement
from referee.records.storage.checkpoint import Checkpoint
from referee.records.storage.games import Games
from referee.settings import PlaySettings
from referee.sources.frame import Frame
from referee.sources.realtime import Capture
from referee.table.game_flow import GameFlow
from referee.table.host import Host
from referee.table.voice.phrases import Phrases
from tests.table.scripted import PICTURE, StillCamera, scripted_tables


class Room:
    def __init__(self, state_dir, tables=None, capture=None):
        self.state_dir, self.said, self.index = state_dir, [], 0
        self.capture = capture or Capture(StillCamera())
        self._switch_on(tables or scripted_tables())

    def _switch_on(self, tables):
        self.tables = tables
        self.box, self.rabbits = (getattr(tables.by_game.get(game), "table", None) for game in ("kiwis", "splash"))
        games = Games(self.state_dir)
        stores = games, Checkpoint(self.state_dir), Host(games, Phrases())
        self.flow = GameFlow(tables, *stores, self.capture, Phrases(), PlaySettings())
        self.flow.say = self.said.append
        self.flow.resume(self.index / 10)

    def restart(self, tables=None):
        """As after `kill -9`: only what is on the disk is kept. Scripted tables look as they did."""
        self.flow.games.close()
        if tables is None:
            tables = scripted_tables()
            tables["kiwis"].table.view, tables["splash"].table.view = self.box.view, self.rabbits.view
        self._switch_on(tables)

    def wait(self, seconds, camera=True, step=1):
        """`step` is in tenths of a second."""
        for _ in range(round(seconds * 10 / step)):
            self.index += step
            self.flow.tick(self.index / 10)
            if camera:
                self.flow.see(Frame(PICTURE, self.index, self.index / 10))

    def see(self, frame):
        self.flow.tick(self.index / 10)
        self.flow.see(frame)

    def heard(self):
        """Leaves out what only fills a silence."""
        texts = [line.text for line in self.said if line.text and not line.aside]
        self.said.clear()
        return texts

    def history(self):
        """Every stored round's result in words, oldest first."""
        games = self.flow.games
        return [announcement(game.ruling()) for game in games.readable(games.ids()[::-1])]

    @property
    def ruling(self):
        return self.flow.current.match.ruling
