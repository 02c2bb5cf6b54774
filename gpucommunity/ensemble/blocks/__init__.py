"""The building blocks that an ensemble's communities are assembled from."""

from ._find import find_blocks, good_blocks
from ._information import reduced_mutual_information
from ._result import Assembly, Blocks

__all__ = ["Assembly", "Blocks", "find_blocks", "good_blocks", "reduced_mutual_information"]
