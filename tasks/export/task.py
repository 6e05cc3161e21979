"""The export step. It always runs, as its results are the files."""

from tasks.export.outputs import write_outputs
from tasks.runtime.task import task

export = task(cache=False)(write_outputs)
