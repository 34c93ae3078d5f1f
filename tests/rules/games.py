"""Small builders for logs."""

from referee.games import check_setup
from referee.games.kiwis.rules import KiwiState
from referee.games.splash.rules import SplashState
from referee.records.game_json import game_json
from referee.rules.log import Correction, Entry, Landed, Thrown
from referee.rules.ruling import judge
from referee.rules.setup import Setup


def log_of(*moments):
    """Each argument is one frame: an observation or correction, or a list of them."""
    entries = []
    for frame, moment in enumerate(moments):
        for what in moment if isinstance(moment, list) else [moment]:
            by = "players" if isinstance(what, Correction) else "camera"
            entries.append(Entry(len(entries) + 1, frame, float(frame), what, by=by))
    return entries


def kiwis(*moments, players=("pink", "blue"), **house_rules):
    return game_json(judge(KiwiState, check_setup(Setup("kiwis", players, **house_rules)), log_of(*moments)))


def splash(*moments, players=("ada", "bo"), **house_rules):
    return game_json(judge(SplashState, check_setup(Setup("splash", players, **house_rules)), log_of(*moments)))


def lands(color, crates):
    """`lands("pink", "A1 B3")` is two landings."""
    return [Landed((int(crate[1:]) - 1, ord(crate[0]) - ord("A")), color) for crate in crates.split()]


def hit(color):
    return Thrown(color, hit=True)


def miss(color):
    return Thrown(color)
