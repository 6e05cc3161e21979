"""The `${meshmorph...}` interpolations of conf/command.yaml."""

import os
from pathlib import Path
from typing import Any

from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf

from flows.folders import OUTPUTS, new_folder, run_name
from flows.help import settings_page
from tasks.runtime.files import draft_name

RECORD = ".hydra"
_FOLDER = "meshmorph.folder"

new_folders: set[Path] = set()  # a job that fails does not leave these behind empty


class Folders(Callback):
    """Hydra also resolves the folder as it merges and prints configs, and then none must be made."""

    def on_run_start(self, config: DictConfig, **kwargs: Any) -> None:
        OmegaConf.get_cache(config)[_FOLDER]["started"] = True

    on_multirun_start = on_run_start


def _folder(mode: str, *, _root_: DictConfig) -> str:
    """Chosen once. Hydra hands the resolvers' cache on to the jobs of a sweep."""
    chosen = OmegaConf.get_cache(_root_)[_FOLDER]
    if "started" in chosen and mode not in chosen:
        chosen[mode] = _choose_folder(mode, _root_)
    return chosen.get(mode, str(OUTPUTS / mode))


def _choose_folder(mode: str, config: DictConfig) -> str:
    if given := OmegaConf.select(config, "output.dir"):
        folder = Path(str(given)).expanduser()
        if os.path.lexists(folder):
            return str(folder)
    elif mode == "run" and all(OmegaConf.select(config, f"dataset.{side}") for side in ("source", "target")):
        name, command = run_name(config.dataset, config.hydra.overrides.task), config.hydra.job.name
        folder = new_folder(name if command == "morph" else f"{command}-{name}")
    else:
        folder = new_folder(mode)
    new_folders.add(folder.resolve())
    return str(folder)


OmegaConf.register_new_resolver(_FOLDER, _folder)
OmegaConf.register_new_resolver("meshmorph.draft", lambda: draft_name(Path(RECORD)).name, use_cache=True)
OmegaConf.register_new_resolver("meshmorph.settings", lambda *, _root_: settings_page(_root_))
