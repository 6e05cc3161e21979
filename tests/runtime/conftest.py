import numpy as np
import pytest

from tests.inline import function_of
from tests.runtime.harness import eventually, in_process, server  # noqa: F401
from tests.runtime.toy.command import DEFAULTS
from tests.runtime.toy.task import model, pose


@pytest.fixture(scope="session")
def true_poses():
    """What the toy flow must write, from its plain functions."""
    body = function_of(model)(DEFAULTS["size"])
    body = type(body)(np.ascontiguousarray(body.points))
    return np.array(function_of(pose)(range(DEFAULTS["frames"]), body, DEFAULTS["gain"], None))


class Gate:
    """Holds one of the toy's tasks until it is opened."""

    def __init__(self, folder):
        self.folder, self.setting = folder, f"gate={folder}"
        (folder / "closed").touch()

    def waiting(self, count=1):
        """The processes that have reached it, once so many have."""
        eventually(lambda: len(list(self.folder.glob("waiting-*"))) >= count)
        return [int(path.name.removeprefix("waiting-")) for path in self.folder.glob("waiting-*")]

    def open(self):
        (self.folder / "closed").unlink(missing_ok=True)


@pytest.fixture
def gate(tmp_path_factory):
    gate = Gate(tmp_path_factory.mktemp("gate"))
    yield gate
    gate.open()
