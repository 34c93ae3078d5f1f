"""The wizards that are open, so that two phones, or two tabs, never work on each other's draft by mistake."""

from referee.errors import tr_error
from referee.rules.words import same_name
from referee.web.wizard.session import Wizard

# A draft's photos take tens of megabytes, and a Pi has few to spare.
MOST_DRAFTS = 4


class OpenDrafts:
    """A request that gives no id means the draft that was begun last. Changes must take turns; reads need not."""

    def __init__(self) -> None:
        self._by_id: dict[str, Wizard] = {}
        self._asked_by_id: set[str] = set()
        self._ever_opened: set[str] = set()
        self._latest = ""

    @property
    def all(self) -> list[Wizard]:
        return list(self._by_id.values())

    def find(self, id: str | None) -> Wizard | None:
        if id and id in self._by_id:
            self._asked_by_id.add(id)
        return self._by_id.get(id or self._latest)

    def get(self, id: str | None) -> Wizard:
        if wizard := self.find(id):
            return wizard
        if id in self._ever_opened:
            raise tr_error("This calibration was saved or closed elsewhere", "reload the page.")
        if id:
            raise tr_error(
                "The referee was restarted, and this unsaved calibration is lost", "reload the page to begin again."
            )
        raise tr_error("No calibration is being made", "choose a game to begin.")

    def add(self, wizard: Wizard) -> Wizard:
        """Makes room by dropping a draft with no work in it, or else one that nobody has asked for by its id."""
        if len(self._by_id) >= MOST_DRAFTS:
            spare = [other for other in self.all if not (other.unsaved and other.id in self._asked_by_id)]
            if not spare:
                raise tr_error(
                    "{most} calibrations are not saved yet", "finish or discard one first.", most=MOST_DRAFTS
                )
            self.discard(min(spare, key=lambda other: other.unsaved).id)
        self._by_id[wizard.id], self._latest = wizard, wizard.id
        self._ever_opened.add(wizard.id)
        return wizard

    def discard(self, id: str | None) -> None:
        self._by_id.pop(id or self._latest, None)
        self._asked_by_id.discard(id or self._latest)

    def to_save_as(self, id: str | None, name: str) -> Wizard:
        """With no id, one saved calibration must not be copied over another that somebody else is changing."""
        wizard = self.get(id)
        game = wizard.draft.game
        meant = [other for other in self.all if other.draft.game == game and same_name(other.name or "", name)]
        if not id and wizard.name and meant and wizard not in meant:
            raise tr_error(
                "{name} has been opened since {other_name} was",
                "say which draft to save.",
                name=wizard.name,
                other_name=meant[0].name,
            )
        return wizard
