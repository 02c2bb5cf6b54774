"""The main job, `detect`, and its `Result`."""

from ._detect import detect, detect_with
from ._links import vertex_degrees
from ._options import Method, Options
from ._result import MIN_CONFIDENCE, TABLES, Previous, Result, load_result, read_previous
from ._weighting import Weighting

__all__ = [
    "MIN_CONFIDENCE",
    "TABLES",
    "Method",
    "Options",
    "Previous",
    "Result",
    "Weighting",
    "detect",
    "detect_with",
    "load_result",
    "read_previous",
    "vertex_degrees",
]
