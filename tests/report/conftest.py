from types import SimpleNamespace

import pytest

from flows import morph as flow
from flows.compose import compose
from flows.morph_command import COMMAND
from tasks.runtime.tally import tallied
from tasks.runtime.task import plain
from tests import inline
from tests.report.runs import HOSTILE, colored_pair, save, small_pair


@pytest.fixture(scope="session")
def deliver(tmp_path_factory):
    """The real wiring on two sequences, outside Prefect. Also returns what the report's tasks were given."""

    def run(source, target, *overrides, names=("a", "b"), markers=None):
        folder = tmp_path_factory.mktemp("run")
        words = ["dataset=custom", "output.formats=[npz]", *overrides]
        for side, name, sequence in zip(("source", "target"), names, (source, target), strict=True):
            words.append(f"dataset.{side}={save(folder / f'{name}.npz', sequence)}")
        if markers:
            (folder / "given.csv").write_text(markers)
            words.append(f"dataset.markers={folder / 'given.csv'}")
        settings, given, call = compose(COMMAND, [*words, f"output.dir={folder / 'out'}"]), {}, inline.call

        def recording(task, *args):
            given[task.fn.__name__] = tuple(map(plain, args))
            return call(task, *args)

        with pytest.MonkeyPatch.context() as patch, tallied():
            patch.setattr(inline, "call", recording)
            result = flow.wire(settings)
        return SimpleNamespace(result=result, folder=result.folder, given=given)

    return run


@pytest.fixture(scope="session")
def pair():
    return small_pair()


@pytest.fixture(scope="session")
def run(deliver, pair):
    return deliver(*pair, "schedule.frames=9", "parameterize.layers=1", names=HOSTILE)


@pytest.fixture(scope="session")
def layered(deliver):
    """Two stills with looks of their own."""
    return deliver(*colored_pair(), "schedule.frames=5")
