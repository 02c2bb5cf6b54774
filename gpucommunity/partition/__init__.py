"""One division of the vertices: its one shape, reading a caller's, and comparing two."""

from ._agreement import agreement, mean_agreement
from ._given import GivenPartition, read_partition
from ._numbering import number_by_size
from ._overlaps import Contingency, Overlaps, community_sizes, main_communities, overlaps
from ._partition import Partition, Tables, fact, table

__all__ = [
    "Contingency",
    "GivenPartition",
    "Overlaps",
    "Partition",
    "Tables",
    "agreement",
    "community_sizes",
    "fact",
    "main_communities",
    "mean_agreement",
    "number_by_size",
    "overlaps",
    "read_partition",
    "table",
]
