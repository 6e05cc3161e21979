# Prefect's ProcessPoolTaskRunner.
kind: processes
