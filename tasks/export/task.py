"""The export step. It always runs, as its results are the files."""

from tasks.export.outputs import write_outputs
from tasks.runtime.task import step_task

export = step_task("export", cached=False)(write_outputs)
