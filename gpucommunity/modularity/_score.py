"""Modularity, exactly the same on every device, and other objectives put as a modularity."""

from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

from ..backend import Array
from ..graph import Graph
from ._batch import GraphBatch

Objective: TypeAlias = Literal["modularity", "cpm"]


class ModularityTerms(NamedTuple):
    """By graph, the share of its weight inside communities, and the share that chance would put."""

    inside: Array
    expected: Array

    @staticmethod
    def of(batch: GraphBatch, between: Array, expected: Array) -> "ModularityTerms":
        """From the weight on arcs between communities and that expected within, in fixed point."""
        total = batch.device.xp.maximum(batch.total, 1)
        return ModularityTerms((batch.total - between) / total, expected / total)

    def modularity(self, resolution: float | Array = 1.0) -> Array:
        return self.inside - resolution * self.expected


def community_volumes(batch: GraphBatch, community: Array) -> Array:
    """Return each community's summed strength, at the place of the vertex with its number."""
    volume = batch.device.xp.zeros_like(batch.strength)
    batch.launch("sum_volumes", community=community, volume=volume)
    return volume


def modularity_terms(batch: GraphBatch, community: Array | None) -> ModularityTerms:
    """Score one partition of each graph, or its vertices alone. With no weight, that gives 0."""
    xp = batch.device.xp
    between, expected = xp.zeros((2, batch.n_graphs), xp.int64)
    batch.launch(
        "sum_modularity_terms",
        community=community,
        volume=batch.strength if community is None else community_volumes(batch, community),
        unrounded=batch.unrounded,
        between=between,
        expected=expected,
    )
    return ModularityTerms.of(batch, between, expected)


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
