import pytest


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    """A folder that the examples of a property test may share."""
    return tmp_path_factory.mktemp("scratch")
