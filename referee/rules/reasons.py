"""Why the referee is unsure. The values are saved in logs and shown in JSON: add to them, and never rename one."""

from collections.abc import Mapping
from enum import Enum, StrEnum, auto
from itertools import takewhile
from typing import TypeAlias

Values: TypeAlias = Mapping[str, str | int | float | tuple[str, ...]]
"""What a reason's sentence is about: `color`, `rival`, `colors`, `count`, `expected`, `seconds`, `crates`
or `photo`."""


class Reason(StrEnum):
    # Part of the table went unread, so a piece may have landed unseen.
    GAP = "gap"
    RESTARTED = "restarted"
    FROZEN = "frozen"
    DARK = "dark"
    GRAINY = "grainy"
    BLURRED = "blurred"
    SMEARED = "smeared"
    COLORLESS = "colorless"
    COVERED = "covered"
    HAND = "hand"
    WRONG_BOX = "wrong_box"
    RESTLESS = "restless"
    LOST = "lost"
    UNEXPLAINED = "unexplained"
    SHAKY = "shaky"
    PHOTO_SKIPPED = "photo_skipped"
    PHOTO_MISSING = "photo_missing"

    # A kiwi.
    ALREADY_THERE = "already_there"
    SEVERAL_AT_ONCE = "several_at_once"
    LEANING = "leaning"
    KIWI_COLOR = "kiwi_color"
    ANOTHER_KIWI = "another_kiwi"
    POSTURE = "posture"
    FELL_UNDER = "fell_under"
    TAKEN_OUT = "taken_out"
    UNDER_HAND = "under_hand"
    NONE_LEFT = "none_left"
    GROUP_UNCLEAR = "group_unclear"

    # A balloon.
    TOUCHING = "touching"
    CLEAR = "clear"
    BALLOON_COLOR = "balloon_color"
    THROWN = "thrown"
    PUT_DOWN = "put_down"
    FLEW_OFF = "flew_off"
    ORDER = "order"
    UNSEEN_HIT = "unseen_hit"
    PICKED_UP = "picked_up"
    LEFT_LYING = "left_lying"
    BALLOONS_EARLY = "balloons_early"
    BALLOONS_MISSING = "balloons_missing"
    RABBITS_MISSING = "rabbits_missing"
    FLIPPED = "flipped"
    ONE_TOO_MANY = "one_too_many"
    THROWER = "thrower"

    # A remark, which needs no answer.
    PUT_BACK = "put_back"
    PICK_UP = "pick_up"

    WORDED = "worded"
    """Its `text` is the whole sentence. Only the migration of version 1's logs gives it."""


UNSEEN = frozenset(takewhile(Reason.ALREADY_THERE.__ne__, Reason))
"""The reasons of the first kind. While one is open, any result is provisional."""


class Refusal(Enum):
    """Why the players cannot enter a call."""

    OTHER_GAME = auto()
    NOT_PLAYING = auto()
    NO_SUCH_CRATE = auto()
    HIT_WITHOUT_COLOR = auto()
    PLAYER_COUNT = auto()
    NO_SUCH_PLAYER = auto()
