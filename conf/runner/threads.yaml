# Prefect's ThreadPoolTaskRunner: the fastest for ordinary clips.
kind: threads  # threads, processes or dask
workers: null  # tasks at once; null is one for each core
frames_per_task: null  # null is 1, or more in clips of over 200 frames
address: null  # a Dask scheduler; null is a local cluster
