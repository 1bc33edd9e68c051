import pytest
from support import library


@pytest.fixture
def py(make_repo):
    return make_repo(library.PYTHON)


@pytest.fixture
def node(make_repo):
    return make_repo(library.NODE)
