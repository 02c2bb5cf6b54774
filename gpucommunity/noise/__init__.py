"""The pool of noisy variants of a graph, and what is built on it."""

from ._generator import GeneratorName
from ._pool import Pool
from ._rewire import Rewiring, Search, rewire
from ._roles import likely_leaders, read_loss
from ._sample import sample_pool
from ._survey import survey
from ._validate import Validation, validate

__all__ = [
    "GeneratorName",
    "Pool",
    "Rewiring",
    "Search",
    "Validation",
    "likely_leaders",
    "read_loss",
    "rewire",
    "sample_pool",
    "survey",
    "validate",
]
