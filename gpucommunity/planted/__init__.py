"""The planted-partition model: fitting it, and improving partitions under it."""

from ._model import EVIDENCE_UNIT, STRONG_EVIDENCE, Fit, Links
from ._refine import draws_from, likeliest_partition

__all__ = [
    "EVIDENCE_UNIT",
    "STRONG_EVIDENCE",
    "Fit",
    "Links",
    "draws_from",
    "likeliest_partition",
]
