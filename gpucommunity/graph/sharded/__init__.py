"""A graph whose edges stay on a Dask cluster, shared out by vertex."""

from ._graph import Arcs, ShardedGraph
from ._read import read_sharded
from ._tasks import Future, Tasks, shard_bounds

__all__ = ["Arcs", "Future", "ShardedGraph", "Tasks", "read_sharded", "shard_bounds"]
