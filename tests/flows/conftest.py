from tests.runtime.harness import in_process, server  # noqa: F401
