from pathlib import Path

import pytest

import data
from tests.blend.staging import Pair, read


@pytest.fixture(scope="session")
def horse_camel():
    folder = Path(data.__file__).parent
    return Pair.of(read(folder / "horse.npz"), read(folder / "camel.npz"))


@pytest.fixture(scope="session")
def morph(horse_camel):
    return horse_camel.play()
