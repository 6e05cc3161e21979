"""What Prefect lacks: keys over content and code, an array serializer, and a local server."""

from tasks.runtime.environment import prepare_libraries

prepare_libraries()
