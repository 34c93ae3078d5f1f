"""The one place where the games are registered."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from calibration.file import MOST_COLORS, Calibration
from referee.errors import RefereeError
from referee.games.kiwis.rules import KiwiState
from referee.games.splash.rules import SplashState
from referee.language import tr, tr_later
from referee.rules.setup import MOST_PIECES, SHAPES, Setup
from referee.rules.state import State
from referee.rules.words import LONGEST_NAME, is_name, name_key, same_name, tidy
from referee.vision.watcher import Learner, Table


@dataclass(frozen=True)
class Needs:
    """What a game's calibration holds besides its colours."""

    grid: bool = False
    rabbits: bool = False


@dataclass(frozen=True)
class Game:
    name: str
    """Also the name of its board view among the page's scripts."""
    title: str
    sought: str
    """What has to be in view before anything can be called."""
    needs: Needs
    rules: type[State]
    learn: Callable[[Calibration], Table]
    uncalibrated: Callable[[Sequence[str]], Learner] | None = None
    """A table that learns the pieces as they land, given the colours' names if they are known."""


# Each game's vision is imported when it is first wanted, which spares a Pi the other game's start-up time and memory.
def _kiwi_table(calibration: Calibration) -> Table:
    from referee.games.kiwis.calibration.table import KiwiTable

    return KiwiTable(calibration)


def _kiwi_learner(names: Sequence[str]) -> Learner:
    from referee.games.kiwis.uncalibrated.table import KiwiLearner

    return KiwiLearner(names)


def _splash_table(calibration: Calibration) -> Table:
    from referee.games.splash.calibration.table import SplashTable

    return SplashTable(calibration)


GAMES = {
    game.name: game
    for game in (
        Game("kiwis", "Flying Kiwis", tr_later("the box"), Needs(grid=True), KiwiState, _kiwi_table, _kiwi_learner),
        Game(
            "splash", "Splish Splash Catapult", tr_later("the rabbits"), Needs(rabbits=True), SplashState, _splash_table
        ),
    )
}


def game_named(name: str) -> Game:
    if name not in GAMES:
        raise RefereeError(
            tr("There is no game called {name!r}; choose {choices}.", name=name, choices=" or ".join(GAMES))
        )
    return GAMES[name]


def learn(calibration: Calibration) -> Table:
    """Works out the table's look from the calibration's photos, or refuses and names the photo and the remedy."""
    try:
        return game_named(calibration.game).learn(calibration)
    except RefereeError as error:
        raise RefereeError(str(error)) from error


def check_setup(setup: Setup) -> Setup:
    """Refuses a set-up that makes no game."""
    allowed = game_named(setup.game).rules.player_range
    if setup.players and len(setup.players) not in allowed:
        raise RefereeError(
            tr("This game is for {fewest} to {most} players; name that many.", fewest=allowed[0], most=allowed[-1])
        )
    check_names(setup.players)
    for name in setup.names.values():
        check_names([name])
    if not setup.win or not set(setup.win) <= set(SHAPES):
        raise RefereeError(tr("The winning shapes must be one or more of {shapes}.", shapes=", ".join(SHAPES)))
    if setup.first < 0 or (setup.players and setup.first >= len(setup.players)):
        raise RefereeError(tr("The player chosen to start is not in the game; choose one of the players."))
    if not all(1 <= count <= MOST_PIECES for count in (*setup.kiwis.values(), setup.balloons, setup.rabbits)):
        raise RefereeError(tr("A piece count is out of range; give a number from 1 to {most}.", most=MOST_PIECES))
    return setup


def check_names(names: Iterable[str]) -> None:
    earlier = set[str]()
    for name in names:
        if not name.strip() or len(name) > LONGEST_NAME:
            raise RefereeError(
                tr("A name is empty or too long; give each one 1 to {most} characters.", most=LONGEST_NAME)
            )
        if name_key(name) in earlier:
            raise RefereeError(tr("{name!r} is listed twice; give every player a name of their own.", name=name))
        earlier.add(name_key(name))


def check_printable(names: Iterable[str]) -> None:
    """For names as they are typed. Stored games may hold others."""
    for name in names:
        if not is_name(name):
            raise RefereeError(
                tr("The name {name!r} is invisible or holds a control character; type it again.", name=name)
            )


def agree(setup: Setup, colors: Iterable[str]) -> Setup:
    """Checks a set-up against its game, and spells the colours in it as the calibration does.

    With no `colors` (they are yet to be learned), any names will do.
    """
    rules, known = game_named(setup.game).rules, list(colors)
    if max(len(setup.names), len(setup.kiwis)) > MOST_COLORS:
        raise RefereeError(
            tr("A game has at most {most} colours; give names and counts only for those in play.", most=MOST_COLORS)
        )
    check_setup(setup)
    check_printable((*setup.players, *setup.names.values()))

    def spelled(name: str) -> str:
        if not (rules.players_are_colors and known):
            return tidy(name)
        for color in known:
            if same_name(color, name):
                return color
        raise RefereeError(
            tr(
                "The calibration has no colour called {name!r}; choose from {choices}.",
                name=name,
                choices=", ".join(known),
            )
        )

    return replace(
        setup,
        players=tuple(map(spelled, setup.players)),
        names={spelled(player): tidy(name) for player, name in setup.names.items()},
        kiwis={spelled(color): count for color, count in setup.kiwis.items()},
    )
