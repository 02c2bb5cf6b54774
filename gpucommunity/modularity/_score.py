"""Modularity, exactly the same on every device."""

from typing import NamedTuple

from ..backend import Array
from ._batch import GraphBatch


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
