"""The main job, `detect`, and its `Result`."""

from ._detect import Method, detect
from ._links import vertex_degrees
from ._result import MIN_CONFIDENCE, TABLES, Result, load_result
from ._weighting import Weighting

__all__ = [
    "MIN_CONFIDENCE",
    "TABLES",
    "Method",
    "Result",
    "Weighting",
    "detect",
    "load_result",
    "vertex_degrees",
]
