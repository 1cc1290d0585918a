import pytest

from tests.flows.kit import Bench
from tests.support.django_admin import DjangoAdmin


@pytest.fixture(scope="session")
def running_admin():
    with DjangoAdmin() as admin:
        yield admin


@pytest.fixture
def admin(running_admin):
    running_admin.reset()
    return running_admin


@pytest.fixture
def bench(context, web):
    return Bench(context, web)
