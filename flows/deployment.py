"""The morph as a deployment, with a form that the Prefect UI can show."""

import asyncio
from collections.abc import Callable
from typing import Literal, TypeAlias

from prefect import flow
from prefect.deployments.runner import EntrypointType
from prefect.runner import Runner
from prefect.states import Completed, Failed, State

from flows.compose import compose
from flows.morph_command import COMMAND
from flows.schema import options_of
from tasks.model.errors import MeshmorphError

# The form offers these as menus.
Dataset: TypeAlias = Literal[tuple(path.stem for path in options_of("dataset"))]  # type: ignore[valid-type]
Schedule: TypeAlias = Literal[tuple(path.stem for path in options_of("schedule"))]  # type: ignore[valid-type]


@flow(name=COMMAND.name, persist_result=False)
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
    paths = [f"dataset.{side}={path}" for side, path in (("source", source), ("target", target)) if path]
    groups = [f"dataset={'custom' if source and target else dataset}", f"schedule={schedule}"]
    try:
        result = COMMAND.job(compose(COMMAND, [*groups, *paths, *overrides]))
    except MeshmorphError as error:
        return Failed(message=str(error))
    return Completed(message=f"The results are in {result.folder.absolute()}")


def serve(ready: Callable[[], None]) -> None:
    async def listen() -> None:
        runner = Runner(name="meshmorph", query_seconds=2, limit=1)  # one run fills the cores
        await runner.aadd_flow(morph_from_form, name="from-ui", entrypoint_type=EntrypointType.MODULE_PATH)
        ready()
        await runner.start(webserver=False)

    asyncio.run(listen())
