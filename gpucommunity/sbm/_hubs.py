"""The vertices whose rows would keep a GPU's other lanes waiting, if one lane walked them."""

from typing import NamedTuple

from ..backend import Array, Device
from ..graph import Adjacency

_LEAST_DEGREE = 16
_TIMES_THE_MEAN = 3


class Hubs(NamedTuple):
    vertices: Array  # int32
    n_hubs: int
    least_degree: int


def find_hubs(adjacency: Adjacency, device: Device) -> Hubs:
    xp, degree = device.xp, adjacency.offsets[1:] - adjacency.offsets[:-1]
    least = max(_LEAST_DEGREE, _TIMES_THE_MEAN * len(adjacency.neighbours) // len(degree))
    vertices = xp.flatnonzero(degree >= least).astype(xp.int32)
    return Hubs(vertices, len(vertices), least)
