import pytest

from tasks.load import task
from tasks.model.errors import InputError
from tests.load.common import PYRAMID, obj_text, save


def test_a_file_that_changes_after_its_key_was_made_gives_no_result(tmp_path, monkeypatch):
    path, read = save(tmp_path / "a.obj", obj_text(PYRAMID)), task.read_located
    assert task.submit_load("source", path, None).result().value.vertices[0].tolist() == PYRAMID.tolist()

    def saved_meanwhile(*arguments):
        save(path, obj_text(2 * PYRAMID))
        return read(*arguments)

    monkeypatch.setattr(task, "read_located", saved_meanwhile)
    with pytest.raises(InputError, match="changed while it was read"):
        task.submit_load("source", path, None).result()
