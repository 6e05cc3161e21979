import signal
from pathlib import Path

import pytest
from hypothesis import settings

from tasks.runtime.environment import prepare

prepare()
import tests.inline  # noqa: E402, F401

# A shell ignores Ctrl-C in its background jobs, and the runs that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=25)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the real scans may not be redistributed, and ../shared/data is absent")
    return folder
