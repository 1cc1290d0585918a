"""Every `done` row is on the server exactly once with exactly its values, and no `failed` row is there at all."""

import pytest

from tests.support import trials
from tests.support.faulty_site import TRANSPORTS

ROWS = 6
SURELY_REFUSED = ("422", "login ran out")


@pytest.mark.long
@pytest.mark.parametrize("seed", range(len(TRANSPORTS)), ids=TRANSPORTS)
def test_statuses_agree_with_the_server(seed, tmp_path, page):
    trial = trials.generate(seed, ROWS)
    trials.run(trial, tmp_path, page=page)
    assert trial.broken_promises == []
    # The promise would be easy to keep by calling everything uncertain.
    for row in trial.rows:
        if row.is_tricky or row.fault in SURELY_REFUSED:
            assert row.status == "failed", row
        elif row.fault in ("none", "slow"):
            assert row.status == "done", row
