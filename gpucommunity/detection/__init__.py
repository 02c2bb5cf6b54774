"""The main job, `detect`, and its `Result`."""

from ._detect import WORTH_IN_RUNS, detect, detect_with
from ._options import Method, Options, Weighting
from ._previous import Previous, end_to_end, load_chain
from ._result import MIN_CONFIDENCE, TABLES, Result, read_previous
from ._tables import vertex_degrees

__all__ = [
    "MIN_CONFIDENCE",
    "TABLES",
    "WORTH_IN_RUNS",
    "Method",
    "Options",
    "Previous",
    "Result",
    "Weighting",
    "detect",
    "detect_with",
    "end_to_end",
    "load_chain",
    "read_previous",
    "vertex_degrees",
]
