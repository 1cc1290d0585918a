import pytest

from browseruse.models import hosted


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    monkeypatch.setattr(hosted, "FIRST_PAUSE_SECONDS", 0.001)
