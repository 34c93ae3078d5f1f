"""Who throws, and with how many pieces, from round to round."""

from collections.abc import Collection
from dataclasses import replace

from referee.games.options import Options
from referee.games.splash.rules import UNNAMED_PLAYERS, SplashState, seats_for
from referee.rules.setup import Setup


class SplashOptions(Options[SplashState]):
    def piece_counts(self, setup: Setup) -> Collection[int]:
        return setup.balloons, setup.rabbits

    def for_newcomers(self, last: Setup) -> Setup:
        """How many rabbits the box still has is true for any family."""
        return Setup(last.game, rabbits=last.rabbits)

    def once_more(self, last: SplashState, colors: Collection[str]) -> Setup:
        return replace(last.setup, players=last.seats, first=(last.setup.first + 1) % len(last.seats))

    def seats(self, count: int, state: SplashState) -> tuple[str, ...]:
        return seats_for(count, state.players)

    def is_a_guess(self, state: SplashState) -> bool:
        return set(state.players) <= set(UNNAMED_PLAYERS)
