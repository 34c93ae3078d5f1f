"""One thing for the loudspeaker to play."""

from dataclasses import dataclass

from referee.games.commentary import Effect

COUNTDOWN = "countdown"
COUNTDOWN_SECONDS = 3


@dataclass(frozen=True)
class SpokenLine:
    text: str
    urgent: bool = False
    """It cuts in, and whatever was waiting to be said is dropped."""
    phrase: str = ""
    about: tuple[str, ...] = ()
    """The player's name and colour, and the game. A family's recording can be for any one of them."""
    effect: Effect | None = None
    """Plays at once, even while something else is being said."""
    fanfare: bool = False
    """Follows the words."""
    aside: bool = False
    """It only fills a silence, and is dropped if there is none."""
    news: bool = False
    """It tells what has just happened, so whatever was still to be said about earlier play is dropped."""
    kept: bool = False
    """No news drops it or cuts it off."""
    topic: str = ""
    """It replaces a line on the same topic that is still waiting."""


def beats(countdown: str) -> list[tuple[int, str]]:
    """The second at which each part of the countdown begins. A sentence with no commas gets the last two."""
    parts = [part.strip() for part in countdown.rsplit(",", COUNTDOWN_SECONDS)]
    return list(enumerate(parts, COUNTDOWN_SECONDS + 1 - len(parts) if len(parts) > 1 else COUNTDOWN_SECONDS - 2))
