"""Our part in Prefect's cache: the keys, and a serializer that keeps arrays in checksummed files."""

import functools
import json
from pathlib import Path
from typing import Any
from uuid import UUID

from prefect.context import TaskRunContext, get_run_context
from prefect.filesystems import LocalFileSystem
from prefect.serializers import Serializer

from tasks.model.errors import SettingsError
from tasks.runtime.digest import text_digest
from tasks.runtime.store import FORMAT, Damaged, Miss, Store, mark_used

_FAILURE = "failed: "

repaired: set[UUID] = set()  # the task runs that found their cached result damaged


class ArraySerializer(Serializer):
    """Prefect's record holds the result's digest. The result is beside it, and loading it runs no code."""

    type: str = FORMAT

    def dumps(self, obj: Any) -> bytes:
        if isinstance(obj, BaseException):
            return f"{_FAILURE}{obj!a}".encode()
        return current_store().keep(obj).encode()

    def loads(self, blob: bytes) -> Any:
        text = blob.decode()
        return RuntimeError(text) if text.startswith(_FAILURE) else current_store().get(text)


SERIALIZER = ArraySerializer()


@functools.lru_cache(maxsize=2)
def store_of(folder: Path, flow_run: UUID | None) -> Store:
    """Afresh for each run, since a process may outlive many runs and the cache itself."""
    return Store(folder)


def current_place() -> tuple[Path, UUID | None]:
    """The folder of Prefect's results, and the flow run."""
    context = get_run_context()
    storage = context.result_store.result_storage
    if not isinstance(storage, LocalFileSystem):
        raise SettingsError("meshmorph's tasks need a folder as their result storage.")
    if isinstance(context, TaskRunContext):
        return Path(storage.basepath or ""), context.task_run.flow_run_id
    return Path(storage.basepath or ""), context.flow_run.id if context.flow_run else None


def current_store() -> Store:
    return store_of(*current_place())


def content_key(context: TaskRunContext, parameters: dict[str, Any]) -> str:
    """Over the task, its source code and the content of these parameters."""
    store, function = current_store(), context.task.fn
    contents = {name: store.digests.of(value) for name, value in parameters.items()}
    key = text_digest(function.__module__, function.__name__, context.task.version, contents)
    context.task_run.cache_key = key  # the engine leaves it out of the task run's record
    if _discard_unless_sound(store, store.folder / key):
        repaired.add(context.task_run.id)
    return key


def _discard_unless_sound(store: Store, record: Path) -> bool:
    """Whether it was damaged. Prefect would trust the record, even one that names pickle."""
    try:
        text = record.read_bytes()
    except OSError:
        return False
    if not text:  # another run is writing it
        return False
    try:
        fields = json.loads(text)
        metadata = fields["metadata"]
        if metadata["serializer"] != SERIALIZER.model_dump() or not metadata["storage_key"].endswith(
            record.name
        ):
            raise ValueError("not this key's record")
        store.get(fields["result"])
    except (Miss, ValueError, LookupError, TypeError, AttributeError) as error:
        record.unlink(missing_ok=True)
        return isinstance(error, Damaged) or not isinstance(error, Miss)
    mark_used(record)
    return False
