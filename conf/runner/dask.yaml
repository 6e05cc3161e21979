# a local Dask cluster, or the scheduler at runner.address
kind: dask
