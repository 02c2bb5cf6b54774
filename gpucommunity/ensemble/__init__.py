"""Many plausible partitions of one graph, and all that is read from them."""

from ._coassignment import count_together
from ._confidence import aligned_votes, commonest_votes, placement
from ._distinct import distinct_rows
from ._edge_consensus import edge_consensus, edge_shares, favouring
from ._ensemble import Ensemble, louvain_ensemble
from ._entropy import Entropy
from ._errors import shares_of_values
from ._runs import (
    Columns,
    Draw,
    LouvainRuns,
    modularities,
    unperturbed,
)
from ._samples import Samples
from ._saving import saved_samples
from ._stability import confused_with, group_stability
from .blocks import Blocks, good_blocks, reduced_mutual_information
from .consensus import Consensus
from .modes import Modes

__all__ = [
    "Blocks",
    "Columns",
    "Consensus",
    "Draw",
    "Ensemble",
    "Entropy",
    "LouvainRuns",
    "Modes",
    "Samples",
    "aligned_votes",
    "commonest_votes",
    "confused_with",
    "count_together",
    "distinct_rows",
    "edge_consensus",
    "edge_shares",
    "favouring",
    "good_blocks",
    "group_stability",
    "louvain_ensemble",
    "modularities",
    "placement",
    "reduced_mutual_information",
    "saved_samples",
    "shares_of_values",
    "unperturbed",
]
