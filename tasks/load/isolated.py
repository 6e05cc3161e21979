"""Running a reader in a process of its own, as native libraries crash on damaged files."""

import os
import pickle
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from tasks.load.checks import cut_off
from tasks.model.errors import MeshmorphError
from tasks.runtime.children import start_child


def read_isolated(library: str, reader: str, path: Path, *arguments: Any) -> Any:
    """What `reader`, given as "module:function", returns or raises for the path and the arguments."""
    with start_child(__name__, reader) as child:
        assert child.stdin and child.stdout
        try:
            pickle.dump((path, *arguments), child.stdin)
            child.stdin.flush()
            result = pickle.load(child.stdout)
        except (EOFError, pickle.UnpicklingError, BrokenPipeError):
            raise cut_off(path, f"the {library} library crashed on it") from None
        finally:
            child.kill()
    if isinstance(result, ImportError):
        raise MeshmorphError(f"{path}: the {library} library cannot be loaded ({result}). Install it again.")
    if isinstance(result, MeshmorphError | OSError):
        raise result
    if isinstance(result, str):
        raise cut_off(path, f"the {library} library cannot read it ({result})")
    return result


def _serve(reader: str) -> None:
    answer = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what the library prints must not end up in the answer
    module, _, function = reader.partition(":")
    try:
        with np.errstate(all="ignore"):
            result = getattr(import_module(module), function)(*pickle.load(sys.stdin.buffer))
    except (MeshmorphError, OSError, ImportError) as error:
        result = error
    except Exception as error:  # the bindings turn C++ exceptions into all kinds
        result = " ".join(str(error).split())[:120] or type(error).__name__
    with answer:
        pickle.dump(result, answer, pickle.HIGHEST_PROTOCOL)


if __name__ == "__main__":
    _serve(sys.argv[1])
