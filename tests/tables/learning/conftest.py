from unittest import mock

import pytest

from gnnbook.tables.learning import search


@pytest.fixture(scope="session")
def small_search():
    """Gives a context in which `learn` tries few designs, for so many epochs each."""
    shallow = [(1, True, 5e-3), (2, True, 0)]
    return lambda epochs: mock.patch.multiple(
        search, GRID=search.GRID[1:3], SHALLOW=shallow, DEEPER=[4], _MOST_EPOCHS=epochs
    )


@pytest.fixture
def quick(small_search):
    with small_search(epochs=30):
        yield


@pytest.fixture
def hasty(small_search):
    """For a test that judges no score."""
    with small_search(epochs=3):
        yield
