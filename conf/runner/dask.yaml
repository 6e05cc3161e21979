# prefect-dask's DaskTaskRunner: a local cluster, or the scheduler at runner.address.
kind: dask
