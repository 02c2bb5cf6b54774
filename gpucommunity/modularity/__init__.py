"""Louvain and Leiden: our batched kernels, and the cuGraph engine."""

from ._batch import GraphBatch, plan_grid
from ._contraction import Groups, connected_groups, contract
from ._engines import Engine, check_resolution, cluster_with, graph_and_device, select_engine
from ._louvain import ModularityPartition, leiden, louvain
from ._native import (
    PLAIN,
    ROUNDS,
    USUAL,
    Clustering,
    Effort,
    bytes_per_run,
    cluster,
    nested_levels,
)
from ._score import ModularityTerms, Objective, community_volumes, modularity_terms
from ._weights import WEIGHT_BITS, fixed_weights, to_fixed_point
from ._workspace import Spill, spill_for
from .sharded import ShardedRun

__all__ = [
    "PLAIN",
    "ROUNDS",
    "USUAL",
    "WEIGHT_BITS",
    "Clustering",
    "Effort",
    "Engine",
    "GraphBatch",
    "Groups",
    "ModularityPartition",
    "ModularityTerms",
    "Objective",
    "ShardedRun",
    "Spill",
    "bytes_per_run",
    "check_resolution",
    "cluster",
    "cluster_with",
    "community_volumes",
    "connected_groups",
    "contract",
    "fixed_weights",
    "graph_and_device",
    "leiden",
    "louvain",
    "modularity_terms",
    "nested_levels",
    "plan_grid",
    "select_engine",
    "spill_for",
    "to_fixed_point",
]
