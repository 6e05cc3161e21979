"""A Hydra callback that compares the jobs of a sweep, whichever sweeper and launcher run them."""

import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf

from flows.command import Stopped, past_hydra
from flows.comparison import Job, remove_comparison, table, write_comparison
from flows.terminal import list_results, printable
from tasks.model.errors import OutputError
from tasks.runtime.server import SHARED_SERVER, needs_own_server, own_server

_NOTES = ".meshmorph-sweep"  # what the jobs tell the callback, perhaps from other processes


@dataclass(frozen=True)
class Sweep:
    notes: Path
    keys: list[str]  # those that are swept
    output_dir: str | None  # unless it is swept

    @staticmethod
    def under_way(hydra: Any) -> "Sweep":
        return _load(Path(hydra.sweep.dir, _NOTES, "sweep"))

    def job(self, number: int, words: Sequence[str]) -> Job:
        values = {key.lstrip("+"): value for key, _, value in (word.partition("=") for word in words)}
        return Job(number, {key: values[key] for key in self.keys if key in values})

    def add(self, job: Job) -> None:
        _save(self.notes / f"{job.number}.job", job)


class Comparison(Callback):
    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        hydra = config.hydra
        with past_hydra():
            folder, given = Path(hydra.sweep.dir).absolute(), OmegaConf.select(config, "output.dir")
            self._sweep = Sweep(folder / _NOTES, _swept_keys(hydra), None if given is None else str(given))
            self._root = Path(self._sweep.output_dir or folder).expanduser()
            _check_hydras_file(folder / "multirun.yaml")
            remove_comparison(self._root)
            shutil.rmtree(self._sweep.notes, ignore_errors=True)
            _save(self._sweep.notes / "sweep", self._sweep)
            if (
                "runner" in config
                and hydra.runtime.choices["hydra/launcher"] == "joblib"
                and needs_own_server()
            ):
                os.environ[SHARED_SERVER] = own_server().api_url

    def on_multirun_end(self, config: DictConfig, **kwargs: Any) -> None:
        jobs = sorted(map(_load, self._sweep.notes.glob("*.job")), key=lambda job: job.number)
        shutil.rmtree(self._sweep.notes)
        print(printable(table(jobs)))
        if "output" in config:
            with past_hydra():
                list_results(write_comparison(self._root, jobs))
        if any(job.error is not None for job in jobs):
            raise Stopped


def _swept_keys(hydra: Any) -> list[str]:
    words: Any = OmegaConf.to_container(hydra.overrides.task)
    swept = [
        word.key_or_group
        for word in OverridesParser.create().parse_overrides(words)
        if word.is_sweep_override()
    ]
    return list(dict.fromkeys([*swept, *(key.lstrip("+") for key in hydra.sweeper.get("params") or ())]))


def _check_hydras_file(file: Path) -> None:
    if file.exists() and __name__.encode() not in file.read_bytes():
        raise OutputError(
            f"{file}: it is not from meshmorph, so it is not overwritten. Choose another place."
        )


def _save(file: Path, value: Any) -> None:
    from tasks.runtime.codec import encode
    from tasks.runtime.files import write_text

    write_text(file, json.dumps(encode(value, lambda array: array.tobytes().hex())))


def _load(file: Path) -> Any:
    import numpy as np

    from tasks.runtime.codec import decode

    return decode(json.loads(file.read_text()), lambda text: np.frombuffer(bytes.fromhex(text), np.uint8))
