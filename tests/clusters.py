"""A Dask cluster whose workers are threads of the test, and so see what it patches."""

from contextlib import contextmanager

import dask.dataframe
from distributed import Client, LocalCluster

from gpucommunity import read_graph


@contextmanager
def threaded_cluster(n_workers, memory_limit=0):
    cluster = LocalCluster(
        n_workers=n_workers,
        threads_per_worker=1,
        processes=False,
        memory_limit=memory_limit,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        protocol="tcp://",
    )
    with cluster, Client(cluster, set_as_default=False) as client:
        yield client


def sharded(client, data, n_partitions=3, **options):
    if hasattr(data, "columns"):
        data = dask.dataframe.from_pandas(data, n_partitions, sort=False)
    with client.as_current():
        return read_graph(data, shard=True, **options)
