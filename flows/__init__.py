"""Entry points, and the wiring of tasks into flows."""
