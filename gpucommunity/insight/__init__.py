"""Putting communities to use: why a vertex is in one, what sets one apart, and graph files."""

from ._attributes import names_in, read_attributes
from ._explain import Explanation, explain
from ._export import export
from ._profile import FINDING, Grouping, findings, profile

__all__ = [
    "FINDING",
    "Explanation",
    "Grouping",
    "explain",
    "export",
    "findings",
    "names_in",
    "profile",
    "read_attributes",
]
