"""Choosing the device for Louvain runs, and between cuGraph and our kernels."""

import math
from numbers import Real
from typing import Any, Literal, TypeAlias

from ..backend import Array, Client, Device, DeviceName, select_device
from ..errors import InputError, UnavailableError
from ..graph import Graph, ReadReport, as_graph
from ..options import check_choice
from ._batch import GraphBatch
from ._cugraph import cugraph_communities
from ._native import Clustering, cluster, finish

Engine: TypeAlias = Literal["auto", "cugraph", "native"]


def graph_and_device(
    graph: Any,
    device: DeviceName | Device,
    client: Client = None,
    *,
    runs: float = 1,
    engine: Engine = "auto",
    like: ReadReport | None = None,
) -> tuple[Graph, Device]:
    """Return a call's input as a `Graph`, and the device for so many Louvain runs on it."""
    check_choice("engine", engine, Engine)
    if device == "auto" and client is None and engine != "cugraph":
        graph = as_graph(graph, device, like)
        target = select_device(device, data=graph.edge_list.source, passes=runs)
    else:
        target = select_device(device, client)
    target.compile_ahead()
    return as_graph(graph, target, like), target


def select_engine(engine: Engine, device: Device) -> Engine:
    """Resolve "auto": cuGraph wherever it is installed with a GPU."""
    check_choice("engine", engine, Engine)
    if engine == "native":
        return engine
    if not (lack := device.why_no_cugraph()):
        return "cugraph"
    if engine == "cugraph":
        raise UnavailableError(f"the engine 'cugraph' is absent: {lack}, or choose 'native'")
    return "native"


def cluster_with(
    engine: Engine, batch: GraphBatch, keys: Array, resolution: float, **options: Any
) -> Clustering:
    """Cluster each graph of a batch with an engine that `select_engine` returned.

    The `options` are those of `cluster`, and cuGraph does without them.
    """
    if engine == "cugraph":
        return finish(batch, cugraph_communities(batch, keys, resolution))
    return cluster(batch, keys, resolution, **options)


def check_resolution(resolution: object) -> float:
    if not isinstance(resolution, Real) or not 0 <= float(resolution) < math.inf:
        raise InputError(f"resolution is {resolution!r}; pass a finite number, 0 or more")
    return float(resolution)
