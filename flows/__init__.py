"""Entry points, and the wiring of tasks into flows."""

import tasks.runtime  # noqa: F401  (it turns Prefect's telemetry off, so it must come first)
