"""Finds the box at the start of a round, and waits until the picture is fit to begin with."""

from collections.abc import Callable, Sequence

from referee.games.kiwis.box_reader import BoxReader
from referee.games.kiwis.calibration.known_faces import KnownFaces
from referee.games.kiwis.hands import FirstHand
from referee.games.kiwis.registration.box import upright_turns
from referee.games.kiwis.registration.place import BoxPlace
from referee.imaging.arrays import Image
from referee.rules.reasons import Reason
from referee.sources.frame import Frame
from referee.vision.search import SearchTimer


class BoxFinder:
    def __init__(self, faces_for: Callable[[Image, Sequence[str]], KnownFaces | None]) -> None:
        self._faces_for = faces_for
        self.place: BoxPlace | None = None
        """Where the box last was, which is tried first."""
        self.new_round()

    def new_round(self) -> None:
        self._search, self._first_hand = SearchTimer(), FirstHand()
        self._trouble = Reason.LOST

    def find(self, frame: Frame, colors: Sequence[str]) -> BoxReader | Reason:
        if self._first_hand.is_still_there(frame):
            return Reason.HAND
        if not self._search.is_due(frame):
            return self._trouble if self._search.trouble == Reason.LOST else self._search.trouble
        known = self._faces_for(frame.image, colors)
        if not (known and (place := self._locate(frame, known))):
            self._trouble = Reason.LOST
        elif not place.box.is_itself(place.picture(frame.reduced(place.factor))) and not known.box_confirmed:
            self._trouble = Reason.WRONG_BOX
            self._search.repeat()  # The owner may yet say that it is the right one.
        elif self._first_hand.is_over(place, frame):
            self.place, self._search, self._trouble = place, SearchTimer(), Reason.HAND
        else:
            self.place = place
            return BoxReader(place, known, frame)
        return self._trouble

    def _locate(self, frame: Frame, known: KnownFaces) -> BoxPlace | None:
        last = self.place
        if last and not frame.still and last.search(frame.image) and upright_turns(last.grid) == 0:
            return BoxPlace(last.box, frame.image, last.grid)
        placing = known.box.landmarks.find(frame.image)
        return BoxPlace(known.box, frame.image, placing.grid) if placing else None
