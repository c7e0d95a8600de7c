import pytest

from tests.batch.classes import Week


@pytest.fixture
def week(tmp_path, warm_sandbox):
    return Week(tmp_path, warm_sandbox)
