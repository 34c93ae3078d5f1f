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


def test_unsaved_work_never_makes_way_for_another_draft():
    drafts = OpenDrafts()
    kept = [worked_on(drafts) for _ in range(MOST_DRAFTS - 1)]
    untouched = drafts.add(Wizard(Draft("kiwis")))
    kept.append(worked_on(drafts))
    with pytest.raises(RefereeError, match="finish or discard one"):
        worked_on(drafts)
    assert list(drafts.values()) == kept
    with pytest.raises(RefereeError, match="no longer open"):
        drafts[untouched.id]
