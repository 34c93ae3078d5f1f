"""What counts for or against a story. Each value is in log odds, and is where the fit in `odds.json` starts from."""

from referee.vision.odds import Cue, Cues


class SplashCue(Cue):
    # How much a candidate looks like a balloon. Every story in which it is one has this.
    LOOK = 1.6
    # How much more it looks like another colour than the one that the story gives it.
    OTHER_COLOR = -1.0
    # The story calls it against the measured gap. The amount grows slowly with the gap, since errors have a long tail.
    AGAINST_GAP = -1.0
    # It is a hit although a narrow gap shows, as it does beside a border in the table's colour.
    UNSEEN_BORDER = -4.0

    # It was thrown, and is what the latest flight brought.
    LANDED = -4.0
    # That flight was followed to where it lies.
    FOLLOWED = 5.0
    # That flight is still going on.
    STILL_FLYING = -3.0
    # It was read so long after that flight that it must have lain hidden.
    LANDED_UNSEEN = -5.0
    # It was thrown, and no flight was seen.
    NO_FLIGHT = -3.0
    # It was seen to come a long way all the same, or to rock.
    ROLLED = 2.0
    # It was a dud, which dropped in front of the catapult and so lies on its thrower's side.
    DUD = 1.0
    # It was thrown between two photos or in a blind spell.
    UNWATCHED = 1.0
    # It was thrown before the first picture.
    EARLY = -2.0
    # It is not the first throw in one picture, or within a moment of the last.
    AT_ONCE = -3.0
    # It was thrown, and lies far from the rabbits.
    THROWN_FAR = -2.0
    # It is said to be in play, and lies far out on something else, such as a catapult or a pile.
    CROWDED = -5.0
    # It is a throw after the game's last.
    ONE_TOO_MANY = -5.0

    # A flight was no throw. It is paid for at its end, so that a story which waits for the balloon is not behind.
    FALSE_FLIGHT = -7.0
    # A flight that was a throw was fast for only a short way.
    SHORT_FLIGHT = -3.0
    # A flight that was a throw began with a hand in the way, and so may have been that hand or in it.
    FLEW_BY_HAND = -6.0
    # It brought no balloon, and so left the picture.
    FLEW_OFF = -5.5
    # The same, if it was last seen at the picture's far edge and no hand was near.
    FLEW_OUT = -2.0
    # Nothing at all was seen of a throw.
    UNSEEN_THROW = -7.5

    # How much likelier a struck balloon is to go so far than to land anywhere.
    SLID = 1.0
    # It shows the colour of the one that left, as any balloon does about one time in five.
    SAME_COLOR = 1.5
    # It was knocked over.
    FLIPPED = -4.5
    # The place that it is said to have left cannot be read yet. It counts twice if that is not close by.
    LEFT_UNSEEN = -2.0
    # The one that left went under a hand, and this came with none.
    TAKEN_NOT_STRUCK = -4.0

    # A hand put it down.
    PUT_DOWN = -4.5
    # The same, where no hand was seen.
    PUT_DOWN_UNSEEN = -10.0
    # It was put down far from the rabbits, where supplies and piles are.
    PUT_DOWN_FAR = 4.0
    # It was put down, and yet was seen to come a long way by itself.
    PUT_DOWN_ROLLING = -2.0
    # It comes when and where the balloons that were just collected would.
    PILED = 2.5
    # It bounced off their pile, which explains a short flight.
    SPILLED = 6.0
    # It is a loose balloon that was out of sight, and a hand brought it back or it was found again.
    PUT_BACK = 2.0
    # The same, with no hand.
    CAME_BACK = -6.0

    # A loose balloon went with no hand near, and turned up nowhere.
    VANISHED = -4.0
    # A thrown balloon had only paused where it was read.
    PAUSED = -3.0
    # A hand took a balloon that nobody had won.
    WRONGLY_TAKEN = -2.5
    # A hand took the balloon that had just missed.
    MISS_TAKEN = -4.0
    # A hand took the balloon that had just hit.
    HIT_TAKEN = 3.5
    # It took one after a flight that seemed to bring nothing, but had brought a hit of that colour.
    UNSEEN_HIT = -2.0
    # A balloon that was won still lay there at the next throw.
    LEFT_LYING = -2.5
    # The one that hit did.
    HIT_LEFT_LYING = -6.0

    # How much likelier the thrower is than anybody to launch from that side.
    FLIGHT_SIDE = 1.0
    # The same for the arm that collects.
    HAND_SIDE = 0.7
    # The same for the pile that grows.
    PILE_SIDE = 0.7
    # A child throws out of turn.
    OUT_OF_TURN = -4.5
    # After that, the turn goes back to where it was.
    BACK_IN_TURN = -1.0
    # There is one player more, or one fewer, than was thought.
    OTHER_COUNT = -0.6
    # The number was given or is the last round's, and is wrong.
    WRONG_COUNT = -6.0

    @property
    def is_fitted(self) -> bool:
        """Rendered children never leave their seats, so how real ones keep to sides and turns is chosen.

        A false flight is only the level from which the other cues of a flight are counted. One that flew off also
        stands in for a balloon that is yet to be read, which the fit would count as a wrong call.
        """
        return not self.name.endswith(("_SIDE", "OUT_OF_TURN", "UNSEEN_THROW", "FALSE_FLIGHT", "FLEW_OFF"))


def difference(cues: Cues, others: Cues) -> Cues:
    """What a story gains when it has `cues` in place of `others`, for which it has paid already."""
    return {cue: step for cue in (*cues, *others) if (step := cues.get(cue, 0) - others.get(cue, 0))}
