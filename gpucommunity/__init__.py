"""Community detection that says how far its answer can be trusted, on a GPU or a CPU."""

import importlib
import importlib.util
from typing import TYPE_CHECKING

from .errors import GPUCommunityError, InputError, OutOfMemoryError, UnavailableError

__version__ = "0.4.0"

__all__ = [
    "Clusterer",
    "Ensemble",
    "GPUCommunityError",
    "Graph",
    "History",
    "InputError",
    "OutOfMemoryError",
    "Partition",
    "Result",
    "UnavailableError",
    "__version__",
    "datasets",
    "detect",
    "leiden",
    "load",
    "louvain",
    "read_graph",
    "read_points",
    "read_records",
    "reduced_mutual_information",
    "rewire",
    "sample_pool",
    "sample_sbm",
    "score",
    "track",
    "validate",
]

if TYPE_CHECKING:
    from ._clusterer import Clusterer
    from ._load import load
    from ._score import score
    from .detection import Result, detect
    from .ensemble import Ensemble, reduced_mutual_information
    from .graph import Graph, datasets, read_graph, read_points, read_records
    from .modularity import leiden, louvain
    from .noise import rewire, sample_pool, validate
    from .partition import Partition
    from .sbm import sample_sbm
    from .tracking import History, track
else:
    # Names load on first use, so that the command line is running before pandas is imported.
    # Never from a nested package: two threads could take the import locks in opposite orders.
    _NAMES_IN = {
        "ensemble": ["Ensemble", "reduced_mutual_information"],
        "graph": ["Graph", "datasets", "read_graph", "read_points", "read_records"],
        "modularity": ["leiden", "louvain"],
        "partition": ["Partition"],
        "_score": ["score"],
        "noise": ["rewire", "sample_pool", "validate"],
        "detection": ["Result", "detect"],
        "_clusterer": ["Clusterer"],
        "_load": ["load"],
        "sbm": ["sample_sbm"],
        "tracking": ["History", "track"],
    }

    def __getattr__(name: str) -> object:
        for package, names in _NAMES_IN.items():
            if name in names:
                return getattr(importlib.import_module(f"{__name__}.{package}"), name)
        if name.isidentifier() and importlib.util.find_spec(f"{__name__}.{name}"):
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
