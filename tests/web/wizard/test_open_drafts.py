from dataclasses import replace

import pytest

from referee.errors import RefereeError
from referee.web.wizard.draft import Draft
from referee.web.wizard.open_drafts import MOST_DRAFTS, OpenDrafts
from referee.web.wizard.session import Wizard


def worked_on(drafts):
    wizard = drafts.add(Wizard(Draft("kiwis")))
    wizard.change(replace)
    return wizard


def test_a_pages_unsaved_work_never_makes_way_for_another_draft():
    drafts = OpenDrafts()
    kept = [drafts.get(worked_on(drafts).id) for _ in range(MOST_DRAFTS - 1)]
    for _ in range(3):
        latest = worked_on(drafts)
        assert (drafts.get(None), drafts.all) == (latest, [*kept, latest])
    drafts.get(latest.id)
    with pytest.raises(RefereeError, match="finish or discard one"):
        worked_on(drafts)
    drafts.discard(None)
    assert (drafts.find(None), drafts.all) == (None, kept)


def test_a_draft_that_a_restart_lost_is_not_said_to_be_saved():
    drafts = OpenDrafts()
    drafts.discard(id := worked_on(drafts).id)
    with pytest.raises(RefereeError, match="saved or closed elsewhere"):
        drafts.get(id)
    with pytest.raises(RefereeError, match="was restarted"):
        OpenDrafts().get(id)
