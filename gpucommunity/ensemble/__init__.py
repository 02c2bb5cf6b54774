"""Many plausible partitions of one graph, and all that is read from them."""

from ._confidence import aligned_votes, commonest_votes, placement
from ._edge_consensus import edge_consensus, edge_shares
from ._ensemble import Ensemble, louvain_ensemble
from ._entropy import Entropy, distinct_rows
from ._runs import (
    Columns,
    Draw,
    LouvainRuns,
    exponential_noise,
    modularities,
    unperturbed,
)
from ._saving import save_with, saved_graph, saved_samples
from ._stability import confused_with, group_stability
from ._together import count_together
from .blocks import reduced_mutual_information
from .consensus import Consensus

__all__ = [
    "Columns",
    "Consensus",
    "Draw",
    "Ensemble",
    "Entropy",
    "LouvainRuns",
    "aligned_votes",
    "commonest_votes",
    "confused_with",
    "count_together",
    "distinct_rows",
    "edge_consensus",
    "edge_shares",
    "exponential_noise",
    "group_stability",
    "louvain_ensemble",
    "modularities",
    "placement",
    "reduced_mutual_information",
    "save_with",
    "saved_graph",
    "saved_samples",
    "unperturbed",
]
