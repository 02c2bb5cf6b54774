"""What Louvain and Leiden maximise. Each objective is put to the kernels as a modularity."""

from dataclasses import replace
from typing import Literal, TypeAlias

from ..graph import Graph
from ._batch import GraphBatch
from ._weights import fixed_weights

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
    device, total = batch.device, int(batch.total[0])
    strength = total // graph.n_vertices
    in_heaviest_edges = resolution / float(graph._edge_list(device).weight.max())
    cost_of_a_pair = in_heaviest_edges * int(fixed_weights(graph, device).max())
    uniform = replace(batch, strength=device.xp.full_like(batch.strength, strength))
    return uniform, cost_of_a_pair * (total / strength**2)
