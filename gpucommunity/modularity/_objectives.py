"""What Louvain and Leiden maximise. Each objective is put to the kernels as a modularity."""

from dataclasses import replace
from typing import Literal, TypeAlias

from ..graph import Graph
from ._batch import GraphBatch

Objective: TypeAlias = Literal["modularity", "cpm"]


def as_modularity(
    objective: Objective, graph: Graph, batch: GraphBatch, resolution: float
) -> tuple[GraphBatch, float]:
    """Return the batch and the resolution whose modularity is the objective's quality.

    The constant Potts model is from Traag, Van Dooren and Nesterov, "Narrow scope for
    resolution-limit-free community detection". It is modularity with every strength the same.
    """
    if objective == "modularity" or graph.n_edges == 0:
        return batch, resolution
    heaviest = batch.unrounded.largest.item(), batch.unrounded.as_fixed.item()
    each, resolution = potts_terms(resolution, graph.n_vertices, int(batch.total[0]), *heaviest)
    strength = batch.device.xp.full_like(batch.strength, each)
    return replace(batch, strength=strength, strengths_bound_links=False), resolution


def potts_terms(
    resolution: float, n_vertices: int, total: int, heaviest: float, heaviest_as_fixed: int
) -> tuple[int, float]:
    """Return every vertex's strength, and the resolution that goes with it."""
    strength = total // n_vertices
    cost_of_a_pair = resolution / heaviest * heaviest_as_fixed
    return strength, cost_of_a_pair * (total / strength**2)
