"""Adding users in a real Django admin. `make apps` does the same with 200 rows."""

import pytest

from benchmarks.apps.django_batch import add_users, record, user_names
from tests.batch.kit import results
from tests.support.django_admin import DjangoAdmin


@pytest.mark.long
def test_the_database_holds_exactly_the_users_of_the_rows(page, tmp_path):
    names = user_names(4)
    with DjangoAdmin() as admin:
        record(admin, tmp_path, page)
        add_users(names, tmp_path, workers=1)
        assert admin.users() == names
    ended = results(tmp_path / "out.csv", ";")
    assert [(row["User Name"], row["status"]) for row in ended] == [(name, "done") for name in names]
