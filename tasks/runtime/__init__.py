"""Cache keys, result storage and the Prefect server."""
