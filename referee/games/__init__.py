"""The one place where the games are registered, and the checks of a set-up and a calibration for any of them."""

from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module

from calibration.file import MOST_COLORS, Calibration
from referee.errors import tr_error
from referee.games.game import Game
from referee.games.photo_checks import check_photos
from referee.rules.setup import MOST_PIECES, Setup
from referee.rules.words import LONGEST_NAME, is_name, name_key, same_name, tidy
from referee.vision.watcher import Table

NAMES = ("kiwis", "splash")
GAMES: dict[str, Game] = {name: import_module(f"referee.games.{name}.game").GAME for name in NAMES}
USUAL_GAME = NAMES[0]


def game_named(name: str) -> Game:
    if name not in GAMES:
        raise tr_error("There is no game called {name!r}", "choose {choices}.", name=name, choices=" or ".join(GAMES))
    return GAMES[name]


def learn(calibration: Calibration) -> Table:
    """Works out the table's look from the calibration's photos, or refuses and names the photo and the remedy."""
    return game_named(calibration.game).learn(calibration)


def check_calibration(calibration: Calibration) -> None:
    """For new photos. Refuses whatever cannot be learned, too, and a table that fails to read its own photos."""
    game = game_named(calibration.game)
    check_photos(calibration, game.learn, game.photo_checks())


def check_setup(setup: Setup) -> Setup:
    """Refuses a set-up that makes no game."""
    game = game_named(setup.game)
    allowed = game.rules.player_range
    if setup.players and len(setup.players) not in allowed:
        raise tr_error(
            "This game is for {fewest} to {most} players", "name that many.", fewest=allowed[0], most=allowed[-1]
        )
    check_names(setup.players)
    for name in setup.names.values():
        check_names([name])
    game.options.check(setup)
    if setup.first < 0 or (setup.players and setup.first >= len(setup.players)):
        raise tr_error("The player chosen to start is not in the game", "choose one of the players.")
    if not all(1 <= count <= MOST_PIECES for count in game.options.piece_counts(setup)):
        raise tr_error("A piece count is out of range", "give a number from 1 to {most}.", most=MOST_PIECES)
    return setup


def check_names(names: Iterable[str]) -> None:
    earlier = set[str]()
    for name in names:
        if not name.strip() or len(name) > LONGEST_NAME:
            raise tr_error("A name is empty or too long", "give each one 1 to {most} characters.", most=LONGEST_NAME)
        if name_key(name) in earlier:
            raise tr_error("{name!r} is listed twice", "give every player a name of their own.", name=name)
        earlier.add(name_key(name))


def check_printable(names: Iterable[str]) -> None:
    """For names as they are typed. Stored games may hold others."""
    for name in names:
        if not is_name(name):
            raise tr_error("The name {name!r} is invisible or holds a control character", "type it again.", name=name)


def agree(setup: Setup, colors: Iterable[str]) -> Setup:
    """Checks a set-up against its game, and spells the colours in it as the calibration does.

    With no `colors` (they are yet to be learned), any names will do.
    """
    game, known = game_named(setup.game), list(colors)
    if max(len(setup.names), len(game.options.piece_counts(setup))) > MOST_COLORS:
        raise tr_error(
            "A game has at most {most} colours", "give names and counts only for those in play.", most=MOST_COLORS
        )
    check_setup(setup)
    check_printable((*setup.players, *setup.names.values()))

    def spelled(name: str) -> str:
        if not (game.rules.players_are_colors and known):
            return tidy(name)
        for color in known:
            if same_name(color, name):
                return color
        raise tr_error(
            "The calibration has no colour called {name!r}",
            "choose from {choices}.",
            name=name,
            choices=", ".join(known),
        )

    names = {spelled(player): tidy(name) for player, name in setup.names.items()}
    return game.options.respelled(replace(setup, players=tuple(map(spelled, setup.players)), names=names), spelled)
