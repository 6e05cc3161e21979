from tests.runtime.harness import server  # noqa: F401
