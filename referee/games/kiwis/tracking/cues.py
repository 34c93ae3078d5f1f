"""What speaks for and against an explanation. The fitted weights are in `odds.json`; these are where a fit starts.

A weight is in log odds, and counts once unless its comment says for what.
"""

from referee.vision.odds import Cue


class KiwiCue(Cue):
    # What a sight is.
    NO_KIWI = -8.7
    """It shows no kiwi at all, though it looks just like one."""
    PRESENCE = -0.7
    """For each unit of the odds that it is a kiwi, counted from the strongest that there are."""
    RIVAL_COLOR = -0.6
    """It is not of the likeliest colour: for each unit of the odds that it is."""

    # How it lies.
    ASKEW = -1.9
    """A newcomer does not lie flat."""
    ASKEW_OFF_TOP = 1.0
    """Its middle is off the top of the stack."""
    ASKEW_BY_GUESSED_FACE = -1.3
    """Its face was learned in play, perhaps off centre, which makes flat kiwis seem oval."""
    LOOKS_FLAT = -1.7
    """It lies askew: for each unit of the odds, by its look, that it does not."""
    LOOKS_ASKEW = -0.95
    """The same for one that lies flat."""
    LOOKS_OTHERWISE_STILL = -0.7
    """Either of those for a kiwi that has not moved, and so repeats the errors of its last measurement."""
    CHANGED_IN_PLACE = -4.5
    """It has fallen or risen without moving."""
    ROSE = -6.7
    """It lay flat, and is askew."""
    ASKEW_AGAIN = -1.4
    """It lay askew, and has been knocked to lie askew in another way."""
    LEANER_UNDER_FLAT = -3.0
    """A flat kiwi lies over the middle of one that is askew."""
    ASKEW_THOUGH_GLIMPSED_FLAT = -4.0
    """For the chance, by its look, that it lay flat."""
    UNDER_AN_OLD_TOP = -8.2
    """It came to lie flat beneath a kiwi that was flat already."""

    # That it has just come.
    CAME = -2.8
    """No flight ended there, though it would have been seen."""
    CAME_UNFILMED = 0.2
    """It came between two photos, or in a gap."""
    CAME_BY_HAND = -2.0
    """It appeared from under a hand."""
    FLOWN_NEAR = 0.9
    """No flight ended there: for how near one came."""
    FLOWN_IN = 1.4
    """A flight ended there."""
    SETTLED = 1.5
    """For how much that flight rattled there."""
    BOUNCED = -2.7
    """Another flight began where it ended."""
    FLOWN_UNDER_A_HAND = -4.0
    """A hand was over the crate, and fingers pass for flights."""
    FLIGHT_COLOR = 1.7
    """For each unit of the odds, by its look in the air, that it had this colour."""
    CAME_UNCHANGED = -4.0
    """For how much its place looks as it did."""
    CAME_HIDDEN = -1.8
    """For the share of it that is out of sight."""
    CAME_WITH_ANOTHER = -1.6
    """It is the crate's second newcomer since the last reading."""
    CAME_UNSEEN = -4.1
    """It was covered before any picture showed it."""
    CAME_ON_EDGE = -6.0
    """It stands against a wall, too steeply to show its face."""
    ONE_TOO_MANY = -3.8
    """Its colour has no kiwi left."""

    # That it is a kiwi which has been shoved a little.
    SHOVED = 1.0
    """For each unit of the odds, by how far it has slid and turned."""
    SHOVED_OTHER_FACE = -3.6
    """For how much the two readings differ."""
    SHOVED_TURNED = -3.0
    """For the signs of a turn that no shove gives."""
    LEGIBLE = 1.7
    """The same print shows the same way round."""
    UNMOVED_YET_CHANGED = -5.6
    """For how much its pixels have changed, though it has not moved and its print is not legible."""
    OBSCURED = -2.0
    """The same in a photo or near a hand, where a finger or a shadow changes them."""
    NO_LIKENESS = -2.6
    """The two were not alike or near enough to be compared."""
    PEEPS_OUT = 0.9
    """It is any kiwi of its colour in the stack, and shows from under another."""
    UNCOVERED = -5.1
    """For each kiwi that must have left the stack above it."""

    # That it is a kiwi which has been knocked from its place.
    FOUND_AGAIN = 0.1
    """It lay askew, or seemed to have left a moment ago."""
    JUMPED = -6.0
    """It lay flat in another crate."""
    TRAVELLED = -1.4
    """For the square of the distance, in crates."""
    TOPPLED = 0.7
    """For each unit of the odds, by how far it has slid and turned."""

    # What became of a kiwi that no sight accounts for.
    STAYS = 0.6
    """For each unit of the odds, by what shows of its place, that it is there still."""
    SHOVED_UNSEEN = -0.9
    """For each unit of the odds against that, if it lay flat and something has come to its crate."""
    VANISHED = -1.4
    """The same if nothing has."""
    SLIPPED_UNSEEN = -1.4
    """The same if it lay askew, and does so still."""
    STOOD_UP = -5.6
    """It lay askew, and has been knocked to stand too steeply to show its face."""
    UPRIGHT = 1.5
    """For the signs that a kiwi has come to stand so."""
    UPRIGHT_IN_ITS_COLOR = 1.3
    """For the logarithm of the area that has newly come to look like its rim."""
    FELL_UNSEEN = -1.2
    """It has fallen flat under others."""
    FELL_FROM_ITS_EDGE = -2.1
    """It stood on its edge, unseen, until then."""
    FELL_FAR = -12.0
    """For each crate by which its middle lay outside that floor."""
    ROLLING = -1.3
    """It is in a crate that has yet to be read. This is given back when it has been."""
    LEFT = -3.8
    """It lay askew, and has left the box."""
    LEFT_FROM_INSIDE = -2.5
    """Its foot was in a crate."""
    LEFT_FROM_FLAT = -9.4
    """It lay flat, and has left the box."""
    TAKEN_BY_HAND = -0.5
    """It has gone from under a hand."""

    # The signs of a kiwi that has come to lie buried. Areas count by their logarithms.
    NEW_RIM = 2.7
    """For the area of a new rim of its colour, where the crate has no other kiwi of that."""
    RIM_OF_ITS_LIKE = 2.3
    """The same where it has one."""
    SHOVED_RIM = 1.0
    """For the area of a new rim that can be a kiwi of the stack which was shoved."""
    SHARED_RIM = 0.5
    """For as much of the buried kiwi's rim as that accounts for."""
    NO_RIM = 1.7
    """For each unit of the odds that more of its rim would show."""
    ONLY_UNDER_LEANERS = -2.9
    """No flat kiwi has come to press it down."""
