"""From points, or the distances between them, to the graph of their nearest neighbours."""

from ._neighbours import Metric
from ._read import N_NEIGHBORS, POINT_OPTIONS, PointGraph, read_points

__all__ = ["N_NEIGHBORS", "POINT_OPTIONS", "Metric", "PointGraph", "read_points"]
