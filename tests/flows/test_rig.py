"""`python -m flows.rig`, and the morph that follows its file."""

import json
import shlex

import numpy as np
import pytest
from PIL import Image

from flows.compose import compose
from flows.rig import run_rig
from flows.rig_settings import CONFIG
from tasks.model.errors import OutputError
from tests.rig.mapping import lanky, stocky
from tests.runtime.harness import run

PAIR = "dataset=custom", "dataset.source=one animal.npz", "dataset.target=other.npz"


def test_a_rig_is_written_edited_drawn_again_and_morphed_with(tmp_path, server):
    for name, creature in (("one animal", lanky(frames=6)), ("other", stocky(frames=5))):
        np.savez(tmp_path / name, vertices=creature.sequence.vertices, faces=creature.sequence.faces)
    file, picture = tmp_path / "rig" / "rig.yaml", tmp_path / "rig" / "rig.png"

    listed, said = run("flows.rig", *PAIR, "output.dir=rig", cwd=tmp_path, server=server)
    assert listed.split() == ["Results:", "rig/rig.yaml", "rig/rig.png"]
    assert "% sure. Runner-up: " in said and "parameterize" not in said
    before = np.array(Image.open(picture))

    file.write_text(edited := file.read_text().replace("tail", "brush"))
    run("flows.rig", *PAIR, "output.dir=rig", "dataset.rig=rig/rig.yaml", cwd=tmp_path, server=server)
    assert file.read_text() == edited and not np.array_equal(before, Image.open(picture))

    module, *words = shlex.split(said.partition("python -m ")[2].splitlines()[0])
    run(module, *words, "output=fast", "output.dir=morph", cwd=tmp_path, server=server)
    report = json.loads((tmp_path / "morph" / "report.json").read_text())
    assert "brush-1" in [segment["name"] for segment in report["segments"]]
    assert report["steps"]["rig"]["cached"] >= 7


def test_a_users_files_are_not_overwritten(tmp_path, in_process):
    for name in ("rig.yaml", "rig.png"):
        file = tmp_path / name.replace(".", "_") / name
        file.parent.mkdir()
        file.write_text("mine")
        with pytest.raises(OutputError, match="not overwritten"):
            run_rig(compose(CONFIG, [f"output.dir={file.parent}"]))
        assert file.read_text() == "mine"
