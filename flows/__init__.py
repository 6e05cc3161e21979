"""Entry points, and the wiring of tasks into flows."""

from tasks.runtime.environment import prepare_libraries

prepare_libraries()
