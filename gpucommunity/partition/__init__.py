"""One division of the vertices: its one shape, reading a caller's, and comparing two."""

from ._agreement import agreement, mean_agreement
from ._numbering import number_by_size
from ._overlaps import Overlaps, community_sizes, overlaps

__all__ = [
    "Overlaps",
    "agreement",
    "community_sizes",
    "mean_agreement",
    "number_by_size",
    "overlaps",
]
