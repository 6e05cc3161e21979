"""The morph as a deployment, with a form that the Prefect UI can show."""

import asyncio
import contextlib
from collections.abc import Callable
from typing import Literal, TypeAlias

from prefect import flow, get_run_logger
from prefect.deployments.runner import EntrypointType
from prefect.runner import Runner
from prefect.runtime import deployment, flow_run
from prefect.settings import get_current_settings
from prefect.states import Completed, Failed, State

from flows.compose import compose
from flows.morph import run_morph
from flows.morph_settings import CONFIG
from flows.overrides import override
from flows.schema import options_of
from tasks.model.errors import MeshmorphError
from tasks.runtime import journal
from tasks.runtime.server import running_ui

_held = contextlib.ExitStack()

# The form offers these as menus.
Dataset: TypeAlias = Literal[tuple(path.stem for path in options_of("dataset"))]  # type: ignore[valid-type]
Schedule: TypeAlias = Literal[tuple(path.stem for path in options_of("schedule"))]  # type: ignore[valid-type]


@flow(name=CONFIG.name, persist_result=False)
def morph_from_form(
    dataset: Dataset = "horse_camel",
    source: str = "",
    target: str = "",
    schedule: Schedule = "morph",
    overrides: list[str] = [],  # noqa: B006  (the form shows the default, and nothing changes it)
) -> State:
    """Morph one animated mesh into another.

    Args:
        dataset: The pair to morph, unless you give a source and a target.
        source: A file, folder of frames or glob, on the machine that runs `meshmorph ui`.
        target: Likewise.
        schedule: How shape and motion change over time.
        overrides: Any other settings, one key=value each, such as dataset.source_clip=Gallop.
    """
    entry = _journal_entry()
    sides = {"dataset.source": source.strip(), "dataset.target": target.strip()}
    paths = [override(key, path) for key, path in sides.items() if path]
    groups = [f"dataset={'custom' if len(paths) == 2 else dataset}", f"schedule={schedule}"]
    failure = None
    try:
        result = run_morph(compose(CONFIG, [*groups, *paths, *filter(None, map(str.strip, overrides))]))
    except MeshmorphError as error:
        get_run_logger().error("%s", failure := str(error))
    if entry:
        entry.end(0, failure)
    return (
        Failed(message=failure)
        if failure
        else Completed(message=f"The results are in {result.folder.absolute()}")
    )


def _journal_entry() -> journal.Entry | None:
    """On the UI's server it is held until the process ends, as Prefect records this run's end last."""
    url = running_ui()
    if deployment.id and url and url == get_current_settings().api.url:
        return _held.enter_context(journal.begun(flow_run.id, url, ours=True))
    return None


def serve(ready: Callable[[], None]) -> None:
    async def listen() -> None:
        runner = Runner(name="meshmorph", query_seconds=2, limit=1)  # one run fills the cores
        await runner.aadd_flow(morph_from_form, name="from-ui", entrypoint_type=EntrypointType.MODULE_PATH)
        ready()
        await runner.start(webserver=False)

    asyncio.run(listen())
